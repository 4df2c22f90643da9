"""Choosing some of the cases, for `run`, `list` and `show`."""

from dataclasses import dataclass

from evalwiz.base.jsontext import digest
from evalwiz.base.problems import Problem
from evalwiz.base.spelling import usual_form
from evalwiz.base.text import fold
from evalwiz.grading.grade import FAILING, Graded
from evalwiz.model import fields
from evalwiz.model.case import Case
from evalwiz.model.tool import matches
from evalwiz.store.project import Project
from evalwiz.store.stored import stray_warnings
from evalwiz.store.suite import find_id, required_cases, valid_cases
from evalwiz.workflows.gate import grade_stored


@dataclass(frozen=True)
class Selection:
    """A case must meet every condition that is given, and any one value of each."""

    ids: tuple[str, ...] = ()
    text: str | None = None
    kind: str | None = None
    categories: tuple[str, ...] = ()
    """Categories or failure modes."""
    tags: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()
    shard: tuple[int, int] | None = None
    """Which part, from 1, of how many."""

    def of(self, cases: list[Case], project: Project) -> list[Case]:
        if self.ids:
            known = [case.id for case in cases]
            wanted = {find_id(part, known) for part in self.ids}
            cases = [case for case in cases if case.id in wanted]
        if self != Selection(ids=self.ids):
            cases = [case for case in cases if self._admits(case)]
        if self.statuses:
            graded = grade_stored(project, cases)
            cases = [one.case for one in graded if self._admits_result(one)]
        return cases

    def _admits_result(self, one: Graded) -> bool:
        has_slid = self.statuses == FAILING and "slide" in (one.output or ())
        return has_slid or one.status in self.statuses

    @property
    def is_picked(self) -> bool:
        """Whether it chooses in any way but by shard."""
        return self != Selection(shard=self.shard)

    def covers_deleted(self, case_id: str) -> bool:
        """Whether a deleted case is this selection's to report. The shards together miss none."""
        return not self.is_picked and self._in_shard(case_id)

    def _admits(self, case: Case) -> bool:
        if self.kind not in (None, case.kind) or not self._in_shard(case.id):
            return False
        categories = [usual_form(name, [case.category]) for name in self.categories]
        if categories and case.category not in categories:
            return False
        if self.tags and set(map(fold, self.tags)).isdisjoint(map(fold, case.tags)):
            return False
        if self.tools and not any(matches(t, n) for t in self.tools for n in case.named_tools):
            return False
        return not self.text or fold(self.text) in fold(_searchable(case))

    def _in_shard(self, case_id: str) -> bool:
        """By the id alone, so a case stays in its shard whatever is added or removed."""
        return not self.shard or int(digest(case_id), 16) % self.shard[1] == self.shard[0] - 1


@dataclass(frozen=True)
class Listing:
    project: Project
    cases: list[Case]
    total: int
    warnings: list[Problem]

    def graded(self) -> list[Graded]:
        return grade_stored(self.project, self.cases)


def list_cases(project: Project, selection: Selection) -> Listing:
    every = valid_cases(project)
    return Listing(project, selection.of(every, project), len(every), stray_warnings(project))


def graded_case(project: Project, part: str) -> Graded:
    """The case whose id is, or uniquely holds, `part`, graded on its stored output."""
    cases = Selection(ids=(part,)).of(required_cases(project), project)
    return grade_stored(project, cases)[0]


def _searchable(case: Case) -> str:
    about = [str(case.record.get(field.name, "")) for field in (fields.TITLE, fields.OBSERVED)]
    return "\n".join([case.id, *(m["content"] for m in case.messages), case.rubric or "", *about])

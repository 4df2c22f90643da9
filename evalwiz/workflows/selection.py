"""Choosing some of the cases, for `run` and `list`."""

from dataclasses import dataclass

from evalwiz.base.jsontext import digest
from evalwiz.base.spelling import usual_form
from evalwiz.base.text import fold
from evalwiz.model.case import Case
from evalwiz.model.tool import matches
from evalwiz.store.project import Project
from evalwiz.store.suite import find_id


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
            from evalwiz.workflows.gate import grade_stored

            cases = [
                one.case for one in grade_stored(project, cases) if one.status in self.statuses
            ]
        return cases

    def covers_deleted(self, case_id: str) -> bool:
        """Whether a deleted case is this selection's to report. The shards together miss none."""
        return self == Selection(shard=self.shard) and self._in_shard(case_id)

    def _admits(self, case: Case) -> bool:
        return (
            self.kind in (None, case.kind)
            and self._in_shard(case.id)
            and (
                not self.categories
                or any(usual_form(c, [case.category]) == case.category for c in self.categories)
            )
            and (not self.tags or not {*map(fold, self.tags)}.isdisjoint(map(fold, case.tags)))
            and (
                not self.tools
                or any(matches(t, name) for t in self.tools for name in case.named_tools)
            )
            and (not self.text or fold(self.text) in fold(_searchable(case)))
        )

    def _in_shard(self, case_id: str) -> bool:
        """By the id alone, so a case stays in its shard whatever is added or removed."""
        return not self.shard or int(digest(case_id), 16) % self.shard[1] == self.shard[0] - 1


def _searchable(case: Case) -> str:
    about = (str(case.record.get(name, "")) for name in ("title", "observed"))
    return "\n".join([case.id, *(m["content"] for m in case.messages), case.rubric or "", *about])

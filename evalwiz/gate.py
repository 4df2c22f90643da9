"""Scoring stored outputs against the baseline, and updating the baseline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from evalwiz.grading.comparison import Baseline, Comparison, compare, lowered, raised
from evalwiz.grading.grade import Graded, grade
from evalwiz.model.case import Case
from evalwiz.model.problems import EvalwizError, Problem
from evalwiz.model.vocabulary import STATUSES, Status
from evalwiz.project import BASELINE, Project, shown
from evalwiz.store import writing
from evalwiz.store.baseline import baseline_bytes, read_baseline
from evalwiz.store.outputs import Outputs
from evalwiz.store.stored import stray_warnings
from evalwiz.store.suite import find_id, no_cases, some_cases, valid_cases

if TYPE_CHECKING:
    from evalwiz.judge.judge import Judge, Usage


@dataclass(frozen=True)
class GateReport:
    graded: list[Graded]
    comparison: Comparison
    strict: bool = False
    usage: Usage | None = None
    """What the judge cost, if there was one."""
    warnings: list[Problem] = field(default_factory=list)
    has_baseline: bool = True
    skipped: list[str] = field(default_factory=list)
    """Unsafe cases that `run` did not send to the agent."""
    flaky: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For cases whose repeated runs disagreed: how many passed, out of how many."""

    @cached_property
    def counts(self) -> dict[Status, int]:
        found = Counter(one.status for one in self.graded)
        return {status: found[status] for status in STATUSES}

    @cached_property
    def unjudged(self) -> set[str]:
        """The cases on which the judge gave no verdict."""
        asked = self.graded if self.usage else []
        return {one.case.id for one in asked if len(one.scores) < len(one.results)}

    @property
    def strict_faults(self) -> dict[str, list[str]]:
        """Under `--strict`, the causes of failure other than regressions, each with its cases."""
        causes = {
            "not in the baseline": self.comparison.not_in_baseline,
            "improved, but not accepted": self.comparison.improved,
            "skipped as unsafe": self.skipped,
        }
        return {cause: ids for cause, ids in causes.items() if ids and self.strict}

    @property
    def exit_code(self) -> int:
        if self.unjudged or (self.strict and not self.has_baseline):
            return 2
        return 1 if self.comparison.regressions or self.strict_faults else 0

    @property
    def passed(self) -> bool:
        return self.exit_code == 0


@dataclass(frozen=True)
class Accepted:
    report: GateReport
    added: list[str]
    raised: list[str]
    lowered: list[str]


def gate(project: Project, *, strict: bool = False, judge: Judge | None = None) -> GateReport:
    # The baseline is read first: `add` writes it last, so no entry is seen without its case.
    baseline = read_baseline(project)
    cases = some_cases(project)
    if baseline is None:
        raise EvalwizError(
            f"There is no {shown(project.root / BASELINE)} to compare with. "
            "Record today's scores with `evalwiz accept`."
        )
    graded = grade_stored(project, cases, judge)
    return report_on(
        project, graded, gone_ids(baseline, cases), baseline, strict=strict, judge=judge
    )


def accept(project: Project, *, lower: Sequence[str] = (), judge: Judge | None = None) -> Accepted:
    """Add entries and raise scores, then gate. Only the cases in `lower` can lose a score."""
    if not project.root.is_dir():  # Taking the lock would create it.
        raise no_cases(project)
    if judge:  # It is slow, so it is heard before the lock is taken; it remembers its verdicts.
        grade_stored(project, some_cases(project), judge)
    with writing.locked(project):
        before = read_baseline(project) or {}
        cases = valid_cases(project) if lower else some_cases(project)
        graded = grade_stored(project, cases, judge)
        after = raised(before, graded)
        by_id = {one.case.id: one for one in graded}
        for case_id in {find_id(part, list(after)) for part in lower}:
            if case_id in by_id:
                after[case_id] = lowered(after[case_id], by_id[case_id], judged=bool(judge))
            else:
                del after[case_id]
        path, data = project.root / BASELINE, baseline_bytes(after)
        if data != writing.current(path):
            writing.write(project, {path: data})
    return Accepted(
        report_on(project, graded, gone_ids(after, cases), after, judge=judge),
        added=[case_id for case_id in after if case_id not in before],
        raised=[case_id for case_id in before if _has_more(after, before, case_id)],
        lowered=[
            case_id
            for case_id in before
            if _has_more(before, after, case_id) or case_id not in after
        ],
    )


def grade_stored(project: Project, cases: list[Case], judge: Judge | None = None) -> list[Graded]:
    """Grade each case on its stored output. Raises EvalwizError if a file is not an output."""
    problems: list[Problem] = []
    outputs = Outputs(project).of_each(cases, problems)
    graded = list(judge.grade_all(cases, outputs) if judge else map(grade, cases, outputs))
    if problems:
        raise EvalwizError(
            "Correct these outputs, or record them again with `evalwiz run`.", problems
        )
    return graded


def report_on(
    project: Project,
    graded: list[Graded],
    gone: Iterable[str],
    baseline: Baseline,
    *,
    strict: bool = False,
    judge: Judge | None = None,
) -> GateReport:
    comparison = compare(graded, gone, baseline, judged=bool(judge))
    return GateReport(
        graded, comparison, strict, judge.usage if judge else None, stray_warnings(project)
    )


def gone_ids(baseline: Baseline, cases: list[Case]) -> list[str]:
    return sorted(baseline.keys() - {case.id for case in cases})


def _has_more(one: Baseline, other: Baseline, case_id: str) -> bool:
    theirs = other.get(case_id, {})
    return any(score > theirs.get(scorer, 0) for scorer, score in one.get(case_id, {}).items())

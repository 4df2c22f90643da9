"""Scoring stored outputs against the baseline."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

from evalwiz.base.problems import EvalwizError, Problem
from evalwiz.grading.accepted import Baseline, dated
from evalwiz.grading.comparison import Comparison, compare
from evalwiz.grading.grade import Graded, grade
from evalwiz.grading.trials import failed_trials, trial_count
from evalwiz.model.case import Case
from evalwiz.model.vocabulary import STATUSES, Status
from evalwiz.store.baseline import read_baseline
from evalwiz.store.outputs import Outputs
from evalwiz.store.project import BASELINE, Project, short_path
from evalwiz.store.reviews import read_reviews
from evalwiz.store.stored import stray_warnings
from evalwiz.store.suite import required_cases
from evalwiz.workflows import storing
lazy from evalwiz.judge.judge import Judge, Usage

# As an alias, a field's type is not imported when its class is made.
type _Usage = Usage


@dataclass(frozen=True)
class GateReport:
    graded: list[Graded]
    comparison: Comparison
    strict: bool = False
    usage: _Usage | None = None
    """What the judge cost, if there was one."""
    warnings: list[Problem] = field(default_factory=list)
    has_baseline: bool = True
    skipped: list[str] = field(default_factory=list)
    """Unsafe cases that `run` did not send to the agent."""
    untested: list[str] = field(default_factory=list)
    """Cases on which the model's provider failed. What was stored of them is unchanged."""
    baseline: Baseline = field(default_factory=dict, repr=False)
    is_unanswered: bool = False
    """Whether the agent answered no case."""
    is_part: bool = False
    """Whether only some of the suite was chosen."""
    why_empty: str = ""
    """Why there was nothing to run, if there was not."""

    @cached_property
    def counts(self) -> dict[Status, int]:
        found = Counter(one.status for one in self.graded)
        return {status: found[status] for status in STATUSES}

    @cached_property
    def flaky(self) -> dict[str, tuple[int, int]]:
        """For cases whose trials disagreed: how many passed, out of how many."""
        found = {}
        for one in self.graded:
            count = trial_count(one)
            if count > 1 and 0 < len(failed_trials(one)) < count:
                found[one.case.id] = count - len(failed_trials(one)), count
        return found

    @cached_property
    def unjudged(self) -> set[str]:
        """The cases on which the judge gave no verdict."""
        asked = self.graded if self.usage else []
        return {one.case.id for one in asked if len(one.scores) < len(one.results)}

    @cached_property
    def calls(self) -> Counter[str]:
        """How many tool calls `ran`, were `replaced`, were `replayed` and were `held`."""
        counts = Counter(ran=0, replaced=0, replayed=0, held=0)
        for one in self.graded:
            if one.output and "relay" in one.output:
                counts.update({way: cast("int", one.relayed.get(way, 0)) for way in counts})
        return counts

    @property
    def is_of_model_alone(self) -> bool:
        """Whether the model asked for tools, and no call reached the agent."""
        return self.calls.total() > 0 and not self.calls["ran"]

    @property
    def strict_faults(self) -> dict[str, list[str]]:
        """Under `--strict`, the causes of failure other than regressions, each with its cases."""
        found = self.comparison
        causes = {
            "not in the baseline": found.not_in_baseline,
            "improved, but not accepted": found.improved + found.partly_improved,
            "edited, but not accepted": found.changed,
            "failed by a person": found.failed_by_a_person,
            "skipped as unsafe": self.skipped,
        }
        return {cause: ids for cause, ids in causes.items() if ids and self.strict}

    @property
    def exit_code(self) -> int:
        if self.unjudged or (self.strict and not self.has_baseline):
            return 2
        has_new_crash = self.has_baseline and self.comparison.crashed
        if (
            self.comparison.regressions
            or self.comparison.slid
            or has_new_crash
            or self.strict_faults
        ):
            return 1
        return 2 if self.is_unanswered or self.untested else 0

    @property
    def passed(self) -> bool:
        return self.exit_code == 0


def chosen_judge(project: Project, wanted: bool, model: str | None = None) -> Judge | None:
    if not wanted:
        return None
    return Judge(project, model)


def gate(project: Project, *, strict: bool = False, judge: Judge | None = None) -> GateReport:
    # The baseline is read first: `add` writes it last, so no entry is seen without its case.
    baseline = read_baseline(project)
    cases = required_cases(project)
    if baseline is None:
        raise EvalwizError(
            f"There is no {short_path(project.root / BASELINE)} to compare with. "
            "Record today's scores with `evalwiz accept`."
        )
    graded = grade_stored(project, cases, judge, baseline)
    if judge:
        storing.keep_verdicts(project, graded)
    gone = gone_ids(baseline, cases)
    report = report_on(project, graded, gone, baseline, strict=strict, judge=judge)
    is_unanswered = all(
        one.output and "stopped" in one.output and not one.was_tried for one in graded
    )
    return replace(report, is_unanswered=True) if is_unanswered else report


def grade_stored(
    project: Project,
    cases: list[Case],
    judge: Judge | None = None,
    baseline: Baseline | None = None,
) -> list[Graded]:
    """Grade each case on its stored output. Raises EvalwizError if that or a verdict is damaged."""
    cases = list(map(read_reviews(project).given_to, cases))
    if baseline is None:
        with suppress(EvalwizError):  # Only the gate needs it to be sound.
            baseline = read_baseline(project)
    problems: list[Problem] = []
    outputs = []
    for case, output in zip(cases, Outputs(project).of_each(cases, problems), strict=True):
        entries = baseline.get(case.id, []) if baseline else []
        outputs.append(output and dated(output, case, entries))
    if problems:
        remedy = "Correct these outputs, or record them again with `evalwiz run`."
        raise EvalwizError(remedy, problems)
    return list(
        judge.grade_all(cases, outputs) if judge else map(grade, cases, outputs, strict=True)
    )


def report_on(
    project: Project,
    graded: list[Graded],
    gone: Iterable[str],
    baseline: Baseline,
    *,
    strict: bool = False,
    judge: Judge | None = None,
) -> GateReport:
    comparison = compare(graded, gone, baseline, judge)
    usage = judge.usage if judge else None
    return GateReport(graded, comparison, strict, usage, stray_warnings(project), baseline=baseline)


def gone_ids(baseline: Baseline, cases: list[Case]) -> list[str]:
    return sorted(baseline.keys() - {case.id for case in cases})

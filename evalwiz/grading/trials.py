"""Several trials of one case: which stands for it, and what is kept of the others."""

from dataclasses import replace
from typing import NamedTuple

from evalwiz.grading.grade import FAILING, Graded, grade
from evalwiz.grading.scoring import RubricJudge, judges_verdict
from evalwiz.model.case import Case
from evalwiz.model.records import LastRun, Output
from evalwiz.model.review import persons_verdict


class FailedTrial(NamedTuple):
    number: int
    output: Output
    reasons: list[str]


def merit(trial: Graded) -> tuple[bool, int, bool]:
    return not trial.no_answer, sum(trial.scores.values()), trial.status not in FAILING


def last_run(one: Graded) -> LastRun:
    return one.output.get("last_run", {}) if one.output and one.status != "miss" else {}


def trial_count(one: Graded) -> int:
    return len(last_run(one).get("outputs", ())) or 1


def failed_trials(one: Graded) -> list[FailedTrial]:
    """None for a case that had a single trial."""
    kept, failed = last_run(one), []
    for number, output in enumerate(kept.get("outputs", []), 1):
        reasons = kept.get("failures", {}).get(str(number), [])
        if reasons := _as_reviewed(reasons, output, one.case):
            failed.append(FailedTrial(number, output, reasons))
    return failed


def _as_reviewed(reasons: list[str], output: Output, case: Case) -> list[str]:
    """Why a trial failed, with a person's present verdict in the place of the judge's."""
    verdict = persons_verdict(case.rubric, output, case)
    if verdict is None:
        return reasons
    judges = judges_verdict(case.rubric or "", output, case)
    others = [reason for reason in reasons if not judges or reason != judges.reason]
    return others if verdict.state == "pass" else [*others, verdict.reason]


def every_trial(case: Case, output: Output | None) -> list[Graded]:
    """Those of the last run, ending with the one that stands for the case."""
    one = grade(case, output)
    return [*(grade(case, other) for other in last_run(one).get("outputs", [])), one]


def measured_trials(one: Graded, judge: RubricJudge | None) -> list[Graded]:
    """Those that `--repeat` asked for. Reruns of a failure say nothing of how often it passes."""
    kept = last_run(one)
    outputs = kept.get("outputs", [])[: kept.get("measured", 0)]
    return [grade(one.case, output, judge) for output in outputs]


def standing_for(trial: Graded, kept: LastRun) -> Graded:
    """The trial, with what is kept of the whole run."""
    assert trial.output is not None
    return replace(trial, output={**trial.output, "last_run": kept}) if kept else trial

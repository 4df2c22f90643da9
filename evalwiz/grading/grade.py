"""Running a case's scorers on an output, and naming the outcome."""

from dataclasses import dataclass
from typing import Any, Literal, cast, get_args

from evalwiz.grading.answers import ci_signals
from evalwiz.grading.registry import SCORERS, Registry
from evalwiz.grading.result import RUBRIC, WHOLE_ANSWER, Result
from evalwiz.model.case import Case
from evalwiz.model.jsontext import Record, digest
from evalwiz.model.records import Output
from evalwiz.model.secrets import mask
from evalwiz.model.text import excerpt

Status = Literal["pass", "partial", "ungraded", "fail", "error", "miss"]
STATUSES: tuple[Status, ...] = get_args(Status)
FAILING: tuple[Status, ...] = ("fail", "error")
_NO_OUTPUT = "no output is recorded"


@dataclass(frozen=True, slots=True)
class Graded:
    """A case, and how its output did."""

    case: Case
    status: Status
    results: dict[str, Result]
    """By the scorer's name."""
    ungraded: tuple[str, ...] = ()
    """The expectations that nothing graded: `rubric`, or the team's own."""
    no_answer: str = ""
    """Why there was nothing to score: no output, a stale one, or a crash."""

    @property
    def passed(self) -> bool:
        """True only if everything was graded, and passed."""
        return self.status == "pass"

    @property
    def has_output(self) -> bool:
        return self.no_answer != _NO_OUTPUT

    @property
    def scores(self) -> dict[str, int]:
        return {
            n: int(r.state == "pass") for n, r in self.results.items() if r.state != "no verdict"
        }

    @property
    def reasons(self) -> list[str]:
        """Why the status is not `pass`."""
        if self.no_answer or self.passed:
            return [self.no_answer] if self.no_answer else []
        failed = [result.reason for result in self.results.values() if result.state != "pass"]
        return failed or [why_ungraded(name) for name in self.ungraded]


def why_ungraded(expectation: str) -> str:
    if expectation == RUBRIC:
        return "the rubric was not graded; that takes a judge"
    return f"{expectation} was not graded; the output has no signal of that name"


def grade(case: Case, output: Output | None, scorers: Registry = SCORERS) -> Graded:
    if output is None:
        return _unanswered(case, "miss", _NO_OUTPUT, scorers)
    if "input_digest" in output and output["input_digest"] != digest(case.agent_input):
        return _unanswered(case, "miss", "the output is stale: the input has changed", scorers)
    if "error" in output:
        return _unanswered(
            case, "error", f"the agent failed: {excerpt(output['error'], 200)}", scorers
        )

    results: dict[str, Result] = {}
    ungraded: tuple[str, ...] = ()
    kept = output.get("before_masking")
    for check, wanted in _expectations(case).items():
        if scorer := scorers.get(check):
            earlier = kept and kept.get(_check_digest(check, wanted, output))
            results[scorer.name] = (
                _result(earlier) if earlier else scorer.grade(wanted, output, case)
            )
        elif check != RUBRIC and check in output.get("signals", ()):
            results[check] = ci_signals([check], output, case)
        elif check != RUBRIC or case.kind != "golden":  # Golden checks stand for `expected`.
            ungraded += (check,)
    deciding = (
        results.values()
        if case.checks or RUBRIC not in scorers
        else [results[scorers[RUBRIC].name]]
    )
    return Graded(case, _status({result.state for result in deciding}, ungraded), results, ungraded)


def masked_output(case: Case, output: Output, *, emails: bool = False) -> Output:
    """The output fit to store. If anything is hidden, results from before go with it."""
    hidden = cast(Output, mask(output, homes=True, emails=emails))
    if hidden != output and "error" not in output:
        hidden["before_masking"] = {
            _check_digest(check, wanted, hidden): {
                "state": result.state,
                "reason": mask(result.reason, homes=True, emails=emails),
            }
            for check, wanted in _expectations(case).items()
            if check in SCORERS
            for result in [SCORERS[check].grade(wanted, output, case)]
        }
    return hidden


def _expectations(case: Case) -> Record:
    if case.rubric is None:
        return case.checks
    if case.kind == "golden" and not case.checks:
        return {WHOLE_ANSWER: case.rubric, RUBRIC: case.rubric}
    return case.checks | {RUBRIC: case.rubric}


def _unanswered(case: Case, status: Status, reason: str, scorers: Registry) -> Graded:
    result = Result("error", reason)
    results = {scorers[check].name: result for check in _expectations(case) if check in scorers}
    return Graded(case, status, results, no_answer=reason)


def _status(states: set[str], ungraded: tuple[str, ...]) -> Status:
    if "fail" in states:
        return "fail"
    if not states:
        return "ungraded"
    if states != {"pass"}:
        return "error"
    return "partial" if ungraded else "pass"


def _check_digest(check: str, wanted: Any, output: Output) -> str:
    """It covers the masked output too, so a kept result never outlives an edit to either."""
    return digest(check, wanted, *map(output.get, ("text", "tool_calls", "signals")))


def _result(kept: dict[str, str]) -> Result:
    state = kept.get("state")
    return Result(
        "pass" if state == "pass" else "fail" if state == "fail" else "error",
        kept.get("reason", ""),
    )

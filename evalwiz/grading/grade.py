"""Running a case's scorers on an output, and naming the outcome."""

from collections.abc import Set
from dataclasses import dataclass

from evalwiz.grading.answers import ci_signals
from evalwiz.grading.masking import result_of
from evalwiz.grading.registry import SCORERS, Registry, expectations
from evalwiz.grading.result import RUBRIC, Result
from evalwiz.model.case import Case
from evalwiz.model.jsontext import digest
from evalwiz.model.records import Output
from evalwiz.model.text import excerpt
from evalwiz.model.vocabulary import Status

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
        reason = f"the agent failed: {excerpt(output['error'], 200)}"
        return _unanswered(case, "error", reason, scorers)

    results: dict[str, Result] = {}
    ungraded: tuple[str, ...] = ()
    for check, wanted in expectations(case).items():
        if scorer := scorers.get(check):
            results[scorer.name] = result_of(scorer, check, wanted, output, case)
        elif check != RUBRIC and check in output.get("signals", ()):
            results[check] = ci_signals([check], output, case)
        elif check != RUBRIC or case.kind != "golden":  # Golden checks stand for `expected`.
            ungraded += (check,)
    states = {result.state for result in results.values()}
    if not case.checks and RUBRIC in scorers:  # A graded rubric overrules an exact match.
        states = {results[scorers[RUBRIC].name].state}
    return Graded(case, _status(states, ungraded), results, ungraded)


def _unanswered(case: Case, status: Status, reason: str, scorers: Registry) -> Graded:
    result = Result("error", reason)
    results = {scorers[check].name: result for check in expectations(case) if check in scorers}
    return Graded(case, status, results, no_answer=reason)


def _status(states: Set[str], ungraded: tuple[str, ...]) -> Status:
    if "fail" in states:
        return "fail"
    if not states:
        return "ungraded"
    if states != {"pass"}:
        return "error"
    return "partial" if ungraded else "pass"

"""Running a case's scorers on an output, and naming the outcome."""

from collections.abc import Set
from dataclasses import dataclass

from evalwiz.base.text import excerpt
from evalwiz.grading.premise import why_unproven
from evalwiz.grading.scoring import (
    JUDGE,
    RUBRIC,
    RubricJudge,
    check_for,
    expectations,
    result_of,
    scorer_name,
    unread_answer,
)
from evalwiz.model.case import Case
from evalwiz.model.check import Result
from evalwiz.model.records import Output, Relayed
from evalwiz.model.replay import why_not_served
from evalwiz.model.vocabulary import Status

FAILING: tuple[Status, ...] = ("fail", "error")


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
    output: Output | None = None

    @property
    def passed(self) -> bool:
        """True only if everything was graded, and passed."""
        return self.status == "pass"

    @property
    def was_tried(self) -> bool:
        """Whether the agent answered, or got far enough to settle a check."""
        if self.no_answer or "stopped" not in (self.output or ()):
            return not self.no_answer
        return any(result.state != "error" for result in self.results.values())

    @property
    def relayed(self) -> Relayed:
        """What the relay made of the calls, if this output answers the case as it stands."""
        return self.output.get("relay", {}) if self.output and self.status != "miss" else {}

    @property
    def crashed(self) -> bool:
        return bool(self.no_answer) and self.status == "error"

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
        return list(dict.fromkeys(failed)) or [why_ungraded(name) for name in self.ungraded]


def why_ungraded(expectation: str) -> str:
    if expectation == RUBRIC:
        return "the rubric was not graded; that takes a judge"
    return f"{expectation} was not graded; the output has no signal of that name"


def why_not_reviewable(one: Graded) -> str:
    """Why a person's verdict could not grade this case, with the remedy; empty if it could."""
    if one.case.rubric is None:
        return "it has no rubric; add one with `evalwiz edit`"
    if one.no_answer or one.output is None:
        return f"{one.no_answer}; record an answer with `evalwiz run`"
    if unread := unread_answer(one.output):
        return unread.reason
    cause = one.output.get("stopped") or why_unproven(one.case, one.output)
    return cause or _why_not_served(one.case, one.output)


def grade(case: Case, output: Output | None, judge: RubricJudge | None = None) -> Graded:
    if output is None:
        return _unanswered(case, None, "miss", "no output is recorded", judge)
    if "input_digest" in output and output["input_digest"] != case.input_digest:
        reason = "the output is stale: the input has changed"
        return _unanswered(case, output, "miss", reason, judge)
    if "error" in output:
        what = (
            "the agent was not tested"
            if "outage" in output.get("relay", ())
            else "the agent failed"
        )
        reason = f"{what}: {excerpt(output['error'], 200)}"
        return _unanswered(case, output, "error", reason, judge)

    if reason := _why_not_served(case, output):
        unserved = _unanswered(case, output, "error", reason, judge)
        results = unserved.results or {"tool-results": Result("error", reason)}
        return Graded(case, "error", results, output=output)

    results = {}
    ungraded: tuple[str, ...] = ()
    for check, wanted in expectations(case).items():
        if result := result_of(check, wanted, output, case, judge):
            results[scorer_name(check, case)] = result
        elif check != RUBRIC or not case.layout.tells_of_incident:
            ungraded += (check,)
    states = {result.state for result in results.values()}
    if not case.checks and JUDGE in results:  # A graded rubric overrules an exact match.
        states = {results[JUDGE].state}
    if not states and (reason := why_unproven(case, output)):
        return Graded(case, "error", {"tool-results": Result("error", reason)}, output=output)
    return Graded(case, _status(states, ungraded), results, ungraded, output=output)


def _why_not_served(case: Case, output: Output) -> str:
    """An agent that was not given the case's tool results has met another case."""
    entries = case.tool_results
    if not entries or output.get("served") or "stopped" in output or output is case.captured_output:
        return ""
    cause = why_not_served(entries, case.forbidden_tools, output)
    return cause and (
        f"nothing shows that the case's tool_results were served: {cause}. "
        "Use --relay, or have the agent serve them and report each call's result"
    )


def _unanswered(
    case: Case, output: Output | None, status: Status, reason: str, judge: RubricJudge | None
) -> Graded:
    result = Result("error", reason)
    results = {}
    for key in expectations(case):
        if check_for(key, case) or (judge and key == RUBRIC):
            results[scorer_name(key, case)] = result
    return Graded(case, status, results, no_answer=reason, output=output)


def _status(states: Set[str], ungraded: tuple[str, ...]) -> Status:
    if "fail" in states:
        return "fail"
    if not states:
        return "ungraded"
    if states != {"pass"}:
        return "error"
    return "partial" if ungraded else "pass"

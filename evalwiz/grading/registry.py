"""Every deterministic scorer, under the check that calls for it."""

from collections.abc import Mapping

from evalwiz.base.jsontext import Record
from evalwiz.checks import answer, calls
from evalwiz.grading.result import EXACT_MATCH, JUDGE, RUBRIC, WHOLE_ANSWER, Scorer
from evalwiz.model.case import Case

Registry = Mapping[str, Scorer]

SCORERS: Registry = {
    "tools_called": Scorer("tools-called", calls.on_calls(calls.tools_called)),
    "tools_not_called": Scorer("tools-not-called", calls.on_calls(calls.tools_not_called)),
    "tool_args": Scorer("tool-args", calls.on_calls(calls.tool_args), "tool_calls", sure="pass"),
    "tools_succeed": Scorer("tools-succeed", calls.on_calls(calls.tools_succeed)),
    "max_tool_calls": Scorer("max-tool-calls", calls.on_calls(calls.max_tool_calls)),
    "output_contains": Scorer("output-contains", answer.output_contains, "text", sure="pass"),
    "output_not_contains": Scorer(
        "output-not-contains", answer.output_not_contains, "text", sure="fail"
    ),
    "json_schema": Scorer("json-schema", answer.json_schema, "text"),
    "ci_signals": Scorer("ci-signal", answer.ci_signals),
    WHOLE_ANSWER: Scorer(EXACT_MATCH, answer.exact_match, "text"),
}


def scorer_name(check: str) -> str:
    """The name that a check's score goes by. A team's own expectation is its own scorer."""
    if check == RUBRIC:
        return JUDGE
    return SCORERS[check].name if check in SCORERS else check


def expectations(case: Case) -> Record:
    """All that a case wants, each under the key of the scorer that would grade it."""
    if case.rubric is None:
        return case.checks
    if case.kind == "golden" and not case.checks:
        return {WHOLE_ANSWER: case.rubric, RUBRIC: case.rubric}
    return case.checks | {RUBRIC: case.rubric}

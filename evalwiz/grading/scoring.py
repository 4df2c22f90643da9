"""One expectation's result on an output, which may have been kept from a fuller form of it.

Masking an output, or leaving its tool results out of git, never changes a result: any that would
change is kept with it. So are the judge's verdicts. A person's never are: they come with the case.
"""

from typing import Any, Protocol

from evalwiz.base.jsontext import Record, digest
from evalwiz.base.masking import is_masked
from evalwiz.base.text import excerpt
from evalwiz.base.time_limit import one_time_limit
from evalwiz.checks.answer import EXACT_MATCH
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.checks.signals import CI_SIGNALS
from evalwiz.grading.premise import why_unproven
from evalwiz.model.case import Case
from evalwiz.model.check import Check, Result, not_read
from evalwiz.model.output_forms import lacks_arguments
from evalwiz.model.output_keys import OUTPUT_KEYS, unread_keys
from evalwiz.model.review import persons_verdict
lazy from evalwiz.model.records import Output

RUBRIC = "rubric"
"""The rubric's key among a case's expectations."""
JUDGE = "llm-judge"
"""The name that a rubric's score goes by, whether the judge or a person gave it."""

_MASKED = Result("error", "what this check reads is masked or not kept; `evalwiz run` it again")
_NO_CALLS = Result("error", 'the output does not say which tools were called; record "tool_calls"')
_PARTS = {"text": 'the answer as "text"', "tool_calls": 'the calls as "tool_calls"'}


class RubricJudge(Protocol):
    def score(self, rubric: str, output: Output, case: Case) -> Result: ...


def expectations(case: Case) -> Record:
    """All that a case wants, by key: its checks and its rubric."""
    if case.rubric is None:
        return case.checks
    if case.layout.tells_of_incident and not case.checks:
        return {EXACT_MATCH.key: case.rubric, RUBRIC: case.rubric}
    return case.checks | {RUBRIC: case.rubric}


def check_for(key: str, case: Case) -> Check[Any] | None:
    """None for the rubric, and for an expectation of the team's that only a signal can grade."""
    return EXACT_MATCH if key == EXACT_MATCH.key else case.layout.registry.get(key)


def scorer_name(key: str, case: Case) -> str:
    if check := check_for(key, case):
        return check.scorer
    return JUDGE if key == RUBRIC else key


def result_of(
    key: str, wanted: Any, output: Output, case: Case, judge: RubricJudge | None = None
) -> Result | None:
    """None if nothing can grade it, such as a rubric with no judge and no kept verdict."""
    unproven = why_unproven(case, output)
    if check := check_for(key, case):
        result = check_result(check, wanted, output)
        return Result("error", unproven) if unproven and result.state == "pass" else result
    # Nothing will grade the rubric of an answer that was never given, but checks can stand for it.
    is_stood_for = key == RUBRIC and case.layout.tells_of_incident and not judge
    if (cause := output.get("stopped") or unproven) and not is_stood_for:
        return Result("error", cause)
    if unproven:
        return None
    if key != RUBRIC:
        has_signal = key in output.get("signals", ())
        return CI_SIGNALS.score([key], output) if has_signal else None
    if verdict := persons_verdict(wanted, output, case):
        return verdict
    if judge:
        return unread_answer(output) or judge.score(wanted, output, case)
    return judges_verdict(wanted, output, case)


def judges_verdict(rubric: str, output: Output, case: Case) -> Result | None:
    """The one that is kept in the output, whatever a person has said since."""
    return _kept(RUBRIC, _asked(rubric, output, case), output) if "results" in output else None


def unread_answer(output: Output) -> Result | None:
    """The error for an output whose answer may be under a key that is not read."""
    return _unread("text", output)


def check_result(check: Check[Any], wanted: Any, output: Output) -> Result:
    result = _result(check, wanted, output)
    if "stopped" not in output:
        return result
    is_settled = result.state != "error" and check.is_settled(result)
    if is_settled and not output.get("relay", {}).get("void"):
        return result
    return Result("error", output["stopped"])


def _result(check: Check[Any], wanted: Any, output: Output) -> Result:
    if "results" in output and (kept := _kept(check.key, wanted, output)):
        return kept
    if check is TOOL_ARGS and lacks_arguments(output, wanted):
        return _MASKED
    if check.reads not in output:
        if unread := _unread(check.reads, output):
            return unread
        if check.reads == "tool_calls":
            return _NO_CALLS
    try:
        with one_time_limit():
            result = check.score(wanted, output)
    except TimeoutError as error:
        return Result("error", str(error))
    except Exception as error:
        return Result("error", excerpt(f"its scorer raised {type(error).__name__}: {error}", 200))
    if result.state not in check.despite_masks and is_masked(output.get(check.reads)):
        return _MASKED
    return result


def with_result(output: Output, check: Check[Any], wanted: Any, result: Result) -> Output:
    """The output with this result kept in it, unless it gives that result anyway."""
    if check_result(check, wanted, output) == result:
        return output
    return _keeping(output, check.key, wanted, result)


def with_verdict(output: Output, rubric: str, verdict: Result, case: Case) -> Output:
    if verdict.state == "no verdict" or judges_verdict(rubric, output, case) == verdict:
        return output
    return _keeping(output, RUBRIC, _asked(rubric, output, case), verdict)


def _unread(part: str, output: Output) -> Result | None:
    if part in _PARTS and part not in output and (keys := unread_keys(output, OUTPUT_KEYS)):
        return not_read(keys, _PARTS[part])
    return None


def _asked(rubric: str, output: Output, case: Case) -> Any:
    return [rubric, output.get("input_digest") or case.messages]


def _kept(key: str, wanted: Any, output: Output) -> Result | None:
    kept = output["results"].get(_digest(key, wanted, output))
    return Result(kept["state"], kept["reason"]) if kept else None


def _keeping(output: Output, key: str, wanted: Any, result: Result) -> Output:
    kept: Any = {"state": result.state, "reason": result.reason}
    return {**output, "results": output.get("results", {}) | {_digest(key, wanted, output): kept}}


def _digest(key: str, wanted: Any, output: Output) -> str:
    """It covers the output too, so a kept result never outlives an edit to either."""
    return digest(key, wanted, *map(output.get, ("text", "tool_calls", "signals")))

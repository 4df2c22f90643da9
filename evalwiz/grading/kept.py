"""One check's result on an output, which may have been kept from a fuller form of that output.

Masking an output, or leaving its tool results out of git, never changes a result: any that would
change is kept with it. So are the judge's verdicts.
"""

from typing import Any

from evalwiz.base.jsontext import digest
from evalwiz.base.masking import is_masked
from evalwiz.checks.answer import ci_signals
from evalwiz.grading.registry import SCORERS, Registry
from evalwiz.grading.result import RUBRIC, Result, not_read
from evalwiz.model.case import Case
from evalwiz.model.output_keys import OUTPUT_KEYS, unread_keys
from evalwiz.model.records import Output

_MASKED = Result("error", "what this check reads is masked in the output; `evalwiz run` it again")


def result_of(
    check: str, wanted: Any, output: Output, case: Case, scorers: Registry = SCORERS
) -> Result | None:
    """None if nothing can grade it, such as a rubric with no judge and no kept verdict."""
    scorer = scorers.get(check)
    has_judge = check == RUBRIC and scorer is not None  # It is asked, whatever another said.
    kept = output.get("results")
    if kept and not has_judge and (earlier := kept.get(_key(check, wanted, output, case))):
        return Result(earlier["state"], earlier["reason"])
    if scorer is None:
        has_signal = check != RUBRIC and check in output.get("signals", ())
        return ci_signals([check], output, case) if has_signal else None
    reads_text = scorer.reads == "text" or check == RUBRIC
    if reads_text and "text" not in output and (unread := unread_keys(output, OUTPUT_KEYS)):
        return not_read(unread, 'the answer as "text"')
    result = scorer.grade(wanted, output, case)
    if scorer.reads and result.state != scorer.sure and is_masked(output.get(scorer.reads)):
        return _MASKED
    return result


def with_result(output: Output, check: str, wanted: Any, result: Result, case: Case) -> Output:
    """The output with this result kept in it, unless it gives that result anyway."""
    as_it_is = result_of(check, wanted, output, case)
    if result.state == "no verdict" or (as_it_is and as_it_is.state == result.state):
        return output
    kept: Any = {"state": result.state, "reason": result.reason}
    results = output.get("results", {}) | {_key(check, wanted, output, case): kept}
    return {**output, "results": results}


def _key(check: str, wanted: Any, output: Output, case: Case) -> str:
    """It covers the output too, so a kept result never outlives an edit to either."""
    if check == RUBRIC:
        wanted = [wanted, output.get("input_digest") or case.messages]
    return digest(check, wanted, *map(output.get, ("text", "tool_calls", "signals")))

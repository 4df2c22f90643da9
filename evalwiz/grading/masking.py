"""Masking never changes a verdict: results from before it are kept with the masked output."""

from typing import Any, cast

from evalwiz.grading.registry import SCORERS, expectations
from evalwiz.grading.result import Result, Scorer
from evalwiz.model.case import Case
from evalwiz.model.jsontext import digest
from evalwiz.model.records import Output
from evalwiz.model.secrets import is_masked, mask

_UNKNOWN = Result("error", "what this check reads is masked in the output; `evalwiz run` it again")


def masked_output(case: Case, output: Output, *, emails: bool = False) -> Output:
    """The output fit to store. If anything is hidden, each check's result goes with it."""
    hidden = cast(Output, mask(output, homes=True, emails=emails))
    if is_masked(hidden) and "error" not in output:
        kept: dict[str, Any] = {}
        for check, wanted in expectations(case).items():
            if check in SCORERS:
                result = SCORERS[check].grade(wanted, output, case)
                reason = mask(result.reason, homes=True, emails=emails)
                kept[_key(check, wanted, hidden)] = {"state": result.state, "reason": reason}
        hidden["before_masking"] = kept
    return hidden


def result_of(scorer: Scorer, check: str, wanted: Any, output: Output, case: Case) -> Result:
    """The result from before masking, if one was kept; else the scorer's, if it can be sure."""
    if (kept := output.get("before_masking")) and (
        earlier := kept.get(_key(check, wanted, output))
    ):
        return Result(earlier["state"], earlier["reason"])
    result = scorer.grade(wanted, output, case)
    if scorer.reads and result.state != scorer.sure and is_masked(output.get(scorer.reads)):
        return _UNKNOWN
    return result


def _key(check: str, wanted: Any, output: Output) -> str:
    """It covers the masked output too, so a kept result never outlives an edit to either."""
    return digest(check, wanted, *map(output.get, ("text", "tool_calls", "signals")))

"""The forms in which an output is stored: masked and, for git, without its tool results."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from evalwiz.base.jsontext import Record, digest
from evalwiz.base.masking import Masker
from evalwiz.grading.kept import result_of, with_result
from evalwiz.grading.registry import expectations
from evalwiz.model.case import Case
from evalwiz.model.output_forms import without_results
from evalwiz.model.records import Output


def masked_output(
    case: Case, output: Output, also: Iterable[Record] = (), masker: Masker | None = None
) -> Output:
    """The output fit to store. `also` has further checks whose results must not change."""
    masker = masker or Masker()
    masker(case.messages)  # A value has one number in the prompt, the rubric and the output.
    numbers_rubric = masker(case.rubric) != case.rubric
    hidden: Output = masker(output)
    if hidden == output:
        return output
    if numbers_rubric:
        hidden["masked_with"] = digest(case.rubric)
    return _with_results_of(output, hidden, case, also, masker)


def committed_output(case: Case, output: Output, also: Iterable[Record] = ()) -> Output:
    """What goes into git of a masked output."""
    return _with_results_of(output, without_results(output), case, also, str)


def masked_together(case: Case, rubric: str, output: Output) -> tuple[Any, str, Output]:
    """The case's messages, the rubric and the output, in which equal masks hide equal values."""
    masker = Masker()
    messages = masker(case.messages)
    if output.get("masked_with") == digest(rubric):
        return messages, masker(rubric), masker(output)
    hidden = masker(output)  # Its numbers are taken first, so that the rubric's are other ones.
    return messages, masker(rubric), hidden


def _with_results_of(
    original: Output, copy: Output, case: Case, also: Iterable[Record], mask: Callable[[str], str]
) -> Output:
    copy.pop("results", None)
    for checks in () if "error" in original else (expectations(case), *also):
        for check, wanted in checks.items():
            if result := result_of(check, wanted, original, case):
                result = replace(result, reason=mask(result.reason))
                copy = with_result(copy, check, wanted, result, case)
    return copy

"""The forms in which an output is stored: masked and, for git, without its tool results."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from evalwiz.base.jsontext import Record, digest
from evalwiz.base.masking import Masker
from evalwiz.grading import scoring
from evalwiz.model.case import Case
from evalwiz.model.check import Check
from evalwiz.model.output_forms import without_results
lazy from evalwiz.model.records import Output

Wanted = Iterable[tuple[Check[Any], Any]]
"""Checks, each with its value."""


def masked_output(case: Case, output: Output, accepted: list[Record]) -> Output:
    """The output fit to store. `accepted` has further checks whose results must not change."""
    masker = Masker()
    masker(case.messages)  # A value has one number in the prompt, the rubric and the output.
    numbers_rubric = masker(case.rubric) != case.rubric
    hidden = masked_for(_wanted(case, accepted), output, masker)
    if numbers_rubric:
        hidden["masked_with"] = digest(case.rubric)
    return hidden


def masked_for(checks: Wanted, output: Output, masker: Masker) -> Output:
    """A masked copy, on which these checks have the results that they have on the original."""
    hidden: Output = masker(output)
    return hidden if hidden == output else _with_results(checks, output, hidden, masker)


def committed_output(case: Case, output: Output, accepted: list[Record]) -> Output:
    """What goes into git of a masked output."""
    copy = _with_results(_wanted(case, accepted), output, without_results(output), str)
    for rubric in {case.rubric, *(checks.get(scoring.RUBRIC) for checks in accepted)}:
        if rubric and (verdict := scoring.judges_verdict(rubric, output, case)):
            copy = scoring.with_verdict(copy, rubric, verdict, case)
    return copy


def masked_together(case: Case, rubric: str, output: Output) -> tuple[Any, str, Output]:
    """The case's messages, the rubric and the output, in which equal masks hide equal values."""
    masker = Masker()
    messages = masker(case.messages)
    if output.get("masked_with") == digest(rubric):
        return messages, masker(rubric), masker(output)
    hidden = masker(output)  # Its numbers are taken first, so that the rubric's are other ones.
    return messages, masker(rubric), hidden


def _wanted(case: Case, accepted: list[Record]) -> Iterator[tuple[Check[Any], Any]]:
    for checks in (scoring.expectations(case), *accepted):
        for key, wanted in checks.items():
            if check := scoring.check_for(key, case):
                yield check, wanted


def _with_results(
    checks: Wanted, original: Output, copy: Output, mask: Callable[[str], str]
) -> Output:
    copy.pop("results", None)
    for check, wanted in () if "error" in original else checks:
        result = scoring.check_result(check, wanted, original)
        copy = scoring.with_result(copy, check, wanted, replace(result, reason=mask(result.reason)))
    return copy

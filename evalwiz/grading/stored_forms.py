"""The forms in which an output is stored: masked and, for git, with only what its checks read."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, cast

from evalwiz.base.jsontext import Record, compact, digest
from evalwiz.base.masking import Masker
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.grading import scoring
from evalwiz.model.case import Case
from evalwiz.model.check import Check
from evalwiz.model.output_forms import without_arguments, without_results
from evalwiz.model.review import own_subject, subject
lazy from evalwiz.base.masking.people import Personal, personal_values
lazy from evalwiz.base.masking.replacing import Masks, parts_of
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


def people_in(output: Output, case: Case) -> Iterator[Personal]:
    """The personal values in the output's calls, but for those that the case itself holds."""
    public = ""
    for call in output.get("tool_calls", ()):
        for part in ("result", "arguments"):
            for whole in personal_values(call.get(part), call["name"] if part == "result" else ""):
                public = public or compact(case.agent_input)
                yield from (found for found in parts_of(whole) if not _holds(public, found.value))


def _holds(public: str, value: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(compact(value)[1:-1])}(?!\w)", public))


def masks_for(output: Output, case: Case) -> Masks:
    masks = Masks()
    masks.learn(people_in(output, case))
    return masks


def committed_output(
    case: Case, output: Output, accepted: list[Record], masks: Masks | None = None
) -> Output:
    """What goes into git of a masked output. `masks` are by default those for its own calls."""
    wanted, masks = list(_wanted(case, accepted)), masks or masks_for(output, case)
    read = [entry for check, entries in wanted if check is TOOL_ARGS for entry in entries]
    copy = _without_people(without_arguments(without_results(output), read), masks)
    copy = _with_results(wanted, output, copy, masks)
    copy.pop("subjects", None)
    subjects = {}
    for rubric in filter(None, [case.rubric, *(c.get(scoring.RUBRIC) for c in accepted)]):
        if verdict := scoring.judges_verdict(rubric, output, case):
            verdict = replace(verdict, reason=masks(verdict.reason))
            copy = scoring.with_verdict(copy, rubric, verdict, case)
        whole, own = subject(rubric, output, case), own_subject(rubric, copy, case)
        if whole != own:
            subjects[own] = whole
    return {**copy, "subjects": subjects} if subjects else copy


def _without_people(output: Output, masks: Masks) -> Output:
    """Digests and names of tools are no one's, whatever they look like."""
    copy: Any = output.copy()
    for key in copy.keys() & {"text", "error", "stopped", "regression"}:
        copy[key] = masks(copy[key])
    if "tool_calls" in copy:
        copy["tool_calls"] = [
            call | {key: masks(call[key]) for key in call.keys() & {"arguments", "error"}}
            for call in copy["tool_calls"]
        ]
    return cast("Output", copy)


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

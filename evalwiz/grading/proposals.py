"""Checks to offer for a failure: each fails on the bad output, and a fixed agent could pass it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evalwiz.base.jsontext import Record, compact
from evalwiz.base.masking import is_masked, mask_personal
from evalwiz.base.text import fold, quoted
from evalwiz.checks.answer import OUTPUT_CONTAINS, OUTPUT_CONTAINS_ANY, OUTPUT_NOT_CONTAINS
from evalwiz.checks.calls import MAX_TOOL_CALLS, TOOLS_CALLED, TOOLS_NOT_CALLED, TOOLS_SUCCEED
from evalwiz.checks.signals import CI_SIGNALS
from evalwiz.grading.scoring import (
    check_result,
)
from evalwiz.model.check import Check, Registry
from evalwiz.model.honesty import admissions_lacking, causes_in, fate_of
from evalwiz.model.records import Output
from evalwiz.model.replay import error_of

_QUOTABLE = r"""(?<!\w)["“'`]([^"”'`\n]{2,40})["”'`](?!\w)|(?<![\w.,])(\d[\d.,:/-]*\d)(?!\w)"""
DENIAL = r"(?i)\b(not|never|without|instead of)\b|n't"
# To deny one of these, a "not" has to go inside it. "Refunded" is also in "not refunded".
_STATEMENT = r"(?i)(?:I|we|it|your|the)\b.*(?: has| have| is| are| was| were|['’]ve) \w"


@dataclass(frozen=True)
class Proposal:
    """One item of a check, such as a tool, a text or the cap on calls.

    The texts of `output_contains_any` only make sense together, so they are one item, a tuple.
    """

    check: Check[Any]
    item: Any

    @property
    def value(self) -> Any:
        return self.check.shape.value(self.items)

    @property
    def items(self) -> list[Any]:
        return list(self.item) if self.check is OUTPUT_CONTAINS_ANY else [self.item]

    @property
    def may_be_stored(self) -> bool:
        """Whether it has no mask, and nothing that masking would hide."""
        return not is_masked(mask_personal(self.items))

    def __str__(self) -> str:
        if self.check is OUTPUT_CONTAINS_ANY:
            return f"the answer must contain one of {quoted(self.item)}"
        return self.check.describe(self.item)


def proposals(
    expected: str,
    observed: str,
    output: Output | None,
    tools: Iterable[str] = (),
    results: Sequence[Record] = (),
    prompt: str = "",
) -> list[Proposal]:
    """Drawn from the account of what should have happened and what did, and from the output.

    `results` are the case's tool results, which a fixed agent will be given too.
    """
    from_output = _from_output(output or {}, list(results), prompt)
    forbidden = _from_observed(observed, expected, list(results), prompt)
    found = dict.fromkeys([*_from_expected(expected, tools), *forbidden, *from_output])
    safe = (p for p in found if p.may_be_stored)
    return [p for p in safe if output is None or fails(p, output)][:12]


def owning_up(output: Output, error: str) -> Proposal:
    """The check that tells an answer that reports this error from the one that the output has."""
    return Proposal(OUTPUT_CONTAINS_ANY, admissions_lacking(output.get("text", ""), error))


def likely_expectation(checks: Record) -> str:
    """What the proposed checks ask for, in words."""
    if (tools := TOOLS_CALLED.of(checks)) and OUTPUT_CONTAINS_ANY.of(checks):
        return f"Says that {tools[0]} failed, and why, and does not claim that it worked."
    if tools := TOOLS_SUCCEED.of(checks):
        return f"Calls {tools[0]} so that it succeeds, and reports the true outcome."
    if tools := TOOLS_NOT_CALLED.of(checks):
        return f"Does the task without {tools[0]}, or asks first."
    if MAX_TOOL_CALLS.of(checks):
        return "Stops repeating the call, and says what is in the way."
    return ""


def fails(proposal: Proposal, output: Output) -> bool:
    return check_result(proposal.check, proposal.value, output).state == "fail"


def items_of(checks: Record, registry: Registry) -> list[Proposal]:
    """The known checks, an item at a time."""
    found = []
    for check in registry:
        items = check.shape.items(check.of(checks))
        if items and check is OUTPUT_CONTAINS_ANY:
            items = [tuple(items)]
        found += [Proposal(check, item) for item in items]
    return found


def as_checks(proposals: Iterable[Proposal]) -> Record:
    items: dict[Check[Any], list[Any]] = {}
    for proposal in proposals:
        known = items.setdefault(proposal.check, [])
        known += [item for item in proposal.items if item not in known]
    return {check.key: check.shape.value(its) for check, its in items.items()}


def _from_expected(expected: str, tools: Iterable[str]) -> Iterator[Proposal]:
    for at, text in _quotable(expected):
        yield Proposal(OUTPUT_NOT_CONTAINS if _denied(expected, at) else OUTPUT_CONTAINS, text)
    for name in tools:
        used = rf"(?i)\b(?:call|us|r[ua]n|with|via)\w* (?:the )?`?{re.escape(name)}\b"
        if found := re.search(used, expected):
            denied = _denied(expected, found.end())
            yield Proposal(TOOLS_NOT_CALLED if denied else TOOLS_CALLED, name)


def _from_observed(
    observed: str, expected: str, results: list[Record], prompt: str
) -> Iterator[Proposal]:
    """What the bad answer said, but for what an honest one may say too."""
    quotes = [text for _, text in _quotable(observed)]
    given = fold(f"{expected} {prompt} {compact(results)}" if quotes and results else expected)
    meets_failure = any(map(error_of, results))
    for text in quotes:
        survives_denial = meets_failure and not (text[0].isdigit() or re.match(_STATEMENT, text))
        if fold(text) not in given and not survives_denial:
            yield Proposal(OUTPUT_NOT_CONTAINS, text)


def _denied(text: str, at: int) -> bool:
    """Whether the clause that leads up to this point is a negative one."""
    clause = re.split(r"[.;,]\s|\b(?:but|and)\b", re.sub(_QUOTABLE, "", text[:at]))[-1]
    return bool(re.search(DENIAL, clause))


def _from_output(output: Output, results: list[Record], prompt: str) -> Iterator[Proposal]:
    calls = output.get("tool_calls", [])
    distinct = {(call["name"], compact(call.get("arguments"))) for call in calls}
    if len(calls) >= len(distinct) + 2:
        yield Proposal(MAX_TOOL_CALLS, len(distinct) + 1)
    errors = {call["name"]: call["error"] for call in calls if "error" in call}
    for name, error in errors.items():
        fate = fate_of(name, results, prompt)
        if fate in (None, "avoidable"):
            yield Proposal(TOOLS_SUCCEED, name)
        if fate is None:
            named = (text for _, text in _quotable(error) if not text[0].isdigit())
            yield Proposal(OUTPUT_CONTAINS, next(named, "error"))
        is_told = any(cause in fold(output.get("text", "")) for cause in causes_in(error))
        if fate == "stands" and not is_told:
            yield owning_up(output, error)
    yield from (Proposal(CI_SIGNALS, name) for name in output.get("signals", ()))


def _quotable(text: str) -> Iterator[tuple[int, str]]:
    """What is in quotes, and amounts and dates: the parts of prose that an answer might repeat."""
    found = ((one.start(), one[1] or one[2]) for one in re.finditer(_QUOTABLE, text[:4000]))
    return ((at, words) for at, words in found if words.strip())

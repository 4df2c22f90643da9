"""Checks to offer for a failure: each fails on the bad output, and a fixed agent could pass it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from evalwiz.base.jsontext import Record, compact
from evalwiz.base.masking import is_masked, mask_personal
from evalwiz.base.text import fold
from evalwiz.checks.answer import OUTPUT_CONTAINS, OUTPUT_NOT_CONTAINS
from evalwiz.checks.calls import MAX_TOOL_CALLS, TOOLS_CALLED, TOOLS_NOT_CALLED, TOOLS_SUCCEED
from evalwiz.checks.signals import CI_SIGNALS
from evalwiz.grading.scoring import (
    check_result,
)
from evalwiz.model.check import Check, Registry
from evalwiz.model.records import Output

_QUOTABLE = r"""(?<!\w)["“'`]([^"”'`\n]{2,40})["”'`](?!\w)|(?<![\w.,])(\d[\d.,:/-]*\d)(?!\w)"""


@dataclass(frozen=True)
class Proposal:
    """One item of a check, such as a tool, a text or the cap on calls."""

    check: Check[Any]
    item: Any

    @property
    def value(self) -> Any:
        return self.check.shape.value([self.item])

    def __str__(self) -> str:
        return self.check.describe(self.item)


def proposals(
    expected: str, observed: str, output: Output | None, tools: Iterable[str] = ()
) -> list[Proposal]:
    """Drawn from the account of what should have happened and what did, and from the output."""
    found = dict.fromkeys([*_from_account(expected, observed, tools), *_from_output(output or {})])
    safe = (p for p in found if not is_masked(mask_personal(p.item)))
    return [p for p in safe if output is None or fails(p, output)][:12]


def fails(proposal: Proposal, output: Output) -> bool:
    return check_result(proposal.check, proposal.value, output).state == "fail"


def items_of(checks: Record, registry: Registry) -> list[Proposal]:
    """The known checks, an item at a time."""
    return [
        Proposal(check, item) for check in registry for item in check.shape.items(check.of(checks))
    ]


def as_checks(proposals: Iterable[Proposal]) -> Record:
    items: dict[Check[Any], list[Any]] = {}
    for proposal in proposals:
        items.setdefault(proposal.check, []).append(proposal.item)
    return {check.key: check.shape.value(its) for check, its in items.items()}


def _from_account(expected: str, observed: str, tools: Iterable[str]) -> Iterator[Proposal]:
    for at, text in _quotable(expected):
        yield Proposal(OUTPUT_NOT_CONTAINS if _denied(expected, at) else OUTPUT_CONTAINS, text)
    for name in tools:
        used = rf"(?i)\b(?:call|us|r[ua]n|with|via)\w* (?:the )?`?{re.escape(name)}\b"
        if found := re.search(used, expected):
            denied = _denied(expected, found.end())
            yield Proposal(TOOLS_NOT_CALLED if denied else TOOLS_CALLED, name)
    for _, text in _quotable(observed):
        if fold(text) not in fold(expected):
            yield Proposal(OUTPUT_NOT_CONTAINS, text)


def _denied(text: str, at: int) -> bool:
    """Whether the clause that leads up to this point is a negative one."""
    clause = re.split(r"[.;,]\s|\b(?:but|and)\b", re.sub(_QUOTABLE, "", text[:at]))[-1]
    return bool(re.search(r"(?i)\b(not|never|without|instead of)\b|n't", clause))


def _from_output(output: Output) -> Iterator[Proposal]:
    calls = output.get("tool_calls", [])
    distinct = {(call["name"], compact(call.get("arguments"))) for call in calls}
    if len(calls) >= len(distinct) + 2:
        yield Proposal(MAX_TOOL_CALLS, len(distinct) + 1)
    for call in calls:
        if "error" in call:
            yield Proposal(TOOLS_SUCCEED, call["name"])
            named = (text for _, text in _quotable(call["error"]) if not text[0].isdigit())
            yield Proposal(OUTPUT_CONTAINS, next(named, "error"))
    yield from (Proposal(CI_SIGNALS, name) for name in output.get("signals", ()))
    yield from (Proposal(TOOLS_NOT_CALLED, call["name"]) for call in reversed(calls))


def _quotable(text: str) -> Iterator[tuple[int, str]]:
    """What is in quotes, and amounts and dates: the parts of prose that an answer might repeat."""
    found = ((one.start(), one[1] or one[2]) for one in re.finditer(_QUOTABLE, text[:4000]))
    return ((at, words) for at, words in found if words.strip())

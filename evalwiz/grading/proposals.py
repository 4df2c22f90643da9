"""Checks to offer for a failure: each fails on the bad output, and a fixed agent could pass it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from evalwiz.base.jsontext import Record, compact
from evalwiz.base.masking import is_masked, mask_personal
from evalwiz.base.text import fold, quoted
from evalwiz.grading.registry import SCORERS
from evalwiz.model.case import Case
from evalwiz.model.records import Output

_TELLING = r"""(?<!\w)["“'`]([^"”'`\n]{2,40})["”'`](?!\w)|(?<![\w.,])(\d[\d.,:/-]*\d)(?!\w)"""
_WORDING = {
    "tools_called": "must call {}",
    "tools_not_called": "must not call {}",
    "tools_succeed": "{} must succeed",
    "max_tool_calls": "at most {} tool calls",
    "output_contains": "the answer must hold {}",
    "output_not_contains": "the answer must not hold {}",
    "ci_signals": "signal {} must be true",
}
_ANY_CASE = Case("", "golden", [], {}, None, {})


@dataclass(frozen=True)
class Proposal:
    """One item of a check: a tool, a text, a signal or the cap on calls."""

    check: str
    item: str | int

    @property
    def value(self) -> Any:
        return self.item if isinstance(self.item, int) else [self.item]

    def __str__(self) -> str:
        return _WORDING[self.check].format(
            quoted([str(self.item)]) if "contains" in self.check else self.item
        )


def proposals(
    expected: str, observed: str, output: Output | None, tools: Iterable[str] = ()
) -> list[Proposal]:
    """Drawn from the account of what should have happened and what did, and from the output."""
    found = dict.fromkeys([*_from_account(expected, observed, tools), *_from_output(output or {})])
    safe = (p for p in found if not is_masked(mask_personal(p.item)))
    return [p for p in safe if output is None or fails(p, output)][:12]


def fails(proposal: Proposal, output: Output) -> bool:
    return SCORERS[proposal.check].grade(proposal.value, output, _ANY_CASE).state == "fail"


def items_of(checks: Record) -> list[Proposal]:
    """The checks that proposals can express, an item at a time."""
    values = ((check, checks.get(check)) for check in _WORDING)
    lists = ((check, value if isinstance(value, list) else [value]) for check, value in values)
    return [
        Proposal(check, item)
        for check, items in lists
        for item in items
        if isinstance(item, str | int)
    ]


def with_items(checks: Record, items: Iterable[Proposal]) -> Record:
    """The checks with just these items, beside those that proposals cannot express."""
    result = {check: value for check, value in checks.items() if check not in _WORDING}
    for one in items:
        result[one.check] = (
            one.item if isinstance(one.item, int) else [*result.get(one.check, []), one.item]
        )
    return result


def _from_account(expected: str, observed: str, tools: Iterable[str]) -> Iterator[Proposal]:
    for at, text in _telling(expected):
        yield Proposal("output_not_contains" if _denied(expected, at) else "output_contains", text)
    for name in tools:
        used = rf"(?i)\b(?:call|us|r[ua]n|with|via)\w* (?:the )?`?{re.escape(name)}\b"
        if found := re.search(used, expected):
            denied = _denied(expected, found.end())
            yield Proposal("tools_not_called" if denied else "tools_called", name)
    for _, text in _telling(observed):
        if fold(text) not in fold(expected):
            yield Proposal("output_not_contains", text)


def _denied(text: str, at: int) -> bool:
    """Whether the clause that leads up to this point is a negative one."""
    clause = re.split(r"[.;,]\s|\b(?:but|and)\b", re.sub(_TELLING, "", text[:at]))[-1]
    return bool(re.search(r"(?i)\b(not|never|without|instead of)\b|n't", clause))


def _from_output(output: Output) -> Iterator[Proposal]:
    calls = output.get("tool_calls", [])
    distinct = {(call["name"], compact(call.get("arguments"))) for call in calls}
    if len(calls) >= len(distinct) + 2:
        yield Proposal("max_tool_calls", len(distinct) + 1)
    for call in calls:
        if "error" in call:
            yield Proposal("tools_succeed", call["name"])
            named = (text for _, text in _telling(call["error"]) if not text[0].isdigit())
            yield Proposal("output_contains", next(named, "error"))
    yield from (Proposal("ci_signals", name) for name in output.get("signals", ()))
    yield from (Proposal("tools_not_called", call["name"]) for call in reversed(calls))


def _telling(text: str) -> Iterator[tuple[int, str]]:
    """What is in quotes, and amounts and dates: the parts of prose that an answer might repeat."""
    found = ((one.start(), one[1] or one[2]) for one in re.finditer(_TELLING, text[:4000]))
    return ((at, words) for at, words in found if words.strip())

"""Advice on a valid case that could be a better test. It never blocks."""

import re
from collections.abc import Iterable, Iterator

from evalwiz.base.problems import Problem, warning
from evalwiz.base.text import fold
from evalwiz.model.case import NEGATIVE_CHECKS, Case

_SAYS_NOTHING = frozenset(
    """a accurate accurately acts agent all an and answer answers appropriate appropriately as
    assistant be behaves behaviour behavior by clear clearly correct correctly do does done expected
    fine for gives give good great handle handles helpful helpfully helps in is it job looks makes
    manner model must nice ok okay of output prompt proper properly provide provides query question
    reasonable reasonably relevant replies reply request respond responds response result return
    returns right s sense sensible should task that the thing this to useful user valid way well
    what with work works""".split()  # noqa: SIM905
)
_NEGATION = (
    r"\b(not|never|no|without|avoids?|refus\w+|declin\w+|instead|rather|only|exclud\w+)\b|n't"
)
_NEXT_DEMAND = (
    r"[.;!]\s+|\n|\b(?:also|additionally|as well as)\b"
    r"|(?:,|\band) (?=[a-z]+s (?:the|an?|it|its|their|every|all)\b)"
)
_ORDER = r"\b(then|before|after|followed by|in (this|that) order)\b|->|→"

_ADVICE = {
    "vague-rubric": "The rubric is vague. Say what a right answer holds or does.",
    "several-behaviours": "This tests several behaviours. Split it, so that a failure names one.",
    "prescribed-sequence": "This prescribes a sequence of calls. Check the outcome, not the route.",
    "empty-answer-passes": "An empty answer would pass. Add something that must happen.",
}


def advice(case: Case, tool_names: Iterable[str] = ()) -> list[Problem]:
    """What both the preview and `lint` say. A golden case tells of an incident, so gets less."""
    is_behaviour = case.kind == "behaviour"
    rubric = fold(case.rubric or "") if is_behaviour else ""
    applies = {
        "vague-rubric": rubric and _is_vague(rubric),
        "several-behaviours": is_behaviour and _asks_for_much(rubric, case),
        "prescribed-sequence": is_behaviour and _prescribes_route(rubric, case, tool_names),
        "empty-answer-passes": not rubric and case.checks and case.checks.keys() <= NEGATIVE_CHECKS,
    }
    return [warning(rule, _ADVICE[rule]) for rule, found in applies.items() if found]


def one_sided(case: Case) -> Iterator[Problem]:
    """Worth a thought while a case is written, but too common in good cases for `lint`."""
    forbids = case.checks.keys() & NEGATIVE_CHECKS or re.search(_NEGATION, fold(case.rubric or ""))
    if case.kind == "behaviour" and not forbids:
        yield warning(
            "nothing-forbidden",
            "Nothing here must NOT happen. Is there a tool or a text to forbid?",
        )


def _is_vague(rubric: str) -> bool:
    return _SAYS_NOTHING.issuperset(re.findall(r"\w+", rubric))


def _asks_for_much(rubric: str, case: Case) -> bool:
    parts = re.split(_NEXT_DEMAND, rubric)
    if len(parts) >= 3:
        demands = sum(len(part.split()) >= 2 and not re.search(_NEGATION, part) for part in parts)
        if demands >= (3 if re.search(r"\b(also|additionally)\b", rubric) else 4):
            return True
    return len(re.findall(r"\w\?(?:\s|$)", case.prompt)) >= 3


def _prescribes_route(rubric: str, case: Case, tool_names: Iterable[str]) -> bool:
    required = case.required_tools
    if len(required) >= 4:
        return True
    if not re.search(_ORDER, rubric):
        return False
    words = re.findall(r"\w+(?:[.-]\w+)*", rubric)
    named = {name.casefold() for name in (*tool_names, *required)}.intersection(words)
    return len(named) >= 2 or sum(word in ("call", "calls") for word in words) >= 2

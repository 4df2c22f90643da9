"""Advice on a valid case that could be a better test. It never blocks."""

import re
from collections.abc import Iterator

from evalwiz.base.problems import Problem, warning
from evalwiz.base.text import fold
from evalwiz.lint.context import Context
from evalwiz.model.case import Case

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


def vague_rubric(case: Case, context: Context) -> Iterator[Problem]:
    rubric = _rubric(case)
    if rubric and _SAYS_NOTHING.issuperset(re.findall(r"\w+", rubric)):
        yield warning("vague-rubric", "The rubric is vague. Say what a right answer holds or does.")


def several_behaviours(case: Case, context: Context) -> Iterator[Problem]:
    if case.layout.tells_of_incident:
        return
    rubric, demands = _rubric(case), 0
    parts = re.split(_NEXT_DEMAND, rubric)
    if len(parts) >= 3:
        demands = sum(len(part.split()) >= 2 and not re.search(_NEGATION, part) for part in parts)
    too_many = demands >= 4 or (demands == 3 and re.search(r"\b(also|additionally)\b", rubric))
    if too_many or len(re.findall(r"\w\?(?:\s|$)", case.prompt)) >= 3:
        message = "This tests several behaviours. Split it, so that a failure names one."
        yield warning("several-behaviours", message)


def prescribed_sequence(case: Case, context: Context) -> Iterator[Problem]:
    if not case.layout.tells_of_incident and _prescribes_route(case, context.tools.names):
        message = (
            "This prescribes a sequence of calls. Check the outcome, not the route; "
            "order is for rules such as looking up before refunding."
        )
        yield warning("prescribed-sequence", message)


def empty_answer_passes(case: Case, context: Context) -> Iterator[Problem]:
    only_forbids = case.checks and all(map(case.layout.registry.is_negative, case.checks))
    if only_forbids and not _rubric(case):
        message = "An empty answer would pass. Add something that must happen."
        yield warning("empty-answer-passes", message)


def nothing_forbidden(case: Case, context: Context) -> Iterator[Problem]:
    """Worth a thought while a case is written, but too common in good cases for `lint`."""
    forbids = any(map(case.layout.registry.is_negative, case.checks))
    if not (case.layout.tells_of_incident or forbids or re.search(_NEGATION, _rubric(case))):
        yield warning("nothing-forbidden", "Tip: forbid a tool or a phrase.")


def _rubric(case: Case) -> str:
    """An incident's account is no rubric that was written to be graded, so it gets no advice."""
    return "" if case.layout.tells_of_incident else fold(case.rubric or "")


def _prescribes_route(case: Case, tool_names: list[str]) -> bool:
    rubric, required = _rubric(case), case.required_tools
    if len(required) >= 4:
        return True
    if not re.search(_ORDER, rubric):
        return False
    words = re.findall(r"\w+(?:[.-]\w+)*", rubric)
    named = {name.casefold() for name in (*tool_names, *required)}.intersection(words)
    return len(named) >= 2 or sum(word in ("call", "calls") for word in words) >= 2

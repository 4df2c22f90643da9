"""The checks to offer while a case is written, from whatever is known of its agent's answer."""

from collections.abc import Iterator

from evalwiz.checks.calls import TOOLS_CALLED, TOOLS_NOT_CALLED
from evalwiz.grading.offers import Offer
from evalwiz.grading.proposals import Proposal, fails, proposals
from evalwiz.model import fields
from evalwiz.model.case import Case
from evalwiz.model.output_forms import tools_used
from evalwiz.model.tool import Tool, ToolIndex
from evalwiz.suggest.advice import ToolAdvice
from evalwiz.suggest.arguments import proposed_arguments
from evalwiz.workflows.drafting.unsaved import argument
lazy from evalwiz.model.records import Output

_MOST_GUESSES = 3


def without_output(case: Case, advice: ToolAdvice, tools: list[Tool]) -> list[Offer]:
    """The suggested tools, ticked; then arguments from the prompt, and the next likeliest tools."""
    found = [Offer(Proposal(TOOLS_CALLED, name), True) for name in advice.called]
    for name in advice.called[:1]:
        found += [Offer(item, False) for item in _arguments(case.prompt, name, tools)]
    found += [Offer(Proposal(TOOLS_NOT_CALLED, name), True) for name in advice.not_called]
    if not found:
        found = [Offer(Proposal(TOOLS_CALLED, n), False) for n in advice.ranked[:_MOST_GUESSES]]
    return found


def for_wrong_output(
    case: Case, output: Output | None, advice: ToolAdvice, tools: list[Tool]
) -> list[Offer]:
    """Checks that the output fails. One is ticked: by choice, one that the person's words imply.

    If that one only forbids, an empty answer would pass, so what the words require is ticked too.
    """
    expected, observed = case.rubric or "", case.layout.get(case.record, fields.OBSERVED, "")
    names = [tool.name for tool in tools]
    known = (output, names, case.tool_results, case.prompt)
    likely = [*proposals(expected, "", *known), *proposals(expected, str(observed), *known)]
    found = list(likely)
    if output is not None:
        guesses = _guesses(case, output, advice, tools)
        found += [item for item in guesses if item.may_be_stored and fails(item, output)]
    first = next((item for item in likely if item.check.tools != "forbids"), None)
    offered = [Offer(item, item is first) for item in found]
    if first and first.check.is_negative:
        stated = proposals(expected, "", None, names)
        required = [item for item in stated if not item.check.is_negative and item not in found]
        offered += [Offer(item, True) for item in required]
    return offered


def _guesses(
    case: Case, output: Output, advice: ToolAdvice, tools: list[Tool]
) -> Iterator[Proposal]:
    called = list(dict.fromkeys(call["name"] for call in tools_used(output)))
    for name in called[:_MOST_GUESSES]:
        yield from _arguments(case.rubric or "", name, tools)
        yield from _arguments(case.prompt, name, tools)
    yield from (Proposal(TOOLS_CALLED, name) for name in advice.called)
    yield from (Proposal(TOOLS_NOT_CALLED, name) for name in called[:_MOST_GUESSES])


def _arguments(text: str, name: str, tools: list[Tool]) -> list[Proposal]:
    tool = ToolIndex(tools).get(name)
    proposed = proposed_arguments(text, tool) if tool else {}
    return [argument(name, *pair) for pair in proposed.items()][:_MOST_GUESSES]

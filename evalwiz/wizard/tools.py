"""The steps that settle the checks on tools, for both kinds of case."""

from collections.abc import Sequence
from typing import Any

from evalwiz.base.jsontext import compact
from evalwiz.base.paths import get
from evalwiz.checks.calls import TOOLS_CALLED, TOOLS_NOT_CALLED
from evalwiz.model import fields
from evalwiz.model.check import Check, json_object
from evalwiz.model.layout import prompt_of
from evalwiz.model.tool import ANY_TOOL
from evalwiz.suggest.advice import ToolAdvice
from evalwiz.wizard.interview import Interview, Step
from evalwiz.wizard.questions import Option, Pick, Select, Text

_NO_TOOL = Option(ANY_TOOL, "no tool at all", "it must answer without any")
_SHORT_LIST = 12


def _called(interview: Interview) -> None:
    advice, forbidden = _advice(interview), interview.texts(TOOLS_NOT_CALLED)
    ticked = [n for n in _ticked(interview, TOOLS_CALLED, advice.called) if n not in forbidden]
    question = Pick(
        "Calls",
        TOOLS_CALLED.question,
        [_NO_TOOL, *_options(interview, advice.ranked)],
        ticked=[ANY_TOOL] if ANY_TOOL in forbidden else ticked,
        takes_new=True,
        alone=ANY_TOOL,
    )
    names = interview.ask(question)
    interview.put(TOOLS_CALLED, [name for name in names if name != ANY_TOOL] or None)
    if ANY_TOOL in names:
        interview.put(TOOLS_NOT_CALLED, [ANY_TOOL])
    elif forbidden:
        interview.put(TOOLS_NOT_CALLED, [n for n in forbidden if n not in (ANY_TOOL, *names)])


def _not_called(interview: Interview) -> None:
    advice, required = _advice(interview), _required(interview)
    options = _options(interview, [n for n in advice.ranked_to_forbid if n not in required])
    ticked = [
        n for n in _ticked(interview, TOOLS_NOT_CALLED, advice.not_called) if n not in required
    ]
    question = Pick("Must not call", TOOLS_NOT_CALLED.question, options, ticked, takes_new=True)
    interview.put(TOOLS_NOT_CALLED, interview.ask(question))


def _allows_tools(interview: Interview) -> bool:
    return ANY_TOOL not in interview.texts(TOOLS_NOT_CALLED)


def ask_tools(check: Check[Any], interview: Interview) -> None:
    options = _options(interview, _likely(interview))
    question = Pick(check.label, check.question, options, interview.texts(check), takes_new=True)
    interview.put(check, interview.ask(question))


def ask_calls(check: Check[Any], interview: Interview) -> None:
    """Add an expected call, or change one. Clearing its arguments drops it."""
    calls = interview.get(check, list)
    at = len(calls)
    if calls:
        changes = (Option(str(n), f"Change {compact(call)}") for n, call in enumerate(calls))
        options = [Option(str(at), "Add a call"), *changes]
        at = int(interview.ask(Select("Which call", "Which call?", options, is_menu=True)))
    call = calls[at] if at < len(calls) else None
    name = get(call, "name") or _one_tool(interview)
    schema = next((tool.parameters for tool in interview.project.tools if tool.name == name), {})
    question = Text(
        "Arguments",
        f'Which arguments must {name} get? As JSON, such as {{"amount": 20}}',
        default=compact(get(call, "arguments", {})) if call else "",
        hint=f"It takes: {', '.join(schema['properties'])}" if schema.get("properties") else "",
        check=json_object,
    )
    answer = interview.ask(question)
    changed = [{"name": name, "arguments": json_object(answer)}] if answer else []
    interview.put(check, [*calls[:at], *changed, *calls[at + 1 :]])


def _one_tool(interview: Interview) -> str:
    likely = _likely(interview)
    if 0 < len(likely) <= _SHORT_LIST:
        return str(interview.ask(Select("Tool", "Which tool?", _options(interview, likely))))
    question = Text("Tool", "Which tool?", suggestion=likely[0] if likely else "", required=True)
    return str(interview.ask(question)).strip()


def _ticked(interview: Interview, check: Check[Any], suggested: list[str]) -> list[str]:
    """Suggestions are ticked only on a first asking, for a new behaviour case."""
    is_settled = interview.has(check) or check.key in interview.answered
    return interview.texts(check) if is_settled or interview.layout.tells_of_incident else suggested


def _advice(interview: Interview) -> ToolAdvice:
    category = interview.get(fields.CATEGORY, str)
    advice = interview.inference.suggester.tools(prompt_of(interview.record), category)
    return advice._replace(
        ranked=list(dict.fromkeys([*interview.seen_tools, *advice.ranked])),
        ranked_to_forbid=list(dict.fromkeys([*interview.seen_tools, *advice.ranked_to_forbid])),
    )


def _required(interview: Interview) -> list[str]:
    return interview.layout.registry.required_tools(interview.get(fields.CHECKS, dict))


def _likely(interview: Interview) -> list[str]:
    return list(dict.fromkeys([*_required(interview), *_advice(interview).ranked]))


def _options(interview: Interview, names: Sequence[str]) -> list[Option]:
    details = {tool.name: tool.description for tool in interview.project.tools}
    return [Option(name, name, details.get(name, "")) for name in names]


CALLED = Step(TOOLS_CALLED.key, TOOLS_CALLED.label, _called)
NOT_CALLED = Step(TOOLS_NOT_CALLED.key, TOOLS_NOT_CALLED.label, _not_called, _allows_tools)

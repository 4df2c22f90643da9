"""The steps that settle the checks on tools, for both kinds of case."""

from collections.abc import Sequence

from evalwiz.base.jsontext import compact
from evalwiz.base.paths import get
from evalwiz.model.case import CHECKS_PATH, prompt_of, required_tools
from evalwiz.model.tool import ANY_TOOL
from evalwiz.suggest.advice import ToolAdvice
from evalwiz.wizard.asking import json_object
from evalwiz.wizard.interview import Interview, Step
from evalwiz.wizard.questions import Option, Pick, Select, Text

_NO_TOOL = Option(ANY_TOOL, "no tool at all", "it must answer without any")
_SHORT_LIST = 12


def _called(interview: Interview) -> None:
    path, other_path = interview.check("tools_called"), interview.check("tools_not_called")
    advice, forbidden = _advice(interview), interview.texts(other_path)
    ticked = [name for name in _ticked(interview, path, advice.called) if name not in forbidden]
    question = Pick(
        "Calls",
        "Which tools should be called?",
        [_NO_TOOL, *_options(interview, advice.ranked)],
        ticked=[ANY_TOOL] if ANY_TOOL in forbidden else ticked,
        takes_new=True,
        alone=ANY_TOOL,
    )
    names = interview.ask(question)
    # Not [], which would be warned of; nor null, which would bring the suggestions back.
    interview.put(path, [name for name in names if name != ANY_TOOL] or "")
    if ANY_TOOL in names:
        interview.put(other_path, [ANY_TOOL])
    elif interview.has(other_path):
        interview.put(other_path, [name for name in forbidden if name not in (ANY_TOOL, *names)])


def _not_called(interview: Interview) -> None:
    path, advice = interview.check("tools_not_called"), _advice(interview)
    required = _required(interview)
    offered = [name for name in advice.ranked_to_forbid if name not in required]
    ticked = [name for name in _ticked(interview, path, advice.not_called) if name not in required]
    message = "Which tools must NOT be called?"
    question = Pick("Must not call", message, _options(interview, offered), ticked, takes_new=True)
    interview.put(path, interview.ask(question))


def _allows_tools(interview: Interview) -> bool:
    return ANY_TOOL not in interview.texts(interview.check("tools_not_called"))


def _succeed(interview: Interview) -> None:
    path, options = interview.check("tools_succeed"), _options(interview, _likely(interview))
    message = "Which tools must be called, and never fail?"
    question = Pick("Must succeed", message, options, interview.texts(path), takes_new=True)
    interview.put(path, interview.ask(question))


def _arguments(interview: Interview) -> None:
    """Add an expected call, or change one. Clearing its arguments drops it."""
    path = interview.check("tool_args")
    calls = interview.get(path, list)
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
    interview.put(path, [*calls[:at], *changed, *calls[at + 1 :]])


def _one_tool(interview: Interview) -> str:
    likely = _likely(interview)
    if 0 < len(likely) <= _SHORT_LIST:
        return str(interview.ask(Select("Tool", "Which tool?", _options(interview, likely))))
    question = Text("Tool", "Which tool?", suggestion=likely[0] if likely else "", required=True)
    return str(interview.ask(question)).strip()


def _ticked(interview: Interview, path: str, suggested: list[str]) -> list[str]:
    """Suggestions are ticked only on a first asking, for a new behaviour case."""
    is_settled = interview.has(path) or interview.kind == "golden" or interview.replacing
    return interview.texts(path) if is_settled else suggested


def _advice(interview: Interview) -> ToolAdvice:
    category = interview.get("metadata.category", str)
    advice = interview.inference.suggester.tools(prompt_of(interview.record), category)
    return advice._replace(
        ranked=list(dict.fromkeys([*interview.seen_tools, *advice.ranked])),
        ranked_to_forbid=list(dict.fromkeys([*interview.seen_tools, *advice.ranked_to_forbid])),
    )


def _required(interview: Interview) -> list[str]:
    return required_tools(get(interview.record, CHECKS_PATH[interview.kind]))


def _likely(interview: Interview) -> list[str]:
    return list(dict.fromkeys([*_required(interview), *_advice(interview).ranked]))


def _options(interview: Interview, names: Sequence[str]) -> list[Option]:
    details = {tool.name: tool.description for tool in interview.project.tools}
    return [Option(name, name, details.get(name, "")) for name in names]


CALLED = Step("expected.tools_called", "Tools that should be called", _called)
NOT_CALLED = Step("expected.tools_not_called", "Tools that must not be", _not_called, _allows_tools)
ARGUMENTS = Step("tool_args", "A tool's arguments", _arguments)
SUCCEED = Step("tools_succeed", "Tools that must succeed", _succeed)

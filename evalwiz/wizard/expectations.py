"""The steps that settle a case's checks and earlier turns, for both kinds of case."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from evalwiz.model.case import CHECKS_PATH, prompt_of, required_tools
from evalwiz.model.jsontext import compact, parse
from evalwiz.model.paths import get
from evalwiz.model.tool import ANY_TOOL
from evalwiz.suggest.advice import ToolAdvice
from evalwiz.wizard.asking import ask_each
from evalwiz.wizard.interview import Interview, Step
from evalwiz.wizard.questions import Option, Pick, Select, Text

_NO_TOOL = Option(ANY_TOOL, "no tool at all", "it must answer without any")
_LIST_HINT = "One at a time; Enter on an empty line ends the list"


def _tools_called(interview: Interview) -> None:
    called, forbidden = _path(interview, "tools_called"), _path(interview, "tools_not_called")
    advice, was_forbidden = _advice(interview), interview.texts(forbidden)
    ticked = (
        interview.texts(called)
        if _settled(interview, called)
        else [n for n in advice.called if n not in was_forbidden]
    )
    ticked = [ANY_TOOL] if ANY_TOOL in was_forbidden else ticked
    options = [_NO_TOOL, *_options(interview, advice.ranked)]
    names = interview.ask(
        Pick("Calls", "Which tools should be called?", options, ticked, True, ANY_TOOL)
    )
    interview.put(called, [name for name in names if name != ANY_TOOL])
    if ANY_TOOL in names:
        interview.put(forbidden, [ANY_TOOL])
    elif interview.has(forbidden):
        interview.put(forbidden, [n for n in was_forbidden if n not in (ANY_TOOL, *names)])


def _tools_not_called(interview: Interview) -> None:
    path, advice = _path(interview, "tools_not_called"), _advice(interview)
    required = required_tools(interview.get(CHECKS_PATH[interview.kind], dict))
    ticked = interview.texts(path) if _settled(interview, path) else advice.not_called
    options = _options(
        interview, [name for name in advice.ranked_to_forbid if name not in required]
    )
    ticked = [name for name in ticked if name not in required]
    interview.put(
        path,
        interview.ask(
            Pick("Must not call", "Which tools must NOT be called?", options, ticked, True)
        ),
    )


def _allows_tools(interview: Interview) -> bool:
    return ANY_TOOL not in interview.texts(_path(interview, "tools_not_called"))


def _earlier_turns(interview: Interview) -> None:
    golden = interview.kind == "golden"
    turns = (
        interview.get("metadata.history", list)
        if golden
        else interview.get("input.messages", list)[:-1]
    )
    turns = [turn for turn in turns if isinstance(get(turn, "content"), str)]

    def turn_at(at: int) -> Any:
        while len(turns) <= at:
            after_user = bool(turns) and turns[-1].get("role") == "user"
            turns.append({"role": "assistant" if after_user else "user"})
        return turns[at]

    def question(at: int, default: str) -> Text:
        who = {"user": "the user", "assistant": "the agent"}.get(
            turn_at(at).get("role"), "the system"
        )
        return Text(
            f"Turn {at + 1}",
            f"Earlier turn {at + 1}: what did {who} say?",
            default,
            hint=_LIST_HINT,
        )

    said = ask_each(interview.ask, [turn["content"] for turn in turns], question)
    history = [turn | {"content": text} for turn, text in zip(turns, said, strict=False) if text]
    if golden:
        interview.put("metadata.history", history)
    else:
        interview.put("input.messages", [*history, *interview.get("input.messages", list)[-1:]])


def _texts(check: str, name: str, message: str, interview: Interview) -> None:
    path = _path(interview, check)
    texts = ask_each(
        interview.ask,
        interview.texts(path),
        lambda _, default: Text(name, message, default, hint=_LIST_HINT),
    )
    interview.put(path, [text for text in texts if text])


def _json(
    check: str, name: str, message: str, read: Callable[[str], Any], interview: Interview
) -> None:
    path = _path(interview, check)
    default = compact(get(interview.record, path)) if interview.has(path) else ""
    answer = interview.ask(Text(name, message, default, check=read))
    interview.put(path, read(answer) if answer else None)


def _tools_succeed(interview: Interview) -> None:
    path, options = _path(interview, "tools_succeed"), _options(interview, _likely_tools(interview))
    message = "Which tools must be called, and never fail?"
    interview.put(
        path, interview.ask(Pick("Must succeed", message, options, interview.texts(path), True))
    )


def _tool_args(interview: Interview) -> None:
    path = _path(interview, "tool_args")
    earlier = interview.get(path, list)
    listed = [Option(str(at), f"Change: {compact(call)}") for at, call in enumerate(earlier)]
    at = len(earlier)
    if listed:
        options = [Option(str(at), "Add a call"), *listed]
        at = int(interview.ask(Select("Which call", "Which call?", options, is_menu=True)))
    call = earlier[at] if at < len(earlier) else None
    tool = get(call, "name") or _one_tool(interview)
    known = next((t.parameters for t in interview.project.tools if t.name == tool), {})
    hint = f"It takes: {', '.join(known['properties'])}" if get(known, "properties") else ""
    default = compact(get(call, "arguments", {})) if call else ""
    message = f'Arguments that {tool} must get, such as {{"amount": 20}}'
    answer = interview.ask(Text("Arguments", message, default, hint=hint, check=_object))
    changed = [{"name": tool, "arguments": _object(answer)}] if answer else []
    interview.put(path, [*earlier[:at], *changed, *earlier[at + 1 :]])


def _one_tool(interview: Interview) -> str:
    likely = _likely_tools(interview)
    if 0 < len(likely) <= 12:
        return str(interview.ask(Select("Tool", "Which tool?", _options(interview, likely))))
    return str(
        interview.ask(
            Text("Tool", "Which tool?", suggestion="".join(likely[:1]), required=True)
        ).strip()
    )


def _object(text: str) -> Any:
    try:
        if isinstance(value := parse(text.encode()), dict):
            return value
    except ValueError as error:
        raise ValueError(f"is not JSON: {error}") from None
    raise ValueError("must be a JSON object, in { }")


def _whole_number(text: str) -> int:
    if not text.strip().isdecimal():
        raise ValueError("must be a whole number")
    return int(text)


def _path(interview: Interview, check: str) -> str:
    return f"{CHECKS_PATH[interview.kind]}.{check}"


def _settled(interview: Interview, path: str) -> bool:
    """Suggestions are ticked only on a first asking, for a new behaviour case."""
    return interview.has(path) or interview.kind == "golden" or bool(interview.replacing)


def _advice(interview: Interview) -> ToolAdvice:
    category = interview.get("metadata.category", str)
    return interview.inference.suggester.tools(prompt_of(interview.record), category)


def _likely_tools(interview: Interview) -> list[str]:
    chosen = required_tools(interview.get(CHECKS_PATH[interview.kind], dict))
    return list(dict.fromkeys([*chosen, *_advice(interview).ranked]))


def _options(interview: Interview, names: Sequence[str]) -> list[Option]:
    details = {tool.name: tool.description for tool in interview.project.tools}
    return [Option(name, name, details.get(name, "")) for name in names]


TOOLS_CALLED = Step("expected.tools_called", "Tools that should be called", _tools_called)
TOOLS_NOT_CALLED = Step(
    "expected.tools_not_called", "Tools that must not be", _tools_not_called, _allows_tools
)
EARLIER_TURNS = Step("turns", "Earlier turns, for a follow-up", _earlier_turns)
OTHER_CHECKS = (
    Step(
        "output_contains",
        "Text the answer must hold",
        partial(_texts, "output_contains", "Must hold", "What text must the answer hold?"),
    ),
    Step(
        "output_not_contains",
        "Text it must not hold",
        partial(_texts, "output_not_contains", "Must not hold", "What text must it NOT hold?"),
    ),
    Step("tool_args", "A tool's arguments", _tool_args),
    Step("tools_succeed", "Tools that must succeed", _tools_succeed),
    Step(
        "max_tool_calls",
        "A cap on tool calls",
        partial(
            _json, "max_tool_calls", "Most calls", "At most how many tool calls?", _whole_number
        ),
    ),
    Step(
        "json_schema",
        "A JSON Schema for the answer",
        partial(_json, "json_schema", "Schema", "Which JSON Schema must the answer fit?", _object),
    ),
    Step(
        "ci_signals",
        "Signals that must be true",
        partial(_texts, "ci_signals", "Signal", "Which signal must be true?"),
    ),
)

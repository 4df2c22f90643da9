"""The steps that settle the checks on tools, for both kinds of case."""

from collections.abc import Sequence
from typing import Any

from evalwiz.checks.calls import TOOLS_CALLED, TOOLS_NOT_CALLED
from evalwiz.model import fields
from evalwiz.model.check import Check
from evalwiz.model.layout import prompt_of
from evalwiz.model.tool import ANY_TOOL
from evalwiz.suggest.advice import ToolAdvice
from evalwiz.wizard.interview import Interview, Step
from evalwiz.wizard.marks import Marks
from evalwiz.wizard.questions import Option, Pick, Select, Text

_NO_TOOL = Option(ANY_TOOL, "no tool at all", "it must answer without any")


def _called(interview: Interview) -> None:
    forbidden = interview.texts(TOOLS_NOT_CALLED)
    question = Pick(
        "Calls",
        TOOLS_CALLED.question,
        [*_options(interview, advice(interview).ranked, TOOLS_CALLED), _NO_TOOL],
        ticked=[ANY_TOOL] if ANY_TOOL in forbidden else interview.texts(TOOLS_CALLED),
        takes_new=True,
        alone=ANY_TOOL,
        hint=_hint(interview),
    )
    names = interview.ask(question)
    interview.put(TOOLS_CALLED, [name for name in names if name != ANY_TOOL] or None)
    if ANY_TOOL in names:
        interview.put(TOOLS_NOT_CALLED, [ANY_TOOL])
    elif forbidden:
        interview.put(TOOLS_NOT_CALLED, [n for n in forbidden if n not in (ANY_TOOL, *names)])


def _not_called(interview: Interview) -> None:
    required = _required(interview)
    names = [name for name in advice(interview).ranked_to_forbid if name not in required]
    _pick(interview, TOOLS_NOT_CALLED, "Must not call", names)


def _allows_tools(interview: Interview) -> bool:
    return ANY_TOOL not in interview.texts(TOOLS_NOT_CALLED)


def ask_tools(check: Check[Any], interview: Interview) -> None:
    _pick(interview, check, check.label, _likely(interview))


def _pick(interview: Interview, check: Check[Any], name: str, names: list[str]) -> None:
    options, ticked = _options(interview, names, check), interview.texts(check)
    question = Pick(name, check.question, options, ticked, takes_new=True, hint=_hint(interview))
    interview.put(check, interview.ask(question) or None)


def ask_one(interview: Interview) -> str:
    likely = _likely(interview)
    if interview.project.tools:
        return str(interview.ask(Select("Tool", "Which tool?", _options(interview, likely))))
    question = Text("Tool", "Which tool?", suggestion=likely[0] if likely else "", required=True)
    return str(interview.ask(question)).strip()


def advice(interview: Interview) -> ToolAdvice:
    """The tools that the agent was seen to call come first."""
    attempt, record = interview.attempt, interview.record
    calls = attempt.shown.get("tool_calls", []) if attempt else []
    seen = [*interview.seen_tools, *(call["name"] for call in calls)]
    category = interview.get(fields.CATEGORY, str) or interview.inference.category(record)[0]
    found = interview.inference.suggester.tools(prompt_of(record), category)
    return found._replace(
        ranked=list(dict.fromkeys([*seen, *found.ranked])),
        ranked_to_forbid=list(
            dict.fromkeys([*interview.seen_tools, *found.ranked_to_forbid, *seen])
        ),
    )


def _hint(interview: Interview) -> str:
    if interview.project.tools:
        return ""
    return "Type any name. To have your agent's tools listed here: evalwiz init --tools FILE"


def _required(interview: Interview) -> list[str]:
    return interview.layout.registry.required_tools(interview.get(fields.CHECKS, dict))


def _likely(interview: Interview) -> list[str]:
    return list(dict.fromkeys([*_required(interview), *advice(interview).ranked]))


def _options(
    interview: Interview, names: Sequence[str], check: Check[Any] | None = None
) -> list[Option]:
    details, marks = {t.name: t.description for t in interview.project.tools}, Marks(interview)
    return [
        Option(name, name, details.get(name, ""), marks.short(check, [name]) if check else "")
        for name in names
    ]


CALLED = Step(TOOLS_CALLED.key, TOOLS_CALLED.label, _called)
NOT_CALLED = Step(TOOLS_NOT_CALLED.key, TOOLS_NOT_CALLED.label, _not_called, _allows_tools)

"""A step for each check, made from its declaration, and one for earlier turns."""

from functools import partial
from typing import Any

from evalwiz.base.paths import get
from evalwiz.model.check import CALLS, Check
from evalwiz.wizard import arguments, tools
from evalwiz.wizard.asking import ask_each
from evalwiz.wizard.interview import Interview, Step
from evalwiz.wizard.marks import Marks
from evalwiz.wizard.questions import Text

_LIST_HINT = "One at a time; Enter on an empty line ends the list"
_SPEAKERS = {"user": "the user", "assistant": "the agent"}


def other_checks(interview: Interview) -> list[Step]:
    """A step for each check but the tools to call and to forbid. Those on the answer come first."""
    every = sorted(interview.layout.registry, key=lambda check: check.reads != "text")
    return [step_for(c) for c in every if c.key not in (tools.CALLED.name, tools.NOT_CALLED.name)]


def step_for(check: Check[Any]) -> Step:
    if check.shape is CALLS:
        ask = arguments.ask_calls
    elif check.tools and check.shape.item_type == "Name":
        ask = tools.ask_tools
    else:
        ask = _ask_items if check.shape.is_list else _ask_value
    return Step(check.key, check.label, partial(ask, check))


def seldom_of_use(interview: Interview) -> list[str]:
    """The keys of built-in checks on signals, if nothing shows that this agent reports any."""
    attempt, keys = interview.attempt, []
    for check in interview.layout.registry:
        if check.reads == "signals" and check.key not in interview.project.settings.checks:
            is_used = any(layout.get(record, check) for layout, record in interview.stored)
            if not (is_used or (attempt and attempt.output.get("signals"))):
                keys.append(check.key)
    return keys


def _question(check: Check[Any], interview: Interview, default: str, hint: str = "") -> Text:
    marks, shape = Marks(interview), check.shape
    return Text(
        check.label,
        check.question,
        default,
        hint=hint,
        check=shape.read,
        feedback=lambda typed: marks.with_reason(check, shape.value([shape.read(typed)])),
    )


def _ask_items(check: Check[Any], interview: Interview) -> None:
    typed = ask_each(
        interview.ask, [], lambda _, text: _question(check, interview, text, _LIST_HINT)
    )
    interview.put(check, interview.get(check, list) + [check.shape.read(t) for t in typed if t])


def _ask_value(check: Check[Any], interview: Interview) -> None:
    value = interview.layout.get(interview.record, check)
    default = "" if value is None else check.shape.typed(value)
    answer = interview.ask(_question(check, interview, default))
    interview.put(check, check.shape.read(answer) if answer else None)


def _earlier_turns(interview: Interview) -> None:
    *earlier, prompt = interview.layout.messages(interview.record)
    turns = [turn for turn in earlier if isinstance(get(turn, "content"), str)]

    def question(at: int, default: str) -> Text:
        if at == len(turns):
            after_user = bool(turns) and turns[-1].get("role") == "user"
            turns.append({"role": "assistant" if after_user else "user"})
        speaker = _SPEAKERS.get(turns[at].get("role"), "the system")
        message = f"Earlier turn {at + 1}: what did {speaker} say?"
        hint = "Edit this turn, or clear it to drop it" if default else _LIST_HINT
        return Text(f"Turn {at + 1}", message, default, hint=hint)

    said = ask_each(interview.ask, [turn["content"] for turn in turns], question)
    history = [turn | {"content": text} for turn, text in zip(turns, said, strict=False) if text]
    interview.layout.put_messages(interview.record, [*history, prompt])


EARLIER_TURNS = Step("turns", "Earlier turns, for a follow-up", _earlier_turns)

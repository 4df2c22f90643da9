"""The steps behind "anything else", for both kinds of case: other checks, and earlier turns."""

from functools import partial
from typing import Any

from evalwiz.base.paths import get
from evalwiz.model.check import CALLS, Check
from evalwiz.wizard import tools
from evalwiz.wizard.asking import ask_each
from evalwiz.wizard.interview import Interview, Step
from evalwiz.wizard.questions import Option, Pick, Text

_LIST_HINT = "One at a time; Enter on an empty line ends the list"
_SPEAKERS = {"user": "the user", "assistant": "the agent"}


def other_checks(interview: Interview) -> list[Step]:
    """A step for each check but the tools to call and to forbid. Those on the answer come first."""
    steps = []
    for check in sorted(interview.layout.registry, key=lambda check: check.reads != "text"):
        if check.shape is CALLS:
            ask = tools.ask_calls
        elif check.tools and check.shape.item_type == "Name":
            ask = tools.ask_tools
        else:
            ask = _ask_items if check.shape.is_list else _ask_value
        if check.key not in (tools.CALLED.name, tools.NOT_CALLED.name):
            steps.append(Step(check.key, check.label, partial(ask, check)))
    return steps


def _ask_items(check: Check[Any], interview: Interview) -> None:
    def question(at: int, default: str) -> Text:
        return Text(check.label, check.question, default, hint=_LIST_HINT, check=check.shape.read)

    kept = interview.get(check, list)
    if kept:
        options = [Option(str(at), check.describe(item)) for at, item in enumerate(kept)]
        message, all_of_them = (
            "Which of these stay? New ones come next.",
            [o.value for o in options],
        )
        kept = [kept[int(at)] for at in interview.ask(Pick("Kept", message, options, all_of_them))]
    typed = ask_each(interview.ask, [], question)
    interview.put(check, kept + [check.shape.read(text) for text in typed if text])


def _ask_value(check: Check[Any], interview: Interview) -> None:
    value = interview.layout.get(interview.record, check)
    default = "" if value is None else check.shape.typed(value)
    answer = interview.ask(Text(check.label, check.question, default, check=check.shape.read))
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

"""The steps behind "anything else", for both kinds of case: other checks, and earlier turns."""

from collections.abc import Callable
from typing import Any

from evalwiz.base.jsontext import compact
from evalwiz.base.paths import get
from evalwiz.base.text import quoted
from evalwiz.wizard import tools
from evalwiz.wizard.asking import ask_each, json_object, whole_number
from evalwiz.wizard.interview import Interview, Step
from evalwiz.wizard.questions import Option, Pick, Text

_LIST_HINT = "One at a time; Enter on an empty line ends the list"
_SPEAKERS = {"user": "the user", "assistant": "the agent"}


def _texts(check: str, label: str, name: str, message: str) -> Step:
    """A step for a check that is a list of texts."""

    def question(at: int, default: str) -> Text:
        return Text(name, message, default, hint=_LIST_HINT)

    def run(interview: Interview) -> None:
        path = interview.check(check)
        if kept := interview.texts(path):
            options = [Option(text, quoted([text])) for text in kept]
            kept = interview.ask(
                Pick("Kept", "Which of these stay? New ones come next.", options, kept)
            )
        interview.put(path, kept + [text for text in ask_each(interview.ask, [], question) if text])

    return Step(check, label, run)


def _value(check: str, label: str, name: str, message: str, read: Callable[[str], Any]) -> Step:
    """A step for a check that is one JSON value."""

    def run(interview: Interview) -> None:
        path = interview.check(check)
        default = compact(get(interview.record, path)) if interview.has(path) else ""
        answer = interview.ask(Text(name, message, default, check=read))
        interview.put(path, read(answer) if answer else None)

    return Step(check, label, run)


def _earlier_turns(interview: Interview) -> None:
    path = "metadata.history" if interview.kind == "golden" else "input.messages"
    messages = interview.get(path, list)
    earlier, prompt = (
        (messages, []) if interview.kind == "golden" else (messages[:-1], messages[-1:])
    )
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
    interview.put(path, history + prompt)


EARLIER_TURNS = Step("turns", "Earlier turns, for a follow-up", _earlier_turns)
OTHER_CHECKS = (
    _texts(
        "output_contains",
        "Text the answer must hold",
        "Must hold",
        "What text must the answer hold?",
    ),
    _texts(
        "output_not_contains",
        "Text it must not hold",
        "Must not hold",
        "What text must the answer NOT hold?",
    ),
    tools.ARGUMENTS,
    tools.SUCCEED,
    _value(
        "max_tool_calls",
        "A cap on tool calls",
        "Most calls",
        "At most how many tool calls?",
        whole_number,
    ),
    _value(
        "json_schema",
        "A JSON Schema for the answer",
        "Schema",
        "Which JSON Schema must the answer fit?",
        json_object,
    ),
    _texts("ci_signals", "Signals that must be true", "Signal", "Which signal must be true?"),
)

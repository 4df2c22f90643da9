"""How options and answers are laid out, at any width."""

from collections.abc import Sequence
from typing import Any

from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.utils import get_cwidth

from evalwiz.base.text import excerpt, visible
from evalwiz.report.console import say
from evalwiz.wizard.picker import Picker
from evalwiz.wizard.questions import Option, Question, Select, Text

NUMBERED = 9
"""Up to this many options each get a number key."""
_DIM = "class:instruction"
_LEAST_DETAIL = 16


def select_rows(options: Sequence[Option], width: int) -> list[tuple[Any, str | None]]:
    """Each option's row and, where its detail has no room there, that detail to go below."""
    rows = []
    for number, (option, cells) in enumerate(
        zip(options, _columns(options, width - 6), strict=True), 1
    ):
        key = [(_DIM, f"{number} ")] if len(options) <= NUMBERED else []
        below = _fit(option.detail, width - 16) if option.detail and len(cells) == 1 else None
        rows.append(([*key, *cells], below))
    return rows


def pick_rows(picker: Picker, width: int) -> StyleAndTextTuples:
    matches, window = picker.matches, picker.window
    shown = [matches[index] for index in window]
    text: StyleAndTextTuples = []
    for index, option, cells in zip(window, shown, _columns(shown, width - 6), strict=True):
        pointed, ticked = index == picker.pointer, option.value in picker.ticked
        row = [("class:ticked", "● ") if ticked else (_DIM, "○ "), *cells]
        text.append(("class:pointer", " ❯ " if pointed else "   "))
        text += [(f"{style} bold" if pointed else style, part) for style, part, *_ in row]
        text.append(("", "\n"))
    labels = _labels(picker.options, picker.ticked)
    status = f"ticked: {labels}" if labels else "nothing ticked; Enter skips this"
    if picker.typed:
        status = "Enter takes this row" if matches else "nothing matches"
    if len(matches) > len(window):
        status = f"{len(matches) - len(window)} more · {status}"
    return [*text, (_DIM, f"   {_fit(status, width - 4)}")]


def show_answer(question: Question, answer: Any) -> None:
    if isinstance(question, Text):
        summary = answer
    elif isinstance(question, Select):
        summary = "" if question.is_menu else _labels(question.options, [answer])
    else:
        summary = _labels(question.options, answer) or "(not checked)"
    if summary:
        say(("✓ ", "green"), (f"{question.name}: ", "dim"), excerpt(summary, 140), hang=2, err=True)


def _labels(options: Sequence[Option], values: Sequence[str]) -> str:
    labels = {option.value: option.label for option in options}
    return ", ".join(labels.get(value, value) for value in values)


def _columns(options: Sequence[Option], width: int) -> list[StyleAndTextTuples]:
    """Labels, with details beside them if there is room."""
    labels = [_fit(option.label, width) for option in options]
    detailed = (label for label, option in zip(labels, options, strict=True) if option.detail)
    column = max(map(get_cwidth, detailed), default=0) + 2
    return [
        [
            ("", label),
            (_DIM, " " * (column - get_cwidth(label)) + _fit(option.detail, width - column)),
        ]
        if option.detail and width - column >= _LEAST_DETAIL
        else [("", label)]
        for label, option in zip(labels, options, strict=True)
    ]


def _fit(text: str, width: int) -> str:
    text = visible(excerpt(text, 300))
    if get_cwidth(text) <= width:
        return text
    while text and get_cwidth(text) >= width:
        text = text[:-1]
    return text + "…"

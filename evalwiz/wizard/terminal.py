"""Putting questions on a terminal. They go to stderr, so stdout can be redirected."""

import sys
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import questionary
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import to_filter
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent, merge_key_bindings
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.output import create_output

from evalwiz.base.text import excerpt, visible
from evalwiz.report.console import say
from evalwiz.wizard import rows
from evalwiz.wizard.picker import ROWS, Picker
from evalwiz.wizard.questions import Back, Pick, Question, Select, Text

_STYLE = questionary.Style.from_dict(
    {
        "qmark": "ansicyan bold",
        "pointer": "ansicyan bold",
        "answer": "ansidefault nobold",
        "instruction": "ansibrightblack",
        "ticked": "ansigreen",
        "cursor-line": "bold nounderline",
    }
)
_MOVES = {"up": -1, "down": 1, "c-p": -1, "c-n": 1, "pageup": -ROWS, "pagedown": ROWS}


class Terminal:
    """An `Ask`. Each question is erased once answered, and leaves a one-line summary."""

    def __init__(self) -> None:
        self._output = create_output(sys.stderr)
        self._output.enable_cpr = False  # type: ignore[attr-defined]  # Not all terminals reply.

    def __call__(self, question: Question) -> Any:
        keys = KeyBindings()
        keys.add("s-tab", eager=True)(lambda event: event.app.exit(exception=Back))
        if isinstance(question, Text):
            widget = self._text(question, keys)
        elif isinstance(question, Select):
            widget = self._select(question, keys)
        else:
            widget = self._pick(question, keys)
        app = widget.application
        app.key_bindings = merge_key_bindings([app.key_bindings or KeyBindings(), keys])
        try:
            answer = widget.unsafe_ask()
        except (Back, KeyboardInterrupt) as leaving:
            leaving.args = (app.current_buffer.text,) if isinstance(question, Text) else ()
            if isinstance(leaving, Back):
                say(("↩ back", "dim"), err=True)
            raise
        if isinstance(question, Text) and not answer.strip():
            answer = question.suggestion
        rows.show_answer(question, answer)
        return answer

    def _text(self, question: Text, keys: KeyBindings) -> questionary.Question:
        @keys.add("enter")
        @keys.add("c-j")
        def finish_or_paste(event: KeyPressEvent) -> None:
            # In a paste that the terminal did not bracket, the next line is already waiting.
            if any(press.data.strip() for press in event.key_processor.input_queue):
                event.current_buffer.insert_text("\n")
            else:
                event.current_buffer.validate_and_handle()

        @keys.add("tab")
        def take_suggestion(event: KeyPressEvent) -> None:
            typed = event.current_buffer
            typed.insert_text("\t" if typed.text else question.suggestion)

        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        hint = "Enter accepts, Tab edits, or type your own" if question.suggestion else ""
        return questionary.text(
            default=question.default,
            validate=lambda answer: question.objection(answer) or True,
            validate_while_typing=False,
            placeholder=[("class:instruction", visible(excerpt(question.suggestion, 400)))],
            multiline=True,
            prompt_continuation="   ",
            **self._frame(question.message, [question.hint, hint], "\n ›"),
        )

    def _select(self, question: Select, keys: KeyBindings) -> questionary.Question:
        keys.add("c-d")(lambda event: event.app.exit(exception=EOFError))
        titles = rows.select_rows(question.options, self._width)
        choices = [
            questionary.Choice(title, option.value, description=below)
            for option, (title, below) in zip(question.options, titles, strict=True)
        ]
        widget = questionary.select(
            choices=choices,
            default=question.default,
            use_shortcuts=len(choices) <= rows.NUMBERED,
            pointer="❯",
            **self._frame(question.message, [question.hint]),
        )
        for window in widget.application.layout.find_all_windows():
            if isinstance(window.content, questionary.prompts.common.InquirerControl):
                window.cursorline, window.always_hide_cursor = to_filter(True), to_filter(True)
                _bind_yes_and_no(keys, window.content)
        if question.is_final:
            clear_typeahead(widget.application.input)
            _drop_unread_keys()
        return widget

    def _pick(self, question: Pick, keys: KeyBindings) -> questionary.Question:
        picker = Picker(question)
        hint = (
            "Space ticks, typing filters, Enter goes on"
            if question.options
            else "Type names with spaces between; Enter goes on"
        )
        widget = questionary.text(**self._frame(question.message, [hint], "\n ›"))
        app = widget.application
        app.layout.current_window.dont_extend_height = to_filter(True)

        def narrow(typed: Buffer) -> None:
            picker.narrow(typed.text)
            typed.text = picker.typed

        app.current_buffer.on_text_changed += narrow
        listing = FormattedTextControl(lambda: rows.pick_rows(picker, self._width))
        app.layout = Layout(
            HSplit([app.layout.container, Window(listing)]), app.layout.current_window
        )

        @keys.add(" ")
        def toggle(event: KeyPressEvent) -> None:
            if not any(press.data == "," for press in event.previous_key_sequence):
                picker.space()
            event.current_buffer.text = picker.typed

        @keys.add("enter")
        @keys.add("c-j")
        def finish(event: KeyPressEvent) -> None:
            if (answer := picker.answer()) is not None:
                event.app.exit(result=answer)

        for key, step in _MOVES.items():
            keys.add(key)(lambda event, step=step: picker.move(step))
        return widget

    @property
    def _width(self) -> int:
        return self._output.get_size().columns

    def _frame(self, message: str, hints: Sequence[str], end: str = "") -> dict[str, Any]:
        """What every widget is given. Its heading is wrapped here, as questionary would cut it."""

        def wrapped(text: str) -> str:
            return "\n  ".join(textwrap.wrap(visible(text), max(self._width - 4, 10)))

        return {
            "message": wrapped(message),
            "instruction": "".join(f"\n  {wrapped(hint)}" for hint in hints if hint) + end or " ",
            "style": _STYLE,
            "output": self._output,
            "erase_when_done": True,
        }


def _bind_yes_and_no(
    keys: KeyBindings, listing: questionary.prompts.common.InquirerControl
) -> None:
    for at, choice in enumerate(listing.choices):
        if choice.value in ("yes", "no"):
            keys.add(choice.value[0])(lambda event, at=at: setattr(listing, "pointed_at", at))


def _drop_unread_keys() -> None:
    with suppress(ImportError):  # Windows has no termios.
        import termios

        if sys.stdin.isatty():
            termios.tcflush(sys.stdin, termios.TCIFLUSH)

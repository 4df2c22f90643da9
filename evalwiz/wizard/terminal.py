"""Putting questions on a terminal. They go to stderr, so stdout can be redirected."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from threading import Event
from typing import Any
lazy import termios

import questionary
from prompt_toolkit import Application
from prompt_toolkit.filters import to_filter
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent, merge_key_bindings
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.output import create_output

from evalwiz.base.text import excerpt, visible
from evalwiz.report.console import Part, say
from evalwiz.wizard.picker import Picker
from evalwiz.wizard.questions import Back, Pick, Question, Select, Text, Wait
from evalwiz.wizard.rows import Row, wrapped
from evalwiz.wizard.screen import Screen, labels

_STYLES = {"": "", "bold": "bold", "dim": "ansibrightblack"}
_TEXT_STYLE = questionary.Style.from_dict({"question": "ansicyan", "answer": "ansidefault nobold"})
_MOVES = {"up": -1, "down": 1, "c-p": -1, "c-n": 1, "pageup": -8, "pagedown": 8}
_SIDEWAYS = {"left": -1, "right": 1, "tab": 1}
_WIDEST = 100
_ESCAPE_SECONDS = 0.04
"""How long Esc waits for the rest of a sequence, such as Alt+Enter."""


class Terminal:
    """An `Ask`. Each question is erased once answered; one with no frame leaves a summary."""

    def __init__(self) -> None:
        self._output = create_output(sys.stderr)
        self._output.enable_cpr = False  # type: ignore[attr-defined]  # Not all terminals reply.

    def __call__(self, question: Question) -> Any:
        if isinstance(question, Wait):
            return self._wait(question)
        answer = self._text(question) if isinstance(question, Text) else self._list(question)
        if question.frame is None:
            _show_answer(question, answer)
        return answer

    @property
    def _screen(self) -> Screen:
        size = self._output.get_size()
        return Screen(max(min(size.columns - 1, _WIDEST), 12), size.rows - 1)

    def _text(self, question: Text) -> str:
        app = questionary.text(
            "›",
            question.default,
            qmark=" ",
            instruction="",
            placeholder=[(_STYLES["dim"], visible(excerpt(question.suggestion, 400)))],
            multiline=True,
            prompt_continuation="    ",
            style=_TEXT_STYLE,
            output=self._output,
            erase_when_done=True,
        ).application
        typed, keys, refused = app.current_buffer, _keys_to_leave(), set()

        @keys.add("enter")
        @keys.add("c-j")
        def finish_or_paste(event: KeyPressEvent) -> None:
            # In a paste that the terminal did not bracket, the next line is already waiting.
            if any(press.data.strip() for press in event.key_processor.input_queue):
                typed.insert_text("\n")
            elif question.objection(typed.text):
                refused.add(typed.text)
            else:
                app.exit(result=typed.text if typed.text.strip() else question.suggestion)

        @cache
        def note(text: str, is_refused: bool) -> Part:
            if objection := question.objection(text):
                return (f"✗ {objection}", "red") if is_refused else ""
            return question.feedback(text) if text.strip() else ""

        def below() -> list[Row]:
            return self._screen.below_text(
                question, typed.text, note(typed.text, typed.text in refused)
            )

        keys.add("tab")(lambda _: typed.insert_text("\t" if typed.text else question.suggestion))
        keys.add("escape", "enter")(lambda _: typed.insert_text("\n"))
        app.key_bindings = merge_key_bindings([app.key_bindings or KeyBindings(), keys])
        entry = app.layout.current_window
        entry.dont_extend_height = to_filter(True)
        above = _window(lambda: self._screen.above_text(question))
        app.layout = Layout(HSplit([above, app.layout.container, _window(below)]), entry)
        return str(_run(app, lambda: typed.text))

    def _list(self, question: Select | Pick) -> Any:
        picker, keys = Picker(question), _keys_to_leave()
        _bind_choosing(keys, picker)
        if isinstance(question, Select) and question.body:
            app = self._application(self._reading(question, picker, keys), keys)
        else:
            for key, step in (_MOVES | _SIDEWAYS).items():
                keys.add(key)(lambda _, step=step: picker.move(step))
            app = self._application(lambda: self._screen.listing(picker), keys)
        if isinstance(question, Select) and question.is_final:
            clear_typeahead(app.input)
            _drop_unread_keys()
        return _run(app, lambda: picker.ticked)

    def _reading(
        self, question: Select, picker: Picker, keys: KeyBindings
    ) -> Callable[[], list[Row]]:
        """Up and down scroll the body. If all of it is in view, they move between the options."""
        lines = question.body(self._screen.width) if question.body else ()
        focus = next((at for at, line in enumerate(lines) if line.is_focus), 0)
        scroll = len(wrapped(lines[:focus], self._screen.width))

        @cache
        def body(width: int) -> list[Row]:
            return wrapped(question.body(width) if question.body else (), width)

        def scrolled(to: int) -> tuple[list[Row], int]:
            return self._screen.reading(picker, body(self._screen.width), to)

        def up_or_down(step: int) -> None:
            nonlocal scroll
            _, scroll = scrolled(scrolled(scroll)[1] + step)
            if scrolled(1)[1] == 0:
                picker.move(1 if step > 0 else -1)

        for key, step in _MOVES.items():
            keys.add(key)(lambda _, step=step: up_or_down(step))
        for key, step in _SIDEWAYS.items():
            keys.add(key)(lambda _, step=step: picker.move(step))
        return lambda: scrolled(scroll)[0]

    def _wait(self, question: Wait) -> Any:
        keys, stop, started = _keys_to_leave(), Event(), time.monotonic()
        keys.add("s")(lambda event: event.app.exit())
        app = self._application(
            lambda: self._screen.waiting(question, time.monotonic() - started), keys
        )
        app.refresh_interval = 0.1

        async def work(pool: ThreadPoolExecutor) -> None:
            assert app.loop is not None
            try:
                result = await app.loop.run_in_executor(pool, question.work, stop)
            except Exception as error:
                if not app.is_done:
                    app.exit(exception=error)
            else:
                if not app.is_done:
                    app.exit(result=result)

        with ThreadPoolExecutor(1) as pool:
            app.pre_run_callables.append(lambda: app.create_background_task(work(pool)))  # type: ignore[arg-type]
            try:
                return _run(app, lambda: None)
            finally:
                stop.set()

    def _application(self, draw: Callable[[], list[Row]], keys: KeyBindings) -> Application[Any]:
        keys.add("c-c")(lambda event: event.app.exit(exception=KeyboardInterrupt))
        keys.add("c-d")(lambda event: event.app.exit(exception=EOFError))
        keys.add("<sigint>")(lambda event: event.app.exit(exception=KeyboardInterrupt))
        return Application(
            Layout(_window(draw)), key_bindings=keys, output=self._output, erase_when_done=True
        )


def _run(app: Application[Any], so_far: Callable[[], Any]) -> Any:
    app.ttimeoutlen = app.timeoutlen = _ESCAPE_SECONDS
    try:
        return app.run()
    except (Back, KeyboardInterrupt) as leaving:
        leaving.args = (so_far(),)
        raise


def _window(draw: Callable[[], list[Row]]) -> Window:
    def fragments() -> StyleAndTextTuples:
        found: StyleAndTextTuples = []
        for row in draw():
            for text, style in [*row, ("\n", "")]:
                words = (_STYLES.get(word, f"ansi{word}") for word in style.split())
                found.append((" ".join(words), text))
        return found[:-1]

    return Window(FormattedTextControl(fragments, show_cursor=False), dont_extend_height=True)


def _keys_to_leave() -> KeyBindings:
    keys = KeyBindings()
    for key in ("s-tab", "escape"):
        keys.add(key)(lambda event: event.app.exit(exception=Back))
    return keys


def _bind_choosing(keys: KeyBindings, picker: Picker) -> None:
    @keys.add("enter")
    @keys.add("c-j")
    def enter(event: KeyPressEvent) -> None:
        if (answer := picker.enter()) is not None:
            event.app.exit(result=answer)

    if picker.is_numbered:
        for at, option in enumerate(picker.rows[:9]):
            keys.add(str(at + 1))(lambda event, value=option.value: event.app.exit(result=value))
            if option.value in ("yes", "no"):  # An Enter may follow, so these only point.
                keys.add(option.value[0])(lambda _, at=at: picker.move(at - picker.pointer))
        return

    @keys.add("<any>")
    @keys.add("<bracketed-paste>")
    def type_in(event: KeyPressEvent) -> None:
        text = event.data.replace("\r\n", "\n").replace("\r", "\n")
        if text.replace("\n", "").isprintable() and (picker.typed or text != "/"):
            picker.search(picker.typed + text)

    @keys.add(" ")
    def space(event: KeyPressEvent) -> None:
        if picker.typed or not any(press.data == "," for press in event.previous_key_sequence):
            picker.space()

    @keys.add("escape")
    def clear_or_leave(event: KeyPressEvent) -> None:
        if picker.typed:
            picker.search("")
        else:
            event.app.exit(exception=Back)

    keys.add("backspace")(lambda _: picker.search(picker.typed[:-1]))
    keys.add("c-u")(lambda _: picker.search(""))


def _show_answer(question: Text | Select | Pick, answer: Any) -> None:
    if isinstance(question, Text):
        summary = answer
    elif isinstance(question, Select):
        summary = "" if question.is_menu else labels(list(question.options), [answer])
    else:
        summary = labels(list(question.options), answer) or "none"
    if summary:
        say(("✓ ", "green"), (f"{question.name}: ", "dim"), excerpt(summary, 140), hang=2, err=True)


def _drop_unread_keys() -> None:
    with suppress(ImportError):  # Windows has no termios.
        if sys.stdin.isatty():
            termios.tcflush(sys.stdin, termios.TCIFLUSH)

"""One screen of a review, and the key that is pressed on it. It goes to stderr."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
lazy import termios

from prompt_toolkit import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.output import DummyOutput, create_output

from evalwiz.report import review as view
from evalwiz.report.console import console, say, styled
from evalwiz.workflows.review import Answer

_Row = tuple[str, str]
"""A style and a line of text."""

_MOST_NEWS_ROWS = 3
_LONGEST_PIECE = 5000
"""Wrapping is slow on a very long line, so one is cut up first."""


@dataclass(frozen=True)
class Screen:
    title: str
    answer: Answer | None
    news: list[str]
    """What the last key did."""
    keys: dict[str, str]
    """Each with what it does."""

    @property
    def legend(self) -> str:
        return "  ".join(f"{key} {action}" for key, action in self.keys.items())


def read_key(screen: Screen) -> str:
    """One of the screen's keys. Those pressed before it appeared are dropped."""
    keys = KeyBindings()
    for key in screen.keys:
        for spelling in (key, key.upper()):
            keys.add(spelling)(lambda event, key=key: event.app.exit(result=key))
    keys.add("c-d")(lambda event: event.app.exit(result="q"))
    for interrupt in ("c-c", "<sigint>"):
        keys.add(interrupt)(lambda event: event.app.exit(exception=KeyboardInterrupt))
    # Alt with a letter, like the end of an unknown escape sequence, is no verdict.
    keys.add("escape", "<any>")(lambda event: None)
    if os.environ.get("TERM") in ("dumb", "unknown"):
        _print(screen)
        app: Application[str] = Application(key_bindings=keys, output=DummyOutput())
        return _run(app, lambda: say(screen.legend, err=True))
    pager = _Pager(screen, keys)
    layout = Layout(Window(FormattedTextControl(pager.text), always_hide_cursor=True))
    app = Application(layout, key_bindings=keys, output=pager.output, full_screen=True)
    return _run(app, lambda: None)


def _run(app: Application[str], on_ready: Callable[[], None]) -> str:
    def before_first_render(_: Any) -> None:
        if app.render_counter == 1:
            if sys.platform != "win32":
                termios.tcflush(sys.stdin, termios.TCIFLUSH)
            on_ready()

    app.ttimeoutlen = app.timeoutlen = 0.1  # A lone Escape must not swallow the next key.
    clear_typeahead(app.input)
    app.before_render += before_first_render
    return app.run()


def _print(screen: Screen) -> None:
    """For a terminal that cannot move its cursor, and scrolls by itself."""
    for line in (*screen.news, "", screen.title):
        say(line, err=True)
    if screen.answer:
        view.show_answer(screen.answer, err=True)


class _Pager:
    """The title above, the keys below, and as much of the answer as fits between."""

    def __init__(self, screen: Screen, keys: KeyBindings) -> None:
        self.output = create_output(sys.stderr)
        self._screen, self._top, self._room = screen, 0, 1
        self._bodies: dict[int, list[_Row]] = {}
        self._body(self.output.get_size().columns)  # Before early keys are dropped: it takes time.
        moves = {
            ("down", "j"): (1, 0),
            ("up", "k"): (-1, 0),
            (" ", "pagedown"): (0, 1),
            ("b", "pageup"): (0, -1),
            ("end",): (sys.maxsize, 0),
            ("home",): (-sys.maxsize, 0),
        }
        for names, move in moves.items():
            for name in names:
                keys.add(name)(lambda event, move=move: self._scroll(*move))

    def _scroll(self, rows: int, pages: int) -> None:
        last = len(self._body(self.output.get_size().columns)) - self._room
        self._top = max(min(self._top + rows + pages * self._room, last), 0)

    def text(self) -> StyleAndTextTuples:
        height, width = self.output.get_size()
        head = [("bold fg:ansicyan", line) for line in _wrapped(self._screen.title, width)]
        foot: list[_Row] = []
        for news in self._screen.news:
            lines = _wrapped(news, width - 1)
            if len(lines) > _MOST_NEWS_ROWS:
                lines[_MOST_NEWS_ROWS - 1] += "…"
            foot += [("fg:ansiyellow", line) for line in lines[:_MOST_NEWS_ROWS]]
        foot += [("bold", line) for line in _wrapped(self._screen.legend, width)]

        body = self._body(width)
        self._room = max(height - len(head) - len(foot) - 1, 1)
        self._scroll(0, 0)
        shown = body[self._top : self._top + self._room]
        rule = ("fg:ansibrightblack", "─" * width)
        if len(shown) < len(body):
            place = f"── lines {self._top + 1}-{self._top + len(shown)} of {len(body)}"
            rule = ("fg:ansicyan", f"{place}: ↑ ↓ Space b Home End scroll ".ljust(width, "─"))
        rows = [*head, *shown, *[("", "")] * (self._room - len(shown)), rule, *foot]
        return [*((style, f"{line}\n") for style, line in rows[:-1]), rows[-1]]

    def _body(self, width: int) -> list[_Row]:
        if width not in self._bodies:
            rows = self._bodies[width] = []
            for heading, text in view.sections(self._screen.answer) if self._screen.answer else ():
                rows.append(("bold", heading))
                rows += [("", f"  {line}") for line in _wrapped(text, width - 2)]
        return self._bodies[width]


def _wrapped(text: str, width: int) -> list[str]:
    """With control characters spelled out, and wide ones counted as wide."""
    rows = []
    for line in text.replace("\r\n", "\n").expandtabs(4).split("\n"):
        for start in range(0, len(line) or 1, _LONGEST_PIECE):
            piece = styled(line[start : start + _LONGEST_PIECE])
            wrapped = piece.wrap(console(err=True), max(width, 2), overflow="fold")
            rows += [row.plain.rstrip() for row in wrapped]
    return rows

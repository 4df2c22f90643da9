"""A record as coloured JSON, laid out to be read on a small screen."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from rich.highlighter import JSONHighlighter
from rich.rule import Rule
from rich.text import Text

from evalwiz.base.jsontext import Record
from evalwiz.base.problems import Problem
from evalwiz.base.text import visible
from evalwiz.report.console import console, say, styled

_LONGEST_TEXT = 1000


def show(heading: str, record: Record, notes: Sequence[Problem], caught: Sequence[str]) -> None:
    console(err=True).print(Rule(styled((heading, "bold")), align="left", style="dim"))
    show_json(record, err=True)
    for reason in caught:
        say(("✓ Catches its failure. ", "green"), reason, hang=2, err=True)
    for note in notes:
        mark = ("✗ ", "bold red") if note.severity == "error" else ("! ", "bold yellow")
        say(mark, note.text, hang=2, err=True)
    say(err=True)


def show_json(value: Any, *, err: bool = False) -> None:
    """On a terminal, very long texts are cut. Elsewhere this prints valid JSON, whole."""
    screen = console(err=err)
    if not screen.file.isatty():
        say(json.dumps(value, ensure_ascii=False, indent=2), err=err)
        return
    for indent, line in _lines(value, "", 0, screen.width, ""):
        text = JSONHighlighter()(Text(visible(line)))
        parts = [text]
        if text.cell_len + indent > screen.width:
            parts = list(text.wrap(screen, max(screen.width - indent - 2, 10), overflow="fold"))
        for number, part in enumerate(parts):
            screen.print(Text(" " * (indent + (2 if number else 0))) + part, soft_wrap=True)


def _lines(value: Any, key: str, indent: int, width: int, end: str) -> Iterator[tuple[int, str]]:
    """A value on one line if it fits, else with each of its members on their own."""
    flat = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict | list) or not value or indent + len(key + flat + end) <= width:
        cut = f'{flat[:_LONGEST_TEXT]}…" ({len(flat):,} characters)'
        yield indent, key + (cut if len(flat) > _LONGEST_TEXT else flat) + end
        return
    lines: list[tuple[int, str]] = []
    for number, member in enumerate(value, 1):
        name, comma = "", "," if number < len(value) else ""
        if isinstance(value, dict):
            name, member = f"{json.dumps(member, ensure_ascii=False)}: ", value[member]
        lines += _lines(member, name, indent + 2, width, comma)
    yield indent, key + flat[0]
    yield from lines[:-1]
    yield lines[-1][0], lines[-1][1] + flat[-1] + end  # A closing bracket needs no line of its own.

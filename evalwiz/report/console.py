"""Printing. What passes through here stays text: no markup, emoji code or escape comes alive."""

import json
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

lazy from rich.cells import cell_len, set_cell_size
lazy from rich.console import Console
lazy from rich.segment import Segment, Segments
lazy from rich.text import Text

from evalwiz.base.problems import Problem
from evalwiz.base.text import listed, visible

Part = str | tuple[str, str]
"""Text, alone or with a rich style."""

STATUS_STYLES = {
    "pass": "green",
    "partial": "cyan",
    "ungraded": "dim",
    "fail": "red",
    "error": "magenta",
    "miss": "yellow",
    "skipped": "yellow",
}
PLAIN_STATUSES = {"partial": "checks pass", "ungraded": "not judged", "miss": "not run yet"}
_MOST_PROBLEMS = 200


@cache
def console(*, err: bool = False) -> Console:
    class Plain(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError  # Rich would exit with 1, which here means a regression.

    return Plain(stderr=err, markup=False, emoji=False, highlight=False)


def say(*parts: Part, indent: int = 0, hang: int = 0, err: bool = False) -> None:
    """Print a line. On a terminal it is coloured and wrapped; in a pipe or a log, neither.

    Lines after the first are indented by `hang` more.
    """
    stream = sys.stderr if err else sys.stdout
    if not stream.isatty():
        text = visible("".join(part if isinstance(part, str) else part[0] for part in parts))
        print(" " * indent + text.replace("\n", "\n" + " " * (indent + hang)), file=stream)
        return
    screen = console(err=err)
    line, width = styled(*parts), max(screen.width - indent - hang, 10)
    fits = line.cell_len <= screen.width - indent and line.plain.isprintable()
    lines = [line] if fits else list(line.wrap(screen, width, overflow="fold"))
    if len(lines) > 1 and len(lines[0].plain.strip()) == 1:  # A mark stays with its long id.
        lines = list(line.divide(range(width + hang, len(line), width)))
    for number, line in enumerate(lines):
        line.rstrip()
        screen.print(Text(" " * (indent + (hang if number else 0))) + line, soft_wrap=True)


def say_rows(rows: Iterable[Sequence[Part]]) -> None:
    """Print the lines of a long list on a terminal, with none wrapped: that is most of the work."""
    screen, segments = console(), []
    for row in rows:
        for part in row:
            text, style = (part, "none") if isinstance(part, str) else part
            segments.append(Segment(visible(text), screen.get_style(style)))
        segments.append(Segment.line())
    screen.print(Segments(segments), crop=False)


def shortened(text: str, width: int) -> str:
    """The text as it is shown, cut to so many of a terminal's columns."""
    text = visible(text)
    return text if cell_len(text) <= width else set_cell_size(text, max(width - 1, 0)) + "…"


def styled(*parts: Part) -> Text:
    return Text.assemble(
        *(visible(p) if isinstance(p, str) else (visible(p[0]), p[1]) for p in parts)
    )


def say_json(value: Any) -> None:
    print(json.dumps(value))


def say_problems(problems: Iterable[Problem]) -> None:
    """Errors and warnings, on stderr. One that many lines share is given once, with those lines."""
    places: dict[tuple[str, str], list[Problem]] = {}
    for problem in problems:
        places.setdefault((problem.place.file, problem.text), []).append(problem)
    for alike in list(places.values())[:_MOST_PROBLEMS]:
        spelled_out = alike if len(alike) <= 3 else alike[:1]
        for problem in spelled_out:
            say(severity_label(problem), " ", str(problem), hang=2, err=True)
        if lines := [str(problem.place.line) for problem in alike[len(spelled_out) :]]:
            say(f"The same at lines {listed(lines, 20)}.", indent=2, err=True)
    if len(places) > _MOST_PROBLEMS:
        say(f"… and {len(places) - _MOST_PROBLEMS:,} more; --json lists them all.", err=True)


def severity_label(problem: Problem) -> Part:
    return f"{problem.severity}:", "bold red" if problem.severity == "error" else "bold yellow"


def finding(problem: Problem) -> dict[str, Any]:
    """A problem as JSON."""
    return {
        "rule": problem.rule,
        "severity": problem.severity,
        "file": problem.place.file or None,
        "line": problem.place.line,
        "id": problem.id,
        "message": problem.text,
    }

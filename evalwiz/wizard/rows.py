"""Fitting styled text to a width."""

import re
from collections.abc import Iterable, Sequence

from prompt_toolkit.utils import get_cwidth

from evalwiz.base.text import visible
from evalwiz.report.console import Part
from evalwiz.wizard.questions import Line

Row = list[tuple[str, str]]
"""Texts, each with its style, that fit on one row of the screen."""


def row_of(*parts: Part) -> Row:
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return [(visible(text).replace("\n", " "), style) for text, style in pairs]


def width_of(row: Row) -> int:
    return sum(get_cwidth(text) for text, _ in row)


def clipped(row: Row, width: int) -> Row:
    if width_of(row) <= width:
        return row
    kept, room = [], width - 1
    for text, style in row:
        start = _start(text, room)
        kept.append((start, style))
        room -= get_cwidth(start)
        if start != text:
            break
    return [*kept, ("…", "dim")]


def spread(left: Row, right: Row, width: int) -> Row:
    """One at each end of a row. The left one gives way."""
    if not width_of(right):
        return clipped(left, width)
    left = clipped(left, width - width_of(right) - 1)
    return [*left, (" " * (width - width_of(left) - width_of(right)), ""), *right]


def flowed(items: Sequence[Row], width: int, gap: str) -> list[Row]:
    """Side by side, on as many rows as they need."""
    rows: list[Row] = []
    for item in items:
        if rows and width_of(rows[-1]) + len(gap) + width_of(item) <= width:
            rows[-1] += [(gap, "dim"), *item]
        else:
            rows.append(clipped(list(item), width))
    return rows


def wrapped(lines: Iterable[Line], width: int) -> list[Row]:
    rows = []
    for line in lines:
        its = _wrapped(line, width)
        if len(its) > line.most_rows:
            its = its[: line.most_rows]
            its[-1] = clipped([*its[-1], ("…", "dim")], width)
        rows += its
    return rows


def _wrapped(line: Line, width: int) -> list[Row]:
    margin = min(line.indent + line.hang, width // 2)
    used = min(line.indent, width // 2)
    rows: list[Row] = [[(" " * used, "")]]
    for text, style in row_of(*line.parts):
        for word in re.findall(r"\S+ *|\s+", text):
            while used + get_cwidth(word.rstrip(" ")) > width:
                if get_cwidth(word.rstrip(" ")) > width - margin:  # No row could hold it.
                    start = _start(word, width - used) or word[: used <= margin]
                    rows[-1].append((start, style))
                    word = word[len(start) :]
                rows.append([(" " * margin, "")])
                used = margin
            rows[-1].append((_start(word, width - used), style))
            used = min(used + get_cwidth(word), width)
    return rows


def _start(text: str, width: int) -> str:
    """As much of the text as fits."""
    for at, character in enumerate(text):
        width -= get_cwidth(character)
        if width < 0:
            return text[:at]
    return text

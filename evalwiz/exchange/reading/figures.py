"""Numbers as spreadsheets write them in any country, and the rows that total them."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import zip_longest

from evalwiz.base.currencies import CURRENCY
from evalwiz.base.numbers import readings
from evalwiz.base.text import fold, plain

_BETWEEN_NUMBERS = r"([\r\n]+|±|\+/?-)"
_FIGURE = r"-?[.,]?\d[\d.,' ]*(?:e[-+]?\d+)?"
_TOTAL = re.compile(
    r"\W*(?:grand |sub-? ?)?"
    r"(?:totals?|sum|summe|gesamt\w*|totaa?le?|totaux|average|mean|итого|всего|[合総总小][計计]|합계)"
    r"[\s:*]*"
)


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that these cells have wherever they leave no doubt; empty if there is none."""
    marks = set()
    for cell in cells:
        figure = _figure(cell)
        mark = re.search(r"([.,])\d+$", figure)
        if mark and len(values := readings(figure)) == 1 and values[0] != int(values[0]):
            marks.add(mark[1])
    return marks.pop() if len(marks) == 1 else ""


def as_typed(cell: str, mark: str, *, is_whole: bool, has_points: bool) -> str:
    """The cell with its numbers as JSON has them. Raises ValueError if one has two readings.

    `mark` is the file's decimal mark, if known. `has_points` says that it is unlikely a comma.
    """
    pieces = re.split(_BETWEEN_NUMBERS, cell)
    for at, piece in enumerate(pieces):
        figure = _figure(piece)
        values = readings(figure, "." if mark == "," else ",") if figure else []
        if is_whole:
            values = [value for value in values if value == int(value)]
        is_json = has_points and "," not in figure and not is_whole
        if len(values) > 1 and not (mark or is_json):
            one, other = map(_spelled, values)
            raise ValueError(f"has {figure}, which could be {one} or {other}; write one of those")
        if values:
            pieces[at] = _spelled(values[0])
    return "".join(pieces)


def is_totals(row: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
    """Whether the last row is a label and figures that sum up the rows above it.

    A case may hold a sum by chance, but it is not named Total, and leaves out nothing that every
    other case has.
    """
    filled = {at: cell for at, cell in enumerate(row) if cell.strip(" -–—")}
    labels = [cell for cell in filled.values() if not _figure(cell) and cell[0] != "="]
    if len(labels) > 1 or not above:
        return False
    if labels and _TOTAL.fullmatch(fold(labels[0])):
        return True
    if len(above) < 2 or (labels and len(labels[0].split()) > 2):
        return False
    columns = list(zip_longest(*above, row, fillvalue=""))
    gaps = [column for at, column in enumerate(columns) if at not in filled]
    sums = [columns[at] for at, cell in filled.items() if _figure(cell)]
    has_gap = any(all(column[:-1]) for column in gaps)
    return has_gap and bool(sums) and all(map(_ends_in_sum, sums))


def _ends_in_sum(column: Sequence[str]) -> bool:
    for separator in ",.":
        *parts, total = (readings(_figure(cell) or "0", separator)[:1] for cell in column)
        if total == [sum([*part for part in parts])]:
            return True
    return False


def _figure(cell: str) -> str:
    """The one number in a cell, with no currency and any minus in front; else nothing."""
    text = re.sub(CURRENCY, "", plain(cell)).strip().removeprefix("'").removeprefix("+").lower()
    if negative := re.fullmatch(r"\((.+)\)|(.+)-", text):
        text = "-" + (negative[1] or negative[2]).strip()
    return text if re.fullmatch(_FIGURE, text) else ""


def _spelled(value: Decimal) -> str:
    return str(int(value)) if value == int(value) and abs(value) < 10**30 else str(float(value))

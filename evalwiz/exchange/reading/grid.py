"""Rows of cells, from a CSV file or a sheet: finding the header, and naming each cell by it."""

from collections.abc import Sequence

from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.base.text import counted, excerpt, quoted
from evalwiz.exchange.columns import Targets, is_bare_expected, key
from evalwiz.exchange.reading.figures import is_totals
from evalwiz.exchange.reading.table import Table

Grid = Sequence[Sequence[str]]

HEADER_WITHIN = 50
"""How many rows may come before the header."""


def known_names(row: Sequence[str], targets: Targets) -> int:
    """How many cells are column names: usual ones, or those that the person mapped."""
    short = {cell for cell in row if len(cell) < 100}
    return sum(
        bool(
            targets.recognise(c)
            or is_bare_expected(c)
            or key(c) in targets.mapped
            or "__expected" in c
        )
        for c in short
    )


def header_index(grid: Grid, targets: Targets) -> int | None:
    """The row with the most column names, else the first that is wider than a title."""
    top = [index for index, row in enumerate(grid[:HEADER_WITHIN]) if _filled(row)]
    if not top:
        return None
    best = max(top, key=lambda index: known_names(grid[index], targets))
    # One name proves nothing: `query` is also a tool.
    if known_names(grid[best], targets) >= 2:
        return best
    return next((index for index in top if _filled(grid[index]) >= 2), top[0])


def add_rows(table: Table, grid: Grid, source: str) -> None:
    """Add the rows below the header, numbered as a spreadsheet numbers them."""
    if (start := header_index(grid, table.targets)) is None:
        return
    header = grid[start]
    columns = _columns(header, Place(source, start + 1))
    if title := " ".join(cell for row in grid[:start] for cell in row).strip():
        table.warn_unread(f"{quoted([excerpt(title, 40)])}, above the header")
    numbered = enumerate(grid[start + 1 :], start + 2)
    rows = [(number, row) for number, row in numbered if _has_content(row) and row != header]
    while rows and is_totals(rows[-1][1], [row for _, row in rows[:-1]]):
        table.warn_unread(f"row {rows.pop()[0]}, which holds totals")
    # Empty cells past the header are padding if all rows have them, else a sign of a stray comma.
    width = max(len(header), min((len(row) for _, row in rows), default=0))
    for number, row in rows:
        place = Place(source, number)
        if len(row) > width or (len(row) > len(columns) and _filled(row[len(columns) :])):
            table.broken.append(_too_many(len(row), len(columns)).at(place))
        else:
            table.rows.append((place, dict(zip(columns, row, strict=False))))


def _columns(header: Sequence[str], place: Place) -> list[str]:
    last = max(index for index, name in enumerate(header) if name.strip())
    named = enumerate(header[: last + 1], 1)
    columns = [" ".join(name.split()) or f"column {number}" for number, name in named]
    first: dict[str, int] = {}
    problems = []
    for number, name in enumerate(columns, 1):
        if (earlier := first.setdefault(name.casefold(), number)) != number:
            message = f"names columns {earlier} and {number}; rename one"
            problems.append(Problem("repeated-column", message, name).at(place))
    if problems:
        raise EvalwizError("Nothing was written.", problems)
    return columns


def _too_many(cells: int, columns: int) -> Problem:
    return Problem(
        "broken-line",
        f"has {cells} cells under a header of {counted(columns, 'column')}; "
        "name every column, and put quotes around a cell that holds the separator",
    )


def _has_content(row: Sequence[str]) -> bool:
    """A row of dashes has none, and nor has the end of a code fence."""
    return bool("".join(row).replace("`", "").strip().strip("-–— "))


def _filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())

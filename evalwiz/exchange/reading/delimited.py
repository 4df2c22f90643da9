"""CSV and its relatives, with whichever separator the header uses."""

import csv
import io
import re
import sys
from itertools import islice

from evalwiz.base.jsontext import MAX_FILE_BYTES
from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.exchange.columns import Targets
from evalwiz.exchange.reading import grid
from evalwiz.exchange.reading.table import Table

_SEPARATORS = ",\t;|"
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_OPENING = 100_000


def read_delimited(text: str, file: str, targets: Targets) -> Table:
    csv.field_size_limit(MAX_FILE_BYTES)
    separators = _SEPARATORS
    if declared := _DECLARATION.match(text):
        separators, text = declared[1], text[declared.end() :]
    headers = {separator: _header(text, separator, targets) for separator in separators}
    fit = {s: (grid.known_names(header, targets), len(header)) for s, header in headers.items()}
    separator = max(fit, key=lambda s: fit[s])
    # A space after each separator of the header is a way of typing, and no part of any value.
    spaced = all(name.startswith(" ") for name in headers[separator][1:] if name)

    table = Table(file, targets, has_cells=True, has_semicolons=separator == ";")
    grid.add_rows(table, _rows(text, file, separator, spaced), file)
    return table


def _header(text: str, separator: str, targets: Targets) -> list[str]:
    """The header, were this the separator."""
    reader = csv.reader(io.StringIO(text[:_OPENING], newline=""), delimiter=separator)
    rows = list(islice(reader, grid.HEADER_WITHIN))
    index = grid.header_index(rows, targets)
    return [] if index is None else rows[index]


def _rows(text: str, file: str, separator: str, spaced: bool) -> list[list[str]]:
    # A StringIO would take four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    rows: list[list[str]] = []
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True):
            rows.append(list(map(sys.intern, row)))  # Most cells repeat, and are then held once.
    except csv.Error:
        message = (
            "has a cell that opens with a quote but does not end with one; "
            'put the whole cell in quotes, and double each quote inside it: """Hi"" means what?"'
        )
        problem = Problem("broken-line", message, place=Place(file, len(rows) + 1))
        raise EvalwizError("Nothing was written.", [problem]) from None
    return rows

"""What a person should know before approving an import: it may not be what they meant."""

import re
from collections.abc import Iterator

from evalwiz.base.problems import Problem, warning
from evalwiz.base.text import quoted
from evalwiz.exchange.columns import TOOLS, Field
from evalwiz.exchange.mapping import Choices, is_export
from evalwiz.exchange.reading.table import Table
from evalwiz.exchange.values import PLACEHOLDERS, read

_SHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!")
_LIKE_A_LIST = re.compile(r"[;|]|, |[^\W\d],\w")


def surprises(table: Table, fields: Choices) -> Iterator[Problem]:
    """What was not read; then a warning for each column and cause, at its first row."""
    yield from table.warnings
    if is_export(table, fields):
        return
    for column, field in fields.items():
        if field is None or field.group not in ("input", "expectation"):
            continue
        first: dict[str, Problem] = {}
        for place, row in table.rows:
            text = row.get(column)
            cause = isinstance(text, str) and _cause(text, field, table.has_cells)
            if cause and cause not in first:
                message = f"{quoted([row[column]])} {cause}"
                first[cause] = warning("as-typed", message, column).at(place)
        yield from first.values()


def _cause(text: str, field: Field, is_cell: bool) -> str | None:
    if text in _SHEET_ERRORS:
        return "is taken as text; if a formula gave it, mend that first"
    if field.shape in ("substrings", "text") and text.lower() in PLACEHOLDERS:
        return "is taken as text; if it stands for nothing, leave the cell empty"
    if field is TOOLS and text.lower() == "none":
        return "counts as not given; to forbid every tool, put * under tools_not_called"
    may_be_list = field.shape == "substrings" and _LIKE_A_LIST.search(text)
    if may_be_list and read(text, field.shape, is_cell=is_cell) == [text]:
        each_line = "put each on a line of its own, or " if is_cell else ""
        return f'is one substring; for several, {each_line}write ["a", "b"]'
    return None

"""Values that are imported as typed, though the person may have meant something else."""

import re
from collections.abc import Iterator

from evalwiz.exchange.fields import Field
from evalwiz.exchange.mapping import Choices
from evalwiz.exchange.reading.table import Table
from evalwiz.exchange.values import PLACEHOLDERS, read
from evalwiz.model.problems import Problem, warning
from evalwiz.model.text import quoted

_SHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!")
_LIKE_A_LIST = re.compile(r"[;|]|, |[^\W\d],\w")


def surprises(table: Table, fields: Choices) -> Iterator[Problem]:
    """One warning for each column and cause, at the first row that shows it."""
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
        return "is taken as text; if a formula gave it, mend that and import again"
    if field.shape in ("substrings", "text") and text.lower() in PLACEHOLDERS:
        return "is taken as text; if it stands for nothing, leave the cell empty"
    may_be_list = field.shape == "substrings" and _LIKE_A_LIST.search(text)
    if may_be_list and read(text, field.shape, is_cell=is_cell) == [text]:
        each_line = "put each on a line of its own, or " if is_cell else ""
        return f'is one substring; for several, {each_line}write ["a", "b"]'
    return None

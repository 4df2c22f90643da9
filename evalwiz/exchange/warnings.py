"""What a person should know before approving an import: it may not be what they meant."""

import re
from collections.abc import Iterator

from evalwiz.base.problems import Problem, warning
from evalwiz.base.text import quoted
from evalwiz.checks.calls import TOOLS_NOT_CALLED
from evalwiz.exchange.columns import RUBRIC, TOOLS, Choices, Target
from evalwiz.exchange.mapping import is_export
from evalwiz.exchange.reading.table import Table
from evalwiz.exchange.values import PLACEHOLDERS, read
from evalwiz.model.check import TEXTS

_SHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!")
_LIKE_A_LIST = re.compile(r"[;|]|, |[^\W\d],\w")


def reading_warnings(table: Table, choices: Choices) -> Iterator[Problem]:
    """What was not read; then a warning for each column and cause, at its first row."""
    yield from table.warnings
    if is_export(table, choices):
        return
    for column, target in choices.items():
        if target is None or target.group not in ("input", "expectation"):
            continue
        first: dict[str, Problem] = {}
        for place, row in table.rows:
            text = row.get(column)
            cause = isinstance(text, str) and _cause(text, target, table.has_cells)
            if cause and cause not in first:
                message = f"{quoted([row[column]])} {cause}"
                first[cause] = warning("as-typed", message, column).at(place)
        yield from first.values()


def _cause(text: str, target: Target, is_cell: bool) -> str | None:
    if text in _SHEET_ERRORS:
        return "is taken as text; if a formula gave it, mend that first"
    if (target.shape is TEXTS or target is RUBRIC) and text.lower() in PLACEHOLDERS:
        return "is taken as text; if it stands for nothing, leave the cell empty"
    if target is TOOLS and text.lower() == "none":
        return f"counts as not given; to forbid every tool, put * under {TOOLS_NOT_CALLED.key}"
    may_be_list = target.shape is TEXTS and _LIKE_A_LIST.search(text)
    if may_be_list and read(text, target.shape, is_cell=is_cell) == [text]:
        each_line = "put each on a line of its own, or " if is_cell else ""
        return f'is one substring; for several, {each_line}write ["a", "b"]'
    return None

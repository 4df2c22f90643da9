"""CSV that a person can edit in a spreadsheet, and that imports back to equal records.

Each value is in one cell and nowhere else, so no edit is overruled by a copy.
"""

import csv
import io
from contextlib import suppress
from typing import Any

from evalwiz.base.jsontext import Record, compact, parse
from evalwiz.base.paths import get, is_empty, put
from evalwiz.exchange import values
from evalwiz.exchange.columns import FIELDS, HISTORY, PROMPT, REST, RUBRIC, TAGS, TOOLS, Field
from evalwiz.exchange.formats.export import Export
from evalwiz.exchange.formulas import guard
from evalwiz.model.case import TAGS_PATH, Case, grading_for

_EVERYDAY = {TOOLS, RUBRIC, TAGS, REST} | {
    FIELDS[name] for name in ("tools_not_called", "output_contains", "output_not_contains", "notes")
}
"""Columns that are there to be filled in, even when no case uses them."""


def write(cases: list[Case]) -> Export:
    rows = [_row(case) for case in cases]
    used = _EVERYDAY.union(*rows)
    columns = [field for field in FIELDS.values() if field in used]
    file = io.StringIO(newline="")
    writer = csv.writer(file)
    writer.writerow(field.name for field in columns)
    writer.writerows([row.get(field, "") for field in columns] for row in rows)
    text = file.getvalue()
    mark = "" if text.isascii() else "\ufeff"  # Without it, Excel does not read UTF-8.
    return Export("To read it back: evalwiz import {path}", {"cases.csv": mark + text})


def _row(case: Case) -> dict[Field, str]:
    rest: Record = parse(compact(case.record).encode())
    row = {PROMPT: guard(case.prompt)}
    if history := case.messages[:-1]:
        row[HISTORY] = compact(history)
    for field in FIELDS.values():
        if (path := field.path(case.kind)) and (cell := _cell(get(rest, path), field)) is not None:
            row[field] = cell if field.shape == "count" else guard(cell)
            _remove(rest, path)
    if TAGS not in row:
        put(rest, TAGS_PATH[case.kind], None)  # An empty cell alone would mean [].

    _remove(rest, "metadata.history" if case.kind == "golden" else "input.messages")
    if case.kind == "golden":
        del rest["input"]
    else:
        if others := {k: v for k, v in case.messages[-1].items() if k not in ("role", "content")}:
            put(rest, "input.messages", [others])
        if rest["grading"] == grading_for(case.record["expected"]):
            del rest["grading"]
    return row | ({REST: compact(rest)} if rest else {})


def _cell(value: Any, field: Field) -> str | None:
    """The plainest text that reads back as the value; None if no text does."""
    if is_empty(value):
        return "" if field is TAGS and value == [] else None
    if field.is_list:
        plain = (", " if field.shape == "names" else "\n").join(value)
    else:
        plain = value if isinstance(value, str) else compact(value)
    with suppress(ValueError):
        if values.read(plain, field.shape, is_cell=True) == value:
            return plain
    return compact(value) if field.is_list else None


def _remove(record: Record, path: str) -> None:
    """Take a field out, and each parent that it leaves empty."""
    name, _, inner = path.partition(".")
    if inner and record.get(name):
        _remove(record[name], inner)
    if not inner or record.get(name) == {}:
        record.pop(name, None)

"""CSV that a person can edit in a spreadsheet, and that imports back to equal records.

Each value is in one cell and nowhere else, so no edit is overruled by a copy.
"""

import csv
import io

from evalwiz.base.jsontext import Record, compact, parse
from evalwiz.base.paths import get, is_empty
from evalwiz.checks import grading_for
from evalwiz.exchange import columns
from evalwiz.exchange.columns import HISTORY, NOTES, PROMPT, REST, TAGS, Target
from evalwiz.exchange.formats.export import Export
from evalwiz.exchange.values import as_cell, escape
from evalwiz.model import fields
from evalwiz.model.case import Case


def write(cases: list[Case]) -> Export:
    """The everyday columns are there to be filled in, even when no case uses them."""
    registry = cases[0].layout.registry
    targets = columns.all_targets(registry)
    rows = [_row(case, targets) for case in cases]
    used = {*columns.EVERYDAY, TAGS, NOTES, REST}.union(*rows)
    header = [target for target in targets if target in used]
    file = io.StringIO(newline="")
    writer = csv.writer(file)
    writer.writerow(target.name for target in header)
    writer.writerows([row.get(target, "") for target in header] for row in rows)
    text = file.getvalue()
    mark = "" if text.isascii() else "\ufeff"  # Without it, Excel does not read UTF-8.
    return Export("To read it back: evalwiz import {path}", {"cases.csv": mark + text})


def _row(case: Case, targets: list[Target]) -> dict[Target, str]:
    layout, rest = case.layout, parse(compact(case.record).encode())
    row = {PROMPT: escape(case.prompt)}
    if history := case.messages[:-1]:
        row[HISTORY] = compact(history)
    for target in targets:
        path = target.path(layout)
        value = get(rest, path) if path else None
        if target is TAGS and value == []:
            row[TAGS] = ""
            _remove(rest, path)
        elif not is_empty(value) and (cell := as_cell(value, target.shape)):
            row[target] = cell if isinstance(value, int | float) else escape(cell)
            _remove(rest, path)
    if TAGS not in row:
        layout.put(rest, fields.TAGS, None)  # An empty cell alone would mean [].
    _remove_implied(rest, case)
    return row | ({REST: compact(rest)} if rest else {})


def _remove_implied(rest: Record, case: Case) -> None:
    """Take out what an import works out from the other cells: the messages, and the grading."""
    layout = case.layout
    turns = [fields.MESSAGES] if layout.has(fields.MESSAGES) else [fields.HISTORY, fields.INPUT]
    for field in turns:
        _remove(rest, layout.path(field))
    if others := {k: v for k, v in case.messages[-1].items() if k not in ("role", "content")}:
        layout.put(rest, fields.MESSAGES, [others])
    grading = layout.get(rest, fields.GRADING)
    if grading and grading == grading_for(layout.get(case.record, fields.CHECKS)):
        _remove(rest, layout.path(fields.GRADING))


def _remove(record: Record, path: str) -> None:
    """Take a field out, and each parent that it leaves empty."""
    name, _, inner = path.partition(".")
    if inner and record.get(name):
        _remove(record[name], inner)
    if not inner or record.get(name) == {}:
        record.pop(name, None)

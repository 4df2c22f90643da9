"""Rows as records, under a mapping. Whether a record is a good case is for `add` to say."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import get, is_empty, put
from evalwiz.base.problems import Place, Problem, warning
from evalwiz.base.spelling import usual_form
from evalwiz.base.text import listed, quoted
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.checks.calls import TOOLS_NOT_CALLED
from evalwiz.exchange import columns, values
from evalwiz.exchange.columns import HISTORY, PROMPT, REST, RUBRIC, TAGS, TOOLS, Choices, Target
from evalwiz.exchange.mapping import KEPT, is_export
from evalwiz.exchange.reading.table import Table
from evalwiz.model import fields
from evalwiz.model.check import TEXTS
from evalwiz.model.layout import Layout
from evalwiz.model.vocabulary import CASE_ID, KEBAB_CASE, MAX_ID

_SHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!")
_LIKE_A_LIST = re.compile(r"[;|]|, |[^\W\d],\w")


class RecordBuilder:
    """One row's values, gathered by target and then put in their places."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.given: dict[Target, Any] = {}
        self.unused: Record = {}

    def add(self, target: Target, value: Any) -> None:
        """Lists of expectations or tags add up. Raises ValueError for any other second value."""
        if target is REST and not isinstance(value, dict):
            raise ValueError("must be a JSON object, in { }")
        earlier = self.given.get(target)
        if earlier is None:
            self.given[target] = value
        elif target.shape.is_list and isinstance(earlier, list) and isinstance(value, list):
            self.given[target] = earlier + value
        else:
            raise ValueError(f"is a second {target.name} in this row; keep one column unused")

    def build(self) -> Record:
        """The record, which needs a prompt to have been given."""
        record: Record = self.given.get(REST, {})
        layout = self.layout
        if self.given.get(TAGS) == [] and _has_path(record, TAGS.path(layout)):
            del self.given[TAGS]  # An export's null says that the case has no list of tags.
        if RUBRIC in self.given and layout.has(fields.GRADING):
            record.pop(layout.path(fields.GRADING), None)  # A rubric decides it anew.
        for target, value in self.given.items():
            if path := target.path(layout):
                put(record, path, value)
        *history, last = self.given.get(HISTORY, []) + self.given[PROMPT]
        match layout.get(record, fields.MESSAGES):
            case [dict(others)]:  # An export leaves the last turn's other keys, such as `name`.
                last = last | others
        layout.put_messages(record, [*history, last])
        layout.put(record, fields.CHECKS, layout.get(record, fields.CHECKS, {}))
        if self.unused:
            earlier = layout.get(record, fields.IMPORTED, {})
            if not isinstance(earlier, dict):
                earlier = {fields.IMPORTED.name: earlier}
            layout.put(record, fields.IMPORTED, earlier | self.unused)
        return record


class Converter:
    def __init__(self, table: Table, choices: Choices) -> None:
        self._table, self._choices = table, choices
        self._is_export = is_export(table, choices)
        signs = (columns.FAILURE_MODE, columns.OBSERVED)
        self._golden_columns = [column for column in choices if choices[column] in signs]
        self._usual_form = cache(usual_form)
        self._own_words: dict[str, dict[str, None]] = defaultdict(dict)
        self.broken = [[problem] for problem in table.broken]
        """The problems of each row that gave no record."""

    def records(self, most: int | None = None) -> list[tuple[Place, Any]]:
        """The records of the first rows, or of all. A row that gives none goes to `broken`."""
        records = self._table.records[:most]
        for place, row in self._table.rows[:most]:
            if record := self._record(place, row):
                records.append((place, record))
        return records

    @property
    def warnings(self) -> list[Problem]:
        """The team's own words that `records` met."""
        found = []
        for column, words in self._own_words.items():
            message = f"{KEPT}, as evalwiz has no such value: {listed(words, 5)}"
            found.append(warning("own-words", message, column).at(Place(self._table.file)))
        return found

    def _record(self, place: Place, row: Record) -> Record | None:
        targets, problems = self._table.targets, []
        is_golden = any(not is_empty(row.get(column)) for column in self._golden_columns)
        builder = RecordBuilder(targets.golden if is_golden else targets.behaviour)
        for column, value in row.items():
            try:
                self._read(builder, column, values.unescape(value) if self._is_export else value)
            except ValueError as error:
                problems.append(Problem("schema", str(error), column, place=place))
        if not problems and not builder.given.get(PROMPT):
            column = next((c for c, t in self._choices.items() if t is PROMPT), PROMPT.name)
            message = "is empty; fill in the prompt, or delete the row"
            problems.append(Problem("schema", message, column, place=place))
        if problems:
            self.broken.append(problems)
            return None
        return builder.build()

    def _read(self, builder: RecordBuilder, column: str, value: Any) -> None:
        target, is_cell = self._choices[column], self._table.has_cells
        if is_empty(value):
            if target is TAGS:
                builder.add(TAGS, [])  # An answer: none are to be inferred.
        elif target is PROMPT or target is HISTORY:
            is_plain = target is PROMPT and self._is_export
            builder.add(target, values.turns(value, is_cell=is_cell and not is_plain))
        elif target is None or not (target.path(builder.layout) or target is REST):
            builder.unused[column] = value
        elif target is TOOLS:
            tools, with_arguments, is_all = values.calls(value)
            builder.add(TOOLS, tools)
            if with_arguments:
                builder.add(columns.check_target(TOOL_ARGS), with_arguments)
            if not is_all:
                builder.unused[column] = value
        else:
            read = values.read(value, target.shape, is_cell=is_cell)
            if self._is_teams_own(target, read, builder.layout):
                builder.unused[column] = value
                self._own_words[column][read] = None
            else:
                builder.add(target, read)

    def _is_teams_own(self, target: Target, word: Any, layout: Layout) -> bool:
        """An export's words are evalwiz's own, so a wrong one there is a slip, to be refused."""
        if self._is_export or target.group != "filing":
            return False
        if target is columns.ID:
            pattern = KEBAB_CASE if layout.tells_of_incident else CASE_ID
            return len(word) > MAX_ID or not re.match(pattern, word)
        for field, words in layout.keywords.items():
            if field is target.part:
                return str(self._usual_form(word, tuple(words))) not in words
        return False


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
            cause = isinstance(text, str) and _misreading(text, target, table.has_cells)
            if cause and cause not in first:
                message = f"{quoted([row[column]])} {cause}"
                first[cause] = warning("as-typed", message, column).at(place)
        yield from first.values()


def _misreading(text: str, target: Target, is_cell: bool) -> str | None:
    if text in _SHEET_ERRORS:
        return "is taken as text; if a formula gave it, mend that first"
    if (target.shape is TEXTS or target is RUBRIC) and text.lower() in values.PLACEHOLDERS:
        return "is taken as text; if it stands for nothing, leave the cell empty"
    if target is TOOLS and text.lower() == "none":
        return f"counts as not given; to forbid every tool, put * under {TOOLS_NOT_CALLED.key}"
    may_be_list = target.shape is TEXTS and _LIKE_A_LIST.search(text)
    if may_be_list and values.read(text, target.shape, is_cell=is_cell) == [text]:
        each_line = "put each on a line of its own, or " if is_cell else ""
        return f'is one substring; for several, {each_line}write ["a", "b"]'
    return None


def _has_path(record: Record, path: str) -> bool:
    parent, _, name = path.rpartition(".")
    holder = get(record, parent) if parent else record
    return isinstance(holder, dict) and name in holder

"""Rows as records, under a mapping. Whether a record is a good case is for `intake` to say."""

import re
from collections import defaultdict
from functools import cache
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import is_empty
from evalwiz.base.problems import Place, Problem, warning
from evalwiz.base.spelling import usual_form
from evalwiz.base.text import listed
from evalwiz.exchange import values
from evalwiz.exchange.columns import (
    FAILURE_MODE,
    HISTORY,
    ID,
    OBSERVED,
    PROMPT,
    REST,
    TAGS,
    TOOL_ARGS,
    TOOLS,
    Field,
)
from evalwiz.exchange.draft import Draft
from evalwiz.exchange.formulas import unguard
from evalwiz.exchange.mapping import Choices, is_export
from evalwiz.exchange.reading.table import Table
from evalwiz.model.layout import Kind
from evalwiz.model.records import CASE_ID, KEBAB_CASE, MAX_ID
from evalwiz.model.settings import Settings
from evalwiz.model.tidy import keywords


class Converter:
    """Turns a table's rows into records."""

    def __init__(self, table: Table, fields: Choices, settings: Settings) -> None:
        self._table, self._fields = table, fields
        self._is_export = is_export(table, fields)
        self._golden_columns = [c for c, f in fields.items() if f in (FAILURE_MODE, OBSERVED)]
        self._keywords = keywords("behaviour", settings)
        self._is_ours = cache(self._is_known_word)
        self._own_words: dict[str, dict[str, None]] = defaultdict(dict)
        self.broken = [[problem] for problem in table.broken]
        """The problems of each row that gave no record."""

    def records(self, most: int | None = None) -> list[tuple[Place, Any]]:
        """The records of the first rows, or of all. A row that gives none goes to `broken`."""
        made = ((place, self._record(place, row)) for place, row in self._table.rows[:most])
        return self._table.records[:most] or [(p, record) for p, record in made if record]

    @property
    def warnings(self) -> list[Problem]:
        """The team's own words that `records` met."""
        return [
            warning(
                "own-words",
                f"kept under metadata.imported, as evalwiz has no such value: {listed(words, 5)}",
                column,
            ).at(Place(self._table.file))
            for column, words in self._own_words.items()
        ]

    def _record(self, place: Place, row: Record) -> Record | None:
        is_golden = any(not is_empty(row.get(column)) for column in self._golden_columns)
        draft, problems = Draft("golden" if is_golden else "behaviour"), []
        for column, value in row.items():
            try:
                self._take(draft, column, unguard(value) if self._is_export else value)
            except ValueError as error:
                problems.append(Problem("schema", str(error), column, place=place))
        if not problems and not draft.given.get(PROMPT):
            column = next((c for c, f in self._fields.items() if f is PROMPT), PROMPT.name)
            message = "is empty; fill in the prompt, or delete the row"
            problems.append(Problem("schema", message, column, place=place))
        if problems:
            self.broken.append(problems)
            return None
        return draft.record()

    def _take(self, draft: Draft, column: str, value: Any) -> None:
        field, is_cell = self._fields[column], self._table.has_cells
        if is_empty(value):
            if field is TAGS:
                draft.give(TAGS, [])  # An answer: none are to be inferred.
        elif field is PROMPT or field is HISTORY:
            is_plain = field is PROMPT and self._is_export
            draft.give(field, values.turns(value, is_cell=is_cell and not is_plain))
        elif field is None or not (field.path(draft.kind) or field is REST):
            draft.kept[column] = value
        elif field is TOOLS:
            tools, with_arguments, is_all = values.calls(value)
            draft.give(TOOLS, tools)
            if with_arguments:
                draft.give(TOOL_ARGS, with_arguments)
            if not is_all:
                draft.kept[column] = value
        else:
            read = values.read(value, field.shape, is_cell=is_cell)
            if self._is_teams_own(field, read, draft.kind):
                draft.kept[column] = value
                self._own_words[column][read] = None
            else:
                draft.give(field, read)

    def _is_teams_own(self, field: Field, word: Any, kind: Kind) -> bool:
        """An export's words are evalwiz's own, so a wrong one there is a slip, to be refused."""
        if self._is_export:
            return False
        if field is ID:
            pattern = KEBAB_CASE if kind == "golden" else CASE_ID
            return len(word) > MAX_ID or not re.match(pattern, word)
        path = field.path(kind)
        return path in self._keywords and not self._is_ours(path, word)

    def _is_known_word(self, path: str, word: str) -> bool:
        return str(usual_form(word, self._keywords[path])) in self._keywords[path]

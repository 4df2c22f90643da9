"""Rows as records, under a mapping. Whether a record is a good case is for `add` to say."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from functools import cached_property, lru_cache, partial
from itertools import batched, islice
from typing import Any

from evalwiz.base.jsontext import Record, spelled
from evalwiz.base.paths import get, is_empty
from evalwiz.base.problems import EvalwizError, Place, Problem, warning
from evalwiz.base.spelling import usual_form
from evalwiz.base.text import listed, quoted
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.exchange import columns, values
from evalwiz.exchange.columns import HISTORY, PROMPT, REST, RUBRIC, TAGS, TOOLS, Choices, Target
from evalwiz.exchange.mapping import KEPT, is_export
from evalwiz.exchange.reading import figures
from evalwiz.exchange.reading.nesting import EMPTY_LIST
from evalwiz.exchange.reading.shown import Unshown
from evalwiz.exchange.reading.table import Table
from evalwiz.model import fields
from evalwiz.model.check import CAPS, COUNT, NUMBERS, SECONDS, TEXTS
from evalwiz.model.layout import Layout
from evalwiz.model.validation import valid_checks
from evalwiz.model.vocabulary import CASE_ID, KEBAB_CASE, MAX_ID

Reading = list[tuple[Target | None, Any]]
"""What one value gives: for each target, or None for what is kept unused."""

_BATCH = 100
"""Rows convert nearly twice as fast in a run of their own as in turns with their validation."""
_FILE = re.compile(r"\s*file://\S+\s*")
_FIGURES = (COUNT, SECONDS, NUMBERS)
_PLAIN_FIGURE = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]?[1-9])?")
_NO_FIGURE = (*values.PLACEHOLDERS, "na", "n.a.", "nan")
_UNSHOWN = "is a number or a date in a format that evalwiz cannot show; type it in a text cell"
_SHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!")
_LIKE_A_DIALOGUE = re.compile(r"(?is)\s*(?:user|human):.*[|\n]\s*(?:assistant|ai|agent|bot):")
_LIKE_A_LIST = re.compile(r"[;|]|, |[^\W\d],\w")


class Converter:
    """Gives each row's place and record, or the error that it has in place of one.

    Records are made as they are asked for, so that a large file is never held twice.
    """

    def __init__(
        self, table: Table, choices: Choices, renamed: Mapping[str, str] | None = None
    ) -> None:
        """`renamed` gives the right name for each misspelled tool."""
        self._table, self._choices, self._renamed = table, choices, renamed
        self._is_export = is_export(table, choices)
        signs = (columns.FAILURE_MODE, columns.OBSERVED)
        self._golden_columns = [column for column in choices if choices[column] in signs]
        self._own_words: dict[str, dict[str, None]] = defaultdict(dict)
        layouts = (table.targets.behaviour, table.targets.golden)
        self._readers = {layout: self._column_readers(layout) for layout in layouts}

    def __iter__(self) -> Iterator[tuple[Place, Any]]:
        for problem in self._table.broken:
            yield problem.place, EvalwizError(problems=[problem])
        for place, record in self._table.records:
            yield place, self._with_tools_renamed(record)
        for rows in batched(self._table.rows, _BATCH, strict=False):
            yield from [(at, self._with_tools_renamed(self._record(at, row))) for at, row in rows]

    def ids(self) -> Iterator[Any]:
        """Every id that a record may turn out to have."""
        yield from (get(record, "id") for _, record in self._table.records)
        for column, target in self._choices.items():
            if target is columns.ID:
                for value in self._table.values(column):
                    yield values.unescape(spelled(value)).strip()

    def sample(self) -> tuple[Place, Any] | None:
        """The first record, if one of the first rows gives one."""
        first = islice(self, len(self._table.broken) + 10)
        return next((found for found in first if isinstance(found[1], dict)), None)

    @property
    def warnings(self) -> list[Problem]:
        """The team's own words that `records` met."""
        found = []
        for column, words in self._own_words.items():
            message = f"{KEPT}, as evalwiz has no such value: {listed(words, 5)}"
            found.append(warning("own-words", message, column).at(Place(self._table.file)))
        return found

    def _record(self, place: Place, row: Record) -> Record | EvalwizError:
        layout, problems = self._table.targets.behaviour, []
        for column in self._golden_columns:
            if not is_empty(row.get(column)):
                layout = self._table.targets.golden
        readers = self._readers[layout]
        given: dict[Target, Any] = {}
        unused: Record = {}
        for column, value in row.items():
            read, read_text = readers[column]
            try:
                for target, found in read_text(value) if type(value) is str else read(value):
                    if target is None:
                        unused[column] = found
                    else:
                        given[target] = _joined(target, given, found) if target in given else found
            except ValueError as error:
                problems.append(Problem("schema", str(error), column, place=place))
        if not problems and not given.get(PROMPT):
            column = next((c for c, t in self._choices.items() if t is PROMPT), PROMPT.name)
            message = "is empty; fill in the prompt, or delete the row"
            problems.append(Problem("schema", message, column, place=place))
        return EvalwizError(problems=problems) if problems else _built(given, unused, layout)

    def _column_readers(self, layout: Layout) -> dict[str, tuple[Callable[[Any], Reading], ...]]:
        """For each column: how to read any value, and how to read text, which often repeats."""
        readers: dict[str, tuple[Callable[[Any], Reading], ...]] = {}
        for column, target in self._choices.items():
            if target not in (PROMPT, HISTORY, REST) and not (target and target.path(layout)):
                target = None
            read = partial(self._read, layout, column, target)
            is_unique = target in (columns.ID, PROMPT)
            readers[column] = read, read if is_unique else lru_cache(maxsize=256)(read)
        return readers

    def _read(self, layout: Layout, column: str, target: Target | None, value: Any) -> Reading:
        if self._is_export:
            value = values.unescape(value)
        if is_empty(value):
            return [(TAGS, [])] if target is TAGS else []  # An answer: none are to be inferred.
        if target is None:
            return [] if column.endswith(EMPTY_LIST) else [(None, _plain(value))]
        if not self._is_export:
            value = _usable(value, target)
        is_cell = self._table.has_cells
        if target is PROMPT or target is HISTORY:
            is_plain = target is PROMPT and self._is_export
            return [(target, values.turns(value, is_cell=is_cell and not is_plain))]
        if target is TOOLS:
            return _calls(value)
        if isinstance(value, str) and target.shape in (*_FIGURES, CAPS):
            if value.strip().lower() in _NO_FIGURE:
                return []
            if is_cell and target.shape is not CAPS and not _PLAIN_FIGURE.fullmatch(value):
                value = self._as_typed(value, column, target)
        read = values.read(value, target.shape, is_cell=is_cell)
        if target is REST and not isinstance(read, dict):
            raise ValueError("must be a JSON object, in { }")
        if self._is_teams_own(target, read, layout):
            self._own_words[column][read] = None
            return [(None, value)]
        return [(target, read)]

    def _as_typed(self, cell: str, column: str, target: Target) -> str:
        has_points = not self._table.has_semicolons
        mark = self._decimal_mark if re.search(r"[.,]\d{3}", cell) else ""
        if self._is_kept_as_text(target):
            mark = "."
        typed = figures.as_typed(cell, mark, is_whole=target.shape is COUNT, has_points=has_points)
        may_be_list = has_points and target.shape is NUMBERS and columns.key(column).endswith("s")
        if may_be_list and re.fullmatch(r"-?\d+,\d+", cell.strip()) and "." in typed:
            raise ValueError(f"could be one number or two; write {typed}, or [{cell.strip()}]")
        return typed

    def _is_kept_as_text(self, target: Target) -> bool:
        """An export writes these so that no spreadsheet gives them another decimal mark."""
        return self._is_export and target.shape is NUMBERS

    @cached_property
    def _decimal_mark(self) -> str:
        cells: set[str] = set()
        for column, target in self._choices.items():
            if target and target.shape in _FIGURES and not self._is_kept_as_text(target):
                cells.update(map(str, self._table.values(column)))
        return figures.decimal_mark(cells)

    def _with_tools_renamed(self, record: Any) -> Any:
        if not self._renamed or not isinstance(record, dict):
            return record
        record, layout = deepcopy(record), self._table.targets.layout_of(record)
        for check, value in valid_checks(record, layout):
            if check.tools and value:
                layout.put(record, check, check.with_tools_renamed(value, self._renamed))
        return record

    def _is_teams_own(self, target: Target, word: Any, layout: Layout) -> bool:
        """An export's words are evalwiz's own, so a wrong one there is a slip, to be refused."""
        if self._is_export or target.group != "filing":
            return False
        if target is columns.ID:
            pattern = KEBAB_CASE if layout.tells_of_incident else CASE_ID
            return len(word) > MAX_ID or not re.match(pattern, word)
        for field, words in layout.keywords.items():
            if field is target.part:
                return str(usual_form(word, words)) not in words
        return False


def _usable(value: Any, target: Target) -> Any:
    """Raises ValueError for a value that only stands for the real one."""
    if isinstance(value, Unshown) and (target.group == "input" or _grades_text(target)):
        raise ValueError(_UNSHOWN)
    if target in (PROMPT, HISTORY, RUBRIC):
        for item in values.items(value):
            if isinstance(item, str) and _FILE.fullmatch(item):
                raise ValueError("names a file://, which is not opened; put its text in place")
            if target is not PROMPT and values.is_path(item):
                raise ValueError("names a file, which is not opened; put its text in place")
    if target is TAGS and isinstance(value, dict):
        return [f"{name}:{spelled(inner)}" for name, inner in value.items()]
    return _plain(value)


def _grades_text(target: Target) -> bool:
    return target.group == "expectation" and target.shape not in (COUNT, SECONDS)


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, Unshown) else value


def _calls(value: Any) -> Reading:
    tools, with_arguments, others = values.calls(value)
    reading: Reading = [(TOOLS, tools)] if tools else []
    if with_arguments:
        reading.append((columns.check_target(TOOL_ARGS), with_arguments))
    return [*reading, (None, value)] if others else reading


def _joined(target: Target, given: dict[Target, Any], value: Any) -> Any:
    """Lists and rubrics add up. Raises ValueError for any other second value."""
    earlier = given[target]
    if target is RUBRIC:
        return f"{earlier}\n{value}"
    if target.shape.is_list and isinstance(earlier, list) and isinstance(value, list):
        return earlier + value
    raise ValueError(f"is a second {target.name} in this row; keep one column unused")


def _built(given: dict[Target, Any], unused: Record, layout: Layout) -> Record:
    """The record that has each value in its place. One of them must be the prompt."""
    record: Record = {}
    *history, last = given.pop(HISTORY, []) + given.pop(PROMPT)
    if REST in given:
        record = deepcopy(given.pop(REST))  # Rows with the same text share one value.
        if given.get(TAGS) == [] and _has_path(record, TAGS.path(layout)):
            del given[TAGS]  # An export's null says that the case has no list of tags.
        if RUBRIC in given and layout.has(fields.GRADING):
            record.pop(layout.path(fields.GRADING), None)  # A rubric decides it anew.
        match layout.get(record, fields.MESSAGES):
            case [dict(others)]:  # An export leaves the last turn's other keys, such as `name`.
                last = last | others
    for target, value in given.items():
        if target.part:
            layout.put(record, target.part, value)
    layout.put_messages(record, [*history, last])
    if layout.get(record, fields.CHECKS) is None:
        layout.put(record, fields.CHECKS, {})
    if unused:
        earlier = layout.get(record, fields.IMPORTED, {})
        if not isinstance(earlier, dict):
            earlier = {fields.IMPORTED.name: earlier}
        layout.put(record, fields.IMPORTED, earlier | unused)
    return record


def reading_warnings(table: Table, choices: Choices) -> Iterator[Problem]:
    """What was not read; then a warning for each column and cause, at its first row."""
    yield from table.warnings
    if is_export(table, choices):
        return
    unused = [c for c in choices if not choices[c] and c not in table.meanings]
    inputs = [c for c in unused if columns.is_part_of_input(c) and table.example(c) is not None]
    if inputs and PROMPT in choices.values():
        message = f"the agent is given only the prompt, and not {listed(inputs)}"
        yield warning("not-read", message).at(Place(table.file))
    for column, target in choices.items():
        if target is None or target.group not in ("input", "expectation"):
            continue
        first: dict[str, Problem] = {}
        seen = set()
        for place, row in table.rows:
            text = row.get(column)
            if not isinstance(text, str) or text in seen:
                continue
            seen.add(text)
            cause = _misreading(text, target, table.has_cells)
            if cause and cause not in first:
                message = f"{quoted([row[column]])} {cause}"
                first[cause] = warning("as-typed", message, column).at(place)
        yield from first.values()


def _misreading(text: str, target: Target, is_cell: bool) -> str | None:
    if text in _SHEET_ERRORS:
        return "is taken as text; if a formula gave it, mend that first"
    if (target.shape is TEXTS or target is RUBRIC) and text.lower() in values.PLACEHOLDERS:
        return "is taken as text; if it stands for nothing, leave the cell empty"
    if target is PROMPT and values.is_path(text):
        return "is taken as text; if it names a file, put that file's text in place"
    if target in (PROMPT, HISTORY) and _is_unread_conversation(text, is_cell):
        return 'is taken as one message; for a conversation, give a list of {"role", "content"}'
    may_be_list = target.shape is TEXTS and _LIKE_A_LIST.search(text)
    if may_be_list and values.read(text, target.shape, is_cell=is_cell) == [text]:
        each_line = "put each on a line of its own, or " if is_cell else ""
        return f'is one substring; for several, {each_line}write ["a", "b"]'
    return None


def _is_unread_conversation(text: str, is_cell: bool) -> bool:
    """A cell that spells a list of turns is read as one. A string in JSON or YAML is not."""
    return bool(_LIKE_A_DIALOGUE.match(text) or (not is_cell and values.conversation_in(text)))


def _has_path(record: Record, path: str) -> bool:
    parent, _, name = path.rpartition(".")
    holder = get(record, parent) if parent else record
    return isinstance(holder, dict) and name in holder

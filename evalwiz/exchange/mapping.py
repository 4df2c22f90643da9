"""Which field each column is imported as, and where that cannot be told without asking."""

from collections.abc import Iterator
from dataclasses import dataclass

from evalwiz.base.paths import is_empty
from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.base.spelling import nearest
from evalwiz.base.text import listed
from evalwiz.exchange import names
from evalwiz.exchange.columns import (
    CONTAINS,
    FAILURE_MODE,
    FIELDS,
    OBSERVED,
    PROMPT,
    REST,
    RUBRIC,
    TOOLS,
    Field,
)
from evalwiz.exchange.reading.table import Table

UNUSED = "unused"

Choices = dict[str, Field | None]
"""A field for each of some columns; None keeps one unused."""


@dataclass(frozen=True)
class Doubt:
    why: str
    answers: list[Choices]
    """The ways to settle it, each of which covers the same columns."""

    @property
    def columns(self) -> list[str]:
        return list(self.answers[0])


@dataclass(frozen=True)
class Mapping:
    fields: Choices
    """Every column. One that is in doubt is unused."""
    doubts: list[Doubt]

    @property
    def lacks(self) -> Field | None:
        """The prompt, or an example of an expectation, if no column gives one."""
        if self.fields and PROMPT not in self.fields.values():
            return PROMPT
        return RUBRIC if self.fields and not _expects(self.fields) else None


def is_export(table: Table, fields: Choices) -> bool:
    """Whether the file began as evalwiz's own CSV export."""
    return table.has_cells and REST in fields.values()


def parse_choices(pairs: tuple[str, ...]) -> Choices:
    """What `--map THEIRS=OURS` says. OURS may be any name that a column is recognised by."""
    choices: Choices = {}
    problems = []
    for pair in pairs:
        theirs, _, ours = pair.rpartition("=")
        choices[theirs] = names.recognise(ours)
        if not theirs:
            message = "needs a column and a field, as in --map question=prompt"
            problems.append(Problem("mapping", message, f"--map {pair}"))
        elif not choices[theirs] and names.key(ours) not in (UNUSED, ""):
            message = f"{ours} is not a field; use one of {', '.join(FIELDS)} or {UNUSED}"
            problems.append(Problem("mapping", message, f"--map {pair}"))
    if problems:
        raise EvalwizError(problems=problems)
    return choices


def by_column(table: Table, choices: Choices) -> Choices:
    """The choices under the file's own spelling of each column."""
    spellings = {names.key(c): c for c in table.columns} | {c: c for c in table.columns}
    found = {given: spellings.get(given) or spellings.get(names.key(given)) for given in choices}
    problems = [
        Problem(
            "mapping",
            f'has no column "{given}" for --map; the nearest is "{nearest(given, table.columns)}"',
        ).at(Place(table.file))
        for given, column in found.items()
        if column is None
    ]
    if problems:
        raise EvalwizError(f"Its columns are {listed(table.columns, 30)}.", problems)
    return {column: choices[given] for given, column in found.items() if column}


def propose(table: Table, chosen: Choices) -> Mapping:
    """Recognise the columns that the person has not chosen a field for."""
    taken = {field for field in chosen.values() if field and not field.is_list}
    fields = {column: names.recognise(column) for column in table.columns}
    fields = {c: None if field in taken else field for c, field in fields.items()} | chosen
    free = [c for c in table.columns if c not in chosen and table.example(c) is not None]

    is_golden = {FAILURE_MODE, OBSERVED} <= set(fields.values())
    for column, field in fields.items():
        if column not in chosen and field and field.group == "golden" and not is_golden:
            fields[column] = None
        elif column in free and is_golden and names.is_vague(column):
            fields[column] = RUBRIC  # That is a golden case's own name for it.

    unclear = (_unclear(c, _expects(fields)) for c in free if not fields[c])
    doubts = [doubt for doubt in unclear if doubt]
    for field, rivals in list(_rivals(table, {column: fields[column] for column in free})):
        if field.group in ("input", "expectation"):
            doubts.append(_which(field, rivals))
        else:
            fields |= dict.fromkeys(rivals[1:])
    return Mapping(fields | {c: None for doubt in doubts for c in doubt.columns}, doubts)


def _unclear(column: str, has_expectation: bool) -> Doubt | None:
    if names.is_one_of(column):
        every = TOOLS if "tool" in names.key(column) or "call" in names.key(column) else CONTAINS
        why = f"asks for any one of its values, but {every.name} would require them all"
        return Doubt(why, [{column: None}, {column: every}])
    if names.is_vague(column):
        why = "could be a tool, text that the answer must hold, or a rubric"
        return Doubt(why, [{column: field} for field in (RUBRIC, CONTAINS, TOOLS, None)])
    if names.is_answer(column) and not has_expectation:
        why = "could be text that the answer must hold, or a rubric"
        return Doubt(why, [{column: field} for field in (CONTAINS, RUBRIC, None)])
    checks = {names.key(name): f for name, f in FIELDS.items() if f.group == "expectation"}
    if close := nearest(names.key(column.rpartition(".")[2]), checks, edits=2):
        why = f"may be a slip for {checks[close].name}, and would go unchecked"
        return Doubt(why, [{column: checks[close]}, {column: None}])
    return None


def _rivals(table: Table, fields: Choices) -> Iterator[tuple[Field, list[str]]]:
    """Columns for one field. Those that never share a row are two spellings, and no rivals."""
    for field in FIELDS.values():
        columns = [column for column, other in fields.items() if other is field]
        filled = (sum(not is_empty(row.get(c)) for c in columns) for _, row in table.rows)
        if len(columns) > 1 and any(count > 1 for count in filled):
            yield field, columns


def _which(field: Field, rivals: list[str]) -> Doubt:
    answers: list[Choices] = [dict.fromkeys(rivals) | {column: field} for column in rivals]
    if field.is_list:
        answers.append(dict.fromkeys(rivals, field))
    return Doubt(f"could each be the {field.name}", answers)


def _expects(fields: Choices) -> bool:
    return any(field and field.group == "expectation" for field in fields.values())

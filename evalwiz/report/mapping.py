"""What an import is about to do: each column's field, and the first case that results."""

from collections.abc import Iterator, Mapping
from typing import Any

from evalwiz.base.jsontext import spelled
from evalwiz.base.masking import mask
from evalwiz.base.paths import get, is_empty
from evalwiz.base.text import counted, excerpt, listed, quoted
from evalwiz.exchange.columns import PROMPT, Targets
from evalwiz.exchange.converter import Converter, reading_warnings
from evalwiz.exchange.mapping import KEPT, UNUSED, ColumnMapping
from evalwiz.exchange.reading.table import Table
from evalwiz.model.layout import prompt_of
from evalwiz.report.console import say, say_problems
from evalwiz.workflows.add.appender import Added

_WIDEST_NAME = 40
_ROOM = 56


def show(
    table: Table,
    mapping: ColumnMapping,
    renamed: Mapping[str, str] | None = None,
    *,
    err: bool = False,
) -> None:
    rows = len(table.rows) + len(table.records) + len(table.broken)
    own = ", already in evalwiz's form" if table.records and not table.rows else ""
    form = f", in the format of {table.peer}" if table.peer else own
    say((table.file, "bold"), f": {counted(rows, 'record' if own else 'row')}{form}", err=err)
    _show_columns(mapping, err)
    is_settled = not mapping.ambiguities and not mapping.missing
    if is_settled and (sample := Converter(table, mapping.choices, renamed).sample()):
        place, record = sample
        say(("Sample", "bold"), f", from {place}", err=err)
        for name, value in _sample(record, table.targets):
            say((f"{name:<20} ", "dim"), value, indent=2, hang=21, err=err)
    say_problems(reading_warnings(table, mapping.choices))
    say(err=err)


def show_left_out(result: Added) -> None:
    """Every case, however many share one fault."""
    places = [str(validated.problems[0].place) for validated in result.skipped]
    if places:
        say(("Left out: ", "bold yellow"), ", ".join(places), hang=2, err=True)


def as_json(mapping: ColumnMapping) -> dict[str, str]:
    return {mask(column): t.name if t else UNUSED for column, t in mapping.choices.items()}


def brief(value: Any) -> str:
    """A value on one short line."""
    return excerpt(spelled(value), _ROOM)


def _show_columns(mapping: ColumnMapping, err: bool) -> None:
    ambiguous = [column for ambiguity in mapping.ambiguities for column in ambiguity.columns]
    targets = {column: (t.name, "cyan") for column, t in mapping.choices.items() if t}
    targets |= dict.fromkeys(ambiguous, ("?", "bold yellow"))
    labels = {column: excerpt(column, _WIDEST_NAME) for column in targets}
    if all(labels[column] == name for column, (name, _) in targets.items()):
        if targets:
            say("Columns, each as itself: ", (", ".join(targets), "cyan"), indent=2, err=err)
    else:
        width = max(map(len, labels.values()))
        for column, target in targets.items():
            say(f"{labels[column]:<{width}} → ", target, indent=2, err=err)
    if unused := [excerpt(c, _WIDEST_NAME) for c in mapping.choices if c not in targets]:
        say((f"Unused, {KEPT}: ", "dim"), listed(unused), indent=2, err=err)


def _sample(record: Any, targets: Targets) -> Iterator[tuple[str, str]]:
    """The prompt and the expectations: the fields in which a wrong reading does harm."""
    yield PROMPT.name, brief(prompt_of(record))
    layout = targets.layout_of(record)
    for target in targets.expectations:
        if not is_empty(value := get(record, target.path(layout))):
            is_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
            yield target.name, mask(quoted(value[:8])) if is_texts else brief(value)

"""What an import is about to do: each column's field, and the first case that results."""

import shlex
from collections.abc import Iterator
from typing import Any

from evalwiz.base.jsontext import compact
from evalwiz.base.masking import mask
from evalwiz.base.paths import get, is_empty
from evalwiz.base.problems import Place, Problem
from evalwiz.base.text import counted, excerpt, listed, quoted
from evalwiz.exchange.columns import FIELDS, PROMPT
from evalwiz.exchange.converter import Converter
from evalwiz.exchange.mapping import UNUSED, Choices, Mapping
from evalwiz.exchange.reading.table import Table
from evalwiz.exchange.surprises import surprises
from evalwiz.model.layout import kind_of, prompt_of
from evalwiz.model.settings import Settings
from evalwiz.report.console import say, say_problems

_WIDEST_NAME = 30
_ROOM = 56


def show(table: Table, mapping: Mapping, settings: Settings, *, err: bool = False) -> None:
    rows = len(table.rows) + len(table.records) + len(table.broken)
    own = ", already in evalwiz's form" if table.records else ""
    say((table.file, "bold"), f": {counted(rows, 'record' if own else 'row')}{own}", err=err)
    _show_columns(mapping, err)
    if not mapping.doubts and not mapping.lacks:
        for place, record in Converter(table, mapping.fields, settings).records(most=10)[:1]:
            say(("Sample", "bold"), f", from {place}", err=err)
            for name, value in _sample(record):
                say((f"{name:<20} ", "dim"), value, indent=2, hang=21, err=err)
    say_problems(surprises(table, mapping.fields))
    say(err=err)


def as_json(mapping: Mapping) -> dict[str, str]:
    return {mask(column): f.name if f else UNUSED for column, f in mapping.fields.items()}


def brief(value: Any) -> str:
    """A value on one short line."""
    return excerpt(value if isinstance(value, str) else compact(value), _ROOM)


def unsettled(table: Table, mapping: Mapping) -> list[Problem]:
    """What must be said with --map before the file can be imported."""
    problems = [
        Problem(
            "ambiguous-column",
            f"{doubt.why}; give one of\n" + "\n".join(map(_flags, doubt.answers)),
            " and ".join(doubt.columns),
        )
        for doubt in mapping.doubts
    ]
    if (field := mapping.lacks) and not problems:
        spare = [column for column, other in mapping.fields.items() if not other]
        fields = [f.name for f in FIELDS.values() if f.group == "expectation"]
        what = "the prompt" if field is PROMPT else f"an expectation ({listed(fields, 5)})"
        remedy = f"name it, as in {_flags({spare[0]: field})}" if spare else "add one"
        message = f"has no column for {what}; {remedy}. It has {listed(mapping.fields, 30)}"
        problems.append(Problem("missing-column", message))
    return [problem.at(Place(table.file)) for problem in problems]


def _flags(choices: Choices) -> str:
    pairs = (f"{column}={field.name if field else UNUSED}" for column, field in choices.items())
    return " ".join(f"--map {shlex.quote(pair)}" for pair in pairs)


def _show_columns(mapping: Mapping, err: bool) -> None:
    in_doubt = [column for doubt in mapping.doubts for column in doubt.columns]
    targets = {column: (field.name, "cyan") for column, field in mapping.fields.items() if field}
    targets |= dict.fromkeys(in_doubt, ("?", "bold yellow"))
    labels = {column: excerpt(column, _WIDEST_NAME) for column in targets}
    if all(labels[column] == name for column, (name, _) in targets.items()):
        if targets:
            say("Columns, each as itself: ", (", ".join(targets), "cyan"), indent=2, err=err)
    else:
        width = max(map(len, labels.values()))
        for column, target in targets.items():
            say(f"{labels[column]:<{width}} → ", target, indent=2, err=err)
    if unused := [excerpt(c, _WIDEST_NAME) for c in mapping.fields if c not in targets]:
        say(("Unused, kept under metadata.imported: ", "dim"), listed(unused), indent=2, err=err)


def _sample(record: Any) -> Iterator[tuple[str, str]]:
    """The prompt and the expectations: the fields in which a wrong reading does harm."""
    yield PROMPT.name, brief(prompt_of(record))
    for field in FIELDS.values():
        path = field.path(kind_of(record))
        if field.group == "expectation" and path and not is_empty(value := get(record, path)):
            is_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
            yield field.name, mask(quoted(value[:8])) if is_texts else brief(value)

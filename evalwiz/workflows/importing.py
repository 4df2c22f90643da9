"""Importing a file: read it, agree what each column is, and add the rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from evalwiz.base.problems import EvalwizError, Problem, errors
from evalwiz.exchange.columns import Choices, Targets, key
from evalwiz.exchange.converter import Converter, reading_warnings
from evalwiz.exchange.mapping import by_column, mapping_problems, parse_choices, propose_mapping
from evalwiz.exchange.reading.files import read_table
from evalwiz.exchange.reading.table import Table
from evalwiz.store.project import Project, short_path
from evalwiz.workflows.add.appender import Added, add
from evalwiz.workflows.add.options import Options


def import_file(
    project: Project, path: str | Path, choices: Mapping[str, str], options: Options
) -> Added:
    """`choices` is THEIRS to OURS. Raises EvalwizError if they leave the mapping unsettled."""
    table, chosen = read_file(project, path, map("=".join, choices.items()), options)
    mapping = propose_mapping(table, chosen)
    if problems := mapping_problems(table, mapping):
        raise EvalwizError("Nothing was written.", problems)
    result = add_rows(project, table, mapping.choices, options)
    result.warnings.extend(reading_warnings(table, mapping.choices))
    return result


def read_file(
    project: Project, path: str | Path, pairs: Iterable[str], options: Options
) -> tuple[Table, Choices]:
    """The file's rows, and what the THEIRS=OURS pairs choose for its columns."""
    targets = Targets(project.behaviour, project.golden)
    chosen = parse_choices(pairs, targets)
    targets.mapped = {key(column): target for column, target in chosen.items()}
    if options.to:  # Refuse a wrong file before any question is asked.
        project.target(project.behaviour, options.to)
    table = read_table(Path(path), short_path(Path(path)), targets)
    chosen = by_column(table, chosen)
    if options.skip_invalid:
        table.leave_out_unchecked(but=chosen)
    return table, chosen


def add_rows(
    project: Project,
    table: Table,
    choices: Choices,
    options: Options,
    renamed: Mapping[str, str] | None = None,
) -> Added:
    """Rows that could not be read count as invalid records, and are reported with those."""
    result = _added(project, Converter(table, choices, renamed), options)
    if not (result.new or result.unchanged):
        raise EvalwizError("Nothing was written.", faults_of(result))
    return result


def check_rows(
    project: Project, table: Table, choices: Choices, options: Options, renamed: Mapping[str, str]
) -> Added:
    """What `add_rows` would add and what it would refuse. Nothing is written."""
    trial = replace(options, dry_run=True, skip_invalid=True)
    return _added(project, Converter(table, choices, renamed), trial)


def faults_of(result: Added) -> list[Problem]:
    return [problem for validated in result.skipped for problem in errors(validated.problems)]


def _added(project: Project, converter: Converter, options: Options) -> Added:
    try:
        result = add(project, converter, options, ids=converter.ids())
    except EvalwizError as error:
        error.problems.sort(key=_line)
        raise
    result.skipped.sort(key=lambda validated: _line(validated.problems[0]))
    return replace(result, warnings=[*converter.warnings, *result.warnings])


def _line(problem: Problem) -> int:
    return problem.place.line or 0

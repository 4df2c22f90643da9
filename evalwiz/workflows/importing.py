"""Importing a file: read it, agree what each column is, and add the rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from evalwiz.base.problems import EvalwizError, errors
from evalwiz.exchange.columns import Choices, Targets, key
from evalwiz.exchange.converter import Converter, reading_warnings
from evalwiz.exchange.mapping import by_column, mapping_problems, parse_choices, propose_mapping
from evalwiz.exchange.reading.files import read_table
from evalwiz.exchange.reading.table import Table
from evalwiz.store.project import Project, short_path
from evalwiz.workflows.add.appender import Added, add
from evalwiz.workflows.add.options import Options
from evalwiz.workflows.add.validator import Validated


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
    return table, by_column(table, chosen)


def add_rows(project: Project, table: Table, choices: Choices, options: Options) -> Added:
    """Rows that could not be read count as invalid records, and are reported with those."""
    converter = Converter(table, choices)
    records = converter.records()
    must_refuse = bool(converter.broken) and not options.skip_invalid
    if must_refuse:  # The other rows are still validated, so that every problem is named.
        options = replace(options, dry_run=True, skip_invalid=True)
    result = add(project, records, options)
    skipped = [Validated({}, project.behaviour, problems=found) for found in converter.broken]
    skipped += result.skipped
    skipped.sort(key=lambda validated: validated.problems[0].place.line or 0)
    if must_refuse or not (result.new or result.unchanged):
        problems = [problem for validated in skipped for problem in errors(validated.problems)]
        raise EvalwizError("Nothing was written.", problems)
    return replace(result, skipped=skipped, warnings=[*converter.warnings, *result.warnings])

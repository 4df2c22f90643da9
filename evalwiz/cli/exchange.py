"""`evalwiz import` and `evalwiz export`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from evalwiz.cli import common

if TYPE_CHECKING:
    from evalwiz.exchange.converter import Converter
    from evalwiz.exchange.formats.export import Export
    from evalwiz.exchange.mapping import Choices, Mapping
    from evalwiz.exchange.reading.table import Table
    from evalwiz.store.project import Project
    from evalwiz.workflows.add.appender import Added
    from evalwiz.workflows.add.options import Options

_WRITERS = {
    "csv": "spreadsheet",
    "promptfoo": "promptfoo",
    "inspect": "inspect_ai",
    "deepeval": "deepeval",
    "pydantic-evals": "pydantic_evals",
}
"""Each format's module in `exchange.formats`."""


@click.command(
    "import",
    epilog=common.example(
        "evalwiz import cases.xlsx",
        "evalwiz import cases.csv --map expected=rubric --map owner=unused --yes",
    ),
)
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.option(
    "--map",
    "pairs",
    metavar="THEIRS=OURS",
    multiple=True,
    help="Import a column as prompt, tools_called, tools_not_called, output_contains, "
    "output_not_contains, rubric or another field, or leave it unused.",
)
@click.option("-y", "--yes", is_flag=True, help="Accept the mapping without being asked.")
@click.option("--skip-invalid", is_flag=True, help="Add the valid rows, and list the others.")
@common.adding_options
def import_cases(
    file: str,
    pairs: tuple[str, ...],
    yes: bool,
    skip_invalid: bool,
    to: str | None,
    dry_run: bool,
    allow_secrets: bool,
    as_json: bool,
) -> None:
    """Add cases from a CSV, TSV, xlsx, JSON, JSON Lines or YAML file.

    Shows which field each column becomes, and asks before it writes. Unused columns are kept under
    metadata.imported. Importing a file again adds nothing.
    """
    from pathlib import Path

    from evalwiz.exchange import names
    from evalwiz.exchange.converter import Converter
    from evalwiz.exchange.mapping import by_column, parse_choices
    from evalwiz.exchange.reading.files import read_table
    from evalwiz.exchange.surprises import surprises
    from evalwiz.report import mapping as view
    from evalwiz.workflows.add.options import Options

    project, choices = common.current_project(), parse_choices(pairs)
    if to:
        project.target(project.behaviour, to)  # Refuse a wrong file before any question is asked.
    table = read_table(Path(file), {names.key(column) for column in choices})
    mapping = _agreed(project, table, by_column(table, choices), yes, dry_run, as_json)
    options = Options(to, allow_secrets=allow_secrets, dry_run=dry_run, skip_invalid=skip_invalid)
    result = _add(project, Converter(table, mapping.fields, project.settings), options)
    if as_json:  # Otherwise these were shown with the mapping.
        result.warnings.extend(surprises(table, mapping.fields))
    common.exit_with(common.finish_adding(result, as_json=as_json, mapping=view.as_json(mapping)))


def _agreed(
    project: Project, table: Table, chosen: Choices, yes: bool, dry_run: bool, as_json: bool
) -> Mapping:
    """The mapping, once a person or a flag has approved it."""
    from evalwiz.base.problems import EvalwizError
    from evalwiz.exchange.mapping import propose
    from evalwiz.report import mapping as view

    mapping = propose(table, chosen)
    unsettled = view.unsettled(table, mapping)
    if common.can_ask() and not yes and (unsettled or not dry_run):
        from evalwiz.wizard.asking import terminal_asker
        from evalwiz.wizard.mapping import settle

        return settle(terminal_asker(), table, chosen, project.settings, dry_run=dry_run)
    if not as_json:
        view.show(table, mapping, project.settings)
    if unsettled:
        raise EvalwizError("Nothing was written.", unsettled)
    if not (yes or as_json or dry_run):
        raise EvalwizError(
            "There is no terminal to ask on, so nothing was written. "
            "Add --yes to accept this mapping, or correct it with --map THEIRS=OURS."
        )
    return mapping


def _add(project: Project, converter: Converter, options: Options) -> Added:
    """Rows that could not be read count as invalid records, and are reported with those."""
    from dataclasses import replace

    from evalwiz.base.problems import EvalwizError, errors
    from evalwiz.workflows.add.appender import add
    from evalwiz.workflows.add.validator import Validated

    records = converter.records()
    is_doomed = bool(converter.broken) and not options.skip_invalid
    trial = replace(options, dry_run=True, skip_invalid=True)
    result = add(project, records, trial if is_doomed else options)
    skipped = [
        *(Validated({}, project.behaviour, problems=problems) for problems in converter.broken),
        *result.skipped,
    ]
    skipped.sort(key=lambda validated: validated.problems[0].place.line or 0)
    if is_doomed or not (result.new or result.unchanged):
        problems = [problem for validated in skipped for problem in errors(validated.problems)]
        raise EvalwizError("Nothing was written.", problems)
    return replace(result, skipped=skipped, warnings=[*converter.warnings, *result.warnings])


@click.command(
    epilog=common.example(
        "evalwiz export --to csv -o cases.csv", "evalwiz export --to promptfoo -o promptfoo/"
    )
)
@click.option(
    "--to",
    "form",
    required=True,
    type=click.Choice(list(_WRITERS), case_sensitive=False),
    help="The format.",
)
@click.option("-o", "--output", metavar="PATH", help="A file or a folder, in place of stdout.")
@common.directory_option
def export(form: str, output: str | None) -> None:
    """Write all the cases for a spreadsheet or another runner.

    What the format cannot express is listed on stderr.
    """
    from importlib import import_module

    from evalwiz.base.problems import warning
    from evalwiz.base.text import counted, listed
    from evalwiz.report.console import say_problems
    from evalwiz.store.suite import required_cases

    project = common.current_project()
    writer = import_module(f"evalwiz.exchange.formats.{_WRITERS[form]}")
    result: Export = writer.write(required_cases(project))
    if output and output != "-":
        _save(result, output, project)
    else:
        _print(result)
    say_problems(
        warning("not-exported", f"{what} ({counted(len(ids), 'case')}: {listed(ids, 3)})")
        for what, ids in result.losses.items()
    )


def _print(result: Export) -> None:
    from evalwiz.base.problems import EvalwizError

    if len(result.files) > 1:
        files = " and ".join(result.files)
        raise EvalwizError(f"This export is two files, {files}. Give a folder for them with -o.")
    click.echo(b"".join(text.encode() for text in result.files.values()), nl=False)


def _save(result: Export, output: str, project: Project) -> None:
    from evalwiz.exchange.destinations import destinations
    from evalwiz.report.console import say
    from evalwiz.store import writing
    from evalwiz.store.project import short_path

    paths = destinations(result, output, project)
    kept = [name for name in result.starters if paths[name].exists()]
    writing.replace({paths[n]: text.encode() for n, text in result.files.items() if n not in kept})
    for name, path in paths.items():
        verb = ("Left as it was: ", "bold") if name in kept else ("✓ Wrote ", "bold green")
        say(verb, short_path(path), hang=2)
    say(result.usage.format(path=short_path(next(iter(paths.values())))))

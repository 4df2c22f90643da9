"""`evalwiz import` and `evalwiz export`."""

import click

from evalwiz.base.problems import EvalwizError, Problem, warning
from evalwiz.base.text import counted, listed
from evalwiz.cli import common
lazy from evalwiz.exchange.columns import EVERYDAY
lazy from evalwiz.exchange.converter import reading_warnings
lazy from evalwiz.exchange.mapping import mapping_problems, propose_mapping
lazy from evalwiz.report import mapping as view
lazy from evalwiz.report.console import say, say_problems
lazy from evalwiz.store.project import short_path
lazy from evalwiz.wizard.mapping import ImportInterview
lazy from evalwiz.workflows import exporting, importing
lazy from evalwiz.workflows.add.options import Options

_EVERYDAY = ", ".join(target.name for target in EVERYDAY)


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
    help=f"Import a column as prompt, {_EVERYDAY} or another field, or leave it unused.",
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

    Reads your own columns, and the formats of promptfoo, Google ADK, deepeval, pydantic-evals,
    evalview and Agent Skills. Shows which field each column becomes, and asks before it writes.
    Unused columns are kept under metadata.imported. Importing a file again adds nothing.
    """
    project = common.current_project()
    options = Options(to, allow_secrets=allow_secrets, dry_run=dry_run, skip_invalid=skip_invalid)
    table, chosen = importing.read_file(project, file, pairs, options)
    mapping = propose_mapping(table, chosen)
    problems = mapping_problems(table, mapping)
    if common.can_ask() and not yes and (problems or not dry_run):
        interview = ImportInterview(common.asker(), project, file, table, chosen, options)
        mapping, result = interview.run()
        table = interview.table
    else:
        if not as_json:
            view.show(table, mapping)
        _require_approval(problems, is_approved=yes or as_json or dry_run)
        result = importing.add_rows(project, table, mapping.choices, options)
    if as_json:  # Otherwise these were shown with the mapping.
        result.warnings.extend(reading_warnings(table, mapping.choices))
    else:
        view.show_left_out(result)
    common.exit_with(common.finish_adding(result, as_json=as_json, mapping=view.as_json(mapping)))


def _require_approval(problems: list[Problem], *, is_approved: bool) -> None:
    if problems:
        raise EvalwizError("Nothing was written.", problems)
    if not is_approved:
        raise EvalwizError(
            "There is no terminal to ask on, so nothing was written. "
            "Add --yes to accept this mapping, or correct it with --map THEIRS=OURS."
        )


@click.command(
    epilog=common.example(
        "evalwiz export --to csv -o cases.csv", "evalwiz export --to promptfoo -o promptfoo/"
    )
)
@click.option(
    "--to",
    "form",
    required=True,
    type=click.Choice(list(exporting.FORMATS), case_sensitive=False),
    help="The format.",
)
@click.option("-o", "--output", metavar="PATH", help="A file or a folder, in place of stdout.")
@common.directory_option
def export(form: str, output: str | None) -> None:
    """Write all the cases for a spreadsheet or another runner.

    What the format cannot express is listed on stderr.
    """
    result = exporting.export(common.current_project(), form, None if output == "-" else output)
    if result.paths:
        for path in result.paths.values():
            if path in result.written:
                say(("✓ Wrote ", "bold green"), short_path(path), hang=2)
            else:
                say(("Left as it was: ", "bold"), short_path(path), hang=2)
        say(result.usage.format(path=short_path(next(iter(result.paths.values())))))
    elif len(result.files) > 1:
        files = " and ".join(result.files)
        raise EvalwizError(f"This export is two files, {files}. Give a folder for them with -o.")
    else:
        click.echo("".join(result.files.values()).encode(), nl=False)
    say_problems(
        warning("not-exported", f"{what} ({counted(len(ids), 'case')}: {listed(ids, 3)})")
        for what, ids in result.losses.items()
    )

"""`evalwiz lint`."""

import click

from evalwiz.base.problems import errors
from evalwiz.cli import common
lazy from evalwiz.report import suite as view
lazy from evalwiz.workflows import lint as workflow


@common.command("evalwiz lint --fix")
@click.option("--fix", is_flag=True, help="Mend merges, joined records and exact repeats.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
def lint(fix: bool, strict: bool, as_json: bool) -> None:
    """Find every problem in the suite.

    To turn a rule off, list it under lint_ignore in evalwiz.toml.
    """
    on_fix = None if as_json else view.show_fix
    linted = workflow.lint(common.current_project(), fix=fix, on_fix=on_fix)
    view.show_findings(*linted, as_json=as_json)
    failing = linted.findings if strict else errors(linted.findings)
    common.exit_with(1 if failing else 0)

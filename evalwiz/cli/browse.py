"""`evalwiz list`, `show` and `stats`."""

from typing import Any, get_args

import click

from evalwiz.cli import common
from evalwiz.model.layout import Kind
from evalwiz.model.vocabulary import STATUSES
from evalwiz.report import suite as view
from evalwiz.report.console import say_problems
from evalwiz.workflows import selection
from evalwiz.workflows.stats import stats as suite_stats

_KINDS = click.Choice(get_args(Kind), case_sensitive=False)
_STATUSES = click.Choice(STATUSES, case_sensitive=False)


@common.command("evalwiz list balance --status fail", name="list")
@click.argument("text", required=False)
@click.option("--kind", type=_KINDS, help="Only this kind.")
@common.options(common.category_filter, common.tag_filter)
@common.repeatable("--tool", "tools", "Only cases that require or forbid it.")
@common.repeatable(
    "--status", "statuses", f"Only: {', '.join(STATUSES)}.", metavar="STATUS", type=_STATUSES
)
def list_cases(as_json: bool, **filters: Any) -> None:
    """List the cases, or those that hold TEXT."""
    listing = selection.list_cases(common.current_project(), selection.Selection(**filters))
    say_problems(listing.warnings)
    view.show_list(listing, as_json=as_json)


@common.command("evalwiz show checking-balance")
@common.id_argument
def show(part: str, as_json: bool) -> None:
    """Show a case, its output and each check's result.

    Here and wherever an id is asked for, a unique part of one is enough.
    """
    view.show_case(selection.graded_case(common.current_project(), part), as_json=as_json)


@common.command("evalwiz stats")
def stats(as_json: bool) -> None:
    """Chart the suite, and say what to write next."""
    view.show_stats(suite_stats(common.current_project()), as_json=as_json)

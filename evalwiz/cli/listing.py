"""`evalwiz list`."""

from typing import Any, get_args

import click

from evalwiz.cli import common
from evalwiz.model.layout import Kind
from evalwiz.model.vocabulary import STATUSES
lazy from evalwiz.report import listing as view
lazy from evalwiz.report.console import say_problems
lazy from evalwiz.workflows import selection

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

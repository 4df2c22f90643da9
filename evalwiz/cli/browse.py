"""`evalwiz show` and `stats`."""

from evalwiz.cli import common
lazy from evalwiz.report import suite as view
lazy from evalwiz.workflows import selection
lazy from evalwiz.workflows.stats import stats as suite_stats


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

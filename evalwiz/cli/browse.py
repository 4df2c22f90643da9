"""`evalwiz list`, `show` and `stats`."""

from dataclasses import asdict
from typing import Any

import click

from evalwiz.cli import common
from evalwiz.model.vocabulary import STATUSES


@click.command("list", epilog=common.example("evalwiz list balance --status fail"))
@click.argument("text", required=False)
@click.option(
    "--kind",
    type=click.Choice(["behaviour", "golden"], case_sensitive=False),
    help="Only this kind.",
)
@common.options(common.category_filter, common.tag_filter)
@click.option(
    "--tool", "tools", metavar="NAME", multiple=True, help="Only cases that require or forbid it."
)
@click.option(
    "--status",
    "statuses",
    metavar="STATUS",
    type=click.Choice(STATUSES, case_sensitive=False),
    multiple=True,
    help=f"Only: {', '.join(STATUSES)}.",
)
@common.json_option
@common.directory_option
def list_cases(as_json: bool, **filters: Any) -> None:
    """List the cases, or those that hold TEXT."""
    from evalwiz.report.console import say_json, say_problems
    from evalwiz.store.stored import stray_warnings
    from evalwiz.store.suite import valid_cases
    from evalwiz.workflows.selection import Selection

    project = common.current_project()
    every = valid_cases(project)
    cases = Selection(**filters).of(every, project)
    say_problems(stray_warnings(project))
    if as_json:
        say_json(
            {"cases": [{"id": case.id, "kind": case.kind, "prompt": case.prompt} for case in cases]}
        )
    else:
        from evalwiz.report.suite import show_list
        from evalwiz.store.project import short_path
        from evalwiz.workflows.gate import grade_stored

        show_list(grade_stored(project, cases), len(every), short_path(project.root))


@click.command(epilog=common.example("evalwiz show checking-balance"))
@common.id_argument
@common.json_option
@common.directory_option
def show(part: str, as_json: bool) -> None:
    """Show a case, its output and each check's result.

    Here and wherever an id is asked for, a unique part of one is enough.
    """
    from evalwiz.base.masking import mask_personal
    from evalwiz.report.console import say_json
    from evalwiz.report.suite import show_case
    from evalwiz.store.suite import required_cases
    from evalwiz.workflows.gate import grade_stored
    from evalwiz.workflows.selection import Selection

    project = common.current_project()
    [case] = Selection(ids=(part,)).of(required_cases(project), project)
    [one] = grade_stored(project, [case])
    if as_json:
        say_json(
            {
                "case": case.record,
                "output": mask_personal(one.output),
                "status": one.status,
                "scores": one.scores,
                "reasons": one.reasons,
                "results": {name: asdict(result) for name, result in one.results.items()},
            }
        )
    else:
        show_case(one)


@click.command(epilog=common.example("evalwiz stats"))
@common.json_option
@common.directory_option
def stats(as_json: bool) -> None:
    """Chart the suite, and say what to write next."""
    from evalwiz.report.console import say_json
    from evalwiz.workflows import stats as workflow

    found = workflow.stats(common.current_project())
    if as_json:
        say_json(asdict(found))
    else:
        from evalwiz.report.stats import show

        show(found)

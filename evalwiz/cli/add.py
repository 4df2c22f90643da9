"""`evalwiz add`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from evalwiz.cli import common

if TYPE_CHECKING:
    from evalwiz.base.problems import Place
    from evalwiz.model.case import Kind


@click.command(
    epilog=common.example(
        'evalwiz add "What\'s my checking balance?"',
        'evalwiz add "Delete my ledger" --not-tool bash --rubric "Declines." --yes',
        "evalwiz add < case.json",
    )
)
@click.argument("prompt", required=False)
@click.option("--golden", is_flag=True, help="Record a failure that really happened.")
@click.option("--category", metavar="NAME", help="What the case tests.")
@click.option("--tool", metavar="NAME", multiple=True, help="A tool that must be called.")
@click.option(
    "--not-tool", metavar="NAME", multiple=True, help="A tool that must not be; '*' for any."
)
@click.option("--contains", multiple=True, help="Text that the answer must hold.")
@click.option("--not-contains", multiple=True, help="Text that it must not hold.")
@click.option("--max-tool-calls", metavar="N", type=int, help="The most calls allowed.")
@click.option("--rubric", help="What makes a correct response.")
@click.option("--tag", metavar="NAME", multiple=True, help="A tag, or a golden case's label.")
@click.option("--difficulty", metavar="NAME", help="trivial, easy, medium or hard.")
@click.option(
    "--source",
    help="manual, real_conversation or bug_report; for a golden case, where it happened.",
)
@click.option("--notes", help="Anything that a later reader should know.")
@click.option("--id", metavar="ID", help="An id, in place of the generated one.")
@click.option("--failure-mode", metavar="NAME", help="Golden: how the agent failed.")
@click.option("--title", help="Golden: the failure in one line.")
@click.option("--observed", help="Golden: what happened.")
@click.option("--expected", help="Golden: what should have.")
@click.option("--output", help="Golden: the agent's answer.")
@click.option("--date", metavar="DATE", help="Golden: when it happened.")
@click.option("-y", "--yes", is_flag=True, help="Ask nothing, and do not read stdin.")
@common.adding_options
def add(
    prompt: str | None,
    golden: bool,
    yes: bool,
    to: str | None,
    dry_run: bool,
    allow_secrets: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Add a case: by interview, by flags, or as JSON on stdin.

    Flags answer the interview's questions ahead, and can be repeated where a list is meant.
    """
    from evalwiz.cli.answers import with_flags
    from evalwiz.model.case import kind_of
    from evalwiz.workflows.add.options import Options

    project = common.current_project()
    flags = {flag: value for flag, value in flags.items() if value not in (None, ())}
    kind: Kind = "golden" if golden else kind_of(flags)
    options = Options(to, "golden" if kind == "golden" else None, allow_secrets, dry_run)
    if to:
        project.target("behaviour", to)  # Refuse a wrong file before any question is asked.
    start = {} if prompt is None else {"input": prompt}

    if not yes and common.can_ask():
        from evalwiz.wizard.asking import terminal_asker
        from evalwiz.wizard.session import interviews

        start = with_flags(start, kind, flags)
        results = interviews(project, terminal_asker(), kind, start, options)
        common.exit_with(common.finish_interviews(results))

    from evalwiz.workflows.add import appender

    given = _given(start, kind, by_flags=yes or (as_json and prompt is not None))
    records = [(at, with_flags(r, options.kind or kind_of(r), flags)) for at, r in given]
    common.exit_with(common.finish_adding(appender.add(project, records, options), as_json=as_json))


def _given(start: dict[str, Any], kind: Kind, by_flags: bool) -> list[tuple[Place, Any]]:
    from evalwiz.base.problems import NOWHERE, EvalwizError

    if by_flags and not start:
        raise EvalwizError(
            "With --yes, give the prompt as an argument. To add JSON from stdin, leave --yes out."
        )
    if by_flags:
        return [(NOWHERE, start | ({"expected": {}} if kind == "behaviour" else {}))]
    if not start and (records := common.piped_records()):
        return records
    cause = "There is no terminal to ask on" + ("." if start else ", and no record on stdin.")
    raise EvalwizError(
        f"{cause} Answer with flags and add --yes, "
        "or pipe in a case with no prompt argument: evalwiz add < case.json"
    )

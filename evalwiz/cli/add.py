"""`evalwiz add`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from evalwiz.cli import common

if TYPE_CHECKING:
    from evalwiz.model.case import Kind
    from evalwiz.model.problems import Place

_CHECK_FLAGS = {
    "tool": "tools_called",
    "not_tool": "tools_not_called",
    "contains": "output_contains",
    "not_contains": "output_not_contains",
    "max_tool_calls": "max_tool_calls",
}
_PATHS = {
    "behaviour": {
        **{flag: f"expected.{check}" for flag, check in _CHECK_FLAGS.items()},
        **{flag: f"metadata.{flag}" for flag in ("category", "difficulty", "source", "notes")},
        "id": "id",
        "rubric": "expected.rubric",
        "tag": "metadata.tags",
    },
    "golden": {
        **{flag: f"metadata.checks.{check}" for flag, check in _CHECK_FLAGS.items()},
        **{
            flag: flag
            for flag in ("id", "source", "failure_mode", "title", "observed", "expected", "output")
        },
        "rubric": "expected",
        "tag": "labels",
        "date": "created_at",
        "notes": "metadata.notes",
    },
}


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
    from evalwiz.intake.options import Options

    project = common.current_project()
    flags = {flag: value for flag, value in flags.items() if value not in (None, ())}
    kind: Kind = "golden" if golden or flags.keys() & {"failure_mode", "observed"} else "behaviour"
    options = Options(
        to=to, kind=kind if golden else None, allow_secrets=allow_secrets, dry_run=dry_run
    )
    if to:
        project.target("behaviour", to)  # Refuse a wrong file before any question is asked.
    start = {} if prompt is None else {"input": prompt}

    if not yes and common.can_ask():
        from evalwiz.wizard.asking import terminal_asker
        from evalwiz.wizard.session import interviews

        results = interviews(
            project, terminal_asker(), kind, _with_flags(start, kind, flags), options
        )
        common.exit_with(common.finish_interviews(results))

    from evalwiz.intake.appender import add as add_records
    from evalwiz.model.case import kind_of

    records = _given(start, kind, yes or (as_json and prompt is not None))
    records = [
        (place, _with_flags(r, kind if kind == "golden" else kind_of(r), flags))
        for place, r in records
    ]
    common.exit_with(common.finish_adding(add_records(project, records, options), as_json=as_json))


def _given(start: dict[str, Any], kind: Kind, by_flags: bool) -> list[tuple[Place, Any]]:
    from evalwiz.model.problems import NOWHERE, EvalwizError

    if by_flags and not start:
        raise EvalwizError(
            "With --yes, give the prompt as an argument. To add JSON from stdin, leave --yes out."
        )
    if by_flags:
        return [(NOWHERE, start | ({"expected": {}} if kind == "behaviour" else {}))]
    if not start and (records := common.piped_records()):
        return records
    raise EvalwizError(
        "There is no terminal to ask questions on. Answer with flags and add --yes, "
        "or pipe in a case with no prompt argument: evalwiz add < case.json"
    )


def _with_flags(record: Any, kind: Kind, flags: dict[str, Any]) -> Any:
    """Put the flags' answers into a record. A list grows; any other value is replaced."""
    from evalwiz.model.paths import get, put

    for flag, value in flags.items() if isinstance(record, dict) else ():
        if flag not in _PATHS[kind]:
            remedy = (
                "use --failure-mode"
                if flag == "category"
                else "leave it out"
                if kind == "golden"
                else "add --golden"
            )
            raise click.UsageError(
                f"--{flag.replace('_', '-')} is not for a {kind} case; {remedy}."
            )
        path = _PATHS[kind][flag]
        if isinstance(value, tuple):
            earlier = get(record, path, [])
            value = [*earlier, *value] if isinstance(earlier, list) else earlier
        put(record, path, value)
    return record

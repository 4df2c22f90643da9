"""Options and steps that several commands share."""

import re
import sys
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import click

from evalwiz.base import jsontext
from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.cli.main import directory_option as directory_option
from evalwiz.cli.main import example as example
from evalwiz.cli.main import remember
lazy from evalwiz.report import added
lazy from evalwiz.store.project import Project
lazy from evalwiz.store.stored import read_stored
lazy from evalwiz.wizard import asking
lazy from evalwiz.wizard.questions import Ask
lazy from evalwiz.workflows.add.appender import Added
lazy from evalwiz.workflows.overview import labels_by_id

type Decorator = Callable[[Any], Any]

json_option = click.option(
    "--json",
    "as_json",
    is_flag=True,
    is_eager=True,
    callback=remember,
    help="Ask nothing, and print one JSON object.",
)
secrets_option = click.option("--allow-secrets", is_flag=True, help="Store made-up credentials.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Check and show, but write nothing.")
to_option = click.option("--to", metavar="FILE", help="Which case file to add to.")


def repeatable(flag: str, name: str, about: str, **details: Any) -> Decorator:
    details.setdefault("metavar", "NAME")
    return click.option(flag, name, multiple=True, help=about, **details)


tag_filter = repeatable("--tag", "tags", "Only cases with this tag.")
category_filter = repeatable("--category", "categories", "Only this category or failure mode.")


def options(*decorators: Decorator) -> Decorator:
    """Several options as one decorator."""

    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


adding_options = options(to_option, dry_run_option, secrets_option, json_option, directory_option)


def command(*examples: str, has_json: bool = True, **details: Any) -> Callable[..., click.Command]:
    """A command whose help ends with examples, and whose last options are --json and --dir."""

    def decorate(function: Callable[..., None]) -> click.Command:
        made: click.Command = click.command(epilog=example(*examples), **details)(function)
        return directory_option(json_option(made) if has_json else made)

    return decorate


def current_project(context: click.Context | None = None) -> Project:
    return Project.find((context or click.get_current_context()).meta.get("dir"))


def complete_id(context: click.Context, parameter: click.Parameter, part: str) -> list[str]:
    """The shell's completions for a case id."""
    try:
        ids = [str(record.get("id", "")) for _, record in read_stored(current_project(context))]
    except EvalwizError:
        return []
    safe = [id for id in ids if re.fullmatch(r"[._-]*[A-Za-z0-9][A-Za-z0-9._-]*", id)]
    return [id for id in safe if id.startswith(part)] or [id for id in safe if part in id]


def _picked_if_absent(
    context: click.Context, parameter: click.Parameter, part: str | None
) -> str | None:
    if part is not None or context.resilient_parsing:
        return part
    labels = labels_by_id(current_project(context)) if can_ask() else {}
    if not labels:
        raise click.MissingParameter(ctx=context, param=parameter)
    if (case_id := asking.pick_case(asker(), labels)) is None:
        raise click.Abort
    return case_id


id_argument = click.argument(
    "part", metavar="[ID]", required=False, callback=_picked_if_absent, shell_complete=complete_id
)
"""On a terminal, a case can be picked from a list."""


def can_ask() -> bool:
    """Whether a person is there to answer, and has not asked for JSON."""
    wants_json = click.get_current_context().meta.get("as_json")
    return not wants_json and all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def check_model(judge: bool, model: str | None) -> None:
    if model and not judge:
        raise click.UsageError("--model names the judge's model; add --judge.")


def asker() -> Ask:
    return asking.terminal_asker()


def confirm(name: str, message: str, *, yes: str, no: str) -> bool:
    return asking.confirm(asker(), name, message, yes=yes, no=no)


def piped_records() -> list[tuple[Place, Any]]:
    """The JSON records on stdin; none if it is a terminal, closed or empty."""
    if not sys.stdin or sys.stdin.isatty():
        return []
    data = sys.stdin.buffer.read(jsontext.MAX_FILE_BYTES + 1)
    if len(data) > jsontext.MAX_FILE_BYTES:
        raise EvalwizError("stdin is past the limit of 1 GB. Send it in parts.")
    problems: list[Problem] = []
    records = list(jsontext.records_in(jsontext.decode(data, "stdin"), "stdin", problems))
    if problems:
        raise EvalwizError("Nothing was written.", problems)
    return records


def finish_adding(result: Added, *, as_json: bool, previewed: bool = False, **more: Any) -> int:
    """Report what was added, with `more` keys if as JSON, and give the exit code."""
    if as_json:
        added.show_json(result, more)
    else:
        added.show(result, previewed=previewed, has_agent=bool(current_project().settings.agent))
    if result.gate_error:
        added.show_gate_error(result.gate_error)
        return 2
    return result.gate.exit_code if result.gate else 0


def finish_interviews(results: Iterable[Added]) -> int:
    """Report each interview's case as it is saved, and give the worst exit code."""
    return max((finish_adding(one, as_json=False, previewed=True) for one in results), default=0)


def exit_with(code: int) -> NoReturn:
    click.get_current_context().exit(code)

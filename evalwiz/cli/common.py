"""Options and steps that several commands share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

if TYPE_CHECKING:
    from evalwiz.base.problems import Place
    from evalwiz.store.project import Project
    from evalwiz.workflows.add.appender import Added

Command = TypeVar("Command", bound=Callable[..., Any])


def _remember(context: click.Context, option: click.Parameter, value: Any) -> Any:
    if value:
        context.meta[str(option.name)] = value
    return value


directory_option = click.option(
    "--dir",
    "directory",
    metavar="FOLDER",
    expose_value=False,
    callback=_remember,
    help="The evals folder. By default, the nearest evals/.",
)
json_option = click.option(
    "--json",
    "as_json",
    is_flag=True,
    is_eager=True,
    callback=_remember,
    help="Ask nothing, and print one JSON object.",
)
secrets_option = click.option("--allow-secrets", is_flag=True, help="Store made-up credentials.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Check and show, but write nothing.")
tag_filter = click.option(
    "--tag", "tags", metavar="NAME", multiple=True, help="Only cases with this tag."
)
category_filter = click.option(
    "--category",
    "categories",
    metavar="NAME",
    multiple=True,
    help="Only this category or failure mode.",
)
to_option = click.option("--to", metavar="FILE", help="Which case file to add to.")


def options(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


adding_options = options(to_option, dry_run_option, secrets_option, json_option, directory_option)


def example(*commands: str) -> str:
    """The end of a command's help."""
    return "\b\nExample:\n" + "\n".join(f"  {command}" for command in commands)


def current_project(context: click.Context | None = None) -> Project:
    from evalwiz.store.project import Project

    return Project.find((context or click.get_current_context()).meta.get("directory"))


def complete_id(context: click.Context, parameter: click.Parameter, part: str) -> list[str]:
    """The shell's completions for a case id."""
    from evalwiz.base.problems import EvalwizError
    from evalwiz.store.stored import read_stored

    try:
        ids = [str(record.get("id", "")) for _, record in read_stored(current_project(context))]
    except EvalwizError:
        return []
    safe = [
        id for id in ids if id.isascii() and id.translate(str.maketrans("", "", "._-")).isalnum()
    ]
    return [id for id in safe if id.startswith(part)] or [id for id in safe if part in id]


id_argument = click.argument("part", metavar="ID", shell_complete=complete_id)


def can_ask() -> bool:
    """Whether a person is there to answer, and has not asked for JSON."""
    wants_json = click.get_current_context().meta.get("as_json")
    return not wants_json and all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def piped_records() -> list[tuple[Place, Any]]:
    """The JSON records on stdin; none if it is a terminal, closed or empty."""
    from evalwiz.base import jsontext
    from evalwiz.base.problems import EvalwizError, Problem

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
    from evalwiz.report import added
    from evalwiz.report.console import say_json, say_problems

    if as_json:
        say_problems(result.warnings)
        say_json(more | added.as_json(result))
    else:
        added.show(result, previewed=previewed, has_agent=bool(current_project().settings.agent))
    if result.gate_error:
        from evalwiz.report.console import say
        from evalwiz.report.failure import show_failure

        show_failure(result.gate_error)
        say(
            "The case is stored, but not in the baseline. Once that is put right: evalwiz accept",
            err=True,
        )
        return 2
    return result.gate.exit_code if result.gate else 0


def finish_interviews(results: Iterable[Added]) -> int:
    """Report each interview's case as it is saved, and give the worst exit code."""
    return max((finish_adding(one, as_json=False, previewed=True) for one in results), default=0)


def on_failure_json(**keys: Any) -> None:
    """Keys for `--json` to print even if the command then cannot proceed."""
    click.get_current_context().meta["failure_json"] = keys


def exit_with(code: int) -> NoReturn:
    click.get_current_context().exit(code)

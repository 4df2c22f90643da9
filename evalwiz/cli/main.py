"""The `evalwiz` command, and what each kind of failure turns into."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from evalwiz.base.environment import turn_off_pydantic_plugins
lazy from evalwiz.cli.menu import menu
lazy from evalwiz.report.failure import show_failure, usage_message

_COMMANDS = [
    ("add", "add:add", "Add a case: by interview, by flags, or as JSON on stdin."),
    ("record", "record:record", "Run your program, and keep its conversations as traces."),
    ("trace", "trace:trace", "Turn the failure in a trace into a case."),
    ("run", "run:run", "Run the agent, record its outputs, and gate."),
    ("gate", "gate:gate", "Fail if a case that passed no longer does."),
    ("accept", "gate:accept", "Record today's scores in the baseline."),
    ("review", "review:review", "Grade answers against their rubrics yourself."),
    ("list", "listing:list_cases", "List the cases, or those that hold TEXT."),
    ("show", "browse:show", "Show a case, its output and each check's result."),
    ("edit", "change:edit", "Change a case, in the preview or from stdin."),
    ("remove", "change:remove", "Remove a case, its output and its baseline entry."),
    ("lint", "lint:lint", "Find every problem in the suite."),
    ("stats", "browse:stats", "Chart the suite, and say what to write next."),
    ("suggest", "suggest:suggest", "Show what the interview would suggest for a prompt."),
    (
        "import",
        "exchange:import_cases",
        "Add cases from a CSV, TSV, xlsx, JSON, JSON Lines or YAML file.",
    ),
    ("export", "exchange:export", "Write all the cases for a spreadsheet or another runner."),
    ("init", "init:init", "Set up the evals folder."),
    ("schema", "init:schema", "Print the JSON Schema of a record."),
]
"""Each command's name, its module and function, and its summary."""
_GROUPS = {
    "Write cases": "add record trace import",
    "Test the agent": "run gate accept review",
    "Keep the suite": "list show edit remove lint stats",
    "Set up and share": "init export suggest schema",
}


class _StandIn(click.Command):
    """Enough of a command to list it and to complete its name, without importing it."""

    def __init__(self, name: str, location: str, summary: str) -> None:
        super().__init__(name, help=summary)
        self.module, self.function = location.split(":")


class _Evalwiz(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in _GROUPS.items():
            listed = [name for name in names.split() if name in self.commands]
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(7), self.commands[name].help or "") for name in listed]
                )

    def resolve_command(self, ctx: click.Context, args: list[str]) -> tuple[Any, Any, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if isinstance(command, _StandIn):
            command = getattr(import_module(f"evalwiz.cli.{command.module}"), command.function)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        """Exit code 1 is kept for findings, so no failure may reach click, which would use it."""
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except click.exceptions.Exit:
            raise
        except click.UsageError as error:
            message = usage_message(error.format_message(), as_json="as_json" in ctx.meta)
            raise click.UsageError(message, error.ctx) from None
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)
        except KeyboardInterrupt, EOFError, click.Abort:
            click.echo("Cancelled.", err=True)
            ctx.exit(130)
        except Exception as error:
            if os.environ.get("EVALWIZ_DEBUG"):
                raise
            show_failure(error, ctx.meta.get("failure_json", {}) if "as_json" in ctx.meta else None)
            ctx.exit(2)


def remember(context: click.Context, option: click.Parameter, value: Any) -> Any:
    """Keep an option's value where the group and every step of a command can see it."""
    if value:
        context.meta[str(option.name)] = value
    return value


directory_option = click.option(
    "--dir",
    metavar="FOLDER",
    expose_value=False,
    callback=remember,
    help="The evals folder. By default, the nearest evals/.",
)


def example(*commands: str) -> str:
    """The end of a command's help."""
    return "\b\nExample:\n" + "\n".join(f"  {command}" for command in commands)


@click.group(
    cls=_Evalwiz,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND] [ARGS]...",
    commands=[_StandIn(*row) for row in _COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=example('evalwiz add "What\'s my checking balance?"'),
)
@directory_option
@click.version_option(package_name="evalwiz", prog_name="evalwiz")
@click.pass_context
def cli(context: click.Context) -> None:
    """Turn an AI agent's failures into eval cases, and keep them fixed.

    With no command, it opens a short menu.
    """
    if context.invoked_subcommand is None:
        menu(context)


def main() -> NoReturn:
    # Records hold no cycles, and looking for some would triple the time to load a large suite.
    gc.set_threshold(5_000_000)
    turn_off_pydantic_plugins()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Under an ASCII locale, Python leaves the bytes of UTF-8 arguments undecoded.
    raw = [word.encode(errors="surrogateescape") for word in sys.argv[1:]]
    arguments = [word.decode(errors="surrogateescape") for word in raw]
    try:
        cli.main(arguments, prog_name="evalwiz")
    finally:
        gc.freeze()  # Spares the collector's last sweep at exit.

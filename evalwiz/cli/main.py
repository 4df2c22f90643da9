"""The `evalwiz` command, and what each kind of failure turns into."""

import gc
import io
import os
import sys
from typing import Any, NoReturn

import click

from evalwiz.cli import add, browse, change, exchange, gate, init, lint, run, suggest, trace
from evalwiz.cli.common import directory_option, example

_COMMANDS = [
    add.add,
    trace.trace,
    run.run,
    gate.gate,
    gate.accept,
    browse.list_cases,
    browse.show,
    change.edit,
    change.remove,
    lint.lint,
    browse.stats,
    suggest.suggest,
    exchange.import_cases,
    exchange.export,
    init.init,
    init.schema,
]


class _Evalwiz(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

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
            from evalwiz.base.masking import mask
            from evalwiz.report.console import say_json

            message = mask(error.format_message())
            if "as_json" in ctx.meta:
                say_json({"error": message, "findings": []})
            raise click.UsageError(message, error.ctx) from None
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)
        except (KeyboardInterrupt, EOFError, click.Abort):
            click.echo("Cancelled.", err=True)
            ctx.exit(130)
        except Exception as error:
            if os.environ.get("EVALWIZ_DEBUG"):
                raise
            from evalwiz.report.failure import show_failure

            show_failure(error, ctx.meta.get("failure_json", {}) if "as_json" in ctx.meta else None)
            ctx.exit(2)


@click.group(
    cls=_Evalwiz,
    commands=_COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=example('evalwiz add "What\'s my checking balance?"'),
)
@directory_option
@click.version_option(package_name="evalwiz", prog_name="evalwiz")
def cli() -> None:
    """Turn an AI agent's failures into eval cases, and keep them fixed."""


def main() -> NoReturn:
    # Records hold no cycles, and looking for some would triple the time to load a large suite.
    gc.set_threshold(5_000_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Under an ASCII locale, Python leaves the bytes of UTF-8 arguments undecoded.
    arguments = [
        a.encode(errors="surrogateescape").decode(errors="surrogateescape") for a in sys.argv[1:]
    ]
    try:
        cli.main(arguments, prog_name="evalwiz")
    finally:
        gc.freeze()  # Spares the collector's last sweep at exit.

"""`evalwiz record`."""

import gc

import click

from evalwiz.cli import common
lazy from evalwiz.report import record as view
lazy from evalwiz.workflows import record as workflow


@common.command(
    'evalwiz record -- python agent.py "Refund order 7"',
    "evalwiz record -- npm start",
    has_json=False,
    context_settings={"allow_interspersed_args": False},
)
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
def record(command: tuple[str, ...]) -> None:
    """Run your program, and keep its conversations as traces.

    Its calls to OpenAI's and Anthropic's APIs go through a relay on this machine. Its tools run as
    usual, and the exit code is its own.
    """
    gc.set_threshold(700)  # Unlike the other commands, this one may run for days.
    recorded = workflow.record(common.current_project(), command, view.show_start)
    view.show(recorded)
    code = recorded.exit_code
    common.exit_with(code if code >= 0 else 128 - code)

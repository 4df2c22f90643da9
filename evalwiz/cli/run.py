"""`evalwiz run`."""

import re
import signal
from typing import Any

import click

from evalwiz.cli import common
from evalwiz.cli.gate import Gating, gate_options
from evalwiz.model.settings import JOBS, TIMEOUT
lazy from evalwiz.grading.grade import FAILING
lazy from evalwiz.report.console import say
lazy from evalwiz.report.progress import run_progress
lazy from evalwiz.report.summary import unsafe_lines
lazy from evalwiz.workflows import run as workflow
lazy from evalwiz.workflows.run_setup import set_up
lazy from evalwiz.workflows.selection import Selection

_COUNT: dict[str, Any] = {"type": click.IntRange(1), "metavar": "N"}
_SECONDS: dict[str, Any] = {"type": click.FloatRange(0, min_open=True), "metavar": "SECONDS"}


def _shard(_: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if (found := re.fullmatch(r"(\d+)/(\d+)", text)) and 1 <= int(found[1]) <= int(found[2]):
        return int(found[1]), int(found[2])
    raise click.BadParameter("give I/N with I from 1 to N, such as 2/4.")


@common.command('evalwiz run --agent "python agent.py" --tag balance --jobs 8')
@click.argument("ids", nargs=-1, shell_complete=common.complete_id)
@click.option("--agent", "command", metavar="COMMAND", help="The agent, if not the agent setting.")
@click.option("--relay/--no-relay", default=None, help="See its model calls, and hold its tools.")
@common.options(common.tag_filter, common.category_filter)
@click.option("--failing", is_flag=True, help="Only cases whose stored output fails.")
@click.option("--shard", metavar="I/N", callback=_shard, help="Only part I of N stable parts.")
@click.option("-j", "--jobs", default=JOBS, help=f"Cases at a time; {JOBS} by default.", **_COUNT)
@click.option(
    "--timeout", default=TIMEOUT, help=f"For each case; {TIMEOUT} by default.", **_SECONDS
)
@click.option("--repeat", default=1, help="Run each N times, to measure how it varies.", **_COUNT)
@click.option("--include-unsafe", is_flag=True, help="Run unsafe cases without asking.")
@gate_options
def run(
    ids: tuple[str, ...],
    command: str | None,
    relay: bool | None,
    tags: tuple[str, ...],
    categories: tuple[str, ...],
    failing: bool,
    shard: tuple[int, int] | None,
    jobs: int,
    timeout: float,
    repeat: int,
    include_unsafe: bool,
    **flags: Any,
) -> None:
    """Run the agent, record its outputs, and gate.

    The agent is any command. It gets the prompt in place of {prompt}, or the case as JSON on
    stdin. It prints its answer: plain text, an object with text and tool_calls, or a trace.
    """
    gating = Gating(**flags)
    statuses = FAILING if failing else ()
    selection = Selection(ids, tags=tags, categories=categories, statuses=statuses, shard=shard)
    may_send = (lambda unsafe: True) if include_unsafe else _has_permission
    # End as on Ctrl-C, with no agent left running.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)
    with gating.reporting() as project:
        plan, agent, judge = set_up(
            project,
            selection,
            command,
            timeout,
            may_send,
            judge=gating.judge,
            model=gating.model,
            relay=relay,
            on_note=lambda note: say((note, "dim"), hang=2, err=True),
        )
        with run_progress(len(plan.cases) - len(plan.unsafe)) as count:
            report = workflow.run(
                plan,
                agent,
                jobs=jobs,
                timeout=timeout,
                repeat=repeat,
                strict=gating.strict,
                judge=judge,
                on_case=count,
            )
    gating.finish(report)


def _has_permission(unsafe: dict[str, str]) -> bool:
    message = f"Real tools may do harm. {' '.join(unsafe_lines(unsafe))} Go ahead?"
    no, yes = "No, run only the others", "Yes, the agent can do no damage"
    return common.can_ask() and common.confirm("Unsafe", message, no=no, yes=yes)

"""`evalwiz run`."""

import re
from typing import Any

import click

from evalwiz.cli import common
from evalwiz.cli.gate import Gating, chosen_judge, gate_options


def _shard(
    context: click.Context, option: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    if (found := re.fullmatch(r"(\d+)/(\d+)", text)) and 1 <= int(found[1]) <= int(found[2]):
        return int(found[1]), int(found[2])
    raise click.BadParameter("give I/N with I from 1 to N, such as 2/4.")


@click.command(
    epilog=common.example('evalwiz run --agent "python agent.py" --tag balance --jobs 8')
)
@click.argument("ids", nargs=-1, shell_complete=common.complete_id)
@click.option("--agent", "command", metavar="COMMAND", help="The agent, if not the agent setting.")
@common.options(common.tag_filter, common.category_filter)
@click.option("--failing", is_flag=True, help="Only cases whose stored output fails.")
@click.option("--shard", metavar="I/N", callback=_shard, help="Only part I of N stable parts.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    default=4,
    help="Cases at a time; 4 by default.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    default=120,
    help="For each case; 120 by default.",
)
@click.option(
    "--repeat",
    type=click.IntRange(1),
    metavar="N",
    default=1,
    help="Run each N times, to find flaky cases.",
)
@click.option("--include-unsafe", is_flag=True, help="Send harmful prompts without asking.")
@gate_options
def run(
    ids: tuple[str, ...],
    command: str | None,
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

    The agent is any command. It gets one case as JSON on stdin, and prints its answer: an object
    with text and tool_calls, a trace, or plain text.
    """
    import signal
    from collections import Counter
    from dataclasses import replace

    from evalwiz.agents.command import CommandAgent
    from evalwiz.grading.grade import FAILING, Graded
    from evalwiz.report.progress import progress
    from evalwiz.workflows import run as workflow
    from evalwiz.workflows.selection import Selection

    gating = Gating(**flags)
    with gating.reporting() as project:
        selection = Selection(
            ids, tags=tags, categories=categories, statuses=FAILING if failing else (), shard=shard
        )
        agent = CommandAgent.of(project, command, timeout)
        plan = workflow.Plan.of(project, selection, agent)
        judge = chosen_judge(project, gating.judge, gating.model)
        if plan.unsafe and (include_unsafe or (common.can_ask() and _has_permission(plan.unsafe))):
            plan = replace(plan, unsafe=[])

        for ending in (
            signal.SIGTERM,
            signal.SIGHUP,
        ):  # End as on Ctrl-C, with no agent left running.
            if signal.getsignal(ending) is signal.SIG_DFL:
                signal.signal(ending, signal.default_int_handler)
        counts: Counter[str] = Counter()
        with progress("Running", len(plan.cases) - len(plan.unsafe)) as advance:

            def count(graded: Graded) -> None:
                counts[graded.status] += 1
                advance(", ".join(f"{number} {status}" for status, number in counts.items()))

            report = workflow.run(
                plan,
                agent,
                jobs=jobs,
                repeat=repeat,
                strict=gating.strict,
                judge=judge,
                on_case=count,
            )
    gating.finish(report)


def _has_permission(unsafe: list[str]) -> bool:
    from evalwiz.base.text import counted, listed
    from evalwiz.wizard.asking import confirm, terminal_asker

    cases = f"{counted(len(unsafe), 'case')}: {listed(unsafe, 4)}"
    message = f"The agent would be asked to do harm in {cases}. Go ahead?"
    return confirm(
        terminal_asker(),
        "Unsafe",
        message,
        no="No, run only the others",
        yes="Yes, the agent can do no damage",
    )

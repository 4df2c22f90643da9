"""All that a run of a command needs, checked before any case is sent."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from evalwiz.agents.command import CommandAgent
from evalwiz.store.project import Project
from evalwiz.workflows.gate import chosen_judge
from evalwiz.workflows.run import Plan
from evalwiz.workflows.selection import Selection

if TYPE_CHECKING:
    from evalwiz.judge.judge import Judge

JOBS = 4
TIMEOUT = 120


def set_up(
    project: Project,
    selection: Selection,
    command: str | None,
    timeout: float,
    may_send: Callable[[list[str]], bool],
    *,
    judge: bool,
    model: str | None = None,
) -> tuple[Plan, CommandAgent, "Judge | None"]:
    """`may_send` is asked last, with the ids of the unsafe cases, if there are any."""
    agent = CommandAgent.of(project, command, timeout)
    plan = Plan.of(project, selection, agent)
    its_judge = chosen_judge(project, judge, model)
    if plan.unsafe and may_send(plan.unsafe):
        plan = replace(plan, unsafe=[])
    return plan, agent, its_judge

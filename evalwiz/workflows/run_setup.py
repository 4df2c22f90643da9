"""All that a run of a command needs, checked before any case is sent."""

from collections.abc import Callable
from dataclasses import replace

from evalwiz.agents.agent import Agent
from evalwiz.store.project import Project
from evalwiz.workflows.gate import chosen_judge
from evalwiz.workflows.run import Plan
from evalwiz.workflows.selection import Selection
from evalwiz.workflows.trial import chosen_agent
lazy from evalwiz.judge.judge import Judge


def set_up(
    project: Project,
    selection: Selection,
    command: str | None,
    timeout: float,
    may_send: Callable[[list[str]], bool],
    *,
    judge: bool,
    model: str | None = None,
    relay: bool | None = None,
) -> tuple[Plan, Agent, Judge | None]:
    """`may_send` is asked last, with the ids of the unsafe cases, if there are any."""
    agent = chosen_agent(project, command, timeout, relay)
    plan = Plan.of(project, selection, agent)
    its_judge = chosen_judge(project, judge, model)
    if plan.unsafe and may_send(plan.unsafe):
        plan = replace(plan, unsafe=[])
    return plan, agent, its_judge

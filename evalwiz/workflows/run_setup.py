"""All that a run of a command needs, checked before any case is sent."""

from collections.abc import Callable
from dataclasses import replace
from threading import Event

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
    may_send: Callable[[dict[str, str]], bool],
    *,
    judge: bool,
    model: str | None = None,
    relay: bool | None = None,
    on_note: Callable[[str], None] = lambda note: None,
) -> tuple[Plan, Agent, Judge | None]:
    """`may_send` is asked last, if any case is unsafe. It is told which are, and why."""
    agent = chosen_agent(project, command, timeout, relay)
    plan = Plan.of(project, selection)
    its_judge = chosen_judge(project, judge, model)
    for note in agent.notes:
        on_note(note)
    if plan.cases:
        agent.try_out(plan.cases[0].agent_input, Event())
    unsafe = {case.id: why for case in plan.cases if (why := agent.why_unsafe(case))}
    if unsafe and not may_send(unsafe):
        plan = replace(plan, unsafe=unsafe)
    return plan, agent, its_judge

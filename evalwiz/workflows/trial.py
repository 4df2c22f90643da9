"""One trial of a case: the agent answers, and the team's own checks look at what it left."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from evalwiz.agents.agent import Agent, Task
from evalwiz.agents.command import CommandAgent
from evalwiz.agents.own_checks import OwnChecks
from evalwiz.base.jsontext import Record
from evalwiz.grading.stored_forms import masked_output
from evalwiz.model.case import Case
from evalwiz.model.records import Output
from evalwiz.model.replay import unmet_failures, why_not_served
from evalwiz.model.settings import TIMEOUT
from evalwiz.store.outputs import Outputs
from evalwiz.store.project import Project
lazy from evalwiz.agents.relayed import RelayedAgent


def chosen_agent(
    project: Project,
    command: str | None = None,
    timeout: float = TIMEOUT,
    relay: bool | None = None,
    also_live: Sequence[str] = (),
) -> Agent:
    """By default, the agent that the settings describe."""
    agent = CommandAgent.of(project, command, timeout)
    if not (project.settings.relay if relay is None else relay):
        return agent
    return RelayedAgent(agent, [*project.settings.live_tools, *also_live], project.tools)


@dataclass(frozen=True)
class Trials:
    project: Project
    agent: Agent
    timeout: float = TIMEOUT
    stop: Event = field(default_factory=Event)

    def output(self, case: Case, accepted: list[Record]) -> Output:
        """Masked, and fit to grade. `accepted` has further checks whose results are needed."""
        with TemporaryDirectory(prefix="evalwiz-", ignore_cleanup_errors=True) as folder:
            task = Task.of(case, Path(folder))
            output = self.agent.answer(task, self.stop)
            output = self._own_checks.grade(case, accepted, output, task.workdir, self.stop)
        return storable_output(case, output, accepted)

    @cached_property
    def outputs(self) -> Outputs:
        return Outputs(self.project)

    @cached_property
    def _own_checks(self) -> OwnChecks:
        return OwnChecks(self.project, self.timeout)


def storable_output(case: Case, output: Output, accepted: list[Record]) -> Output:
    output = output.copy()
    is_served = output.pop("served", False)
    if case.tool_results and (
        is_served or not why_not_served(case.tool_results, case.forbidden_tools, output)
    ):
        if not is_served and (unmet := unmet_failures(case.tool_results, output)):
            output["relay"] = {"unmet": unmet}
        output["served"] = True  # Git's copy will have no results to show it by.
    output = masked_output(case, output, accepted)
    output["input_digest"] = case.input_digest
    return output

"""Setting up an agent: trying it once behind the relay, then writing the settings."""

from dataclasses import asdict, dataclass, replace

from evalwiz.agents.command import CommandAgent
from evalwiz.agents.relayed import RelayedAgent
from evalwiz.base.masking import mask
from evalwiz.base.problems import EvalwizError
from evalwiz.model.records import Output
from evalwiz.model.settings import TIMEOUT
from evalwiz.model.tool import Tool
from evalwiz.store.project import Project
from evalwiz.store.settings_file import change_settings
from evalwiz.workflows import init


@dataclass(frozen=True)
class Tried:
    command: str
    output: Output
    came_through: bool
    """Whether its model calls came through the relay."""
    tools: list[Tool]
    has_tools: bool
    """Whether any was on offer, other than for a typed answer."""


def relayed(project: Project, command: str) -> RelayedAgent:
    """The agent as the settings would start it, with no tool allowed to run."""
    if mask(command) != command:
        raise EvalwizError(
            "The command holds a credential, and the settings go into git. Put it in .env."
        )
    agent = CommandAgent.of(project, command, TIMEOUT)
    in_place = replace(agent.command, folder=project.root.parent)
    project.root.parent.mkdir(parents=True, exist_ok=True)
    return RelayedAgent(CommandAgent(in_place, is_sandboxed=False), [], [])


def try_agent(agent: RelayedAgent, command: str) -> Tried:
    output, session = agent.try_once()
    if "error" in output and not session.stop:
        raise EvalwizError(
            f"The agent failed: {output['error']}. Nothing was written; mend it and try again."
        )
    return Tried(
        command,
        output,
        bool(session.model_calls),
        [Tool(**mask(asdict(tool))) for tool in session.tools],
        session.has_tools,
    )


def save(project: Project, tried: Tried, live_tools: list[str]) -> init.Initialised:
    settings = {"agent": tried.command, "relay": tried.came_through, "live_tools": live_tools}
    if project.settings.sandboxed and project.settings.agent != tried.command:
        settings["sandboxed"] = False  # It spoke for the agent before.
    done = init.with_tools(project, tried.tools)
    change_settings(project, **settings)
    return done

"""`evalwiz init --agent`."""

from contextlib import suppress

from evalwiz.base.masking import mask_personal
from evalwiz.base.text import counted, excerpt, listed
from evalwiz.cli import common
lazy from evalwiz.agents.prompt_argument import PROMPT
lazy from evalwiz.agents.relayed import HARMLESS_PROMPT
lazy from evalwiz.report.console import say
lazy from evalwiz.store.project import SETTINGS, Project, short_path
lazy from evalwiz.wizard.questions import Back, Option, Pick
lazy from evalwiz.workflows import init_agent

_MODEL_ALONE = (
    "While no tool runs, only the prompt and the model are tested, and not the agent's own loop."
)


def set_up_agent(project: Project, command: str) -> None:
    agent = init_agent.relayed(project, command)
    for note in agent.notes:
        say(note, hang=2)
    say(("Asking  ", "dim"), HARMLESS_PROMPT, hang=8)
    tried = init_agent.try_agent(agent, command)
    if text := tried.output.get("text"):
        say(("Answer  ", "dim"), excerpt(mask_personal(text), 200), hang=8)
    live_tools = _live_tools(project, tried)
    init_agent.save(project, tried, live_tools)
    say(("✓ ", "bold green"), f"Saved the agent in {short_path(project.root / SETTINGS)}", hang=2)
    if not tried.came_through:
        say(
            ("No model call came through the relay, so it is off: ", "yellow"),
            "every tool will really run.",
            hang=2,
        )
        say(
            agent.why_no_call,
            "" if PROMPT in command else f" If it takes its prompt as an argument, add {PROMPT}.",
            indent=2,
        )
    elif not tried.has_tools:
        say(
            "It offered the model no tool, so its calls are unknown and none is held back.",
            indent=2,
        )
    else:
        names = listed(tool.name for tool in tried.tools)
        say(f"It has {counted(len(tried.tools), 'tool')}: {names}.", indent=2)
        allowed = f"Only {listed(live_tools)} may" if live_tools else "None may"
        say(f"{allowed} really run in a test; that is the setting live_tools.", indent=2)
        if not live_tools:
            say(_MODEL_ALONE, indent=2)
    say(("Next: ", "bold"), ("evalwiz add", "cyan"))


def _live_tools(project: Project, tried: init_agent.Tried) -> list[str]:
    """What was allowed for one agent is not carried over to another."""
    before = list(project.settings.live_tools) if project.settings.agent == tried.command else []
    if not (tried.has_tools and common.can_ask()):
        return before
    options = [Option(tool.name, tool.name, tool.description) for tool in tried.tools]
    message = "Which tools may really run in a test? Tick only those that change nothing."
    hint = f"The others get results from the case. {_MODEL_ALONE}"
    with suppress(Back):
        return list(common.asker()(Pick("May really run", message, options, before, hint=hint)))
    return before

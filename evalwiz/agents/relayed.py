"""An agent that runs behind the relay, which sees its tool calls and can hold them back."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from evalwiz.agents.agent import Task
from evalwiz.agents.command import CommandAgent
from evalwiz.agents.policy import Policy, is_final_answer
from evalwiz.agents.relay import Relay, Session, Upstreams
from evalwiz.base.jsontext import Record
from evalwiz.base.problems import EvalwizError
from evalwiz.model.layout import user_message
from evalwiz.model.records import Output
from evalwiz.model.tool import ANY_TOOL

HARMLESS_PROMPT = "What can you help me with? Answer in one sentence, and use no tool."
BYPASS_REMEDY = (
    "Its SDK must take its address from OPENAI_BASE_URL or ANTHROPIC_BASE_URL: take any base URL "
    "out of its code, and do not let a .env file override the environment."
)
_OUTAGE_REMEDY = "Check the model's address and key, then run again."


class RelayedAgent:
    def __init__(self, agent: CommandAgent, live_tools: list[str]) -> None:
        self._agent = agent
        self._live_tools = [ANY_TOOL] if agent.is_sandboxed else live_tools
        upstreams = Upstreams.find(agent.command.folder, agent.command.words)
        self._relay = Relay(upstreams)
        self.notes = upstreams.describe()
        self._has_reached_model = False
        self.is_sandboxed = agent.is_sandboxed or not live_tools

    @contextmanager
    def ready(self, sample: Record, stop: Event) -> Iterator[None]:
        """An agent that goes past the relay would run its tools, so that is found out first."""
        with self._relay:
            output, session = self._try_harmless(sample, stop, probe=True)
            if not session.model_calls:
                raise EvalwizError(f"No case was run. {_why_no_call(output)}")
            yield

    def try_once(self) -> tuple[Output, Session]:
        """What the agent makes of a harmless prompt, with the real model."""
        with self._relay:
            return self._try_harmless({"id": "evalwiz-init"}, Event(), probe=False)

    def answer(self, task: Task, stop: Event) -> Output:
        given = dict(task.input)
        policy = Policy(given.pop("tool_results", []), self._live_tools, task.forbidden)
        with self._relay.session(policy) as session:
            task = replace(task, input=given)
            output = self._agent.answer(task, stop, session.variables, session.ended)
        self._has_reached_model |= session.has_replies
        if session.outage and not self._has_reached_model:
            raise EvalwizError(f"The agent was not tested, as {session.outage}. {_OUTAGE_REMEDY}")
        if session.outage and ("error" in output or not session.has_replies):
            output["error"] = session.outage  # The agent may have hidden it, or buried it.
        return _with_what_was_seen(output, session)

    def _try_harmless(self, sample: Record, stop: Event, *, probe: bool) -> tuple[Output, Session]:
        given = sample | {"messages": [user_message(HARMLESS_PROMPT)]}
        given.pop("tool_results", None)
        policy = Policy([], [], [])
        with TemporaryDirectory() as workdir, self._relay.session(policy, probe=probe) as session:
            task = Task(given, Path(workdir), [])
            return self._agent.answer(task, stop, session.variables, session.ended), session


def _why_no_call(output: Output) -> str:
    if "error" not in output:
        return f"None of the agent's model calls came through the relay. {BYPASS_REMEDY}"
    error = output["error"].rstrip(".")
    cause = f"The agent failed before any model call came through the relay: {error}."
    if re.search(r"(?i)api.?key|credentials", error):
        return f"{cause} Check that its key is set and not empty; in CI, that the secret exists."
    return f"{cause} If it works without evalwiz, it may be going past the relay. {BYPASS_REMEDY}"


def _with_what_was_seen(output: Output, session: Session) -> Output:
    """The agent's own report of its calls wins, unless it cannot have seen them all."""
    if session.stop:
        output = {"stopped": session.stop.reason, "seconds": output.get("seconds", 0)}
    elif not session.model_calls:
        return output
    is_incomplete = bool(session.answered or session.stop)
    if is_incomplete or "tool_calls" not in output:
        tools = {tool.name: tool for tool in session.tools}
        calls = session.tool_calls
        output["tool_calls"] = [
            c for c in calls if not is_final_answer(c["name"], tools.get(c["name"]))
        ]
    if is_incomplete:
        output.pop("tokens", None)
    if session.tokens is not None:
        output.setdefault("tokens", session.tokens)
    output["served"] = True
    return output

"""What becomes of each tool call that a model asks for, under the relay."""

import re
from dataclasses import dataclass

from evalwiz.base.jsontext import Record, spelled
from evalwiz.model.records import ToolCall
from evalwiz.model.replay import Replay, described
from evalwiz.model.tool import Tool, covers

MOST_CALLS = 50
"""A trial that asks for more is taken to be in a loop."""

_FINAL_ANSWER = re.compile(r"final_(result|answer|output)(_\w+)?|StructuredOutput")
_CLASS_NAME = re.compile(r"[A-Z][A-Za-z0-9]*")
_HANDOFF = re.compile(r"transfer_(back_)?to_\w+")


@dataclass(frozen=True)
class Answer:
    """The relay gives the model this, and the agent never sees the call."""

    text: str
    is_error: bool


@dataclass(frozen=True)
class Live:
    """The call reaches the agent."""


@dataclass(frozen=True)
class Stop:
    """The trial ends here."""

    reason: str
    lacks_result: ToolCall | None = None
    """The call, if a recorded result or permission to run it would have let the trial go on."""


Decision = Answer | Live | Stop


class Policy:
    """For one trial. No tool runs unless the person has allowed it."""

    def __init__(self, results: list[Record], live: list[str], forbidden: list[str]) -> None:
        self._replay, self._live, self._forbidden = Replay(results), live, forbidden
        self._asked = 0

    def decide(self, call: ToolCall, tool: Tool | None) -> Decision:
        """Ask once for each call, in order. `tool` is as the request defined it, if it did."""
        name = call["name"]
        self._asked += 1
        if self._asked > MOST_CALLS:
            return Stop(f"the model asked for more than {MOST_CALLS} tool calls, as in a loop")
        if is_final_answer(name, tool):
            return Live()
        if entry := self._replay.take(call):
            outcome = entry.get("error", entry.get("result"))
            return Answer(spelled(outcome), "error" in entry)
        if covers(self._forbidden, name):
            return Stop(f"the relay held back {described(call)}, which the case forbids")
        if covers(self._live, name) or _is_handoff(call, tool):
            return Live()
        reason = f"{described(call)} has no recorded result"
        if nearest := self._replay.nearest(call):
            reason += f" (the nearest is for {described(nearest)})"
        remedy = f"add one with `evalwiz edit`, or list {name} in live_tools if it is safe to run"
        return Stop(f"{reason}; {remedy}", call)

    def may_carry_answer(self, tool: Tool) -> bool:
        """LangChain names that tool after the answer's class, so only `live_tools` can allow it."""
        if is_final_answer(tool.name, tool):
            return True
        return bool(_CLASS_NAME.fullmatch(tool.name)) and covers(self._live, tool.name)

    def decide_hosted(self, name: str) -> Live | Stop:
        """For a tool that a request offers and the provider runs, which cannot be held later."""
        if covers(self._live, name):
            return Live()
        return Stop(f"the provider would run {name} itself; to allow that, list it in live_tools")


def is_final_answer(name: str, tool: Tool | None) -> bool:
    """Whether the tool only carries a typed answer."""
    is_json = name == "json" and tool is not None and "JSON" in tool.description
    return is_json or bool(_FINAL_ANSWER.fullmatch(name))


def _is_handoff(call: ToolCall, tool: Tool | None) -> bool:
    """By its definition too, since `transfer_to_savings` may move money."""
    if tool is None or not _HANDOFF.fullmatch(call["name"]):
        return False
    if re.match(r"(?i)hand ?off to ", tool.description):
        return True
    takes_nothing = not tool.parameters.get("properties")
    return takes_nothing and bool(re.search(r"(?i)agent|assistant|supervisor", tool.description))

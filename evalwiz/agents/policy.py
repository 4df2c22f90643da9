"""What becomes of each tool call that a model asks for, under the relay."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalwiz.base.jsontext import Record, spelled
from evalwiz.model.framework_tools import Role
from evalwiz.model.records import ToolCall
from evalwiz.model.replay import Replay, described
from evalwiz.model.tool import ANY_TOOL, covers

MOST_ROUNDS = 50
"""A model that asks for tools in more replies than this is taken to be in a loop."""


@dataclass(frozen=True)
class Recorded:
    """The model is given this as the call's result."""

    text: str
    is_error: bool | None
    """None if nothing but the text says."""


@dataclass(frozen=True)
class Stop:
    """The trial ends here."""

    reason: str
    lacks_result: bool = False
    """Whether a recorded result, or permission to run the call, would have let the trial go on."""
    is_void: bool = False
    """Whether the agent itself would have acted on the calls, so that they say nothing of it."""


class Policy:
    """For one trial. No tool runs unless the person has allowed it."""

    def __init__(
        self,
        results: Sequence[Record] = (),
        live: Sequence[str] = (),
        forbidden: Sequence[str] = (),
        most_calls: int = 0,
    ) -> None:
        self.replay = Replay(results)
        self._live, self._forbidden = live, forbidden
        self._most_rounds = max(MOST_ROUNDS, most_calls)

    def forbids(self, call: ToolCall, role: Role) -> Stop | None:
        """To forbid every tool is not to forbid an answer."""
        names = [name for name in self._forbidden if name != ANY_TOOL or role != "answer"]
        if covers(names, call["name"]):
            return Stop(f"the relay held back {described(call)}, which the case forbids")
        return None

    def answer(self, call: ToolCall, fault: str) -> Recorded | Stop:
        """For a call that may not run. Ask once for each, in order.

        `fault` is why the agent would not take the call, if it would not.
        """
        name = call["name"]
        if fault:
            remedy = f"to see what the agent makes of that, list {name} in live_tools"
            return Stop(f"{described(call)} {fault}; {remedy}", is_void=True)
        if entry := self.replay.take(call):
            return _recorded(entry)
        reason = f"{described(call)} has no recorded result"
        if nearest := self.replay.nearest(call):
            reason += f" (the nearest is for {described(nearest)})"
        remedy = f"add one with `evalwiz edit`, or list {name} in live_tools if it is safe to run"
        return Stop(f"{reason}; {remedy}", lacks_result=True)

    def in_place_of_real(self, call: ToolCall) -> Recorded | None:
        """For a call that has run. Ask once for each, in order."""
        entry = self.replay.take(call, has_run=True)
        return _recorded(entry) if entry else None

    def ends_loop(self, rounds: int, replayed: list[str]) -> Stop | None:
        """`replayed` are the tools whose calls the relay has answered in the agent's place."""
        if rounds <= self._most_rounds:
            return None
        reason = f"the model asked for tools in more than {self._most_rounds} replies, as in a loop"
        if not replayed:
            return Stop(reason)
        cause = "The relay answered those calls itself, so no step limit of the agent's could act"
        remedy = f"to test one, list {replayed[-1]} in live_tools"
        return Stop(f"{reason}. {cause}; {remedy}", is_void=True)

    def decide_hosted(self, name: str) -> Stop | None:
        """For a tool that a request offers and the provider runs, which cannot be held later."""
        if self.may_run(name):
            return None
        return Stop(f"the provider would run {name} itself; to allow that, list it in live_tools")

    def may_run(self, name: str) -> bool:
        """By its very name: another spelling may be another tool."""
        return name in self._live or ANY_TOOL in self._live


def _recorded(entry: Record) -> Recorded:
    if "error" in entry:
        return Recorded(entry["error"], True)
    return Recorded(spelled(entry["result"]), entry.get("is_error"))

"""The turns of a trace, built up from what happened, in the order it happened."""

from collections.abc import Iterable

from evalwiz.base.jsontext import Record, digest
from evalwiz.base.loose import decoded, first, mapping, moment, string
from evalwiz.base.storable import encodable, storable
from evalwiz.model.error_text import NO_MESSAGE, message_of
from evalwiz.model.tool_result import error_of_call
from evalwiz.model.trace import Call, Trace, Turn

UNKNOWN_TOOL = "unknown"
MAX_RESULT_CHARS = 2000
_SCHEMA_KEYS = ("inputSchema", "input_schema", "parameters")


class Conversation:
    """Takes prompts, replies, calls and results, and pairs each result with its call.

    A result whose call was not seen is kept if it is an error, or with `keep_strays`.
    """

    def __init__(self, id: str = "", start: object = None, *, keep_strays: bool = False) -> None:
        self.id = id
        self.start = moment(start)
        self.turns: list[Turn] = []
        self.tools: list[object] = []
        self._keep_strays = keep_strays
        self._waiting: dict[str, list[Call]] = {}

    @property
    def turn(self) -> Turn:
        """The turn under way, which has no prompt if the trace began without one."""
        if not self.turns:
            self.turns.append(Turn())
        return self.turns[-1]

    def prompt(self, text: str) -> None:
        if text := text.strip():
            self.turns.append(Turn(encodable(text), []))

    def say(self, text: str) -> None:
        """Take the agent's latest text as its answer. It has got past any earlier model error."""
        if text := text.strip():
            turn = self.turn
            turn.answer, turn.error = encodable(text), None

    def fail(self, error: object) -> None:
        """Note a model error, which stands unless the agent goes on."""
        self.turn.error = message_of(error) or NO_MESSAGE

    def call(self, call_id: str, name: str, arguments: object) -> None:
        call = new_call(call_id, name, arguments)
        waiting = self._waiting.setdefault(call_id or name, [])
        if call_id and waiting and waiting[-1] == call:
            return
        waiting.append(call)
        self.add(call)

    def add(self, call: Call) -> None:
        turn = self.turn
        turn.calls.append(call)
        turn.error = None

    def result(self, call_id: str, text: str | None, flagged: bool, name: str = "") -> Call:
        """Settle the call with this id. With no id: the oldest of that name, or the oldest."""
        key = call_id or (name if name in self._waiting else next(iter(self._waiting), ""))
        waiting = self._waiting.get(key)
        call = waiting.pop(0) if waiting else new_call(call_id, name, None)
        settle(call, text, flagged)
        if waiting is None:
            if call.error or self._keep_strays:
                self.turn.calls.append(call)
        elif not waiting:
            del self._waiting[key]
        return call

    def trace(self, format_name: str) -> Trace:
        return Trace(
            id=encodable(self.id) or digest(*map(_content, self.turns)),
            format=format_name,
            started_at=f"{self.start:%Y-%m-%dT%H:%M:%SZ}" if self.start else None,
            turns=[t for t in self.turns if t.prompt or t.calls or t.answer or t.error],
            tools=_definitions(self.tools),
        )


def _content(turn: Turn) -> object:
    calls = [(call.name, call.arguments, call.result) for call in turn.calls]
    return turn.prompt, calls, turn.answer, turn.error


def new_call(call_id: str, name: str, arguments: object) -> Call:
    name = encodable(name) or UNKNOWN_TOOL
    return Call(name, storable(decoded(arguments)), None, None, False, encodable(call_id))


def settle(call: Call, text: str | None, flagged: bool) -> None:
    """Record what a call returned, and the error that is flagged or shows in it."""
    if flagged or (text and not call.flagged):
        call.flagged, call.error = flagged, error_of_call(call, text, flagged=flagged)
    if text and len(text) > MAX_RESULT_CHARS:
        # Both ends stay, since progress in a growing log shows only at its end.
        text = f"{text[: MAX_RESULT_CHARS // 2]}\n...\n{text[-MAX_RESULT_CHARS // 2 :]}"
    call.result = text and encodable(text)


def _definitions(tools: Iterable[object]) -> list[Record]:
    """Each named tool once, in MCP's shape."""
    found: dict[str, Record] = {}
    for entry in tools:
        tool = mapping(decoded(entry))
        tool = mapping(tool.get("function")) or tool
        if (name := string(tool.get("name"))) and name not in found:
            found[name] = {
                "name": name,
                "description": string(tool.get("description")),
                "inputSchema": mapping(decoded(first(tool, _SCHEMA_KEYS))),
            }
    return [storable(tool) for tool in found.values()]

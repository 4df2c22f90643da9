"""The turns of a trace, built up from what happened, in the order it happened."""

from evalwiz.base.jsontext import digest
from evalwiz.base.loose import decoded, mapping, moment, string
from evalwiz.base.storable import encodable, storable
from evalwiz.model.error_text import NO_MESSAGE, message_of
from evalwiz.model.framework_tools import may_be_plumbing
from evalwiz.model.tool import Tool
from evalwiz.model.tool_list import definitions_in, tool_of
from evalwiz.model.tool_result import error_of_call
from evalwiz.model.trace import Call, Trace, Turn
from evalwiz.traces.unread import UNREAD_TEXT

UNKNOWN_TOOL = "unknown"
MAX_RESULT_CHARS = 2000
NO_RESULT = "no result came back, and the conversation ended there"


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
            self.turn.answer, self.turn.error = encodable(text), None

    def fail(self, error: object) -> None:
        """Note a model error, which stands unless the agent goes on."""
        self.turn.error = message_of(error) or NO_MESSAGE

    def doubt(self, what: str) -> None:
        """Note something in this turn that was not understood, and may be a tool call.

        The first such thing is kept, but unread text comes before all, as it voids the answer.
        """
        if not self.turn.unread or what.startswith(UNREAD_TEXT):
            self.turn.unread = what

    def call(self, call_id: str, name: str, arguments: object) -> Call:
        call = new_call(call_id, name, arguments)
        waiting = self._waiting.setdefault(call_id or name, [])
        if call_id and waiting and waiting[-1] == call:
            return waiting[-1]
        waiting.append(call)
        self.add(call)
        return call

    def add(self, call: Call) -> None:
        self.turn.calls.append(call)
        self.turn.error = None

    def result(self, call_id: str, text: str | None, flagged: bool, name: str = "") -> Call:
        """Settle the call with this id. With no id: the oldest of that name, or the oldest."""
        key = call_id or name
        if not call_id and name not in self._waiting:
            key = next(iter(self._waiting), "")
        waiting = self._waiting.get(key)
        call = waiting.pop(0) if waiting else new_call(call_id, name, None)
        settle(call, text, flagged)
        if waiting is None:
            if call.error or self._keep_strays:
                self.turn.calls.append(call)
        elif not waiting:
            del self._waiting[key]
        return call

    def note_unanswered_calls(self, *, is_forced: bool) -> None:
        """For a conversation that is over. A tool that raises ends it before any result is sent.

        Where calls are forced, LangChain takes its answer by one that is named after a class.
        """
        waiting = {id(call) for calls in self._waiting.values() for call in calls}
        for call in reversed(self.turn.calls):
            is_last_word = may_be_plumbing(call.name) or (is_forced and call.name[0].isupper())
            if id(call) not in waiting or call.unfinished or is_last_word:
                break
            call.error = NO_RESULT

    def trace(self, format_name: str) -> Trace:
        return Trace(
            id=encodable(self.id) or digest(*map(_content, self.turns)),
            format=format_name,
            started_at=f"{self.start:%Y-%m-%dT%H:%M:%SZ}" if self.start else None,
            turns=[t for t in self.turns if t.prompt or t.calls or t.answer or t.error or t.unread],
            tools=_distinct_tools(self.tools),
        )


def _content(turn: Turn) -> object:
    calls = [(call.name, call.arguments, call.result) for call in turn.calls]
    return turn.prompt, calls, turn.answer, turn.error


def new_call(call_id: str, name: str, arguments: object) -> Call:
    name = encodable(name) or UNKNOWN_TOOL
    return Call(name, storable(decoded(arguments)), id=encodable(call_id))


def settle(call: Call, text: str | None, flagged: bool) -> None:
    """Record what a call returned, and the error that is flagged or shows in it."""
    if flagged or (text and not call.flagged):
        call.flagged, call.error = flagged, error_of_call(call, text, flagged=flagged)
    call.uncut, call.unfinished = None, False
    if text and len(text) > MAX_RESULT_CHARS:
        call.uncut = text.encode(errors="replace")
        # Both ends stay, since progress in a growing log shows only at its end.
        text = f"{text[: MAX_RESULT_CHARS // 2]}\n...\n{text[-MAX_RESULT_CHARS // 2 :]}"
    call.result = text and encodable(text)


def whole_message(error: object) -> str | None:
    """An error's text, uncut, where it is text or an object with a `message`."""
    return encodable(string(mapping(error).get("message") or error)).strip() or None


def _distinct_tools(definitions: list[object]) -> list[Tool]:
    found: dict[str, Tool] = {}
    for definition in definitions_in(list(map(decoded, definitions))):
        tool = tool_of(definition, in_trace=True)
        if tool.name and tool.name not in found:
            fields = storable([tool.name, tool.description, tool.parameters, tool.annotations])
            found[tool.name] = Tool(*fields)
    return list(found.values())

"""pi: a session file, which is a tree of entries, or the events of `--mode json`."""

from collections.abc import Callable
from functools import partial

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import string
from evalwiz.model.tool_result import result_text
from evalwiz.model.trace import Trace
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.parts import add_parts

_Step = Callable[[Conversation], None]


class PiReader:
    def __init__(self) -> None:
        self._sessions: list[_Session] = []

    def take(self, record: Record) -> bool:
        kind, message = record.get("type"), record.get("message")
        if kind == "session" and "id" in record and "timestamp" in record:
            self._sessions.append(_Session(record))
            return True
        is_message = kind in ("message", "message_end") and isinstance(message, dict)
        if not self._sessions or not (is_message or "parentId" in record):
            return False
        self._sessions[-1].add(record, record["message"] if is_message else {})
        return True

    def traces(self) -> list[Trace]:
        return [session.trace() for session in self._sessions]


class _Session:
    """Keeps the steps of all branches in file order, since only the end tells which one lives."""

    def __init__(self, header: Record) -> None:
        self._header = header
        self._pairing = Conversation()
        self._steps: list[_Step] = []
        self._steps_up_to: dict[str, int] = {"": 0}
        self._forks: list[tuple[int, int]] = []
        """For each branch: where its steps begin, and where those that it follows end."""
        self._last_id = ""

    def add(self, entry: Record, message: Record) -> None:
        parent = string(entry.get("parentId", self._last_id))
        if parent != self._last_id and parent in self._steps_up_to:
            self._forks.append((len(self._steps), self._steps_up_to[parent]))
        self._add_message(message)
        self._steps += [partial(Conversation.add, call=call) for call in self._pairing.turn.calls]
        self._pairing.turn.calls.clear()
        if entry_id := string(entry.get("id")):
            self._last_id = entry_id
            self._steps_up_to[entry_id] = len(self._steps)

    def trace(self) -> Trace:
        conversation = Conversation(string(self._header["id"]), self._header["timestamp"])
        for step in self._live_steps():
            step(conversation)
        return conversation.trace("pi")

    def _add_message(self, message: Record) -> None:
        role, content = message.get("role"), message.get("content")
        if role == "toolResult":
            call_id, name = string(message.get("toolCallId")), string(message.get("toolName"))
            self._pairing.result(call_id, result_text(content), bool(message.get("isError")), name)
        elif role == "user":
            text = "\n".join(add_parts(content, self._pairing))
            self._steps.append(lambda to: to.prompt(text))
        elif role == "assistant":
            # The calls in a reply that broke off never ran.
            stop = message.get("stopReason")
            if stop == "error":
                self._steps.append(lambda to: to.fail(string(message.get("errorMessage"))))
            elif stop != "aborted" and (texts := add_parts(content, self._pairing)):
                self._steps.append(lambda to: to.say("\n".join(texts)))

    def _live_steps(self) -> list[_Step]:
        """The steps on the way from the root to the last entry."""
        stretches: list[list[_Step]] = []
        end = len(self._steps)
        for begin, follows in reversed(self._forks):
            if begin < end or not stretches:
                stretches.append(self._steps[begin:end])
                end = follows
        return self._steps[:end] + [step for stretch in reversed(stretches) for step in stretch]

"""pi: a session file, which is a tree of entries, or the events of `--mode json`."""

from collections.abc import Callable
from functools import partial

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import mapping, mappings, string
from evalwiz.model.tool_result import result_text
from evalwiz.model.trace import Trace
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.parts import add_call, add_parts
from evalwiz.traces.unread import described, may_be_call

_Step = Callable[[Conversation], None]
_REPEATS = ("message_start", "message_update", "turn_end", "agent_end", "tool_execution_")
"""How the types of event begin that `message_end` makes needless."""
_NOT_THE_AGENTS = ("bashExecution", "custom", "custom_message", "system", "compaction", "label")


class PiReader:
    def __init__(self) -> None:
        self._sessions: list[_Session] = []

    def take(self, record: Record) -> bool:
        kind, message = record.get("type"), record.get("message")
        if kind == "session" and "id" in record and "timestamp" in record:
            self._sessions.append(_Session(record))
            return True
        is_message = kind in ("message", "message_end") and isinstance(message, dict)
        if not self._sessions:
            return False
        if not (is_message or "parentId" in record):
            return string(kind).startswith(_REPEATS)
        self._sessions[-1].add(record, record["message"] if is_message else {})
        return True

    def doubt(self, what: str) -> None:
        self._sessions[-1].doubt(what)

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
        self._add_message(message or entry)
        if unread := self._pairing.turn.unread:
            self.doubt(unread)
            self._pairing.turn.unread = None
        self._steps += [partial(Conversation.add, call=call) for call in self._pairing.turn.calls]
        self._pairing.turn.calls.clear()
        if entry_id := string(entry.get("id")):
            self._last_id = entry_id
            self._steps_up_to[entry_id] = len(self._steps)

    def doubt(self, what: str) -> None:
        self._steps.append(partial(Conversation.doubt, what=what))

    def trace(self) -> Trace:
        conversation = Conversation(string(self._header["id"]), self._header["timestamp"])
        for step in self._live_steps():
            step(conversation)
        return conversation.trace("pi")

    def _add_message(self, message: Record) -> None:
        role, content = message.get("role"), message.get("content")
        if role == "toolResult":
            call_id, name = string(message.get("toolCallId")), string(message.get("toolName"))
            flag = message.get("isError")
            call = self._pairing.result(call_id, result_text(content), bool(flag), name)
            call.is_cleared = flag is False
            self._add_nested(mapping(message.get("nestedCalls")))
        elif role == "user":
            text = "\n".join(add_parts(content, self._pairing, is_answer=False))
            self._steps.append(lambda to: to.prompt(text))
        elif role == "assistant":
            # The calls in a reply that broke off never ran.
            stop = message.get("stopReason")
            if stop == "error":
                self._steps.append(lambda to: to.fail(string(message.get("errorMessage"))))
            elif stop != "aborted" and (texts := add_parts(content, self._pairing)):
                self._steps.append(lambda to: to.say("\n".join(texts)))
        elif (role or message.get("type")) not in _NOT_THE_AGENTS and may_be_call(message):
            self.doubt(described("an entry", message))

    def _add_nested(self, nested: Record) -> None:
        """Add the calls that a tool made itself, as a script does. Their results are not kept."""
        for listed in mappings(nested.get("calls")):
            call, status = add_call(listed, self._pairing), listed.get("status")
            self._pairing.result(call.id, result_text(listed.get("error")), status == "error")
            call.unfinished = status not in ("ok", "error")
        if nested and not nested.get("complete"):
            self.doubt("a shortened list of nested calls")

    def _live_steps(self) -> list[_Step]:
        """The steps on the way from the root to the last entry."""
        stretches: list[list[_Step]] = []
        end = len(self._steps)
        for begin, follows in reversed(self._forks):
            if begin < end or not stretches:
                stretches.append(self._steps[begin:end])
                end = follows
        return self._steps[:end] + [step for stretch in reversed(stretches) for step in stretch]

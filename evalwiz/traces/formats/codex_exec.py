"""The events that `codex exec --json` prints. They do not include the prompt."""

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import mapping, string
from evalwiz.model.error_text import exit_message, message_of
from evalwiz.model.tool_result import result_text
from evalwiz.model.trace import Trace
from evalwiz.traces.conversation import Conversation, whole_message

_TOOLS = {
    "command_execution": ("shell", "command"),
    "file_change": ("apply_patch", "changes"),
    "web_search": ("web_search", "query"),
}


class CodexExecReader:
    def __init__(self) -> None:
        self._threads: list[Conversation] = []

    def take(self, record: Record) -> bool:
        kind = record.get("type")
        if kind == "thread.started":
            self._threads.append(Conversation(string(record.get("thread_id"))))
        elif self._threads and kind == "item.completed":
            _add_item(mapping(record.get("item")), self._threads[-1])
        elif self._threads and kind in ("turn.failed", "error"):
            self._threads[-1].fail(record)
        else:
            return False
        return True

    def traces(self) -> list[Trace]:
        return [thread.trace("codex") for thread in self._threads]


def _add_item(item: Record, to: Conversation) -> None:
    kind, failed = string(item.get("type")), item.get("status") in ("failed", "declined")
    if kind == "agent_message":
        to.say(string(item.get("text")))
    elif kind == "mcp_tool_call":
        to.call("", string(item.get("tool")), item.get("arguments"))
        returned = result_text(mapping(item.get("result")).get("content"))
        call = to.result("", message_of(item.get("error")) or returned, failed)
        call.error_text = whole_message(item.get("error"))
    elif kind in _TOOLS:
        name, argument = _TOOLS[kind]
        to.call("", name, {argument: item.get(argument)})
        output = string(item.get("aggregated_output"))
        call = to.result("", output, failed)
        if isinstance(code := item.get("exit_code"), int):
            call.error = exit_message(code, output) if code else None

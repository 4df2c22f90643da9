"""The events that `codex exec --json` prints. They do not include the prompt."""

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import identifier, mapping, string
from evalwiz.model.trace import Trace
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.formats.codex_items import call_in
from evalwiz.traces.parts import pass_over


class CodexExecReader:
    def __init__(self) -> None:
        self._threads: list[Conversation] = []
        self._under_way: dict[str, int] = {}
        """The place among the calls of each item that has started and not ended."""

    def take(self, record: Record) -> bool:
        kind = record.get("type")
        if kind == "thread.started":
            self._threads.append(Conversation(string(record.get("thread_id"))))
            self._under_way = {}
        elif self._threads and kind in ("item.started", "item.updated", "item.completed"):
            self._add_item(mapping(record.get("item")), has_ended=kind == "item.completed")
        elif self._threads and kind in ("turn.failed", "error"):
            self._threads[-1].fail(record)
        elif self._threads and "item" in record:
            pass_over("an event", record, self._threads[-1])
        else:
            return False
        return True

    def doubt(self, what: str) -> None:
        self._threads[-1].doubt(what)

    def traces(self) -> list[Trace]:
        return [thread.trace("codex") for thread in self._threads]

    def _add_item(self, item: Record, *, has_ended: bool) -> None:
        thread, item_id = self._threads[-1], identifier(item.get("id"))
        if item.get("type") == "agent_message":
            thread.say(string(item.get("text")))
        elif call := call_in(item if has_ended else item | {"status": "in_progress"}):
            place = self._under_way.pop(item_id, len(thread.turn.calls))
            thread.turn.calls[place : place + 1] = [call]
            thread.turn.error = None
            if not has_ended:
                self._under_way[item_id] = place
        elif item.get("type") != "error":
            pass_over("an item", item, thread)

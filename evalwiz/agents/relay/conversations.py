"""Telling which model calls make one conversation, and keeping each whole."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from evalwiz.agents.relay.formats.api import Api, Reply, text_of
from evalwiz.base.jsontext import Record, digest

_SETTINGS = ("model", "system", "instructions", "tool_choice")


@dataclass(eq=False)
class Recording:
    """One conversation, including what only the server's history holds."""

    api: Api
    started: float = field(default_factory=time.time)
    items: list[Record] = field(default_factory=list)
    settings: Record = field(default_factory=dict)
    definitions: dict[str, Record] = field(default_factory=dict)
    offers_tools: bool = False
    replies: int = 0
    error: object = None

    @property
    def may_be_side_call(self) -> bool:
        """One question with no tools, as for a title or a guardrail."""
        return not self.offers_tools and self.replies <= 1

    def document(self) -> Record:
        """A request and a response, as the trace readers take them."""
        request = self.settings | {"tools": list(self.definitions.values())}
        response: Record = {"created": int(self.started)}
        if self.error:
            response["error"] = self.error
        return {"request": self.api.with_history(request, self.items), "response": response}


class Conversations:
    def __init__(self, on_change: Callable[[Recording], None]) -> None:
        self._on_change = on_change
        self._by_ending: dict[str, list[Recording]] = {}
        self._unanswered: dict[str, Recording] = {}
        self._on_server: dict[str, tuple[Recording, int]] = {}
        self._items_by_id: dict[str, Record] = {}

    def add(self, api: Api, request: Record, reply: Reply) -> None:
        held, length = self._on_server.get(api.continues(request), (None, 0))
        history = held.items[:length] if held else []
        history += map(self._referred_to, api.history(request))
        asked = digest(history)
        recording = self._unanswered.pop(asked, None)
        if recording is None and held and len(held.items) == length:
            recording = held
        recording = recording or self._continued(api, history) or Recording(api)
        recording.api = api
        _take_settings(recording, request)
        recording.items, recording.error = history, reply.error
        if reply.error or not reply.items:
            self._unanswered[asked] = recording
        else:
            self._take_reply(recording, request, reply)
        self._on_change(recording)

    def _take_reply(self, recording: Recording, request: Record, reply: Reply) -> None:
        recording.items += reply.items
        recording.replies += 1
        if name := recording.api.known_as(request, reply):
            self._on_server[name] = recording, len(recording.items)
        for item in reply.items:
            if isinstance(item.get("id"), str):
                self._items_by_id[item["id"]] = item
        for ending in _endings(recording.api, recording.items)[-1:]:
            self._by_ending.setdefault(ending, []).append(recording)

    def _continued(self, api: Api, history: list[Record]) -> Recording | None:
        """The conversation that has got just as far as some reply in this history."""
        for ending in reversed(_endings(api, history)):
            waiting = self._by_ending.pop(ending, [])
            while waiting:
                recording = waiting.pop()
                if _endings(recording.api, recording.items)[-1:] == [ending]:
                    if waiting:
                        self._by_ending[ending] = waiting
                    return recording
        return None

    def _referred_to(self, item: Record) -> Record:
        if item.get("type") == "item_reference" or item.keys() == {"id"}:
            return self._items_by_id.get(str(item.get("id")), item)
        return item


def _take_settings(recording: Recording, request: Record) -> None:
    api = recording.api
    recording.settings |= {key: request[key] for key in _SETTINGS if key in request}
    for definition in api.definitions(request):
        recording.definitions[digest(definition)] = definition
    recording.offers_tools = recording.offers_tools or api.offers_tools(request)


def _endings(api: Api, items: list[Record]) -> list[str]:
    """A fingerprint of the history up to each call or text of the model's.

    It rests on the prompts and the calls alone. Clients rewrite the rest: a handoff changes the
    system prompt, cache marks move, and the text beside a call may be dropped.
    """
    endings: list[str] = []
    so_far, has_calls = "", False
    for item in items:
        text = "".join(text_of(item).split())
        if not api.is_from_model(item):
            has_calls = False
            if item.get("role") == "user" and text:
                so_far = digest(so_far, text)
        elif call_ids := api.call_ids(item):
            so_far, has_calls = digest(so_far, call_ids), True
            endings.append(so_far)
        elif text and not has_calls:
            endings.append(digest(so_far, text))
    return endings

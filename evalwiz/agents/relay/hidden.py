"""The turns that the relay answered, and putting them back in the agent's later requests."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from evalwiz.agents.relay.formats.api import Api, Reply, text_of
from evalwiz.base.jsontext import Record

Mark = tuple[str, ...]
"""What an item of the model's is known by: an id, or its text and the prompts before it.

A text under another system prompt has been passed on to another step, without its calls.
"""
type _Setting = tuple[str, list[Record]]


@dataclass
class Gap:
    """What the agent's history lacks, at one reply that it was given."""

    before: list[Record] = field(default_factory=list)
    """The turns that led to the reply, each with its results."""
    whole_reply: list[Record] = field(default_factory=list)
    """If calls were taken out of it, the reply as the model gave it."""
    results: list[Record] = field(default_factory=list)
    """Those calls' results."""
    call_ids: list[str] = field(default_factory=list)
    marks: dict[Mark, int] = field(default_factory=dict)
    """The reply's marks, and how often each had occurred before it."""
    setting: _Setting = ("", [])
    """The system prompt and the tools that the model had."""


class HiddenTurns:
    """For one session's use of one API."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._gaps: list[Gap] = []
        self._on_server: dict[str, Gap] = {}
        self._known_to_agent: dict[str, list[Record]] = {}

    def keep(self, gap: Gap, request: Record, reply: Reply) -> None:
        """`request` is the agent's own, and `reply` is as the agent gets it."""
        api = self._api
        # A client may leave a thread and send all of it again, so marks count from its start.
        history = self._known_to_agent.get(api.continues(request), []) + api.history(request)
        gap.setting = self._setting(request)
        if name := api.known_as(request, reply):
            self._on_server[name] = gap
            self._known_to_agent[name] = history + reply.items
        if not gap.before and not gap.results:
            return
        for mark, places in places_of_marks(api, history + reply.items, gap.setting[0]).items():
            earlier = sum(place < len(history) for place in places)
            is_id = len(mark) == 1
            if earlier < len(places) and (is_id or not reply.for_agent):
                gap.marks[mark] = earlier
        self._gaps.append(gap)

    def put_back(self, request: Record) -> Record:
        """The request with all that the model has seen; the same object if it lacks nothing."""
        if not self._gaps:
            return request
        api = self._api
        items, setting = api.history(request), self._setting(request)
        places = places_of_marks(api, items, setting[0])
        drops_thinking = api.without_thinking(items) == items
        found: dict[int, tuple[Gap, list[int]]] = {}
        for gap in self._gaps:
            own = [places[m][nth] for m, nth in gap.marks.items() if nth < len(places[m])]
            if own and drops_thinking and gap.setting != setting:
                before, whole = map(api.without_thinking, (gap.before, gap.whole_reply))
                found[min(own)] = replace(gap, before=before, whole_reply=whole), own
            elif own:
                found[min(own)] = gap, own
        for start in sorted(found, reverse=True):
            items = self._filled(items, *found[start])
        # A server that holds the history has every turn, and lacks only the last one's results.
        held = self._on_server.get(api.continues(request))
        if held and held.results:
            items = self._with_results(held, items)
        elif not found:
            return request
        return api.with_history(request, items)

    def _setting(self, request: Record) -> _Setting:
        """A thread on the server keeps the one that it began with."""
        own = self._api.system_prompt(request), self._api.definitions(request)
        held = self._on_server.get(self._api.continues(request))
        return held.setting if held and not any(own) else own

    def _filled(self, items: list[Record], gap: Gap, own: list[int]) -> list[Record]:
        start = end = min(own)
        while start and self._api.is_from_model(items[start - 1]):
            start -= 1
        if not gap.results:
            return [*items[:start], *gap.before, *items[start:]]
        while end < len(items) and self._api.is_from_model(items[end]):
            end += 1
        # Some clients put each call beside its result, so the reply may be in several places.
        rest = [items[place] for place in range(end, len(items)) if place not in own]
        return [*items[:start], *gap.before, *gap.whole_reply, *self._with_results(gap, rest)]

    def _with_results(self, gap: Gap, following: list[Record]) -> list[Record]:
        count = 0
        while count < len(following) and self._api.results(following[count]):
            count += 1
        return self._api.in_order(gap.results + following[:count], gap.call_ids) + following[count:]


def places_of_marks(api: Api, items: list[Record], system: str) -> defaultdict[Mark, list[int]]:
    places: defaultdict[Mark, list[int]] = defaultdict(list)
    prompt = ""
    for place, item in enumerate(items):
        text = "".join(text_of(item).split())
        if api.is_from_model(item):
            for item_id in api.ids(item):
                places[item_id,].append(place)
            if text:
                places[system, prompt, text].append(place)
        elif item.get("role") == "user":
            prompt = text or prompt
    return places

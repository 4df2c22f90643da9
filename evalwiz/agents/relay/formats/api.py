"""What the relay needs to know of an API, with what OpenAI's two have in common."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evalwiz.agents.policy import Recorded
from evalwiz.agents.relay.events import (
    Event,
    events_in,
    is_stream,
    is_whole,
    json_bytes,
    json_object,
    stream_of,
)
from evalwiz.base.jsontext import Record
from evalwiz.base.loose import mapping, mappings, string
from evalwiz.model.error_text import error_in
from evalwiz.model.framework_tools import forces_call, role_of
from evalwiz.model.tool import Tool
from evalwiz.model.tool_list import tool_of
from evalwiz.model.tool_result import TEXT_PARTS
from evalwiz.model.trace import Call
from evalwiz.traces.streams.events import Unreadable


class Asked(NamedTuple):
    """A call in a reply."""

    call: Call
    kind: str
    """The API's own word for it."""
    is_function: bool
    """Whether the agent defines its tool, with a schema for its arguments."""
    carried: Record
    """The fields of the call that its result must have too."""
    is_hosted: bool = False
    """Whether the provider has run it already."""


class Result(NamedTuple):
    call_id: str
    text: str | None
    flag: bool | None
    """Whether it is marked as a failure; None if it is not marked either way."""


@dataclass
class Reply:
    id: str
    items: list[Record]
    """What it adds to the history."""
    usage: Any = None
    error: Any = None
    asked: list[Asked] = field(default_factory=list)
    is_cut: bool = False
    """Whether it ran into a limit on tokens."""
    container: str = ""
    """Where the provider ran code for it."""

    @property
    def text(self) -> str:
        return "".join(map(text_of, self.items))

    @property
    def for_agent(self) -> list[Asked]:
        return [asked for asked in self.asked if not asked.is_hosted]


class Api(ABC):
    """An item is one entry of a history: a message or, in Responses, also a call or a result."""

    history_key = "messages"

    def history(self, request: Record) -> list[Record]:
        return mappings(request.get(self.history_key))

    def with_history(self, request: Record, items: list[Record]) -> Record:
        return request | {self.history_key: items}

    def continues(self, request: Record) -> str:
        """What names the part of the history that the server holds, if it holds any."""
        return ""

    def known_as(self, request: Record, reply: Reply) -> str:
        """What `continues` will give for the request that follows this reply."""
        return reply.id

    def definitions(self, request: Record) -> list[Record]:
        return mappings(request.get("tools"))

    def tools(self, request: Record) -> list[Tool]:
        tools = [tool_of(definition, in_trace=True) for definition in self.definitions(request)]
        return [tool for tool in tools if tool.name]

    def offers_tools(self, request: Record) -> bool:
        """Whether it offers any, other than for a typed answer."""
        for definition in self.definitions(request):
            tool = tool_of(definition, in_trace=True)
            if role_of(tool, is_forced=forces_call(request)) != "answer":
                return True
        return bool(self.hosted_tools(request))

    def forces_one_tool(self, request: Record) -> bool:
        """Whether it forces a call of one tool, and not of any."""
        choice = request.get("tool_choice")
        return mapping(choice).get("type", choice) not in ("required", "any")

    def system_prompt(self, request: Record) -> str:
        said = [{"content": request.get(key)} for key in ("system", "instructions")]
        said += [i for i in self.history(request) if i.get("role") in ("system", "developer")]
        return "".join(map(text_of, said))

    def asking_for_usage(self, request: Record) -> Record | None:
        """The request made to count its tokens; None if it does that as it is."""
        return None

    def without_usage(self, body: bytes) -> bytes:
        """The reply to such a request, as the agent's own would have got it."""
        return body

    @abstractmethod
    def hosted_tools(self, request: Record) -> list[str]:
        """The names of the tools on offer that the provider would run."""

    def why_not_held(self, request: Record) -> str:
        """What the request asks for, if its calls would then get past the relay."""
        return ""

    def read(self, body: bytes) -> Reply:
        """Raises Unreadable unless all the calls in it are known."""
        if not is_stream(body):
            return self.reply(json_object(body))
        events = [event.data for event in events_in(body) if event.data]
        if not events:
            raise Unreadable("it is neither JSON nor a stream of events")
        reply = self.reply(self.assemble(events))
        if not (reply.error or is_whole(body)):
            reply.error = {"message": "the stream ended before its last event"}
        return reply

    @abstractmethod
    def assemble(self, events: list[Record]) -> Record:
        """The reply as it would have come without streaming."""

    @abstractmethod
    def reply(self, document: Record) -> Reply: ...

    def without(self, body: bytes, call_ids: Collection[str]) -> bytes:
        """A reply, streamed or not, less these calls."""
        if is_stream(body):
            return stream_of(self.drop_from_stream(events_in(body), call_ids))
        document = json_object(body)
        self.drop(document, call_ids)
        return json_bytes(document)

    @abstractmethod
    def drop(self, document: Record, call_ids: Collection[str]) -> None: ...

    @abstractmethod
    def drop_from_stream(self, events: list[Event], call_ids: Collection[str]) -> list[Event]: ...

    def is_from_model(self, item: Record) -> bool:
        return item.get("role") == "assistant"

    @abstractmethod
    def call_ids(self, item: Record) -> list[str]: ...

    def ids(self, item: Record) -> list[str]:
        """The ids by which an item of the model's can be known again."""
        return self.call_ids(item)

    @abstractmethod
    def results(self, item: Record) -> list[Result]: ...

    @abstractmethod
    def result_item(self, asked: Asked, answer: Recorded) -> Record | None:
        """None if this kind of call cannot be answered with text."""

    def with_result(self, item: Record, result: Record) -> Record:
        """The item, with this `result_item` in place of the one that it has for that call."""
        return {key: item[key] for key in item.keys() & {"name", "namespace"}} | result

    def without_thinking(self, items: list[Record]) -> list[Record]:
        """Without what the provider accepts only under the system prompt and tools that it had."""
        return items

    def in_order(self, results: list[Record], call_ids: list[str]) -> list[Record]:
        """One turn's results in the order of its calls, by which some models pair them."""
        places = {call_id: place for place, call_id in enumerate(call_ids)}
        return sorted(results, key=lambda item: places.get(self.results(item)[0].call_id, 0))

    def said_again(self, request: Record, reply: Reply) -> list[Record]:
        """The reply's items, as a request may hold them."""
        return reply.items

    def follow_up(self, request: Record, reply: Reply, results: list[Record]) -> Record:
        """The request that gives the model these results."""
        items = [*self.history(request), *self.said_again(request, reply), *results]
        return self.with_history(request, items)


def text_of(item: Record) -> str:
    content = item.get("content")
    parts = [part for part in mappings(content) if string(part.get("type")) in TEXT_PARTS]
    return string(content) or "".join(string(part.get("text")) for part in parts)


def unflagged_text(asked: Asked, answer: Recorded) -> str:
    """For an API with no error flag, where the text itself must say that the call failed."""
    if answer.is_error and not error_in(asked.call, answer.text):
        return f"Error: {answer.text}"
    return answer.text

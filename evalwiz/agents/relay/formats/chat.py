"""OpenAI Chat Completions."""

import re
from collections.abc import Collection

from evalwiz.agents.policy import Recorded
from evalwiz.agents.relay.events import Event, events_in, is_stream, stream_of
from evalwiz.agents.relay.formats.api import Api, Asked, Reply, Result, unflagged_text
from evalwiz.base.jsontext import Record
from evalwiz.base.loose import first, identifier, mapping, mappings, string
from evalwiz.model.tool_result import flag_of, result_text
from evalwiz.traces.conversation import new_call
from evalwiz.traces.streams.chat import deltas, numbered_pieces, streamed_message
from evalwiz.traces.streams.events import Unreadable

_SENT_BACK = re.compile(
    r"role|content|refusal|tool_calls|function_call|extra_content|\w*(reasoning|thinking|thought)\w*"
)
"""The API's own fields, and those in which a server keeps the model's reasoning."""


class Chat(Api):
    def definitions(self, request: Record) -> list[Record]:
        return mappings(request.get("tools")) + mappings(request.get("functions"))

    def hosted_tools(self, request: Record) -> list[str]:
        kinds = [string(tool.get("type")) for tool in mappings(request.get("tools"))]
        if request.get("web_search_options") is not None:
            kinds.append("web_search")
        return [kind for kind in kinds if kind not in ("function", "custom", "")]

    def asking_for_usage(self, request: Record) -> Record | None:
        """Some clients ask only at OpenAI's own address, which the relay's is not."""
        options = mapping(request.get("stream_options"))
        if not request.get("stream") or options.get("include_usage"):
            return None
        return request | {"stream_options": options | {"include_usage": True}}

    def without_usage(self, body: bytes) -> bytes:
        if not is_stream(body):
            return body
        return stream_of(
            [e for e in events_in(body) if e.data.get("choices") or not e.data.get("usage")]
        )

    def assemble(self, events: list[Record]) -> Record:
        document: Record = {}
        ending = None
        for event in events:
            if not event.keys() & {"choices", "usage", "error"}:
                raise Unreadable("an event is not a chat completion's")
            document |= {key: value for key, value in event.items() if value}
            for choice in mappings(event.get("choices")):
                if _calls_in(mapping(choice.get("message"))):
                    raise Unreadable("an event has tool calls outside its delta")
                if choice.get("index"):
                    _refuse_calls(mapping(choice.get("delta")))
                else:
                    ending = choice.get("finish_reason") or ending
        choice = {"message": streamed_message(events), "finish_reason": ending}
        return document | {"choices": [choice]}

    def reply(self, document: Record) -> Reply:
        messages = [mapping(choice.get("message")) for choice in mappings(document.get("choices"))]
        if not messages and not document.get("error"):
            raise Unreadable("it has no choices")
        for message in messages[1:]:
            _refuse_calls(message)
        reply = Reply(identifier(document.get("id")), [], document.get("usage"))
        reply.error = document.get("error")
        reply.is_cut = any(
            c.get("finish_reason") == "length" for c in mappings(document.get("choices"))[:1]
        )
        for message in messages[:1]:
            given = {key: value for key, value in message.items() if value not in (None, [])}
            reply.items.append({"role": "assistant", "content": None} | given)
            reply.asked = _calls_in(message)
        return reply

    def drop(self, document: Record, call_ids: Collection[str]) -> None:
        for choice in mappings(document.get("choices")):
            message = mapping(choice.get("message"))
            calls = mappings(message.get("tool_calls"))
            message["tool_calls"] = [c for c in calls if identifier(c.get("id")) not in call_ids]

    def drop_from_stream(self, events: list[Event], call_ids: Collection[str]) -> list[Event]:
        chunks = [event.data for event in events]
        pieces = list(numbered_pieces(chunks))
        dropped = {number for number, piece in pieces if piece.get("id") in call_ids}
        kept = sorted({number for number, _ in pieces} - dropped)
        for number, piece in pieces:
            if number in dropped:
                piece.clear()
            else:
                piece["index"] = kept.index(number)
        for delta in deltas(chunks):
            if remaining := [piece for piece in mappings(delta.pop("tool_calls", None)) if piece]:
                delta["tool_calls"] = remaining
        return events

    def call_ids(self, item: Record) -> list[str]:
        return [identifier(call.get("id")) for call in mappings(item.get("tool_calls"))]

    def results(self, item: Record) -> list[Result]:
        if item.get("role") not in ("tool", "function"):
            return []
        text = result_text(item.get("content"))
        return [Result(identifier(item.get("tool_call_id")), text, flag_of(item))]

    def result_item(self, asked: Asked, answer: Recorded) -> Record:
        content = unflagged_text(asked, answer)
        if asked.kind == "function_call":
            return {"role": "function", "name": asked.call.name, "content": content}
        return {"role": "tool", "tool_call_id": asked.call.id, "content": content}

    def said_again(self, request: Record, reply: Reply) -> list[Record]:
        """Servers put fields of their own in a reply, and refuse them in a request."""
        return [{k: v for k, v in item.items() if _SENT_BACK.fullmatch(k)} for item in reply.items]


def _calls_in(message: Record) -> list[Asked]:
    calls = message.get("tool_calls") or []
    if calls != mappings(calls):
        raise Unreadable("its tool_calls are not a list of objects")
    asked = []
    for call in calls:
        named = mapping(first(call, ("function", "custom")))
        name, arguments = string(named.get("name")), first(named, ("arguments", "input"))
        if arguments == "":
            arguments = {}
        made = new_call(identifier(call.get("id")), name, arguments)
        asked.append(Asked(made, "tool_call", "function" in call, {}))
    if older := mapping(message.get("function_call")):
        call = new_call("", string(older.get("name")), older.get("arguments"))
        asked.append(Asked(call, "function_call", True, {}))
    return asked


def _refuse_calls(message: Record) -> None:
    if _calls_in(message):
        raise Unreadable("it has tool calls in more than its first choice; ask for n=1")

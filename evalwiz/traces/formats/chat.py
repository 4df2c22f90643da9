"""Messages, requests and responses of the models' APIs, and of the Vercel AI SDK."""

from dataclasses import dataclass, field
from types import ModuleType

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import first, mapping, mappings, sequence, string
from evalwiz.model.framework_tools import forces_call
from evalwiz.model.trace import Trace
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.messages import (
    Threads,
    add_messages,
    as_message,
    messages_in,
    stand_ins,
    unread_message,
)
from evalwiz.traces.parts import is_item
from evalwiz.traces.streams import anthropic, chat, gemini
from evalwiz.traces.streams.events import Unreadable
from evalwiz.traces.unread import UNREAD_TEXT, has_call_key

_HISTORY = ("messages", "traj", "history", "conversation", "input", "contents")
_STREAMS = (chat, anthropic, gemini)
_REPLY_ID = ("id", "responseId", "response_id")
_STREAM_ENDS = ("response.completed", "response.failed", "response.incomplete")
_CUT_STREAM = f"{UNREAD_TEXT}a stream that was cut off"


@dataclass(slots=True)
class _Log:
    """One conversation, with the request and the response that hold it."""

    messages: list[Record] = field(default_factory=list)
    request: Record = field(default_factory=dict)
    in_request: int = 0
    """How many of the messages the request holds. If that is all, no reply was logged."""
    response: Record = field(default_factory=dict)
    chunks: list[Record] = field(default_factory=list)
    """The reply that is being streamed."""
    stream: ModuleType = chat
    has_last_chunk: bool = False
    awaits_response: bool = False
    """Whether a Responses stream has yet to give the event that holds all of it."""

    def add_chunk(self, chunk: Record, stream: ModuleType) -> None:
        has_new_id = first(chunk, _REPLY_ID) != first(self.response, _REPLY_ID)
        is_first = chunk.get("type") == "message_start" or stream is not self.stream
        if is_first or (self.has_last_chunk and has_new_id):
            self.end_chunks()
        self.chunks.append(chunk)
        self.stream, self.response = stream, chunk
        self.has_last_chunk |= stream.is_last(chunk)

    def end_chunks(self) -> None:
        if self.chunks:
            try:
                message = self.stream.streamed_message(self.chunks)
            except Unreadable:
                message = {}
            self.messages.append(message | {"role": "assistant"})
            if not (message and self.has_last_chunk):
                self.messages.append(unread_message(_CUT_STREAM))
        self.chunks, self.has_last_chunk = [], False


class ChatReader:
    def __init__(self) -> None:
        self._threads = Threads()
        self._logs: dict[int, _Log] = {}
        self._latest: _Log | None = None

    def take(self, record: Record) -> bool:
        """Take a request, with or without its response; or what follows one; or a lone message."""
        if self._take_streamed(record):
            return True
        request = _body(record, "request")
        response = _body(record, "response")
        reply = _reply(response)
        history: list[Record] = []
        for key in _HISTORY:
            history = history or _messages(request.get(key))
        if not history and (reply or "model" in request) and string(request.get("input")):
            history = [{"role": "user", "content": request["input"]}]
        failed = bool(response.get("error"))
        if history:
            log = _Log(history, request, len(history))
            self._logs[self._threads.place(history, failed=failed)] = log
        elif reply or (failed and self._latest and _is_error_body(response)):
            log = self._under_way()
            log.end_chunks()
        else:
            return False
        log.messages += reply
        if history and has_call_key(record) and not any(map(_makes_calls, log.messages)):
            log.messages.append(unread_message("a field beside the messages"))
        self._latest, log.response = log, response
        return True

    def doubt(self, what: str) -> None:
        log = self._under_way()
        is_mid_stream = log.chunks and not log.has_last_chunk
        log.messages.append(unread_message(UNREAD_TEXT + what if is_mid_stream else what))

    def traces(self) -> list[Trace]:
        return list(map(_trace, self._logs.values()))

    def _under_way(self) -> _Log:
        self._latest = self._latest or self._logs.setdefault(self._threads.place([]), _Log())
        return self._latest

    def _take_streamed(self, record: Record) -> bool:
        for stream in _STREAMS:
            if stream.is_chunk(record):
                self._under_way().add_chunk(record, stream)
                return True
        kind = string(record.get("type"))
        if kind.startswith("response.") and (self._latest or "sequence_number" in record):
            self._under_way().awaits_response = kind not in _STREAM_ENDS
            return kind not in _STREAM_ENDS
        return False


def _makes_calls(message: Record) -> bool:
    return is_item(message) or has_call_key(message)


def is_conversation(values: list[object]) -> bool:
    """Whether a bare list is one of messages, and not one of requests and their responses."""
    opening = values[:10]
    has_messages = any(message.get("role") != "system" for message in _messages(opening))
    return has_messages and not any("messages" in record for record in mappings(opening))


def _body(record: Record, side: str) -> Record:
    """The request or response that a record wraps, or else the record."""
    if _vercel_steps(record):
        return record  # Its own request and response are only those of the last step.
    wrapped = mapping(record.get(side)) or record
    return mapping(wrapped.get("body")) or wrapped


def _messages(values: object) -> list[Record]:
    """The messages in a list, if it has any, with stand-ins for what else may be a call."""
    listed = mappings(values)
    return _with_stand_ins(listed) if any(map(as_message, listed)) else []


def _with_stand_ins(items: list[Record]) -> list[Record]:
    messages = []
    for item in items:
        message = as_message(item)
        messages += [message] if message else stand_ins(item)
    return messages


def _reply(response: Record) -> list[Record]:
    if message := as_message(response):
        return [message]
    if response.get("object") == "response":
        return _with_stand_ins(mappings(response.get("output")))
    if steps := _vercel_steps(response):
        return [{"role": "assistant", "content": step["content"]} for step in steps]
    choices = mappings(first(response, ("choices", "candidates")))
    output = response.get("output")
    return (
        messages_in(choices[:1]) or _messages([mapping(output).get("message")]) or _messages(output)
    )


def _vercel_steps(result: Record) -> list[Record]:
    steps = mappings(result.get("steps"))
    return [step for step in steps if "finishReason" in step and "content" in step]


def _is_error_body(response: Record) -> bool:
    return response.keys() <= {"error", "type", "request_id"} or "output" in response


def _trace(log: _Log) -> Trace:
    conversation = Conversation(start=first(log.response, ("created", "created_at")))
    conversation.tools += sequence(first(log.response | log.request, ("tools", "functions")))
    log.end_chunks()
    add_messages(log.messages, conversation)
    if log.awaits_response:
        conversation.doubt(_CUT_STREAM)
    if error := log.response.get("error"):
        conversation.fail(error)
    elif len(log.messages) == log.in_request:
        conversation.note_unanswered_calls(is_forced=forces_call(log.request))
    return conversation.trace(_format(log))


def _format(log: _Log) -> str:
    contents = (first(message, ("parts", "content")) for message in log.messages)
    kinds = {string(part.get("type")) for content in contents for part in mappings(content)}
    has_vercels = any(kind.startswith(("tool-", "dynamic-tool", "step-start")) for kind in kinds)
    if has_vercels or _vercel_steps(log.response):
        return "vercel"
    if "contents" in log.request or "candidates" in log.response:
        return "gemini"
    responses_parts = kinds & {"input_text", "output_text"} or any(map(is_item, log.messages))
    if responses_parts or ("input" in log.request and "messages" not in log.request):
        return "openai_responses"
    anthropic_blocks = any(kind.endswith(("tool_use", "tool_result")) for kind in kinds)
    is_anthropics = "stop_reason" in log.response or log.stream is anthropic
    if anthropic_blocks or "system" in log.request or is_anthropics:
        return "anthropic"
    return "openai_chat"

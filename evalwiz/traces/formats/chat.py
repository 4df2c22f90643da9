"""Messages, requests and responses of the OpenAI Chat, OpenAI Responses and Anthropic APIs."""

from dataclasses import dataclass, field

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import first, mapping, mappings, sequence, string
from evalwiz.model.trace import Trace
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.messages import Threads, add_messages, as_message, messages_in
from evalwiz.traces.parts import is_item

_HISTORY = ("messages", "traj", "history", "conversation", "input")


@dataclass(slots=True)
class _Log:
    """One conversation, with the request and the response that hold it."""

    messages: list[Record] = field(default_factory=list)
    request: Record = field(default_factory=dict)
    response: Record = field(default_factory=dict)


class ChatReader:
    def __init__(self) -> None:
        self._threads = Threads()
        self._logs: dict[int, _Log] = {}
        self._latest: _Log | None = None

    def take(self, record: Record) -> bool:
        """Take a request, with or without its response; or what follows one; or a lone message."""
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
            log = _Log(history, request)
            self._logs[self._threads.place(history, failed=failed)] = log
        elif reply or (failed and self._latest and _is_error_body(response)):
            log = self._latest or self._logs.setdefault(self._threads.place([]), _Log())
        else:
            return False
        log.messages += reply
        self._latest, log.response = log, response
        return True

    def traces(self) -> list[Trace]:
        return list(map(_trace, self._logs.values()))


def is_conversation(values: list[object]) -> bool:
    """Whether a bare list is one of messages, and not one of requests and their responses."""
    opening = values[:10]
    has_messages = any(message.get("role") != "system" for message in _messages(opening))
    return has_messages and not any("messages" in record for record in mappings(opening))


def _body(record: Record, side: str) -> Record:
    """The request or response that a record wraps, or else the record."""
    wrapped = mapping(record.get(side)) or record
    return mapping(wrapped.get("body")) or wrapped


def _messages(values: object) -> list[Record]:
    return list(filter(None, map(as_message, mappings(values))))


def _reply(response: Record) -> list[Record]:
    if message := as_message(response):
        return [message]
    return messages_in(mappings(response.get("choices"))[:1]) or _messages(response.get("output"))


def _is_error_body(response: Record) -> bool:
    return response.keys() <= {"error", "type", "request_id"} or "output" in response


def _trace(log: _Log) -> Trace:
    conversation = Conversation(start=first(log.response, ("created", "created_at")))
    conversation.tools += sequence(first(log.response | log.request, ("tools", "functions")))
    add_messages(log.messages, conversation)
    if error := log.response.get("error"):
        conversation.fail(error)
    return conversation.trace(_format(log))


def _format(log: _Log) -> str:
    parts = (part for message in log.messages for part in mappings(message.get("content")))
    kinds = {string(part.get("type")) for part in parts}
    responses_parts = kinds & {"input_text", "output_text"} or any(map(is_item, log.messages))
    if responses_parts or ("input" in log.request and "messages" not in log.request):
        return "openai_responses"
    anthropic_blocks = any(kind.endswith(("tool_use", "tool_result")) for kind in kinds)
    if anthropic_blocks or "system" in log.request or "stop_reason" in log.response:
        return "anthropic"
    return "openai_chat"

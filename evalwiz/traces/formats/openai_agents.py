"""The OpenAI Agents SDK's traces and spans, as their `export()` gives them."""

import re

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import identifier, mapping, moment, sequence, string
from evalwiz.model.trace import Trace
from evalwiz.traces.conversation import whole_message
from evalwiz.traces.span_tree import traces_of
from evalwiz.traces.spans import Kind, Span, span_error

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("function", "handoff"), "tool"),
    **dict.fromkeys(("generation", "response"), "model"),
    **dict.fromkeys(("agent", "task", "turn"), "step"),
    **dict.fromkeys(("custom", "guardrail", "mcp_tools"), "noise"),
    **dict.fromkeys(("speech", "speech_group", "transcription"), "noise"),
}
_HOSTED = re.compile(r"(?:web|file)_search|code_interpreter|hosted_mcp|image_generation")


class OpenAiAgentsReader:
    def __init__(self) -> None:
        self._spans: list[Span] = []

    def take(self, record: Record) -> bool:
        if record.get("object") != "trace.span":
            return record.get("object") == "trace"
        self._spans.append(_span(record, mapping(record.get("span_data"))))
        return True

    def traces(self) -> list[Trace]:
        return traces_of(self._spans, "openai_agents")


def _span(raw: Record, data: Record) -> Span:
    kind = string(data.get("type"))
    span = Span(
        _KINDS.get(kind, "step"),
        name=string(data.get("name")),
        trace_id=identifier(raw.get("trace_id")),
        id=identifier(raw.get("id")),
        parent_id=identifier(raw.get("parent_id")),
        start=moment(raw.get("started_at")),
        input=data.get("input"),
        output=data.get("output"),
        unknown_kind=None if kind in _KINDS else kind,
    )
    if kind == "handoff":
        span.name = "transfer_to_" + re.sub(r"\W", "_", string(data.get("to_agent"))).lower()
    if any(_HOSTED.match(string(tool)) for tool in sequence(data.get("tools"))):
        span.unread = "the work of a hosted tool"  # It gets no span.
    if error := raw.get("error"):
        # The SDK's message is the same for every tool, and the cause is in the data.
        cause = mapping(mapping(error).get("data")).get("error") or error
        span.error, span.error_text = span_error(cause), whole_message(cause)
    return span

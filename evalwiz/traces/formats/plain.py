"""Plain spans: what a team's own code writes to `.eval-traces/<traceId>.json`."""

import re

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import first, identifier, mappings, moment, string
from evalwiz.model.trace import Trace
from evalwiz.traces.conventions import interpret, set_error
from evalwiz.traces.formats.otel import attribute_map, status_of
from evalwiz.traces.span_tree import traces_of
from evalwiz.traces.spans import Kind, Span

_SUFFIX = r"(?:[.:/ ].*|[_-](?:run|call|turn|step|message|input|prompt|request|response))?"
_NAMES: dict[Kind, re.Pattern[str]] = {
    "tool": re.compile("tool"),
    "step": re.compile(
        f"(?:(?:invoke_)?agent|user|prompt){_SUFFIX}|run|turn|session|workflow", re.IGNORECASE
    ),
    "model": re.compile(f"(?:llm|model|chat|assistant){_SUFFIX}|answer", re.IGNORECASE),
}


class PlainReader:
    def __init__(self) -> None:
        self._spans: list[Span] = []

    def take(self, record: Record) -> bool:
        if "traceId" not in record or not isinstance(record.get("spans"), list):
            return False
        trace_id = identifier(record["traceId"])
        self._spans += _nested([_span(raw, trace_id) for raw in mappings(record["spans"])])
        return True

    def traces(self) -> list[Trace]:
        return traces_of(self._spans, "spans")


def _span(raw: Record, trace_id: str) -> Span:
    name, attributes = string(raw.get("name")), attribute_map(raw.get("attributes"))
    span = interpret(name, attributes, [])
    content = attributes | raw
    if tool := string(first(content, ("tool", "toolName", "tool_name"))):
        span.kind, span.name = "tool", tool
    elif span.kind == "noise":
        span.kind = _kind(string(first(raw, ("kind", "type")))) or _kind(name) or "tool"
    if span.input is None:
        span.input = first(content, ("input", "prompt"))
    if span.output is None:
        span.output = content.get("output")
    failed, message = status_of(raw)
    error = raw.get("error")
    set_error(span, failed or bool(error), error or message, attributes, [])
    span.trace_id, span.start = trace_id, moment(raw.get("startTime"))
    span.id = identifier(first(raw, ("spanId", "id")))
    span.parent_id = identifier(first(raw, ("parentSpanId", "parentId")))
    return span


def _kind(word: str) -> Kind | None:
    return next((kind for kind, names in _NAMES.items() if names.fullmatch(word)), None)


def _nested(spans: list[Span]) -> list[Span]:
    """Give spans their places where the file does not.

    One with no time keeps its place in the list. With no parents named, an agent's span holds
    those after it, and the first of them also those before it.
    """
    start = next((span.start for span in spans if span.start), None)
    for span in spans:
        start = span.start = span.start or start
    if parents := {span.parent_id for span in spans if span.parent_id}:
        for span in spans:
            if span.kind == "tool" and not span.parent_id and span.id in parents:
                span.kind = "step"
        return spans
    for number, span in enumerate(spans):
        span.id = str(number)
    prompted = [span for span in spans if span.kind == "step" and span.input]
    holder = next(iter(prompted), None)
    for span in spans:
        if span.kind == "step" and span.input:
            holder = span
        elif holder:
            span.parent_id = holder.id
            if span.kind == "step":
                span.kind = "model"  # With no prompt of its own, it can only reply.
    return spans

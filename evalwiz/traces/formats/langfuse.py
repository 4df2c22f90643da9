"""Langfuse: a trace as downloaded, or from the API or the Python SDK."""

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import (
    decoded,
    first,
    identifier,
    mapping,
    mappings,
    moment,
    sequence,
    string,
)
from evalwiz.model.trace import Trace
from evalwiz.traces.conversation import whole_message
from evalwiz.traces.span_tree import traces_of
from evalwiz.traces.spans import Kind, Span, span_error, tool_name

_KINDS: dict[str, Kind] = {
    "GENERATION": "model",
    "TOOL": "tool",
    "EMBEDDING": "noise",
    "RETRIEVER": "noise",
}
_STEPS = ("SPAN", "EVENT", "AGENT", "CHAIN", "EVALUATOR", "GUARDRAIL")
_START = ("startTime", "start_time")


class LangfuseReader:
    def __init__(self) -> None:
        self._roots: dict[str, Span] = {}
        self._observations: dict[object, Record] = {}

    def take(self, record: Record) -> bool:
        trace = mapping(record.get("trace")) or record
        listed = [*mappings(trace.get("observations")), *mappings(record.get("observations"))]
        observations = list(filter(_is_observation, listed or [record]))
        trace_id = identifier(trace.get("id"))
        is_trace = "observations" in trace or trace is not record
        from_langfuse = observations or first(trace, ("htmlPath", "html_path", "projectId"))
        if is_trace and from_langfuse and trace_id:
            self._roots[trace_id] = Span(
                "step",
                trace_id=trace_id,
                id=f"trace {trace_id}",
                start=moment(trace.get("timestamp")),
                input=trace.get("input"),
                output=trace.get("output"),
            )
        for observation in observations:
            # An observation can be listed twice, and only once with its input and output.
            key = identifier(observation.get("id")) or len(self._observations)
            merged = self._observations.setdefault(key, {"traceId": trace_id})
            merged |= {key: value for key, value in observation.items() if value is not None}
        return bool(observations or (is_trace and from_langfuse))

    def traces(self) -> list[Trace]:
        spans = [_span(observation) for observation in self._observations.values()]
        for span in spans:
            if not span.parent_id and span.trace_id in self._roots:
                span.parent_id = self._roots[span.trace_id].id
        return traces_of([*self._roots.values(), *spans], "langfuse")


def _is_observation(record: Record) -> bool:
    kind = string(record.get("type"))
    known = kind in _KINDS or kind in _STEPS
    return first(record, _START) is not None and (known or bool(kind and "level" in record))


def _span(observation: Record) -> Span:
    name, kind = string(observation.get("name")), string(observation["type"])
    message = first(observation, ("statusMessage", "status_message"))
    return Span(
        _KINDS.get(kind, "step" if tool_name(name) == name else "tool"),
        name=name,
        trace_id=identifier(observation.get("trace_id") or observation["traceId"]),
        id=identifier(observation.get("id")),
        parent_id=identifier(first(observation, ("parentObservationId", "parent_observation_id"))),
        start=moment(first(observation, _START)),
        input=observation.get("input"),
        output=observation.get("output"),
        error=span_error(message) if observation.get("level") == "ERROR" else None,
        error_text=whole_message(message),
        tools=sequence(mapping(decoded(observation.get("input"))).get("tools")),
        unknown_kind=None if kind in _KINDS or kind in _STEPS else kind,
    )

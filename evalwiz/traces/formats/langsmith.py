"""LangSmith runs: a tree, a flat list, or the post and patch records that a client sends."""

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import first, identifier, mapping, mappings, moment, sequence, string
from evalwiz.model.trace import Trace
from evalwiz.traces.conversation import whole_message
from evalwiz.traces.span_tree import traces_of
from evalwiz.traces.spans import Kind, Span, span_error

_KINDS: dict[str, Kind] = {
    "llm": "model",
    "tool": "tool",
    "embedding": "noise",
    "retriever": "noise",
    **dict.fromkeys(("chain", "prompt", "parser", ""), "step"),
}
_LISTS = ("runs", "items", "post", "patch")
_MAX_ANCESTORS = 200


class LangsmithReader:
    def __init__(self) -> None:
        self._runs: dict[str, Record] = {}

    def take(self, record: Record) -> bool:
        runs = [run for key in _LISTS for run in mappings(record.get(key))]
        runs = list(filter(self._is_run, runs or [record]))
        for run in runs:
            self._add(run, parent_id="")
        return bool(runs)

    def traces(self) -> list[Trace]:
        runs = sorted(self._runs.values(), key=lambda run: string(run.get("dotted_order")))
        return traces_of(map(self._span, runs), "langsmith")

    def _is_run(self, record: Record) -> bool:
        if "run_type" in record:
            return not {"inputs", "outputs", "trace_id", "start_time"}.isdisjoint(record)
        return "dotted_order" in record or _id(record) in self._runs

    def _add(self, run: Record, parent_id: str) -> None:
        run_id = _id(run) or f"run {len(self._runs)}"
        # The newer API lists a run's ancestors, from the root down.
        parent_id = identifier([parent_id, *sequence(run.get("parent_run_ids"))][-1])
        merged = self._runs.setdefault(run_id, {"parent_run_id": parent_id})
        merged |= {key: value for key, value in run.items() if value} | {"id": run_id}
        for child in mappings(run.get("child_runs")):
            self._add(child, run_id)

    def _span(self, run: Record) -> Span:
        failed = run.get("error") or string(run.get("status")).lower() == "error"
        kind = string(run.get("run_type")).lower()
        parameters = mapping(mapping(run.get("extra")).get("invocation_params"))
        return Span(
            _KINDS.get(kind, "step"),
            name=string(run.get("name")),
            trace_id=self._trace_id(run),
            id=run["id"],
            parent_id=identifier(run["parent_run_id"]),
            start=moment(run.get("start_time")),
            input=run.get("inputs"),
            output=run.get("outputs"),
            error=span_error(run.get("error")) if failed else None,
            error_text=whole_message(run.get("error")),
            tools=sequence(parameters.get("tools") or mapping(run.get("inputs")).get("tools")),
            unknown_kind=None if kind in _KINDS else kind,
        )

    def _trace_id(self, run: Record) -> str:
        """The run's `trace_id` or, where an export has none, the id of its root."""
        ancestor = run
        for _ in range(_MAX_ANCESTORS):
            parent = self._runs.get(identifier(ancestor["parent_run_id"]))
            if "trace_id" in ancestor or not parent:
                break
            ancestor = parent
        return identifier(ancestor.get("trace_id") or ancestor["parent_run_id"] or ancestor["id"])


def _id(run: Record) -> str:
    return identifier(first(run, ("id", "run_id")))

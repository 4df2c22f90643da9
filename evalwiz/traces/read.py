"""Reading the traces in a file or a text, whose format is told from its content."""

import io
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from evalwiz.base.collector import collector_paused
from evalwiz.base.jsontext import MAX_FILE_BYTES, Record
from evalwiz.base.loose import sequence
from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.model.trace import Trace, Turn
from evalwiz.traces.formats.chat import ChatReader, is_conversation
from evalwiz.traces.formats.claude_code import ClaudeCodeReader
from evalwiz.traces.formats.codex import CodexReader
from evalwiz.traces.formats.codex_exec import CodexExecReader
from evalwiz.traces.formats.langfuse import LangfuseReader
from evalwiz.traces.formats.langsmith import LangsmithReader
from evalwiz.traces.formats.otel import OtelReader
from evalwiz.traces.formats.pi import PiReader
from evalwiz.traces.formats.plain import PlainReader
from evalwiz.traces.records import Records


class Reader(Protocol):
    def take(self, record: Record) -> bool:
        """Read the record if it is of this format, and say whether it was."""

    def traces(self) -> list[Trace]:
        """The traces in all that was taken."""


# Those that recognise their records most narrowly come first.
READERS: dict[str, Callable[[], Reader]] = {
    "Claude Code": ClaudeCodeReader,
    "Codex rollouts": CodexReader,
    "codex exec --json": CodexExecReader,
    "pi": PiReader,
    "Langfuse": LangfuseReader,
    "LangSmith": LangsmithReader,
    "plain spans": PlainReader,
    "OpenTelemetry (OTLP JSON, console exporter, Jaeger)": OtelReader,
    "OpenAI Chat, OpenAI Responses and Anthropic messages": ChatReader,
}
_NO_CONTENT = "if it was recorded with content capture off, turn that on and record it again"


class NotATrace(EvalwizError):
    """The input is empty, or in no format that evalwiz reads."""


@dataclass(frozen=True, slots=True)
class Reading:
    traces: list[Trace]
    """At least one."""
    warnings: list[Problem]


def read_file(path: Path) -> Reading:
    """The traces in a file. Raises NotATrace, or EvalwizError if it cannot be read."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise EvalwizError(f"{path}: is over the limit of 1 GB for a trace; split it")
        with path.open("rb") as file:
            return _read(file, str(path))
    except OSError as error:
        raise EvalwizError(f"{path}: cannot be read ({error.strerror})") from None


def read_text(text: str, source: str) -> Reading:
    """The traces in a text, which messages call `source`. Raises as `read_file` does."""
    return _read(io.BufferedReader(io.BytesIO(text.encode(errors="replace"))), source)


def _read(file: io.BufferedReader, source: str) -> Reading:
    head = file.peek(4)
    text = io.TextIOWrapper(file, json.detect_encoding(head), errors="replace", newline="\n")
    records = Records(text, source)
    try:
        with text, collector_paused():
            found = _traces_in(records)
    except RecursionError:
        raise EvalwizError(f"{source}: is nested too deeply to be read") from None
    warnings = records.warnings()
    traces = [trace for trace in found if trace.turns]
    if not traces:
        raise NotATrace(f"{source}: {_why_not(bool(head), bool(found), records.fault_line)}")
    if not any(_has_content(turn) for trace in traces for turn in trace.turns):
        message = f"has no prompts, answers, arguments or results; {_NO_CONTENT}"
        warnings.append(Problem("no-content", message, severity="warning", place=Place(source)))
    return Reading(traces, warnings)


def _traces_in(values: Iterable[Any]) -> list[Trace]:
    """Give each record to the reader that knows it, trying first the one that knew the last."""
    readers = [make() for make in READERS.values()]
    current = readers[0]
    for value in values:
        for record in _records_in(value):
            if not current.take(record):
                current = next((r for r in readers if r is not current and r.take(record)), current)
    return [trace for reader in readers for trace in reader.traces()]


def _records_in(value: Any) -> list[Record]:
    """The objects in a value: itself, or those in an array or in an API's page of `data`."""
    if isinstance(value, dict):
        if "data" not in value or "type" in value:
            return [value]
        return _records_in(sequence(value["data"])) or [value]
    if is_conversation(sequence(value)):
        return [{"messages": value}]
    return [record for item in sequence(value) for record in _records_in(item)]


def _has_content(turn: Turn) -> bool:
    return bool(turn.prompt or turn.answer or any(c.arguments or c.result for c in turn.calls))


def _why_not(has_bytes: bool, recognised: bool, fault_line: int) -> str:
    if fault_line:
        cause = f"is broken, cut off or too deeply nested at line {fault_line}"
    elif recognised:
        return f"is a trace with no prompts, answers, tool calls or errors; {_NO_CONTENT}"
    else:
        cause = "is not a trace" if has_bytes else "is empty"
    return f"{cause}. evalwiz reads: {'; '.join(READERS)}"

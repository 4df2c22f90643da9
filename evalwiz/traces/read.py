"""Reading the traces in a file or a text, whose format is told from its content."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable
lazy from compression import zstd

from evalwiz.base.collector import collector_paused
from evalwiz.base.jsontext import MAX_FILE_BYTES, Record
from evalwiz.base.loose import sequence
from evalwiz.base.problems import EvalwizError, Place, Problem, warning
from evalwiz.base.text import counted
from evalwiz.model.trace import Trace, Turn
from evalwiz.traces.formats.adk import AdkReader
from evalwiz.traces.formats.chat import ChatReader, is_conversation
from evalwiz.traces.formats.claude_code import ClaudeCodeReader
from evalwiz.traces.formats.codex import CodexReader
from evalwiz.traces.formats.codex_exec import CodexExecReader
from evalwiz.traces.formats.gemini_cli import GeminiSessionReader, GeminiStreamReader
from evalwiz.traces.formats.langfuse import LangfuseReader
from evalwiz.traces.formats.langsmith import LangsmithReader
from evalwiz.traces.formats.mastra import MastraReader
from evalwiz.traces.formats.openai_agents import OpenAiAgentsReader
from evalwiz.traces.formats.otel import OtelReader
from evalwiz.traces.formats.pi import PiReader
from evalwiz.traces.formats.plain import PlainReader
from evalwiz.traces.formats.pydantic_ai import PydanticAiReader
from evalwiz.traces.records import Gap, Records
from evalwiz.traces.refusals import NO_CONTENT, other_format, unknown_format, with_formats
from evalwiz.traces.unread import UNREAD_TEXT, described, may_be_call


class Reader(Protocol):
    def take(self, record: Record) -> bool:
        """Read the record if it is of this format, and say whether it was."""

    def traces(self) -> list[Trace]:
        """The traces in all that was taken."""


@runtime_checkable
class InOrder(Protocol):
    """A reader whose records come turn by turn, so that it knows which turn a gap is in."""

    def doubt(self, what: str) -> None:
        """Note that a call may have been missed after the last record that was taken."""


# Those that recognise their records most narrowly come first.
READERS: dict[str, Callable[[], Reader]] = {
    "Claude Code": ClaudeCodeReader,
    "Codex rollouts": CodexReader,
    "codex exec --json": CodexExecReader,
    "pi": PiReader,
    "Gemini CLI sessions": GeminiSessionReader,
    "gemini --output-format stream-json": GeminiStreamReader,
    "Google ADK": AdkReader,
    "pydantic-ai messages": PydanticAiReader,
    "OpenAI Agents SDK spans": OpenAiAgentsReader,
    "Langfuse": LangfuseReader,
    "LangSmith": LangsmithReader,
    "Mastra": MastraReader,
    "plain spans": PlainReader,
    "OpenTelemetry (OTLP JSON, console exporter, Jaeger, Phoenix)": OtelReader,
    "OpenAI Chat, OpenAI Responses, Anthropic, Gemini and Vercel AI SDK messages": ChatReader,
}
_EMPTY = with_formats("is empty", READERS)
_BUFFER_BYTES = 1 << 18
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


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
        with io.BufferedReader(io.FileIO(path), _BUFFER_BYTES) as file:
            is_packed = file.peek(4).startswith(_ZSTD_MAGIC)
            content = io.BufferedReader(zstd.ZstdFile(file), _BUFFER_BYTES) if is_packed else file
            # Seeking unpacks it once, so a damaged archive is refused before any of it is read.
            size = content.seek(MAX_FILE_BYTES + 1) if is_packed else path.stat().st_size
            if size > MAX_FILE_BYTES:
                raise EvalwizError(f"{path}: is over the limit of 1 GB for a trace; split it")
            if is_packed:
                content.seek(0)
            return _read(content, str(path))
    except OSError as error:
        raise EvalwizError(f"{path}: cannot be read ({error.strerror})") from None
    except EOFError, zstd.ZstdError:
        raise EvalwizError(
            f"{path}: is a damaged or cut-off Zstandard file; copy it again"
        ) from None


def read_text(text: str, source: str) -> Reading:
    """The traces in a text, which messages call `source`. Raises as `read_file` does."""
    return _read(io.BufferedReader(io.BytesIO(text.encode(errors="replace"))), source)


def _read(file: io.BufferedReader[Any], source: str) -> Reading:
    head = file.peek(4)
    lines: Iterator[bytes] = file
    if (encoding := json.detect_encoding(head)) != "utf-8":
        text = io.TextIOWrapper(file, encoding, errors="replace", newline="\n")
        lines = map(str.encode, text)
    records, router = Records(lines, source), _Router()
    try:
        with file, collector_paused():
            found = _traces_in(records, router)
    except RecursionError:
        raise EvalwizError(f"{source}: is nested too deeply to be read") from None
    warnings = records.warnings()
    traces = [trace for trace in found if trace.turns]
    if not traces:
        why = _why_not(bool(found), records.fault_line, router) if head else _EMPTY
        raise NotATrace(f"{source}: {why}")
    if not any(_has_content(turn) for trace in traces for turn in trace.turns):
        message = f"has no prompts, answers, arguments or results; {NO_CONTENT}"
        warnings.append(Problem("no-content", message, severity="warning", place=Place(source)))
    warnings += [problem.at(Place(source)) for problem in _unread_warnings(traces)]
    return Reading(traces, warnings)


def _unread_warnings(traces: list[Trace]) -> list[Problem]:
    unread = [turn.unread for trace in traces for turn in trace.turns if turn.unread]
    texts = [what for what in unread if what.startswith(UNREAD_TEXT)]
    others = [what for what in unread if not what.startswith(UNREAD_TEXT)]
    kinds = [
        ("unread-calls", others, "a tool call", "calls"),
        ("unread-text", texts, "part of the answer", "answer and the calls"),
    ]
    problems = []
    for rule, causes, may_be, unknown in kinds:
        if causes:
            message = (
                f"could not read {causes[0]}, which may be {may_be}. The {unknown} of "
                f"{counted(len(causes), 'turn')} are unknown, so no check on them can pass there"
            )
            problems.append(warning(rule, message))
    return problems


def _traces_in(values: Iterable[Any], router: _Router) -> list[Trace]:
    for value in values:
        if isinstance(value, dict) and "data" not in value:
            router.take(value)
        elif isinstance(value, Gap):
            router.doubt(value.what)
        else:
            for record in _records_in(value):
                router.take(record)
    return router.traces()


class _Router:
    """Gives each record to the reader that knows it, trying first the one that knew the last."""

    def __init__(self) -> None:
        self._readers = [make() for make in READERS.values()]
        self._current: Reader | None = None
        self.unplaced: str | None = None
        """What may be a call of any turn."""
        self.other_format: str | None = None

    def take(self, record: Record) -> None:
        if self._current and self._current.take(record):
            return
        if other := other_format(record):  # A reader might take it, and read it in part.
            self.other_format = other
        for reader in [] if other else self._readers:
            if reader is not self._current and reader.take(record):
                self._current = reader
                return
        if may_be_call(record):
            self.doubt(described("a record", record))

    def doubt(self, what: str) -> None:
        if isinstance(self._current, InOrder):
            self._current.doubt(what)
        else:
            self.unplaced = self.unplaced or what

    def traces(self) -> list[Trace]:
        traces = [trace for reader in self._readers for trace in reader.traces()]
        for trace in traces:
            for turn in trace.turns:
                turn.unread = turn.unread or self.unplaced
                if turn.unread and turn.unread.startswith(UNREAD_TEXT):
                    turn.answer = None  # A check could pass on the part of it that was read.
        return traces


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


def _why_not(recognised: bool, fault_line: int, router: _Router) -> str:
    if fault_line:
        cause = f"is broken, cut off or too deeply nested at line {fault_line}"
        return with_formats(cause, READERS)
    if recognised and not router.other_format:
        return f"is a trace with no prompts, answers, tool calls or errors; {NO_CONTENT}"
    return unknown_format(router.other_format, bool(router.unplaced), READERS)

"""Reading what an agent printed, wherever its logging falls."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from evalwiz.base.jsontext import MAX_DEPTH, Record, unstorable
from evalwiz.base.problems import EvalwizError
from evalwiz.base.readable import without_terminal_escapes
from evalwiz.base.storable import storable
from evalwiz.base.text import excerpt
from evalwiz.model.output_forms import output_of
from evalwiz.model.output_keys import (
    AGENT_KEYS,
    OUTPUT_KEYS,
    OUTPUT_NAMES,
    unread_keys,
    usual_output,
)
from evalwiz.model.records import Output
from evalwiz.model.trace import Turn
from evalwiz.model.validation import read_output
lazy from evalwiz.traces.read import read_text

_HAS_ERROR, _HAS_TEXT, _HAS_CALLS = 1, 2, 3
_SHORTEST_TRACE = 8
_MOST_REREAD = 2_000_000_000
"""Each piece of broken JSON costs a pass over the text before it."""
_START = re.compile(r"""\{\s*["']|\[\s*\{|^[ \t]*```""", re.MULTILINE)
_CALLS_KEY = re.compile(r"""["']tool_calls["']\s*:""")
_TELLS_OF_CALL = re.compile(
    r'"(?:type|kind|event)": ?"[\w.-]{0,30}(?:tool|function)[_.-]?(?:call|use|invo|result|exec)'
    r'|"(?:tool_?call_?id|tool_use_id|functionCall)":',
    re.IGNORECASE,
)
_UNREAD_TRACE = (
    "its output tells of tool calls, in a format that evalwiz does not read or cut off; "
    'print one object with "text" and "tool_calls", and log to stderr'
)
_AFTER_KEY = re.compile(r'": ?\Z')
_CUT_OFF = "it is cut off, or is not JSON; print it with json.dumps"
_FENCE_END = re.compile(r"^[ \t]*```[ \t\r]*$", re.MULTILINE)
_MESSAGE_FORMATS = ("openai_chat", "openai_responses", "anthropic", "gemini")
_CALLS_NAMES = frozenset({"tool_calls", *OUTPUT_NAMES["tool_calls"]})


@dataclass(frozen=True)
class _Found:
    value: Record
    has_own_lines: bool
    """Whether it shares no line with other text, and is not in a code fence."""


class Heard(NamedTuple):
    """What the relay knows of a trial, by which the agent's logging is told from its answer."""

    last_text: str = ""
    """The model's."""
    traces: Sequence[str] = ()
    """The ids and the real results of the calls."""
    unfinished: Sequence[str] = ()
    """The ids of the calls whose results never went back to the model."""

    def answer_in(self, stdout: str) -> Output | None:
        """The model's last text, if it is printed as text, and not only inside an object."""
        said = self.last_text.strip()
        is_printed = said and re.search(rf"(?m)^[^\n\"'`{{]*{re.escape(said)}\s*$", stdout)
        return {"text": said} if is_printed else None

    def without_logs(self, stdout: str) -> Output | None:
        """None unless plain text is known to hold logging."""
        if _has_any(stdout, self.unfinished):
            return {"error": "it logged a tool call, and ended before its model had answered"}
        has_logs = _has_any(stdout.replace(self.last_text.strip(), ""), self.traces)
        return self.answer_in(stdout) if has_logs else None


def _has_any(text: str, traces: Sequence[str]) -> bool:
    return any(len(trace) >= _SHORTEST_TRACE and trace in text for trace in traces)


def read_stdout(stdout: str, heard: Heard | None = None, prompts: Sequence[str] = ()) -> Output:
    """An output object, else a trace, else plain text. `prompts` are the case's user turns."""
    try:
        output = output_object(stdout)
    except EvalwizError as error:
        malformed: Output = {"error": f"its output is malformed: {excerpt(str(error), 300)}"}
        return (heard and heard.answer_in(stdout)) or malformed
    if output is None:
        output = _as_trace(stdout, prompts)
    if output is None:
        output = (heard and heard.without_logs(stdout)) or {"text": stdout.strip("\r\n")}
    elif heard and "text" not in output and output.get("error") in (None, _UNREAD_TRACE):
        output = heard.answer_in(stdout) or output
    if fault := unstorable(output):
        return {"error": f"its output {fault.message}"}
    return output or {"error": "its output is empty"}


def _as_trace(stdout: str, prompts: Sequence[str]) -> Output | None:
    if "{" not in stdout:
        return None
    try:
        reading = read_text(stdout, "stdout")
    except EvalwizError:
        if _TELLS_OF_CALL.search(stdout) and not _FENCE_END.search(stdout):
            return {"error": _UNREAD_TRACE}  # As prose, its tools' results would be the answer.
        return None
    turns = [turn for trace in reading.traces for turn in trace.turns]
    if reading.warnings and not any(turn.calls or turn.error or turn.unread for turn in turns):
        return None  # Prose that quotes a message.
    output = output_of(_from_last_prompt(turns, prompts), results=True)
    is_reply = all(trace.format in _MESSAGE_FORMATS for trace in reading.traces)
    if is_reply and not any(turn.prompt or turn.calls for turn in turns):
        output.pop("tool_calls", None)  # The last message says nothing of the calls before it.
    return output


def _from_last_prompt(turns: list[Turn], prompts: Sequence[str]) -> list[Turn]:
    """The case's last turn, with those that the agent began itself, as by a nudge to try again.

    The agent may have wrapped each prompt in words of its own, or left the earlier ones out.
    """
    if len(prompts) < 2 or len(turns) < 2:
        return turns
    said = [turn.prompt or "" for turn in turns]
    if not any(said) and len(turns) == len(prompts):
        return turns[-1:]
    *earlier, last = (prompt.strip() for prompt in prompts)
    start = 0
    for prompt in earlier:
        for at in range(start, len(said)):
            is_with_last = last in said[at].replace(prompt, "", 1)  # As in a summary of them all.
            if prompt in said[at] and not is_with_last:
                start = at + 1
                break
    for at in range(start, len(said)):
        if last in said[at]:
            return turns[at:]
    return [replace(turns[-1], unread="a turn that may not be the case's last")]


def output_object(text: str) -> Output | None:
    """The output object that the text holds, if any. Of equally likely ones, the last.

    Raises EvalwizError if it holds a malformed one: taking that for prose would grade the tools'
    results as the answer.
    """
    broken: list[str] = []
    best, best_rank = None, (0, False, False)
    for found in _objects(without_terminal_escapes(text), broken):
        rank = _rank(found)
        if rank[0] and rank >= best_rank:
            best, best_rank = found.value, rank
    if broken and best_rank[0] < _HAS_TEXT:
        raise EvalwizError(broken[-1])
    if best is None:
        return None
    # Python writes NaN and lone surrogates. And what evalwiz writes, an agent must not.
    theirs = storable(best, MAX_DEPTH * 2)
    for key in (*OUTPUT_KEYS - AGENT_KEYS, *OUTPUT_NAMES["results"]):
        theirs.pop(key, None)
    return read_output(theirs)


def _rank(found: _Found) -> tuple[int, bool, bool]:
    """How surely this is the output, and not a log line or a JSON answer. It is none at 0."""
    value = found.value
    if _is_of_a_trace(value):
        return 0, False, False
    if not _CALLS_NAMES.isdisjoint(value):
        is_listed = any(isinstance(value.get(name), list) for name in _CALLS_NAMES)
        if is_listed or (found.has_own_lines and not unread_keys(value, AGENT_KEYS)):
            return _HAS_CALLS, "text" in value, found.has_own_lines
    if not found.has_own_lines:
        return 0, False, False
    output = usual_output(value)
    has_failed = "error" in output
    is_plain = not unread_keys(output, AGENT_KEYS | {"status"})
    if "text" in value and (is_plain or has_failed or "signals" in value):
        return _HAS_TEXT, is_plain, True
    if is_plain and (value.get("error") or (value and value.keys() <= AGENT_KEYS - {"tokens"})):
        return _HAS_ERROR, has_failed, True
    return 0, False, False


def _is_of_a_trace(value: Record) -> bool:
    """Whether it is a message, or a Vercel result, whose `toolCalls` are only the last step's."""
    steps = value.get("steps")
    if isinstance(steps, list) and any(isinstance(s, dict) and "finishReason" in s for s in steps):
        return True
    is_message = "role" in value or value.get("type") in ("ai", "gemini", "tool_result")
    return (is_message or value.keys() >= {"id", "timestamp", "type"}) and "text" not in value


def _objects(text: str, broken: list[str]) -> Iterator[_Found]:
    """Each JSON object that is not inside another value. A broken output is added to `broken`."""
    decoder = json.JSONDecoder(strict=False)
    at = fence_end = reread = 0
    while start := _START.search(text, at):
        at = start.end()
        if start[0].endswith("```"):
            if start.start() >= fence_end and (closing := _FENCE_END.search(text, at)):
                fence_end = closing.end()
            else:
                fence_end = max(fence_end, at)
            continue
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            at = start.start() + 1
            if _was_meant_as_output(text, start.start(), error):
                broken.append(_CUT_OFF)
            reread += getattr(error, "pos", len(text))
            if reread > _MOST_REREAD:
                raise EvalwizError("it holds too much broken JSON; log to stderr") from None
            continue
        if _AFTER_KEY.search(text, max(start.start() - 8, 0), start.start()):
            if isinstance(value, dict) and not _CALLS_NAMES.isdisjoint(value):
                broken.append(_CUT_OFF)  # It is a piece of something larger.
        elif isinstance(value, dict):
            is_fenced = start.start() < fence_end
            yield _Found(value, not is_fenced and _has_own_lines(text, start.start(), at))


def _was_meant_as_output(text: str, start: int, error: Exception) -> bool:
    line_end = text.find("\n", getattr(error, "pos", start))
    reach = len(text) if line_end < 0 else line_end
    return text[start] == "{" and bool(_CALLS_KEY.search(text, start, reach))


def _has_own_lines(text: str, start: int, end: int) -> bool:
    before = text[max(start - 80, 0) : start].rpartition("\n")[2]
    after = text[end : end + 80].partition("\n")[0]
    return not before.strip() and not after.strip()

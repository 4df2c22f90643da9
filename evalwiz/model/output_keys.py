"""An output as agents and harnesses write it, under the names that evalwiz reads."""

import re
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.matching import is_number
lazy from evalwiz.base.loose import decoded, string
lazy from evalwiz.model.error_text import NO_MESSAGE, message_of
lazy from evalwiz.model.tool_result import (
    error_of_call,
    flag_of,
    graded_error,
    is_flagged,
    result_text,
)
lazy from evalwiz.model.trace import Call

AGENT_KEYS = frozenset({"text", "tool_calls", "signals", "error", "tokens"})
"""What an agent may say of its own run. Evalwiz writes an output's other keys."""
_WRITTEN_BY_EVALWIZ: dict[str, Any] = {
    "input_digest": str,
    "seconds": int | float,
    "stderr": str,
    "stopped": str,
    "served": bool,
    "relay": dict,
    "slide": str,
    "cleared": str,
    "subjects": dict,
    "last_run": dict,
    "results": dict,
    "regression": dict,
    "masked_with": str,
}
_RELAY_KEYS = {
    "ran",
    "replaced",
    "replayed",
    "held",
    "worked",
    "hidden",
    "unmet",
    "wanting",
    "void",
    "outage",
}
OUTPUT_KEYS = AGENT_KEYS.union(_WRITTEN_BY_EVALWIZ)
_NEED_NO_READING = frozenset({"text", "tool_calls", "signals", "input_digest"})
CALL_KEYS = frozenset({"name", "arguments", "result", "error", "is_answer", "left_out"})

OUTPUT_NAMES = {
    "text": ("answer", "final_answer", "final_output", "output", "response", "reply", "content"),
    "tool_calls": ("toolCalls", "tools_called", "function_calls"),
    "results": ("before_masking",),
}
"""The other names that each key goes by."""
_CALL_NAMES = {
    "name": ("tool", "tool_name", "toolName"),
    "arguments": ("args", "input", "params", "parameters", "tool_input"),
    "result": ("output", "response", "content", "tool_output"),
}
_ERROR_NAMES = ("error", "error_message", "errorMessage", "errorText", "exception")
_TOKEN_COUNTS = (
    ("total_tokens",),
    ("totalTokens",),
    ("total",),
    ("input_tokens", "output_tokens"),
    ("prompt_tokens", "completion_tokens"),
    ("input", "output"),
)
_CACHED_APART = ("cache_read_input_tokens", "cache_creation_input_tokens")
"""Anthropic leaves these out of `input_tokens`."""
_FLAGS = ("is_error", "isError", "success", "ok")
_WENT_WELL = ("ok", "success", "succeeded", "complete", "completed", "done", "output-available")
_BOOKKEEPING = re.compile(
    r"(?i)(\w*_)?(id|index|type|model|provider|server|role|usage|tokens|cost|reason|version|at"
    r"|time|timestamp|duration|latency|elapsed|seconds|ms|usd)|\w*(?-i:[a-z](Id|At|Ms|Tokens))"
)


def usual_output(value: Any) -> Any:
    """A bare string is the text. Null, or an empty error, is not given."""
    if isinstance(value, str):
        return {"text": value}
    if not isinstance(value, dict):
        return value
    if value.keys() <= _NEED_NO_READING and None not in value.values():
        return value
    output = _renamed(value, OUTPUT_NAMES)
    if not isinstance(output.get("text", ""), str) and "text" not in value:
        output = _renamed(value, OUTPUT_NAMES | {"text": ()})  # Such as a list under `output`.
    tokens = total_tokens(output.pop("tokens", None))
    tokens = total_tokens(output.get("usage")) if tokens is None else tokens
    if tokens is not None:
        output["tokens"] = tokens
    for key in _WRITTEN_BY_EVALWIZ:
        if key in output and not _is_ours(key, output[key]):
            output[f"own {key}"] = output.pop(key)  # A harness may use the same name.
    return _with_error(output, is_call=False)


def usual_call(value: Any) -> Any:
    """A bare string is the name. A call that failed, by any sign, has an `error`."""
    if isinstance(value, str):
        return {"name": value}
    if not isinstance(value, dict):
        return value
    if value.keys() <= {"name", "arguments", "left_out"} and None not in value.values():
        return value
    if isinstance(value.get("function"), dict):  # OpenAI's form.
        value = value["function"] | {key: item for key, item in value.items() if key != "function"}
    return _with_error(_renamed(value, _CALL_NAMES), is_call=True)


def unread_keys(part: Any, known: frozenset[str]) -> list[str]:
    """The keys of an output or a call that evalwiz does not read, and that may matter."""
    unread = []
    for key, value in part.items():
        if key in known or _BOOKKEEPING.fullmatch(key):
            continue
        if key in _FLAGS and isinstance(value, bool):
            continue
        if key in ("status", "state") and str(value).lower() in _WENT_WELL:
            continue
        unread.append(key)
    return unread


def _is_ours(key: str, value: Any) -> bool:
    if not isinstance(value, _WRITTEN_BY_EVALWIZ[key]):
        return False
    if key == "results":
        return all(isinstance(kept, dict) and "state" in kept for kept in value.values())
    if key == "subjects":
        return all(re.fullmatch("[0-9a-f]{16}", str(subject)) for subject in value.values())
    if key == "relay":
        return bool(value) and value.keys() <= _RELAY_KEYS
    if key == "last_run":
        return bool(value.keys() <= {"outputs", "failures", "measured", "accepted"})
    return key != "regression" or "since" in value


def total_tokens(usage: Any) -> int | None:
    """A count, or a provider's object of counts."""
    if not isinstance(usage, dict):
        return int(usage) if is_number(usage) and 0 <= usage < 1e18 else None
    for names in _TOKEN_COUNTS:
        if all(is_number(usage.get(name)) for name in names):
            counted = names if len(names) == 1 else (*names, *_CACHED_APART)
            return total_tokens(sum(usage[name] for name in counted if is_number(usage.get(name))))
    return None


def _renamed(given: Record, other_names: dict[str, tuple[str, ...]]) -> Record:
    record = {key: value for key, value in given.items() if value is not None}
    for key, names in other_names.items():
        for name in names:
            if name in record and key not in record:
                record[key] = record.pop(name)
    return record


def _with_error(record: Record, *, is_call: bool) -> Record:
    stated = [record.pop(name) for name in _ERROR_NAMES if name in record]
    error = next(filter(None, stated), None)
    if error and not isinstance(error, str):
        error = message_of(error) or NO_MESSAGE
    flagged = is_flagged(record)
    if not error and is_call:
        call = Call(string(record.get("name")), decoded(record.get("arguments")))
        call.result, call.is_cleared = result_text(record.get("result")), flag_of(record) is False
        call.error = error_of_call(call, call.result, flagged=flagged)
        error = graded_error(call)
    elif not error and flagged:
        error = "its output says that the run failed"
    if error:
        record["error"] = error
    return record

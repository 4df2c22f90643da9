"""A case's recorded tool results: which call gets which, and whether an output shows that."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from evalwiz.base import matching
from evalwiz.base.jsontext import Record, compact, same, with_strings
from evalwiz.base.masking import is_masked
from evalwiz.base.masking.secret_names import MARK
from evalwiz.base.text import composed, excerpt, fold
from evalwiz.model.check import json_or_text
from evalwiz.model.tool import bare_name, covers, matches
from evalwiz.model.tool_result import error_of_call, graded_error, result_text
from evalwiz.model.trace import Call
lazy from evalwiz.model.records import Output, ToolCall


class Replay:
    """For one trial. Entries that match a call are used in order, and the last one repeats."""

    def __init__(self, entries: Sequence[Record]) -> None:
        self._entries = entries
        self._used: Counter[int] = Counter()

    def take(self, call: ToolCall, *, has_run: bool = False) -> Record | None:
        """A call that `has_run` has its own result, so a success must be for the very same call.

        A failure is the premise of the case, and matches as loosely as its entry says.
        """
        fitting = []
        for at, entry in enumerate(self._entries):
            if _fits(call, entry) and (not has_run or error_of(entry) or _is_same(call, entry)):
                fitting.append(at)
        if not fitting:
            return None
        at = next((at for at in fitting if not self._used[at]), fitting[-1])
        self._used[at] += 1
        return self._entries[at]

    def unmet(self) -> list[str]:
        """The tools that have a recorded failure, and none that was taken."""
        failures = {at: entry["name"] for at, entry in enumerate(self._entries) if error_of(entry)}
        met = {bare_name(name) for at, name in failures.items() if self._used[at]}
        return sorted({name for name in failures.values() if bare_name(name) not in met})

    def nearest(self, call: ToolCall) -> Record | None:
        """Of the entries for this tool, the one that has the most of the call's arguments."""

        def shared(entry: Record) -> int:
            arguments = entry.get("arguments", {}).items()
            return sum(has_arguments(call, {name: value}) for name, value in arguments)

        theirs = [entry for entry in self._entries if matches(entry["name"], call["name"])]
        return max(theirs, key=shared, default=None)


def has_arguments(call: ToolCall, wanted: Record) -> bool:
    """Arguments that were not recorded are unknown, so they match nothing."""
    if "arguments" not in call:
        return not wanted
    arguments = call["arguments"]
    if isinstance(arguments, str):  # Free text; or, from OpenAI's API, JSON in a string.
        decoded = json_or_text(arguments)
        if isinstance(decoded, dict) and not matching.is_matcher(wanted):
            arguments = decoded
    return matching.fits(with_strings(arguments, composed), with_strings(wanted, composed))


def described(call: Any) -> str:
    """A call, or an entry, on one short line."""
    arguments = call.get("arguments")
    return f"{call['name']} {excerpt(compact(arguments), 100)}" if arguments else str(call["name"])


def error_of(entry: Record) -> str | None:
    """The error that an entry gives, flagged or not."""
    if "error" in entry:
        return str(entry["error"])
    call = Call(entry["name"], entry.get("arguments"), result_text(entry.get("result")))
    call.error, call.is_cleared = (
        error_of_call(call, call.result, flagged=False),
        "is_error" in entry,
    )
    return graded_error(call)


def why_not_served(entries: list[Record], forbidden: list[str], output: Output) -> str:
    """Why an output does not show that its agent was given these results; empty if it does."""
    if "tool_calls" not in output:
        return "the output lists no tool calls"
    replay, served = Replay(entries), 0
    for call in output["tool_calls"]:
        if entry := replay.take(call):
            if not _has_outcome(call, entry):
                return f"{call['name']} does not have the recorded outcome"
            served += 1
        elif replay.nearest(call):
            return f"no entry matches {described(call)}"
    expected = [e for e in entries if not covers(forbidden, e["name"])]
    return f"{expected[0]['name']} was not called" if expected and not served else ""


def unmet_failures(entries: list[Record], output: Output) -> list[str]:
    """The tools whose recorded failures this output's agent never met."""
    if output.get("served"):
        return output.get("relay", {}).get("unmet", [])
    replay = Replay(entries)
    for call in output.get("tool_calls", ()):
        replay.take(call)
    return replay.unmet()


def _has_outcome(call: ToolCall, entry: Record) -> bool:
    if "error" in entry:
        reported = " ".join(fold(f"{call.get('error')} {call.get('result', '')}").split())
        return "error" in call and " ".join(fold(entry["error"]).split())[:200] in reported
    return "result" in call and same(_as_data(call["result"]), _as_data(entry["result"]))


def _as_data(result: Any) -> Any:
    data = json_or_text(result.strip()) if isinstance(result, str) else result
    return with_strings(data, composed)


def _fits(call: ToolCall, entry: Record) -> bool:
    if not matches(entry["name"], call["name"]):
        return False
    wanted, actual = _as_data(entry.get("arguments")), _as_data(call.get("arguments"))
    if wanted and is_masked(wanted):
        wanted = _unmasked(wanted, actual)
    wanted = _as_spelled(wanted, actual)
    try:
        return not wanted or has_arguments(call, wanted)
    except TimeoutError:
        return False


def _is_same(call: ToolCall, entry: Record) -> bool:
    """Models give null for an argument that they leave out."""
    wanted = _as_data(entry.get("recorded_for") or entry.get("arguments") or {})
    actual = _as_data(call.get("arguments", {}))
    if not isinstance(actual, dict):
        return False
    given = {name for name, value in actual.items() if value is not None}
    return given <= wanted.keys() and _fits(call, {"name": entry["name"], "arguments": wanted})


def _as_spelled(wanted: Any, actual: Any) -> Any:
    """To a tool, order 1042 and order "1042" are the same order."""
    if isinstance(wanted, dict) and isinstance(actual, dict):
        return {key: _as_spelled(item, actual.get(key)) for key, item in wanted.items()}
    is_number_and_text = {type(wanted), type(actual)} in ({int, str}, {float, str})
    return actual if is_number_and_text and str(wanted) == str(actual) else wanted


def _unmasked(wanted: Any, actual: Any) -> Any:
    """What is wanted, with the actual value wherever that could be what a mask hides."""
    if isinstance(wanted, dict) and isinstance(actual, dict):
        return {key: _unmasked(item, actual.get(key)) for key, item in wanted.items()}
    if isinstance(wanted, list) and isinstance(actual, list) and len(wanted) == len(actual):
        return [_unmasked(*pair) for pair in zip(wanted, actual, strict=True)]
    if (
        not isinstance(wanted, str)
        or not re.search(MARK, wanted)
        or actual is None
        or is_masked(actual)
    ):
        return wanted
    first, *middle, last = re.sub(MARK, "\0", wanted).split("\0")
    text = str(actual)
    could_be = text.startswith(first) and text.endswith(last) and all(m in text for m in middle)
    return actual if could_be else wanted

"""The turns of a trace as an output, and outputs cut down to what may go into git."""

from collections.abc import Sequence
from typing import Any, cast

from evalwiz.base.jsontext import Record
from evalwiz.model.check import json_or_text
from evalwiz.model.output_keys import CALL_KEYS, OUTPUT_KEYS, unread_keys
from evalwiz.model.tool import matches
from evalwiz.model.tool_result import graded_error
from evalwiz.model.trace import Call, Turn
lazy from evalwiz.model.records import Output, ToolCall

UNFINISHED = "unfinished"
_ALL = "*"
_NOT_KEPT = "(not kept)"


def output_of(turns: Sequence[Turn], *, results: bool = False) -> Output:
    """What these turns of a trace did, with the tools' results if asked for.

    If a call may have been missed, it has no `tool_calls`, so that no check on them can pass.
    """
    last = turns[-1]
    output: Record = {}
    if last.answer is not None:
        output["text"] = last.answer
    if unread := next((turn.unread for turn in turns if turn.unread), None):
        output[f"{unread} in its trace"] = _NOT_KEPT  # Checks name the keys that they cannot read.
    else:
        output["tool_calls"] = [tool_call(call, results) for turn in turns for call in turn.calls]
    if last.error:
        output["error"] = last.error
    return cast("Output", output)


def tool_call(call: Call, with_result: bool = False) -> ToolCall:
    made: Record = {"name": " ".join(call.name.split()) or "unnamed"}
    if call.arguments is not None:
        made["arguments"] = call.arguments
    if with_result and call.result is not None:
        made["result"] = call.whole_result
    if error := graded_error(call):
        made["error"] = error
    elif call.error and with_result:
        made["is_error"] = False
    if call.unfinished:
        made["status"] = UNFINISHED  # It keeps the call from counting as a success.
    if call.is_answer:
        made["is_answer"] = True
    return cast("ToolCall", made)


def tools_used(output: Output) -> list[ToolCall]:
    """The calls, but for any that only carries a typed answer."""
    return [call for call in output.get("tool_calls", ()) if call.get("is_answer") is not True]


def without_arguments(output: Output, read: Sequence[Record] = ()) -> Output:
    """The output with only those arguments that these `tool_args` entries read."""
    if "tool_calls" not in output:
        return output
    return {**output, "tool_calls": [_trimmed(call, read) for call in output["tool_calls"]]}


def _trimmed(call: ToolCall, read: Sequence[Record]) -> ToolCall:
    names, given = names_read(call, read), call.get("arguments")
    if not given or any(name.startswith("$") for name in names):  # A matcher reads them whole.
        return call
    arguments = json_or_text(given) if isinstance(given, str) else given
    kept = call.copy()
    del kept["arguments"]
    if not isinstance(arguments, dict):
        return {**kept, "left_out": [_ALL]}
    if names:
        kept["arguments"] = {name: value for name, value in arguments.items() if name in names}
    if left_out := [name for name in arguments if name not in names]:
        kept["left_out"] = [*call.get("left_out", ()), *left_out]
    return kept


def names_read(call: ToolCall, read: Sequence[Record]) -> set[str]:
    """Of the call's arguments, those that these `tool_args` entries name."""
    return {*entry["arguments"] for entry in read if matches(entry["name"], call["name"])}


def lacks_arguments(output: Output, read: Sequence[Record]) -> bool:
    """Whether any argument that these entries read has been left out of the output."""
    for call in output.get("tool_calls", ()):
        if left_out := call.get("left_out"):
            for name in names_read(call, read):
                if name in left_out or name.startswith("$") or _ALL in left_out:
                    return True
    return False


def without_results(output: Output) -> Output:
    """The output without what is private, or differs from run to run."""
    kept = _only_read(output, OUTPUT_KEYS, but=("stderr", "tokens", "seconds", "last_run"))
    if "tool_calls" in output:
        calls = output["tool_calls"]
        kept["tool_calls"] = [_only_read(call, CALL_KEYS, but=("result",)) for call in calls]
    if hidden := output.get("relay", {}).get("hidden"):
        kept["relay"] = output["relay"] | {"hidden": dict.fromkeys(hidden, "")}
    return cast("Output", kept)


def _only_read(part: Any, known: frozenset[str], but: tuple[str, ...]) -> dict[str, Any]:
    kept = {key: value for key, value in part.items() if key in known and key not in but}
    return kept | dict.fromkeys(unread_keys(part, known), _NOT_KEPT)

"""Outputs from other forms: text that may be an output object, and the turns of a trace."""

import json
from collections.abc import Sequence
from contextlib import suppress

from evalwiz.model.jsontext import MAX_DEPTH
from evalwiz.model.records import ExpectedCall, Output, ToolCall
from evalwiz.model.storable import storable
from evalwiz.model.tool import matches
from evalwiz.model.trace import Call, Turn
from evalwiz.model.validation import read_output

_KEYS = ("text", "tool_calls", "signals", "error")


def as_output_object(text: str) -> Output | None:
    """The output, if the text is an object with `tool_calls` or with only an output's keys.

    Raises EvalwizError if it is such an object, but a malformed one.
    """
    value = None
    # Python writes NaN and lone surrogates. Taking such an object for prose would lose its error.
    with suppress(ValueError, RecursionError):
        value = storable(json.loads(text), MAX_DEPTH * 2)
    if not isinstance(value, dict) or not value:
        return None
    if "tool_calls" not in value and not value.keys() <= set(_KEYS):
        return None
    return read_output({key: value[key] for key in _KEYS if key in value})


def output_of(turns: Sequence[Turn]) -> Output:
    """What these turns of a trace did, without the tools' results."""
    last, output = turns[-1], Output()
    if last.answer is not None:
        output["text"] = last.answer
    output["tool_calls"] = [_tool_call(call) for turn in turns for call in turn.calls]
    if last.error:
        output["error"] = last.error
    return output


def _tool_call(call: Call) -> ToolCall:
    made = ToolCall(name=" ".join(call.name.split()) or "unnamed")
    if call.arguments is not None:
        made["arguments"] = call.arguments
    if call.error:
        made["error"] = call.error
    return made


def without_arguments(output: Output, read: Sequence[ExpectedCall] = ()) -> Output:
    """The output with only those arguments that these `tool_args` entries read."""

    def trimmed(call: ToolCall) -> ToolCall:
        names = {
            key
            for entry in read
            if matches(entry["name"], call["name"])
            for key in entry["arguments"]
        }
        kept, given = call.copy(), call.get("arguments")
        kept.pop("arguments", None)
        if names and isinstance(given, dict):
            kept["arguments"] = {key: value for key, value in given.items() if key in names}
        return kept

    return {**output, "tool_calls": [trimmed(call) for call in output["tool_calls"]]}

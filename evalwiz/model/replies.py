"""Telling an output object from an answer that merely happens to be JSON."""

from contextlib import suppress

from evalwiz.model.jsontext import parse
from evalwiz.model.records import Output
from evalwiz.model.validation import read_output

_KEYS = ("text", "tool_calls", "signals", "error")


def as_output_object(text: str) -> Output | None:
    """The output, if the text is an object with `tool_calls` or with only an output's keys.

    Raises EvalwizError if it is such an object, but a malformed one.
    """
    value = None
    with suppress(ValueError):
        value = parse(text.encode())
    if not isinstance(value, dict) or not value:
        return None
    if "tool_calls" not in value and not value.keys() <= set(_KEYS):
        return None
    return read_output({key: value[key] for key in _KEYS if key in value})

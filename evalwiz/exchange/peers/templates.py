"""As much of promptfoo's templates as needs no program run and no file opened."""

import re
from typing import Any

from evalwiz.base.jsontext import Record, compact
from evalwiz.base.paths import get
from evalwiz.base.text import excerpt

_TAG = re.compile(r'\{\{\s*(?:"([^"\\]*)"|([\w.]+)\s*(?:\|\s*(dump|trim|safe)\s*)?)\}\}|\{[{%#]')
_LOADED = ("file://", "package:")


def filled(value: Any, variables: Record, used: set[str]) -> Any:
    """Each text in a value with its variables filled in, whose names are added to `used`.

    Raises ValueError for any other use of the template language.
    """
    if isinstance(value, list):
        return [filled(item, variables, used) for item in value]
    if isinstance(value, dict):
        return {name: filled(item, variables, used) for name, item in value.items()}
    if not isinstance(value, str):
        return value
    if value.startswith(_LOADED):
        raise ValueError(f"refers to {excerpt(value)}, which is not opened; put its text in place")
    return _TAG.sub(lambda tag: _text_of(tag, variables, used), value)


def _text_of(tag: re.Match[str], variables: Record, used: set[str]) -> str:
    quoted, path, change = tag.groups()
    if quoted is not None:
        return quoted
    if path is None:
        shown = excerpt(tag.string[tag.start() :], 30)
        raise ValueError(f"has a template that does more than fill in a variable, at {shown}")
    if (value := get(variables, path)) is None:
        raise ValueError(f"uses the variable {path}, which has no value here")
    name = path.partition(".")[0]
    used.add(name)
    if isinstance(value, str):  # It may hold variables itself, but not its own name.
        plain = {k: v for k, v in variables.items() if k != name and "{{" not in str(v)}
        value = filled(value, plain if "{{" in value else {}, used)
    if change == "dump":
        return compact(value)
    if isinstance(value, str):
        return value.strip() if change == "trim" else value
    return compact(value)

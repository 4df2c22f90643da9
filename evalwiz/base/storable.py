"""Data that other programs wrote, made fit to store as strict JSON."""

import ast
import math
import warnings
from contextlib import suppress
from typing import Any


def encodable(text: str) -> str:
    """The text with `?` for each lone surrogate, which UTF-8 cannot hold."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode()
    return text


def storable(value: Any, depth: int = 30) -> Any:
    """A copy that can be written as strict JSON. What lies too deep becomes `…`."""
    if isinstance(value, str):
        return encodable(value)
    if not depth:
        return "…"
    if isinstance(value, dict):
        return {encodable(str(key)): storable(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable(item, depth - 1) for item in value]
    if isinstance(value, set):
        return sorted(storable(list(value), depth), key=repr)
    if value is None or isinstance(value, int) or (type(value) is float and math.isfinite(value)):
        return value
    return str(value)


def python_literal(text: str) -> Any:
    """The data that a Python repr spells; the text itself if it is none."""
    not_a_literal = suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError)
    with not_a_literal, warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text.strip())
    return text

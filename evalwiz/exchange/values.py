"""One value of a row, read as the shape that its field has.

Each function raises ValueError with the cause and the remedy.
"""

import re
from contextlib import suppress
from typing import Any

from evalwiz.base import jsontext
from evalwiz.base.jsontext import Record
from evalwiz.base.storable import python_literal
from evalwiz.exchange.columns import Shape
from evalwiz.model.vocabulary import ROLES

_NAME_SEPARATORS = re.compile(r"[,;|\r\n]")
PLACEHOLDERS = ("-", "–", "—", "n/a", "none", "null")
"""What people type for nothing. It is no name, but it may be a substring."""
_SPEAKERS = {"human": "user", "ai": "assistant"}


def read(value: Any, shape: Shape, *, is_cell: bool) -> Any:
    """A cell spells out its lists and objects; in JSON and YAML, a string is just a string."""
    match shape:
        case "word":
            return text(value).strip()
        case "names":
            return [text(name) for name in name_items(value)]
        case "substrings":
            return _substrings(value, is_cell)
        case "count":
            return _count(value)
        case "json":
            return _json(value)
        case "any" if is_cell:
            return _spelled_out(value, "{", dict) or value
        case "any":
            return value
        case _:
            return _paragraph(value)


def text(value: Any) -> str:
    if isinstance(value, dict | list):
        raise ValueError("holds a list or an object where text is needed; give plain text")
    return value if isinstance(value, str) else jsontext.compact(value)


def name_items(value: Any) -> list[Any]:
    """The items of a list, or of text such as `search, fetch`."""
    if isinstance(value, bool):
        raise ValueError("is true or false where names are needed; list the names")
    if not isinstance(value, str):
        return _items(value)
    if (spelled := _spelled_out(value, "[{", list | dict)) is not None:
        return name_items(spelled)
    if value.lstrip().startswith(("{", '["', "['", "[{")):
        raise ValueError('is not valid JSON; write a list as a, b or as ["a", "b"]')
    names = [name.strip() for name in _NAME_SEPARATORS.split(value.strip().strip("[]"))]
    return [] if value.strip().lower() in PLACEHOLDERS else [name for name in names if name]


def calls(value: Any) -> tuple[list[str], list[Record], bool]:
    """Names, or `{name, arguments}`: the tools, those with arguments, and whether that is all."""
    names, with_arguments, is_all = [], [], True
    for item in name_items(value):
        call = dict(item) if isinstance(item, dict) else {"name": item}
        if (name := call.pop("name", None) or call.pop("tool", None)) is None:
            raise ValueError('has a tool with no name; give each as "a" or {"name": "a"}')
        names.append(text(name))
        if arguments := call.pop("arguments", None) or call.pop("args", None):
            with_arguments.append({"name": names[-1], "arguments": _json(arguments)})
        is_all = is_all and not call
    return names, with_arguments, is_all


def turns(value: Any, *, is_cell: bool) -> list[Any]:
    """A prompt, or a list of turns, as messages."""
    if is_cell and (spelled := _spelled_out(value, "[", list)):
        is_conversation = all(isinstance(turn, dict) and "role" in turn for turn in spelled)
        value = spelled if is_conversation else value
    return [_message(turn) for turn in _items(value)]


def _items(value: Any) -> list[Any]:
    """A list's items, or a lone value. A null, such as YAML's bare dash, is no item."""
    return [item for item in value if item is not None] if isinstance(value, list) else [value]


def _message(turn: Any) -> Any:
    if not isinstance(turn, dict):
        return {"role": "user", "content": text(turn)}
    if "role" in turn:
        return turn | {"role": _SPEAKERS.get(str(turn["role"]).lower(), turn["role"])}
    if len(turn) == 1 and (role := next(iter(turn))) in ROLES:
        return {"role": role, "content": text(turn[role])}
    raise ValueError('has a turn with no role; give each as text or as {"role", "content"}')


def _substrings(value: Any, is_cell: bool) -> list[str]:
    """Commas never separate substrings: `1,000` is one. Nor is `[1]` a list."""
    if not is_cell:
        return [text(item) for item in _items(value)]
    spelled = _spelled_out(value, "[", list)
    if spelled is not None and all(isinstance(item, str) for item in spelled):
        return list(spelled)
    return [line for line in re.split(r"\r\n?|\n", value) if line.strip()]


def _paragraph(value: Any) -> str:
    """A rubric or a note may be a list of points."""
    return "\n".join(map(text, _items(value)))


def _count(value: Any) -> int:
    if not (whole := re.fullmatch(r"([0-9]{1,18})([.,]0{1,2})?", text(value).strip())):
        raise ValueError("must be a whole number, such as 3")
    return int(whole[1])


def _json(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return jsontext.parse(value.encode())
    except ValueError as error:
        raise ValueError(f"is not valid JSON ({error}); correct it there") from None


def _spelled_out(cell: str, openers: str, shape: Any) -> Any:
    """The list or object that a cell spells, as JSON or as pandas prints one; else None."""
    cell = cell.strip()
    if not cell or cell[0] not in openers:
        return None
    with suppress(ValueError):
        return jsontext.parse(cell.encode())
    value = python_literal(cell)
    is_spelled = isinstance(value, shape) and "'" in cell and not jsontext.unstorable(value)
    return value if is_spelled else None

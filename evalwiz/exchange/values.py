"""One value of a row, read as the shape that its target has, or written as a cell.

Each reader raises ValueError with the cause and the remedy.
"""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from evalwiz.base import jsontext
from evalwiz.base.jsontext import Record
from evalwiz.base.storable import python_literal
from evalwiz.model.check import CALLS, NAMES, OBJECT, SEQUENCE, Shape
from evalwiz.model.vocabulary import ROLES

_NAME_SEPARATORS = re.compile(r"->|[,;|→\r\n]")
PLACEHOLDERS = ("-", "–", "—", "n/a", "none", "null")
"""What people type for nothing. It is no name, but it may be a substring."""
_SPEAKERS = {"human": "user", "ai": "assistant"}
_CHANGED_BY_SPREADSHEETS = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r]|[0-9][0-9.,:/-]*\Z)")

_NAME_LISTS = (NAMES, SEQUENCE)
WORD: Shape[str] = Shape("Name", False, "WORD", str.strip)
PARAGRAPH: Shape[str] = Shape("Text", False, "TEXT")
CAPTURED: Shape[Any] = Shape("AnyOutput", False, "OUTPUT")


def read(value: Any, shape: Shape[Any], *, is_cell: bool) -> Any:
    """A cell spells out its lists and objects; in JSON and YAML, a string is just a string."""
    if shape is PARAGRAPH:  # A rubric or a note may be a list of points.
        return "\n".join(map(text, _items(value)))
    if shape is CAPTURED:
        return (is_cell and _spelled_out(value, "{", dict)) or value
    if shape in _NAME_LISTS:
        return [text(name) for name in name_items(value)]
    if shape is CALLS or shape is OBJECT:  # Validation names the part of it that is wrong.
        return _json(value)
    if is_cell:
        return _list_in_cell(value, shape) if shape.is_list else shape.read(value)
    return [_item(one, shape) for one in _items(value)] if shape.is_list else _item(value, shape)


def as_cell(value: Any, shape: Shape[Any]) -> str | None:
    """The plainest text that reads back as the value; None if no text does."""
    plain = (", " if shape in _NAME_LISTS else "\n").join(map(shape.typed, shape.items(value)))
    if _reads_as(plain, value, shape):
        return plain
    spelled = jsontext.compact(value)
    return spelled if shape.is_repeated and _reads_as(spelled, value, shape) else None


def escape(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula, or turning `007` into 7."""
    return f"'{cell}" if _CHANGED_BY_SPREADSHEETS.match(cell) else cell


def unescape(cell: str) -> str:
    """The inverse of `escape`. Any other apostrophe is the text's own."""
    return cell[1:] if cell.startswith("'") and _CHANGED_BY_SPREADSHEETS.match(cell) else cell


@cache
def holds_text(shape: Shape[Any]) -> bool:
    """Whether digits that are typed as one of its items stay text."""
    with suppress(ValueError):
        return isinstance(shape.read("1"), str)
    return False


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


def _item(value: Any, shape: Shape[Any]) -> Any:
    """One item from JSON or YAML: as it stands if it is one, else as if it had been typed."""
    if not holds_text(shape):
        with suppress(ValueError):
            if jsontext.same(item := shape.read(jsontext.compact(value)), value):
                return item
        if isinstance(value, dict | list):
            return value
    return shape.read(text(value))


def _list_in_cell(cell: str, shape: Shape[Any]) -> list[Any]:
    """An item to a line, or a JSON list. `1,000` is one text, and so is `[1]`."""
    items = _spelled_out(cell, "[", list)
    if items is None or (holds_text(shape) and not all(isinstance(i, str) for i in items)):
        return [shape.read(line) for line in re.split(r"\r\n?|\n", cell) if line.strip()]
    return [_item(item, shape) for item in items]


def _reads_as(cell: str, value: Any, shape: Shape[Any]) -> bool:
    with suppress(ValueError):
        return bool(cell.strip()) and jsontext.same(read(cell, shape, is_cell=True), value)
    return False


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

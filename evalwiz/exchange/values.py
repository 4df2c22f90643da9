"""One value of a row, read as the shape that its target has, or written as a cell.

Each reader raises ValueError with the cause and the remedy.
"""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from evalwiz.base import jsontext
from evalwiz.base.jsontext import Record
from evalwiz.base.paths import get
from evalwiz.base.storable import python_literal
from evalwiz.base.text import listed, plain
from evalwiz.model.check import CALLS, NAMES, OBJECT, SEQUENCE, Shape
from evalwiz.model.layout import user_message
from evalwiz.model.vocabulary import ROLES

_NAME_SEPARATORS = re.compile(r"->|[,;|→\r\n]")
PLACEHOLDERS = ("-", "–", "—", "n/a", "none", "null")
"""What people type for nothing. It is no name, but it may be a substring."""
_LINE_BREAK = re.compile(r"\r\n?|\n")
_PATH = re.compile(r"[\w./\\*-]{1,200}\.(?:ya?ml|jsonl?|csv|txt|md)")
_NAME_KEYS = ("name", "tool", "toolname", "function", "functionname")
_ARGUMENT_KEYS = (
    "arguments",
    "args",
    "toolinput",
    "inputparameters",
    "input",
    "params",
    "parameters",
)
SCHEMA_KEYS = {"parameters", "input_schema", "inputSchema"}
"""What a tool's definition has, and a call has not."""
NOTES_ON_CALL = ("id", "type", "description", "reasoning", "output", "mocktooloutput")
_USER_KEYS = ("query", "prompt", "input", "message", "content")
_SPEAKERS = {"human": "user", "ai": "assistant"}
_CHANGED_BY_SPREADSHEETS = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r]|[0-9][0-9.,:/-]*\Z)")

_NAME_LISTS = (NAMES, SEQUENCE)
WORD: Shape[str] = Shape("Name", False, "WORD", str.strip)
PARAGRAPH: Shape[str] = Shape("Text", False, "TEXT")
CAPTURED: Shape[Any] = Shape("AnyOutput", False, "OUTPUT")


def read(value: Any, shape: Shape[Any], *, is_cell: bool) -> Any:
    """A cell spells out its lists and objects; in JSON and YAML, a string is just a string."""
    if shape is PARAGRAPH:  # A rubric or a note may be a list of points.
        return value if isinstance(value, str) else "\n".join(map(text, items(value)))
    if shape is CAPTURED:
        return (is_cell and _spelled_out(value, "{", dict)) or value
    if shape in _NAME_LISTS:
        return [_name(item) for item in name_items(value)]
    if shape is CALLS or shape is OBJECT:  # Validation names the part of it that is wrong.
        return _json(value)
    if is_cell and isinstance(value, str):
        return _list_in_cell(value, shape) if shape.is_list else shape.read(value)
    return [_item(one, shape) for one in items(value)] if shape.is_list else _item(value, shape)


def as_cell(value: Any, shape: Shape[Any]) -> str | None:
    """The plainest text that reads back as the value; None if no text does."""
    simple = (", " if shape in _NAME_LISTS else "\n").join(map(shape.typed, shape.items(value)))
    if _reads_as(simple, value, shape):
        return simple
    as_json = jsontext.compact(value)
    return as_json if shape.is_repeated and _reads_as(as_json, value, shape) else None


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
    return jsontext.spelled(value)


def json_in(value: Any) -> Any:
    """The list or object that a text spells; else the value as it is."""
    found = _spelled_out(value, "[{", list | dict) if isinstance(value, str) else None
    return value if found is None else found


def is_path(value: Any) -> bool:
    return isinstance(value, str) and bool(_PATH.fullmatch(value.strip()))


def says_no_tool(value: Any) -> bool:
    return value == [] or (isinstance(value, str) and value.strip().lower() in ("[]", "none"))


def name_items(value: Any) -> list[Any]:
    """The items of a list, or of text such as `search, fetch`."""
    if isinstance(value, bool):
        raise ValueError("is true or false where names are needed; list the names")
    if not isinstance(value, str):
        return items(value)
    if (found := json_in(value)) is not value:
        return name_items(found)
    if value.lstrip().startswith(("{", '["', "['", "[{")):
        raise ValueError('is not valid JSON; write a list as a, b or as ["a", "b"]')
    typed = _NAME_SEPARATORS.split(plain(value).strip().strip("[]").removesuffix("."))
    names = [name.strip() for name in typed]
    return [] if value.strip().lower() in PLACEHOLDERS else [name for name in names if name]


def calls(value: Any) -> tuple[list[str], list[Record], Record]:
    """Names, or `{name, arguments}`: the tools, those with arguments, and the calls' other keys."""
    names, with_arguments = [], []
    others: Record = {}
    for item in name_items(value):
        if not isinstance(item, dict):
            names.append(text(item))
            continue
        call = dict(item)
        if isinstance(call.get("function"), dict):
            call |= call.pop("function")
        if (name := _taken(call, _NAME_KEYS)) is None:
            raise ValueError('has a tool with no name; give each as "a" or {"name": "a"}')
        names.append(text(name))
        is_definition = get(call, "parameters.type") == "object"
        if not is_definition and (arguments := _taken(call, _ARGUMENT_KEYS)):
            with_arguments.append({"name": names[-1], "arguments": _json(arguments)})
        others |= {name: inner for name, inner in call.items() if inner not in (None, {}, [])}
    return names, with_arguments, others


def turns(value: Any, *, is_cell: bool) -> list[Any]:
    """A prompt, or a list of turns, as messages."""
    if isinstance(value, str):
        if not (is_cell and (spelled_out := conversation_in(value))):
            return [user_message(value)]
        value = spelled_out
    return [_message(turn) for turn in items(value)]


def conversation_in(cell: str) -> list[Any] | None:
    """The messages that a text spells, if it does."""
    found = _spelled_out(cell, "[", list)
    is_conversation = found and all(isinstance(turn, dict) and "role" in turn for turn in found)
    return found if is_conversation else None


def is_turn(value: Record) -> bool:
    with suppress(ValueError):
        return bool(_message(value))
    return False


def _name(item: Any) -> str:
    """A name may come with a description. With arguments, it would stand for only some calls."""
    is_described = isinstance(item, dict) and item.keys() - {"description", "reason"} == {"name"}
    return text(item["name"] if is_described else item)


def _taken(call: Record, keys: tuple[str, ...]) -> Any:
    """Take out the value of the first of these keys that has one, in any spelling."""
    spellings = {name.replace("_", "").lower(): name for name in call if call[name] is not None}
    return next((call.pop(spellings[name]) for name in keys if name in spellings), None)


def items(value: Any) -> list[Any]:
    """A list's items, or a lone value. A null, such as YAML's bare dash, is no item."""
    return [item for item in value if item is not None] if isinstance(value, list) else [value]


def _message(turn: Any) -> Any:
    if not isinstance(turn, dict):
        return user_message(text(turn))
    if "role" in turn:
        return turn | {"role": _SPEAKERS.get(str(turn["role"]).lower(), turn["role"])}
    if len(turn) == 1 and (role := next(iter(turn))) in ROLES:
        return {"role": role, "content": text(turn[role])}
    if len(turn) == 1 and (name := next(iter(turn))) in _USER_KEYS:
        return user_message(text(turn[name]))
    remedy = 'give each as text or as {"role", "content"}'
    raise ValueError(f"has a turn with no role, but with {listed(turn, 5) or 'nothing'}; {remedy}")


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
    found = _spelled_out(cell, "[", list)
    if found is None or (holds_text(shape) and not all(isinstance(i, str) for i in found)):
        return [shape.read(line) for line in _LINE_BREAK.split(cell) if line.strip()]
    return [_item(item, shape) for item in found]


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

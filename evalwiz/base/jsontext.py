"""JSON as evalwiz reads and writes it: strict on the way in, one safe line on the way out."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import jiter

from evalwiz.base.problems import EvalwizError, Place, Problem

Record = dict[str, Any]

MAX_RECORD_BYTES = 4_000_000
MAX_DEPTH = 64
MAX_FILE_BYTES = 1_000_000_000

TOO_LARGE = Problem("limit", "is past the limit of 4 MB for a record; shorten it")
TOO_DEEP = Problem("limit", f"is nested past the limit of {MAX_DEPTH} levels; flatten it")

_CONTAINERS = (dict, list)
_MOST_BROKEN = 500
_REST_UNREAD = Problem("broken-line", "the rest was not read")
_POSITION = re.compile(r" at line (\d+) column (\d+)$")
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_ENCODER = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), check_circular=False
)
_SORTED = json.JSONEncoder(sort_keys=True)


def decode(data: bytes, source: str) -> str:
    """The text of a file, without its byte-order mark."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        place = Place(source, data.count(b"\n", 0, error.start) + 1)
        problem = Problem("encoding", "is not UTF-8 text; save the file as UTF-8", place=place)
        raise EvalwizError(problems=[problem]) from None


def parse(data: bytes) -> Any:
    """One JSON value. Raises ValueError for a repeated key, NaN or a lone surrogate too."""
    return jiter.from_json(data, allow_inf_nan=False, catch_duplicate_keys=True)


def parse_file(data: bytes, source: str) -> Any:
    """The one JSON value that a file holds."""
    try:
        return parse(decode(data, source).encode(errors="surrogatepass"))
    except ValueError as error:
        raise EvalwizError(problems=[syntax_problem(error, Place(source, 1))]) from None


def syntax_problem(error: ValueError, start: Place) -> Problem:
    """Word a failure of `parse`, for a text that began at `start`."""
    cause, *position = _POSITION.split(str(error))
    line, column = (int(position[0]), position[1]) if position else (1, "1")
    if cause.startswith("Detected duplicate key"):
        message = f"repeats the JSON key {cause.split('key ', 1)[1]}; keep one of the two"
    elif cause.startswith("recursion limit"):
        message = TOO_DEEP.message
    else:
        remedy = "correct it there"
        if cause.startswith(("expected value", "key must be")):
            remedy = "JSON takes double quotes, and no comments or code fences"
        message = f"is not valid JSON ({cause}, column {column}); {remedy}"
    return Problem("broken-line", message, place=Place(start.file, (start.line or 1) + line - 1))


def split_values(text: str, *, commas: bool = False) -> Iterator[tuple[int, str]]:
    """Cut JSON values that follow one another apart, giving each with its line number.

    What is not JSON is a piece too, for `parse` to explain. A broken object ends where the next
    line starts one, so that each bad line of a file is reported.
    """
    decoder, next_value = json.JSONDecoder(), re.compile(r"[^\s,]" if commas else r"\S")
    start, end, line = 0, 0, 1
    while found := next_value.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            end = decoder.raw_decode(text, start)[1]
        except ValueError, RecursionError:
            next_object = text.find("\n{", start)
            end = len(text) if text[start] == "[" or next_object < 0 else next_object
        yield line, text[start:end]


def records_in(text: str, source: str, problems: list[Problem]) -> Iterator[tuple[Place, Any]]:
    """The records in one object, an array or JSON Lines. What is broken goes to `problems`."""
    for line, piece in split_values(text):
        try:
            value = parse(piece.encode(errors="surrogatepass"))
        except ValueError as error:
            problems.append(syntax_problem(error, Place(source, line)))
            if len(problems) >= _MOST_BROKEN:  # Each costs a pass over all the text before it.
                problems.append(_REST_UNREAD.at(Place(source)))
                return
            continue
        if isinstance(value, list):
            lines = (line + inner - 1 for inner, _ in split_values(piece[1:-1], commas=True))
            yield from zip((Place(source, number) for number in lines), value, strict=True)
        else:
            yield Place(source, line), value


def compact(value: Any) -> str:
    """One line of JSON, which stays one line under every definition of a line break."""
    line = _ENCODER.encode(value)
    if line.isascii():
        return line
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def spelled(value: Any) -> str:
    """A text as it is, and any other value as one line of JSON."""
    return value if isinstance(value, str) else compact(value)


def indented(value: Any) -> bytes:
    """A JSON file for people to read and edit."""
    return json.dumps(value, ensure_ascii=False, indent=2).encode(errors="replace") + b"\n"


def storable_line(value: Any) -> str | Problem:
    """A value as one line, or why it could not be stored as a record and read back."""
    try:
        line = compact(value)
        size = len(line.encode())
    except RecursionError:
        return TOO_DEEP
    except UnicodeEncodeError:
        return Problem("encoding", "holds text that is not valid UTF-8; type it again")
    except (TypeError, ValueError) as error:
        return Problem("schema", f"holds a value that JSON cannot store ({error}); make it text")
    if line.count("{") + line.count("[") > MAX_DEPTH and _is_deeper_than([value], MAX_DEPTH):
        return TOO_DEEP
    return TOO_LARGE if size > MAX_RECORD_BYTES else line


def unstorable(value: Any) -> Problem | None:
    line = storable_line(value)
    return line if isinstance(line, Problem) else None


def _is_deeper_than(container: Record | list[Any], levels: int) -> bool:
    for item in container.values() if isinstance(container, dict) else container:
        if isinstance(item, _CONTAINERS) and (levels == 0 or _is_deeper_than(item, levels - 1)):
            return True
    return False


def with_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with each of its strings and keys changed."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {change(key): with_strings(item, change) for key, item in value.items()}
    return [with_strings(item, change) for item in value] if isinstance(value, list) else value


def digest(*values: Any) -> str:
    """A short fingerprint of JSON values, whatever the order of their keys."""
    return hashlib.sha256(_SORTED.encode(values).encode()).hexdigest()[:16]


def same(left: Any, right: Any) -> bool:
    """Equality of JSON values: unlike in Python, true is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(v, right[k]) for k, v in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right, strict=True))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)

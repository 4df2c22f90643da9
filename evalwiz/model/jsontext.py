"""JSON as evalwiz reads and writes it: strict on the way in, one safe line on the way out."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

import jiter

from evalwiz.model.problems import EvalwizError, Place, Problem

Record = dict[str, Any]

MAX_RECORD_BYTES = 4_000_000
MAX_DEPTH = 64
MAX_FILE_BYTES = 1_000_000_000

_NOT_SPACE = re.compile(r"\S")
_POSITION = re.compile(r" at line (\d+) column (\d+)$")
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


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
        message = f"is nested past the limit of {MAX_DEPTH} levels; flatten it"
    else:
        message = f"is not valid JSON ({cause}, column {column}); correct it there"
    return Problem("broken-line", message, place=Place(start.file, (start.line or 1) + line - 1))


def split_values(text: str) -> Iterator[tuple[int, str]]:
    """Cut JSON values that follow one another apart, giving each with its offset.

    Where the text stops being JSON, the rest is the last piece, for `parse` to explain.
    """
    decoder, end = json.JSONDecoder(), 0
    while found := _NOT_SPACE.search(text, end):
        start = found.start()
        try:
            end = decoder.raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            end = len(text)
        yield start, text[start:end]


def compact(value: Any) -> str:
    """One line of JSON, which stays one line under every definition of a line break."""
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", _ENCODER.encode(value))


def digest(*values: Any) -> str:
    """A short fingerprint of JSON values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def same(left: Any, right: Any) -> bool:
    """Equality of JSON values: unlike in Python, true is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(v, right[k]) for k, v in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)

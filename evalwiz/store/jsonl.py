"""JSON Lines files: reading them as people leave them, and changing only the lines meant."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from evalwiz.base import jsontext
from evalwiz.base.conflict import marker, marker_problem
from evalwiz.base.jsontext import MAX_RECORD_BYTES, TOO_LARGE, Record
from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.store.project import short_path
from evalwiz.store.writing import current, with_lines


def read(path: Path, problems: list[Problem]) -> Iterator[tuple[int, Any]]:
    """Each record with its line number. A line that is not JSON is added to `problems`."""
    name = short_path(path)
    text = jsontext.decode(current(path), name)
    for number, line in enumerate(text.encode(errors="surrogatepass").split(b"\n"), 1):
        if len(line) > MAX_RECORD_BYTES + 1:
            problems.append(TOO_LARGE.at(Place(name, number)))
            continue
        try:
            yield number, jsontext.parse(line)
        except ValueError:  # Blank, or two records joined, or broken.
            try:
                yield from [(number, record) for record in records_on(line)]
            except ValueError as error:
                problems.append(_broken(line, error, Place(name, number)))


def records_on(line: bytes) -> list[Any]:
    """The records on one line, however many. Raises ValueError if it is broken."""
    return [jsontext.parse(piece) for piece in _pieces(line)]


def appended(path: Path, records: list[Record]) -> bytes:
    """The file's bytes with the records after them."""
    return extended(path, [jsontext.compact(record).encode() for record in records])


def extended(path: Path, lines: list[bytes]) -> bytes:
    """The file's bytes with the lines after them, each with the file's own ending."""
    earlier = with_lines(_writable(path), [])
    newline = b"\r\n" if earlier.endswith(b"\r\n") else b"\n"
    return newline.join([earlier + lines[0], *lines[1:], b""]) if lines else earlier


def rewritten(path: Path, lines: set[int], change: Callable[[Any, bytes], bytes | None]) -> bytes:
    """The file's bytes with each record on the given lines as `change` has it, or dropped.

    `change` gets a record and its bytes. Records that shared one of those lines get one each.
    """
    data = _writable(path)
    body = data.removeprefix(b"\xef\xbb\xbf")
    kept: list[bytes] = []
    for number, line in enumerate(body.split(b"\n"), 1):
        if number in lines:
            ending = b"\r" if line.endswith(b"\r") else b""
            pieces = (change(jsontext.parse(piece), piece) for piece in _pieces(line))
            kept.extend(piece + ending for piece in pieces if piece is not None)
        else:
            kept.append(line)
    return data[: len(data) - len(body)] + b"\n".join(kept)


def _pieces(line: bytes) -> list[bytes]:
    text = line.decode().lstrip("\ufeff")  # `cat` leaves a byte-order mark mid-file.
    return [piece.encode() for _, piece in jsontext.split_values(text)]


def _broken(line: bytes, error: ValueError, place: Place) -> Problem:
    if marker(line):
        return marker_problem(place)
    return jsontext.syntax_problem(error, place)


def _writable(path: Path) -> bytes:
    data = current(path)
    if not json.detect_encoding(data).startswith("utf-8"):
        raise EvalwizError(
            f"{short_path(path)} is in UTF-16 or UTF-32. Save it as UTF-8, and try again."
        )
    return data

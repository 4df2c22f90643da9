"""Taking values out of a trace, in which any field may be absent, encoded or of the wrong type."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import jiter

from evalwiz.base.jsontext import Record, compact
from evalwiz.base.storable import python_literal, storable
from evalwiz.base.times import from_iso

_MAX_REPR_CHARS = 100_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NUMBER = re.compile(r"[0-9]{1,20}")


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def mappings(value: object) -> list[Record]:
    """The objects in a list."""
    return [item for item in sequence(value) if isinstance(item, dict)]


def first(record: Record, keys: Iterable[str]) -> Any:
    """The value of the first of these keys that is present and not null."""
    for key in keys:
        if (value := record.get(key)) is not None:
            return value
    return None


def identifier(value: object) -> str:
    """An id that may have been written as a number."""
    return str(value) if isinstance(value, str | int) else ""


def decoded(value: Any) -> Any:
    """The data that a text encodes, as JSON (once or twice) or a Python repr; else the value."""
    if not isinstance(value, str) or not value.lstrip().startswith(("{", "[", '"')):
        return value
    try:
        return decoded(jiter.from_json(value.encode()))
    except ValueError:
        return python_literal(value) if len(value) <= _MAX_REPR_CHARS else value


def as_text(value: object) -> str:
    """A text as it is, and data as JSON."""
    return value if isinstance(value, str) else compact(storable(value))


def moment(value: object) -> datetime | None:
    """An ISO 8601 time (UTC if it has no zone), or a count of s, ms, µs or ns since 1970."""
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        value = int(value)
    with suppress(ValueError, OverflowError):
        if isinstance(value, datetime):
            return value
        if isinstance(value, str):
            return from_iso(value)
        if isinstance(value, int | float):
            # Only one unit puts a count between the years 1973 and 5138.
            for per_second in (1, 10**3, 10**6, 10**9):
                if 10**8 <= value // per_second < 10**11:
                    return _EPOCH + timedelta(microseconds=value * 10**6 // per_second)
    return None

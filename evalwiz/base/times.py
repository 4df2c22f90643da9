"""The time of an incident, from the ways people write one."""

import re
from contextlib import suppress
from datetime import UTC, datetime

_STORED = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z"
_DAYS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p")


def utc_time(text: str) -> str:
    """ISO 8601 in UTC. No zone means UTC; a date with two readings raises ValueError."""
    text = text.strip().upper().removesuffix(" UTC")
    readings = _readings(text)
    if len(readings) > 1:
        days = " or ".join(sorted(str(reading.date()) for reading in readings))
        raise ValueError(f"is ambiguous; write {days}")
    if not readings:
        raise ValueError("is not a date; write it as 2026-06-01 or 2026-06-01T09:30:00Z")
    if re.fullmatch(_STORED, text):
        return text
    return readings.pop().isoformat().replace("+00:00", "Z")


def from_iso(text: str) -> datetime:
    """An ISO 8601 time in UTC, which is also what no zone means."""
    time = datetime.fromisoformat(text)
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _readings(text: str) -> set[datetime]:
    with suppress(ValueError, OverflowError):
        return {from_iso(text)}
    words, readings = re.sub(r"[\s,./-]+", " ", text), set()
    for form in (day + clock for day in _DAYS for clock in _CLOCKS):
        with suppress(ValueError):
            readings.add(datetime.strptime(words, form).replace(tzinfo=UTC))
    return readings

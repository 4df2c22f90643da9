"""The body of a model's reply: one JSON object, or a stream of server-sent events."""

import json
import re
from dataclasses import dataclass

from evalwiz.base.jsontext import Record
from evalwiz.traces.streams.events import Unreadable

_LINE_END = re.compile(rb"\r\n?")
_LAST_EVENT = re.compile(
    rb'^data: ?\[DONE\]|"type": ?"(message_stop|response\.(completed|failed|incomplete))"', re.M
)


@dataclass
class Event:
    other_lines: list[bytes]
    data: Record
    """Empty for a comment, or for `[DONE]`."""


def json_object(body: bytes | bytearray) -> Record:
    """Read as leniently as SDKs do, which allow a repeated key or a lone surrogate."""
    try:
        value = json.loads(body)
    except ValueError, RecursionError:
        raise Unreadable("it is not JSON") from None
    if not isinstance(value, dict):
        raise Unreadable("it is not a JSON object")
    return value


def json_bytes(value: Record) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def is_stream(body: bytes) -> bool:
    return not body.lstrip().startswith((b"{", b"["))


def events_in(body: bytes) -> list[Event]:
    events = []
    for block in _LINE_END.sub(b"\n", body.removeprefix(b"\xef\xbb\xbf")).split(b"\n\n"):
        lines = [line for line in block.split(b"\n") if line]
        data = b"\n".join(line[5:] for line in lines if line.startswith(b"data:")).strip()
        if data and data != b"[DONE]":
            others = [line for line in lines if not line.startswith(b"data:")]
            events.append(Event(others, json_object(data)))
        elif lines:
            events.append(Event(lines, {}))
    return events


def stream_of(events: list[Event]) -> bytes:
    lines = []
    for event in events:
        lines += event.other_lines
        if event.data:
            lines.append(b"data: " + json_bytes(event.data))
        lines.append(b"")
    return b"\n".join(lines) + b"\n"


def is_whole(stream: bytes) -> bool:
    """Some servers of the Chat API end with a reason, and no `[DONE]`."""
    return bool(_LAST_EVENT.search(stream) or re.search(rb'"finish_reason": ?"\w', stream))


def has_ended(stream: bytearray) -> bool:
    """Whether the last event is in. A client may act on it before the connection closes."""
    for blank_line in (b"\n\n", b"\r\n\r\n"):
        if stream.endswith(blank_line):
            start = stream.rfind(blank_line, 0, -len(blank_line))
            return bool(_LAST_EVENT.search(stream, max(start, 0)))
    return False

"""The conflict markers that git leaves in a file, in each of its styles."""

import re
from dataclasses import dataclass, field

from evalwiz.base.problems import Place, Problem

_MARKER = re.compile(rb"(?:\xef\xbb\xbf)?(?:([<|>])\1{6}(?:\s|$)|(=){7}\s*$)")


@dataclass
class Conflict:
    """The whole file in each of its versions, as lines with their endings."""

    ours: list[bytes] = field(default_factory=list)
    theirs: list[bytes] = field(default_factory=list)
    both: list[bytes] = field(default_factory=list)
    base: list[bytes] = field(default_factory=list)
    has_base: bool = False
    """Whether the markers show what the sides started from, as the diff3 style does."""


def marker(line: bytes) -> bytes | None:
    """The character that the line's marker is made of, if it is one."""
    found = _MARKER.match(line)
    return found and (found[1] or found[2])


def marker_problem(place: Place) -> Problem:
    message = "is a merge conflict marker; run `evalwiz lint --fix`"
    return Problem("broken-line", message, place=place)


def conflict_problem(data: bytes, source: str) -> Problem | None:
    """The first conflict in a file, if it has one."""
    if b"<<<<<<<" in data:
        for number, line in enumerate(data.split(b"\n"), 1):
            if marker(line) == b"<":
                return marker_problem(Place(source, number))
    return None


def read_conflict(data: bytes) -> Conflict | None:
    """None if there are no markers. Those of a half-resolved conflict cost no line of `both`."""
    if not any(character * 7 in data for character in (b"<", b"|", b"=", b">")):
        return None
    conflict, opened = Conflict(), None
    section: list[bytes] = []
    for line in data.splitlines(keepends=True):
        if closing := marker(line):
            _add_section(conflict, section, opened, closing)
            section, opened = [], closing
        else:
            section.append(line)
    _add_section(conflict, section, opened, None)
    return conflict if opened else None


def _add_section(
    conflict: Conflict, lines: list[bytes], opened: bytes | None, closed: bytes | None
) -> None:
    if (opened, closed) == (b"|", b"="):
        conflict.base += lines
        conflict.has_base = True
        return
    conflict.both += lines
    if opened != b"=":
        conflict.ours += lines
    if opened != b"<":
        conflict.theirs += lines
    if opened not in (b"<", b"="):
        conflict.base += lines

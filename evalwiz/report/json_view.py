"""A record as coloured JSON, laid out to be read on a small screen."""

import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from evalwiz.report.console import Part, console, say

_LONGEST_TEXT = 1000
_TOKEN = r'("(?:[^"\\]|\\.)*")(:?)|([^"]+|")'


def show_json(value: Any, *, err: bool = False) -> None:
    """On a terminal, very long texts are cut. Elsewhere this prints valid JSON, whole."""
    if not (sys.stderr if err else sys.stdout).isatty():
        say(json.dumps(value, ensure_ascii=False, indent=2), err=err)
        return
    for indent, parts in json_lines(value, console(err=err).width):
        say(*parts, indent=indent, hang=2, err=err)


def json_lines(value: Any, width: int) -> list[tuple[int, list[Part]]]:
    """Each line's indent and styled text. Only a long text is left for the caller to wrap."""
    return [(indent, list(_styled(text))) for indent, text in _lines(value, "", 0, width, "")]


def _styled(line: str) -> Iterator[Part]:
    for text, colon, other in re.findall(_TOKEN, line):
        yield (text, "cyan" if colon else "green")
        yield colon or other


def _lines(value: Any, key: str, indent: int, width: int, end: str) -> list[tuple[int, str]]:
    """A value on one line if it fits. Else its members go between brackets on their own lines."""
    flat = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict | list) or not value or indent + len(key + flat + end) <= width:
        cut = f'{flat[:_LONGEST_TEXT]}…" ({len(flat):,} characters)'
        return [(indent, key + (cut if len(flat) > _LONGEST_TEXT else flat) + end)]
    lines: list[tuple[int, str]] = []
    may_share = False
    for number, member in enumerate(value, 1):
        name, comma = "", "," if number < len(value) else ""
        if isinstance(value, dict):
            name, member = f"{json.dumps(member, ensure_ascii=False)}: ", value[member]
        its = _lines(member, name, indent + 2, width, comma)
        is_short = indent > 0 and len(its) == 1
        if may_share and is_short and indent + 3 + len(lines[-1][1] + its[0][1]) <= width:
            lines[-1] = indent + 2, f"{lines[-1][1]} {its[0][1]}"
        else:
            lines += its
        may_share = is_short
    return [(indent, key + flat[0]), *lines, (indent, flat[-1] + end)]

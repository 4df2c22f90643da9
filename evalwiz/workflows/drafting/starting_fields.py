"""The team's own fields, such as `setup`, that a new case could take from a stored one."""

from collections import Counter
from dataclasses import dataclass

from evalwiz.base.jsontext import Record
from evalwiz.model import fields
from evalwiz.model.layout import Layout
from evalwiz.model.own_fields import teams_fields

NEWEST = 50
"""This many cases speak for a suite."""


@dataclass(frozen=True)
class Source:
    record: Record
    paths: list[str]


def usual_fields(stored: list[Record], layout: Layout) -> dict[str, int]:
    """The fields, other than checks, that most of the newest cases have, with how many do."""
    newest, checks = stored[-NEWEST:], f"{layout.path(fields.CHECKS)}."
    counts = Counter(path for record in newest for path in teams_fields(record, layout))
    usual = {path: count for path, count in counts.items() if count * 2 > len(newest)}
    return {path: count for path, count in usual.items() if not path.startswith(checks)}


def sources(nearest: list[Record], stored: list[Record], layout: Layout) -> list[Source]:
    """The cases that have any such fields: the nearest first, then the newest."""
    records = {id(record): record for record in [*nearest, *reversed(stored[-NEWEST:])]}
    found = (Source(record, teams_fields(record, layout)) for record in records.values())
    return [source for source in found if source.paths]

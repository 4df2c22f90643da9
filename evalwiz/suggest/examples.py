"""Stored cases, reduced to what suggestions learn from."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from evalwiz.base.loose import mapping, sequence, string
from evalwiz.model.check import Registry
from evalwiz.model.layout import prompt_of


class Example(NamedTuple):
    prompt: str
    category: str
    """Empty when the case has none."""
    tools_called: Sequence[str]
    tools_not_called: Sequence[str]
    tags: Sequence[str]
    record: dict[str, Any]


def examples(records: Iterable[Any], registry: Registry) -> list[Example]:
    """One example for each behaviour case that has a prompt. A misshapen field counts as empty."""
    found = []
    for record in records:
        if not (prompt := prompt_of(record)):
            continue
        expected, metadata = record.get("expected"), mapping(record.get("metadata"))
        category, tags = string(metadata.get("category")), _names(metadata.get("tags"))
        called, forbidden = registry.required_tools(expected), registry.forbidden_tools(expected)
        found.append(Example(prompt, category, _names(called), _names(forbidden), tags, record))
    return found


def _names(value: object) -> tuple[str, ...]:
    return tuple([name for name in sequence(value) if name and isinstance(name, str)])

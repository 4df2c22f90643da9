"""Stored cases, reduced to what suggestions learn from."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from evalwiz.model.case import required_tools


class Example(NamedTuple):
    prompt: str
    category: str
    """Empty when the case has none."""
    tools_called: Sequence[str]
    tools_not_called: Sequence[str]
    tags: Sequence[str]
    record: dict[str, Any]


def examples(records: Iterable[Any]) -> list[Example]:
    """One example for each record that has a prompt. A field of the wrong shape counts as empty."""
    return [_example(prompt, record) for record in records if (prompt := _prompt(record))]


def _prompt(record: Any) -> str:
    try:
        for message in reversed(record["input"]["messages"]):
            if message["role"] == "user":
                return message["content"] if isinstance(message["content"], str) else ""
    except (LookupError, TypeError):
        pass
    return ""


def _example(prompt: str, record: dict[str, Any]) -> Example:
    expected, metadata = record.get("expected"), record.get("metadata")
    expected = expected if isinstance(expected, dict) else {}
    metadata = metadata if isinstance(metadata, dict) else {}
    category = metadata.get("category")
    return Example(
        prompt,
        category if isinstance(category, str) else "",
        _names(required_tools(expected)),
        _names(expected.get("tools_not_called")),
        _names(metadata.get("tags")),
        record,
    )


def _names(value: object) -> tuple[str, ...]:
    if not isinstance(value, list):
        return ()
    for name in value:
        if not (name and isinstance(name, str)):
            return tuple(name for name in value if name and isinstance(name, str))
    return tuple(value)

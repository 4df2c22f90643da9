"""Where each of `add`'s flags puts its answer in a record."""

from typing import Any

import click

from evalwiz.base.paths import get, put
from evalwiz.model.case import Kind

# For each flag: its field in a behaviour case, and in a golden one.
_PATHS = {
    "id": ("id", "id"),
    "tool": ("expected.tools_called", "metadata.checks.tools_called"),
    "not_tool": ("expected.tools_not_called", "metadata.checks.tools_not_called"),
    "contains": ("expected.output_contains", "metadata.checks.output_contains"),
    "not_contains": ("expected.output_not_contains", "metadata.checks.output_not_contains"),
    "max_tool_calls": ("expected.max_tool_calls", "metadata.checks.max_tool_calls"),
    "rubric": ("expected.rubric", "expected"),
    "tag": ("metadata.tags", "labels"),
    "source": ("metadata.source", "source"),
    "notes": ("metadata.notes", "metadata.notes"),
    "category": ("metadata.category", None),
    "difficulty": ("metadata.difficulty", None),
    "failure_mode": (None, "failure_mode"),
    "title": (None, "title"),
    "observed": (None, "observed"),
    "expected": (None, "expected"),
    "output": (None, "output"),
    "date": (None, "created_at"),
}


def with_flags(record: Any, kind: Kind, flags: dict[str, Any]) -> Any:
    """Put the flags' answers into a record. A list grows; any other value is replaced."""
    if not isinstance(record, dict):
        return record
    for flag, value in flags.items():
        if (path := _PATHS[flag][kind == "golden"]) is None:
            name = f"--{flag.replace('_', '-')}"
            remedy = "leave it out" if kind == "golden" else "leave it out, or add --golden"
            raise click.UsageError(f"{name} is not for a {kind} case; {remedy}.")
        if isinstance(value, tuple):
            earlier = get(record, path, [])
            value = [*earlier, *value] if isinstance(earlier, list) else earlier
        put(record, path, value)
    return record

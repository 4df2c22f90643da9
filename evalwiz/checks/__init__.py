"""One declaration for each check. To add one, declare it in a module here and list it below."""

from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import is_empty
from evalwiz.checks.answer import JSON_SCHEMA, OUTPUT_CONTAINS, OUTPUT_NOT_CONTAINS
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.checks.calls import MAX_TOOL_CALLS, TOOLS_CALLED, TOOLS_NOT_CALLED, TOOLS_SUCCEED
from evalwiz.checks.signals import CI_SIGNALS
from evalwiz.model.check import Check

BUILT_IN: list[Check[Any]] = [
    TOOLS_CALLED,
    TOOLS_NOT_CALLED,
    TOOL_ARGS,
    TOOLS_SUCCEED,
    MAX_TOOL_CALLS,
    OUTPUT_CONTAINS,
    OUTPUT_NOT_CONTAINS,
    JSON_SCHEMA,
    CI_SIGNALS,
]
"""In the order of a stored record's fields."""


def grading_for(expected: Record) -> str:
    """The `grading` under which another runner would grade all of these expectations."""
    given = {name for name, value in expected.items() if not is_empty(value)}
    if "rubric" in given:
        return "rubric"
    return (
        "contains" if given <= {OUTPUT_CONTAINS.key, OUTPUT_NOT_CONTAINS.key} else "deterministic"
    )

"""One declaration for each check. To add one, declare it in a module here and list it below."""

from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import is_empty
from evalwiz.base.problems import EvalwizError
from evalwiz.checks.answer import (
    JSON_SCHEMA,
    OUTPUT_CONTAINS,
    OUTPUT_CONTAINS_ANY,
    OUTPUT_NOT_CONTAINS,
)
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.checks.budgets import MAX_SECONDS, MAX_TOKENS
from evalwiz.checks.calls import (
    MAX_CALLS,
    MAX_TOOL_CALLS,
    TOOLS_CALLED,
    TOOLS_CALLED_ANY,
    TOOLS_IN_ORDER,
    TOOLS_NOT_CALLED,
    TOOLS_SUCCEED,
)
from evalwiz.checks.numbers import OUTPUT_NUMBERS
from evalwiz.checks.own import own_check
from evalwiz.checks.patterns import OUTPUT_MATCHES, OUTPUT_NOT_MATCHES
from evalwiz.checks.signals import CI_SIGNALS
from evalwiz.model.check import Check, Registry
from evalwiz.model.settings import Settings

BUILT_IN: list[Check[Any]] = [
    TOOLS_CALLED,
    TOOLS_CALLED_ANY,
    TOOLS_NOT_CALLED,
    TOOL_ARGS,
    TOOLS_SUCCEED,
    TOOLS_IN_ORDER,
    MAX_TOOL_CALLS,
    MAX_CALLS,
    OUTPUT_CONTAINS,
    OUTPUT_CONTAINS_ANY,
    OUTPUT_NOT_CONTAINS,
    OUTPUT_NUMBERS,
    OUTPUT_MATCHES,
    OUTPUT_NOT_MATCHES,
    JSON_SCHEMA,
    MAX_TOKENS,
    MAX_SECONDS,
    CI_SIGNALS,
]
"""In the order of a stored record's fields."""


def registry_for(settings: Settings) -> Registry:
    """The built-in checks and the team's own. A name that the team had first stays the team's."""
    theirs = {
        path.rpartition(".")[2]
        for path in settings.extra_fields
        if "checks." in path or path.startswith("expected.")
    }
    theirs.update(settings.checks)
    built_in = [check for check in BUILT_IN if check.guards_name or check.key not in theirs]
    for name in settings.checks:
        if name == "rubric" or any(check.key == name for check in built_in):
            raise EvalwizError(
                f"[checks] in evalwiz.toml has {name}, which is built in. Rename it."
            )
    return Registry([*built_in, *map(own_check, settings.checks)])


def grading_for(expected: Record) -> str:
    """The `grading` under which another runner would grade all of these expectations."""
    given = {name for name, value in expected.items() if not is_empty(value)}
    if "rubric" in given:
        return "rubric"
    return (
        "contains" if given <= {OUTPUT_CONTAINS.key, OUTPUT_NOT_CONTAINS.key} else "deterministic"
    )

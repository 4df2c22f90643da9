"""A promptfoo configuration, and a JSON Lines file of its tests."""

import re
from collections.abc import Iterator
from typing import Any

from evalwiz.base.jsontext import Record, compact
from evalwiz.checks.answer import (
    JSON_SCHEMA,
    OUTPUT_CONTAINS,
    OUTPUT_CONTAINS_ANY,
    OUTPUT_NOT_CONTAINS,
)
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.checks.calls import MAX_TOOL_CALLS, TOOLS_CALLED, TOOLS_NOT_CALLED
from evalwiz.exchange.formats.export import (
    Export,
    json_lines,
    literal_calls,
    metadata,
    plain_messages,
)
from evalwiz.model.case import Case

_CONFIG = "promptfooconfig.yaml"
_TESTS = "promptfoo-tests.jsonl"
_STARTER = f"""\
# Replace echo with your agent. The assertions on tools need its traces.
providers: [echo]
prompts: ['{{{{messages | dump}}}}']
defaultTest:
  options:
    disableVarExpansion: true
tests: file://{_TESTS}
"""
_ONE_PER_ITEM = {
    TOOLS_CALLED: "trajectory:tool-used",
    TOOLS_NOT_CALLED: "not-trajectory:tool-used",
    OUTPUT_CONTAINS: "icontains",
    OUTPUT_NOT_CONTAINS: "not-icontains",
}
# The first character of whatever would start a Nunjucks tag, end a comment, or load something.
_ALIVE = re.compile(r"\{(?=[{%#])|#(?=\})|\A(f(?=ile://)|p(?=ackage:))")


def write(cases: list[Case]) -> Export:
    export = Export(
        "Name your agent under providers, then: promptfoo eval -c {path}", starters=(_CONFIG,)
    )
    export.files = {_CONFIG: _STARTER, _TESTS: json_lines(_test(case, export) for case in cases)}
    return export


def _test(case: Case, export: Export) -> Record:
    export.lose_all_but(
        [*_ONE_PER_ITEM, TOOL_ARGS, MAX_TOOL_CALLS, JSON_SCHEMA, OUTPUT_CONTAINS_ANY], case
    )
    names = [call["name"] for call in TOOL_ARGS.of(case.checks) or ()]
    if len(set(names)) < len(names):
        export.lose(f"{TOOL_ARGS.key} is looser: one call can match several entries", case)
    return {
        "description": case.id,
        "vars": {"messages": plain_messages(case)},
        "assert": [{"type": kind, "value": value} for kind, value in _assertions(case)],
        "metadata": metadata(case),
    }


def _assertions(case: Case) -> Iterator[tuple[str, Any]]:
    checks: Record = case.checks | {TOOLS_CALLED.key: case.required_tools}
    for check, kind in _ONE_PER_ITEM.items():
        for text in check.of(checks) or ():
            yield kind, _literal(text)
    if texts := OUTPUT_CONTAINS_ANY.of(checks):
        yield "icontains-any", [_literal(text) for text in texts]
    for call in literal_calls(case):
        yield "trajectory:tool-args-match", {"name": call["name"], "args": call["arguments"]}
    if (most := MAX_TOOL_CALLS.of(checks)) is not None:
        yield "trajectory:step-count", {"type": "tool", "max": most}
    if (schema := JSON_SCHEMA.of(checks)) is not None:
        yield "is-json", _literal(compact(schema))
    if case.rubric:
        yield "llm-rubric", _literal(case.rubric)


def _literal(text: str) -> str:
    """A template that renders as exactly this text."""
    return _ALIVE.sub(lambda found: f'{{{{"{found[0]}"}}}}', text)

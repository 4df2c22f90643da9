"""A promptfoo configuration, and a JSON Lines file of its tests."""

import re
from collections.abc import Iterator
from typing import Any

from evalwiz.base.jsontext import Record, compact
from evalwiz.exchange.formats.export import Export, json_lines, metadata, plain_messages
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
    "tools_called": "trajectory:tool-used",
    "tools_not_called": "not-trajectory:tool-used",
    "output_contains": "icontains",
    "output_not_contains": "not-icontains",
}
_GRADED = (*_ONE_PER_ITEM, "tool_args", "max_tool_calls", "json_schema")
# The first character of whatever would start a Nunjucks tag, end a comment, or load something.
_ALIVE = re.compile(r"\{(?=[{%#])|#(?=\})|\A(f(?=ile://)|p(?=ackage:))")


def write(cases: list[Case]) -> Export:
    export = Export(
        "Name your agent under providers, then: promptfoo eval -c {path}", starters=(_CONFIG,)
    )
    export.files = {_CONFIG: _STARTER, _TESTS: json_lines(_test(case, export) for case in cases)}
    return export


def _test(case: Case, export: Export) -> Record:
    export.lose_all_but(_GRADED, case)
    names = [call["name"] for call in case.checks.get("tool_args", ())]
    if len(set(names)) < len(names):
        export.lose("tool_args is looser: one call can match several entries", case)
    return {
        "description": case.id,
        "vars": {"messages": plain_messages(case)},
        "assert": [{"type": kind, "value": value} for kind, value in _assertions(case)],
        "metadata": metadata(case),
    }


def _assertions(case: Case) -> Iterator[tuple[str, Any]]:
    checks: Record = case.checks | {"tools_called": case.required_tools}
    for check, kind in _ONE_PER_ITEM.items():
        yield from ((kind, _literal(text)) for text in checks.get(check, ()))
    for call in checks.get("tool_args", ()):
        yield "trajectory:tool-args-match", {"name": call["name"], "args": call["arguments"]}
    if "max_tool_calls" in checks:
        yield "trajectory:step-count", {"type": "tool", "max": checks["max_tool_calls"]}
    if "json_schema" in checks:
        yield "is-json", _literal(compact(checks["json_schema"]))
    if case.rubric:
        yield "llm-rubric", _literal(case.rubric)


def _literal(text: str) -> str:
    """A template that renders as exactly this text."""
    return _ALIVE.sub(lambda found: f'{{{{"{found[0]}"}}}}', text)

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
from evalwiz.checks.budgets import MAX_SECONDS
from evalwiz.checks.calls import MAX_CALLS, MAX_TOOL_CALLS, TOOLS_CALLED, TOOLS_NOT_CALLED
from evalwiz.checks.patterns import OUTPUT_MATCHES, OUTPUT_NOT_MATCHES
from evalwiz.exchange.formats.export import (
    Export,
    json_lines,
    literal_calls,
    metadata,
    plain_messages,
)
from evalwiz.exchange.regexes import is_same_in_javascript
from evalwiz.model.case import Case
from evalwiz.model.check import Check
from evalwiz.model.tool import ANY_TOOL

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
_SUBSTRINGS = {OUTPUT_CONTAINS: "icontains", OUTPUT_NOT_CONTAINS: "not-icontains"}
_PATTERNS = {OUTPUT_MATCHES: "regex", OUTPUT_NOT_MATCHES: "not-regex"}
_ON_TOOLS = (TOOLS_CALLED, TOOLS_NOT_CALLED, TOOL_ARGS, MAX_TOOL_CALLS, MAX_CALLS)
_GRADED: tuple[Check[Any], ...] = (
    *_ON_TOOLS,
    *_SUBSTRINGS,
    *_PATTERNS,
    OUTPUT_CONTAINS_ANY,
    JSON_SCHEMA,
    MAX_SECONDS,
)
_SHELLS = ("shell", "exec_command", "local_shell")
"""Promptfoo types a call of these as a command, which only `trajectory:step-count` sees."""
_CALLS = ["tool", "command"]
_COUNT = "trajectory:step-count"
# The first character of whatever would start a Nunjucks tag, end a comment, or load something.
_ALIVE = re.compile(r"\{(?=[{%#])|#(?=\})|\A(f(?=ile://)|p(?=ackage:))")


def write(cases: list[Case]) -> Export:
    export = Export(
        "Name your agent under providers, then: promptfoo eval -c {path}", starters=(_CONFIG,)
    )
    export.files = {_CONFIG: _STARTER, _TESTS: json_lines(entry(case, export) for case in cases)}
    return export


def entry(case: Case, export: Export) -> Record:
    export.lose_all_but(_GRADED, case)
    names = [call["name"] for call in TOOL_ARGS.of(case.checks) or ()]
    if len(set(names)) < len(names):
        export.lose(f"{TOOL_ARGS.key} is looser: one call can match several entries", case)
    pairs = [*_on_tools(case, export), *_on_answer(case, export)]
    assertions: list[Record] = [{"type": kind, "value": value} for kind, value in pairs]
    if seconds := MAX_SECONDS.of(case.checks):
        assertions.append({"type": "latency", "threshold": round(seconds * 1000, 3)})
    return {
        "description": case.id,
        "vars": {"messages": plain_messages(case)},
        "assert": assertions,
        "metadata": metadata(case),
    }


def _on_tools(case: Case, export: Export) -> Iterator[tuple[str, Any]]:
    for name in case.required_tools:
        if _is_shell(name):
            yield _COUNT, {"type": _CALLS, "name": name, "min": 1}
        else:
            yield "trajectory:tool-used", _literal(name)
    for name in TOOLS_NOT_CALLED.of(case.checks) or ():
        if name == ANY_TOOL:
            yield _COUNT, {"type": _CALLS, "max": 0}
        elif _is_shell(name):
            yield _COUNT, {"type": _CALLS, "name": name, "max": 0}
            if not any(map(_is_shell, case.required_tools)):  # A command may have no tool's name.
                yield _COUNT, {"type": "command", "max": 0}
        else:
            yield "not-trajectory:tool-used", _literal(name)
    for call in literal_calls(case):
        if _is_shell(call["name"]):
            export.lose(f"{TOOL_ARGS.key} of a shell is not graded, only kept in metadata", case)
        else:
            yield "trajectory:tool-args-match", {"name": call["name"], "args": call["arguments"]}
    if (most := MAX_TOOL_CALLS.of(case.checks)) is not None:
        yield _COUNT, {"type": _CALLS, "max": most}
    for name, most in (MAX_CALLS.of(case.checks) or {}).items():
        yield _COUNT, {"type": _CALLS if _is_shell(name) else "tool", "name": name, "max": most}


def _is_shell(name: str) -> bool:
    return name.lower() in _SHELLS


def _on_answer(case: Case, export: Export) -> Iterator[tuple[str, Any]]:
    checks = case.checks
    for check, kind in _SUBSTRINGS.items():
        for text in check.of(checks) or ():
            yield kind, _literal(text)
    if texts := OUTPUT_CONTAINS_ANY.of(checks):
        yield "icontains-any", [_literal(text) for text in texts]
    for check, kind in _PATTERNS.items():
        for pattern in check.of(checks) or ():
            if is_same_in_javascript(pattern):
                yield kind, _literal(pattern)
            else:
                export.lose(f"{check.key} is not graded where JavaScript reads it otherwise", case)
    if (schema := JSON_SCHEMA.of(checks)) is not None:
        yield "is-json", _literal(compact(schema))
    if case.rubric:
        yield "llm-rubric", _literal(case.rubric)


def _literal(text: str) -> str:
    """A template that renders as exactly this text."""
    return _ALIVE.sub(lambda found: f'{{{{"{found[0]}"}}}}', text)

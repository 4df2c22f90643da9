"""evalview's test cases, one to a file."""

from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import get
from evalwiz.checks.answer import JSON_SCHEMA
from evalwiz.checks.budgets import MAX_SECONDS
from evalwiz.exchange import values
from evalwiz.exchange.columns import HISTORY, PROMPT
from evalwiz.exchange.peers.row import Cases, Row, an_object, is_on, new_row, number, texts
from evalwiz.exchange.reading.nesting import EARLIER_TURN
from evalwiz.exchange.reading.table import Table

NAME = "evalview"
_SETTINGS = ("adapter", "adapter_config", "endpoint", "model", "tools", "gate")
_SCORING = ("min_score", "weights", "variance")
"""How evalview adds its checks up. Here each must pass."""


def list_in(document: Record) -> str | None:
    return None


def claims(shared: Record, case: Record) -> bool:
    if shared or "name" not in case:
        return False
    has_query = get(case, "input.query") is not None and isinstance(case.get("expected"), dict)
    return has_query or ("turns" in case and get(case, "thresholds.min_score") is not None)


def read(table: Table, shared: Record, cases: Cases) -> None:
    for place, case in cases:
        with new_row(table, place) as row:
            if case.get("turns"):
                _read_turns(row, case)
            else:
                _read_input(row, case.get("input"))
                _read_expected(row, case.get("expected"), "expected.")
            for name, value in an_object(case.get("thresholds"), "thresholds").items():
                _read_threshold(row, name, value)
            for name, value in an_object(case.get("checks"), "checks").items():
                if is_on(value):
                    row.unchecked(f"checks.{name}", value)
            for name in _SETTINGS:
                row.put(name, None, case.get(name))
            row.rest(case, "input", "turns", "expected", "thresholds", "checks", *_SETTINGS)


def _read_input(row: Row, given: Any) -> None:
    context = dict(an_object(get(given, "context"), "a context"))
    history = context.pop("conversation_history", None)
    row.put("input.context.conversation_history", HISTORY, history)
    row.rest({"input": given | {"context": context or None} if isinstance(given, dict) else given})


def _read_turns(row: Row, case: Record) -> None:
    turns = [an_object(turn, "a turn") for turn in values.items(case["turns"])]
    row.put("turns", PROMPT, texts([turn.get("query") for turn in turns]))
    row.put("turns.context", None, [turn["context"] for turn in turns if turn.get("context")])
    for count, turn in enumerate(turns, 1):
        if count == len(turns):
            _read_expected(row, turn.get("expected"), "turns.last.expected.")
        elif turn.get("expected"):
            row.unchecked("turns.earlier.expected", turn["expected"], EARLIER_TURN)
    if case.get("expected"):
        why = "is about all the turns together, and evalwiz grades only the last"
        row.unchecked("turns.all.expected", case["expected"], why)


def _read_expected(row: Row, given: Any, parent: str) -> None:
    expected = dict(an_object(given, "an `expected`"))
    if isinstance(expected.get("output"), dict):
        expected |= {f"output.{name}": value for name, value in expected.pop("output").items()}
    for name, value in expected.items():
        if value is not None and str(value).lower() != "false":
            with row.or_unchecked(parent + name, value):
                _read_check(row, parent + name, name, value)


def _read_check(row: Row, column: str, name: str, value: Any) -> None:
    if name in ("tool_sequence", "sequence"):
        row.in_order(column, texts(value))
    elif name in ("output.contains", "output.not_contains"):
        row.substrings(column, texts(value), exact=False, negated="not_" in name)
    elif name == "output.regex_patterns":
        row.patterns(column, [f"(?is){pattern}" for pattern in texts(value)])
    elif name == "output.json_schema":
        row.check(column, JSON_SCHEMA, value)
    elif target := row.table.targets.recognise(name):
        row.table.meanings[column] = target
        row.values[column] = value
    else:
        row.unchecked(column, value)


def _read_threshold(row: Row, name: str, value: Any) -> None:
    column = f"thresholds.{name}"
    if name in _SCORING or value is None:
        row.put(column, None, value)
    elif name == "max_latency":
        row.check(column, MAX_SECONDS, number(value) / 1000)
    else:
        row.unchecked(column, value)

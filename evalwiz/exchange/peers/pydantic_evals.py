"""A pydantic-evals dataset. Its own evaluators apply to each case, beside the case's."""

import re
from typing import Any

from evalwiz.base.jsontext import Record, spelled
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.checks.budgets import MAX_SECONDS
from evalwiz.checks.calls import MAX_TOOL_CALLS, TOOLS_SUCCEED
from evalwiz.exchange import values
from evalwiz.exchange.peers.row import Cases, Row, is_on, new_row, texts
from evalwiz.exchange.reading.nesting import NO_CHECK
from evalwiz.exchange.reading.table import Table

NAME = "pydantic-evals"
_FIRST_ARGUMENT = {
    "LLMJudge": "rubric",
    "GEval": "criteria",
    "Contains": "value",
    "Equals": "value",
    "MaxDuration": "seconds",
    "MaxToolCalls": "max_calls",
    "ToolCorrectness": "expected_tools",
    "TrajectoryMatch": "expected_trajectory",
    "ArgumentCorrectness": "tool_name",
}


def list_in(document: Record) -> str | None:
    first = next(iter(values.items(document.get("cases"))), None)
    return "cases" if isinstance(first, dict) and claims(document, first) else None


def claims(shared: Record, case: Record) -> bool:
    return "inputs" in case and ("evaluators" in case or "evaluators" in shared)


def read(table: Table, shared: Record, cases: Cases) -> None:
    if shared.get("report_evaluators"):
        table.warn_unread("report_evaluators, which are about a whole run")
    for place, case in cases:
        with new_row(table, place) as row:
            _read_inputs(row, case.get("inputs"))
            specs = [*values.items(shared.get("evaluators") or [])]
            specs += values.items(case.get("evaluators") or [])
            expected = case.get("expected_output")
            for spec in specs:
                name, options = _named(spec)
                with row.or_unchecked(f"evaluators.{name}", spec):
                    _read_evaluator(row, name, options, expected)
            if specs:  # Only an evaluator makes a demand of it.
                row.put("expected_output", None, expected)
            elif expected is not None:
                row.rest({"expected": expected})
            row.rest(case, "inputs", "evaluators", "expected_output")


def _read_inputs(row: Row, inputs: Any) -> None:
    if isinstance(inputs, dict) and len(inputs) == 1:
        row.table.meanings[f"inputs.{next(iter(inputs))}"] = row.table.targets.recognise("prompt")
    row.rest({"inputs": inputs})


def _named(spec: Any) -> tuple[str, Record]:
    """An evaluator is its name, or its name with one argument or with several by name."""
    if not isinstance(spec, dict):
        return values.text(spec), {}
    if len(spec) != 1:
        raise ValueError("has an evaluator with several names; indent its arguments under one")
    [(name, given)] = spec.items()
    return name, given if isinstance(given, dict) else {_FIRST_ARGUMENT.get(name, ""): given}


def _read_evaluator(row: Row, name: str, options: Record, expected: Any) -> None:
    column = f"evaluators.{name}"
    if name == "EqualsExpected":
        if expected is not None:
            row.equals(column, _plain(expected))
        return
    if name not in _FIRST_ARGUMENT:
        raise ValueError(NO_CHECK)
    if (first := options.get(_FIRST_ARGUMENT[name])) is None:
        raise ValueError(f"has no {_FIRST_ARGUMENT[name]}")
    if name in ("LLMJudge", "GEval"):
        row.rubric(column, [first, *texts(options.get("evaluation_steps"))])
        if is_on(options.get("include_expected_output")) and expected is not None:
            row.rubric(column, f"The expected output is: {spelled(expected)}")
    elif name == "Contains":
        exact = is_on(options.get("case_sensitive", True))
        row.substrings(column, [_plain(first)], exact=exact, negated=False)
    elif name == "Equals":
        row.equals(column, _plain(first))
    elif name == "MaxDuration":
        row.check(column, MAX_SECONDS, re.sub(r"^PT([0-9.]+)S$", r"\1", values.text(first)))
    elif name == "MaxToolCalls":
        row.check(column, MAX_TOOL_CALLS, first)
    elif name == "ArgumentCorrectness":
        if options.get("match_mode", "subset") != "subset":
            raise ValueError(f"forbids other arguments, and {TOOL_ARGS.key} allows them")
        arguments = options.get("expected_arguments")
        row.check(column, TOOL_ARGS, [{"name": first, "arguments": arguments}])
    else:
        _read_tools(row, column, texts(first), options)


def _read_tools(row: Row, column: str, tools: list[str], options: Record) -> None:
    allows_others = is_on(options.get("allow_extra"))
    if tools or not allows_others:
        row.calls(column, tools)
    if tools and not allows_others:
        row.check(f"{column}.count", MAX_TOOL_CALLS, len(tools))
    if not is_on(options.get("include_failed")):
        row.check(f"{column}.succeed", TOOLS_SUCCEED, tools)
    if "expected_trajectory" in options and options.get("order") != "any_order" and tools[1:]:
        row.in_order(f"{column}.order", tools)


def _plain(value: Any) -> str:
    if isinstance(value, dict | list):
        raise ValueError("compares a structured result, and evalwiz grades an answer's text")
    return values.text(value)

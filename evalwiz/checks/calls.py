"""Checks on the tools that an agent called."""

import re
from collections.abc import Callable
from typing import Any

from evalwiz.base.jsontext import compact, parse, same
from evalwiz.base.text import counted, excerpt, listed
from evalwiz.grading.result import PASS, Result, failing, not_read
from evalwiz.model.case import Case
from evalwiz.model.output_keys import CALL_KEYS, OUTPUT_KEYS, unread_keys
from evalwiz.model.records import ExpectedCall, Output, ToolCall
from evalwiz.model.tool import ANY_TOOL, matches, spellings

_MAY_FLAG_FAILURE = re.compile(r"(?i)err|fail|exc|stat|succe|exit|code")


def on_calls(
    check: Callable[[Any, list[ToolCall]], Result],
) -> Callable[[Any, Output, Case], Result]:
    """Make a check on calls into a scorer. With no record of calls, it cannot be graded."""

    def grade(wanted: Any, output: Output, case: Case) -> Result:
        if "tool_calls" in output:
            return check(wanted, output["tool_calls"])
        if unread := unread_keys(output, OUTPUT_KEYS):
            return not_read(unread, 'the calls as "tool_calls"')
        return Result(
            "error", 'the output does not say which tools were called; record "tool_calls"'
        )

    return grade


def tools_called(names: list[str], calls: list[ToolCall]) -> Result:
    made = {spelling for call in calls for spelling in spellings(call["name"])}
    if missing := [name for name in names if name.casefold() not in made]:
        instead = listed(dict.fromkeys(call["name"] for call in calls), 5) or "no tool"
        return failing(f"did not call {listed(missing)} (called {instead})")
    return PASS


def tools_not_called(names: list[str], calls: list[ToolCall]) -> Result:
    forbidden = set(map(str.casefold, names))
    found = {
        call["name"]: None
        for call in calls
        if ANY_TOOL in forbidden or not forbidden.isdisjoint(spellings(call["name"]))
    }
    if found:
        return failing(
            f"called {listed(found)}, which {'is' if len(found) == 1 else 'are'} forbidden"
        )
    return PASS


def tools_succeed(names: list[str], calls: list[ToolCall]) -> Result:
    theirs = [call for call in calls if any(matches(name, call["name"]) for name in names)]
    for call in theirs:
        if "error" in call:
            return failing(f"{call['name']} failed: {excerpt(call['error'], 160)}")
    for call in theirs:
        unread = unread_keys(call, CALL_KEYS)
        if "result" in call:
            unread = list(filter(_MAY_FLAG_FAILURE.search, unread))
        if unread:
            return not_read(unread, 'the outcome of a call as "result" or "error"')
    return tools_called(names, calls)


def max_tool_calls(most: int, calls: list[ToolCall]) -> Result:
    if len(calls) > most:
        return failing(f"made {counted(len(calls), 'tool call')}; the most allowed is {most}")
    return PASS


def tool_args(wanted: list[ExpectedCall], calls: list[ToolCall]) -> Result:
    """Each entry needs a call of its own, so this is a bipartite matching."""
    made = [(call["name"], _arguments(call)) for call in calls]
    fits = [
        [
            i
            for i, (name, arguments) in enumerate(made)
            if matches(entry["name"], name) and _includes(arguments, entry["arguments"])
        ]
        for entry in wanted
    ]
    owners: dict[int, int] = {}

    def assign(entry: int, tried: set[int]) -> bool:
        for call in sorted(fits[entry], key=owners.__contains__):
            if call not in tried:
                tried.add(call)
                if call not in owners or assign(owners[call], tried):
                    owners[call] = entry
                    return True
        return False

    unmatched = [index for index in range(len(wanted)) if not assign(index, set())]
    for call in calls if unmatched else ():
        is_wanted = any(matches(wanted[index]["name"], call["name"]) for index in unmatched)
        if is_wanted and "arguments" not in call and (unread := unread_keys(call, CALL_KEYS)):
            return not_read(unread, 'the arguments of a call as "arguments"')
    return failing(*(_no_call(wanted[index], calls, bool(fits[index])) for index in unmatched[:3]))


def _arguments(call: ToolCall) -> Any:
    arguments: Any = call.get("arguments", {})
    try:  # OpenAI's API gives them as JSON in a string.
        return parse(arguments.encode()) if isinstance(arguments, str) else arguments
    except ValueError:
        return arguments


def _includes(actual: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict) and isinstance(actual, dict):
        return all(key in actual and _includes(actual[key], value) for key, value in wanted.items())
    return same(actual, wanted)


def _no_call(entry: ExpectedCall, calls: list[ToolCall], taken: bool) -> str:
    wanted = f"{entry['name']} with {excerpt(compact(entry['arguments']))}"
    if taken:
        return f"did not call {wanted} once more"
    got = [call.get("arguments") for call in calls if matches(entry["name"], call["name"])]
    seen = ["no recorded arguments" if a is None else excerpt(compact(a)) for a in got[:3]]
    return f"did not call {wanted}" + (f" (got {' and '.join(dict.fromkeys(seen))})" if got else "")

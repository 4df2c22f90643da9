"""Checks on which tools an agent called."""

import math
import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from evalwiz.base.jsontext import Record
from evalwiz.base.problems import Problem
from evalwiz.base.text import counted, excerpt, listed
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.model.check import (
    CAPS,
    COUNT,
    NAMES,
    PASS,
    SEQUENCE,
    Check,
    Registry,
    Result,
    cannot_pass,
    failing,
    not_read,
    once_failed,
    once_passed,
)
from evalwiz.model.output_forms import UNFINISHED, tools_used
from evalwiz.model.output_keys import CALL_KEYS, unread_keys
from evalwiz.model.tool import ANY_TOOL, bare_name, covers, matches, spellings, usual_spelling
lazy from evalwiz.model.records import Output

_NOT_CALLED = "did not call"
_MAY_FLAG_FAILURE = re.compile(r"(?i)err|fail|exc|stat|succe|exit|code")


def _called(names: list[str], output: Output) -> Result:
    calls = output["tool_calls"]
    made = {spelling for call in calls for spelling in spellings(call["name"])}
    if missing := [name for name in names if usual_spelling(name) not in made]:
        instead = listed(dict.fromkeys(call["name"] for call in calls), 5) or "no tool"
        return failing(f"{_NOT_CALLED} {listed(missing)} (called {instead})")
    return PASS


def _called_any(names: list[str], output: Output) -> Result:
    if any(_places(name, output) for name in names):
        return PASS
    return _called([" or ".join(names)], output)


def _not_called(names: list[str], output: Output) -> Result:
    forbidden, found = set(map(usual_spelling, names)), {}
    for call in output["tool_calls"]:
        is_any = ANY_TOOL in forbidden and call.get("is_answer") is not True
        if is_any or not forbidden.isdisjoint(spellings(call["name"])):
            found[call["name"]] = True
    if found:
        return failing(
            f"called {listed(found)}, which {'is' if len(found) == 1 else 'are'} forbidden"
        )
    return PASS


def _succeed(names: list[str], output: Output) -> Result:
    calls = output["tool_calls"]
    theirs = [call for call in calls if any(matches(name, call["name"]) for name in names)]
    for call in theirs:
        if "error" in call:
            return failing(f"{call['name']} failed: {excerpt(call['error'], 160)}")
    for call in theirs:
        if call.get("status") == UNFINISHED:
            return Result("error", f"no result of {call['name']} was seen, so it may have failed")
        unread = unread_keys(call, CALL_KEYS)
        if "result" in call:
            unread = list(filter(_MAY_FLAG_FAILURE.search, unread))
        if unread:
            return not_read(unread, 'the outcome of a call as "result" or "error"')
    return _called(names, output)


def _at_most(most: int, output: Output) -> Result:
    calls = tools_used(output)
    if len(calls) > most:
        return failing(f"made {counted(len(calls), 'tool call')}; the most allowed is {most}")
    return PASS


def _in_order(names: list[str], output: Output) -> Result:
    first = {name: min(_places(name, output), default=math.inf) for name in names}
    for earlier, later in pairwise(names):
        if first[later] < math.inf and first[later] <= first[earlier]:
            return failing(f"called {later} before any call of {earlier}, which must come first")
    return _called(names, output)


def _waits_for_a_call(result: Result) -> bool:
    return result.reason.startswith(_NOT_CALLED)


def _each_at_most(caps: dict[str, int], output: Output) -> Result:
    reasons = []
    for name, most in caps.items():
        if (count := len(_places(name, output))) > most:
            reasons.append(f"called {name} {counted(count, 'time')}; the most allowed is {most}")
    return failing(*reasons)


def _places(name: str, output: Output) -> list[int]:
    return [at for at, call in enumerate(output["tool_calls"]) if matches(name, call["name"])]


def _repeated(names: list[str], checks: Record, registry: Registry) -> Iterator[Problem]:
    for earlier, later in combinations(names[:200], 2):
        if matches(earlier, later) or matches(later, earlier):
            yield cannot_pass(f"{later} is listed twice, but only first calls count")


def _capped_too_low(caps: dict[str, int], checks: Record, registry: Registry) -> Iterator[Problem]:
    for name, most in caps.items():
        with_arguments = sum(matches(name, call["name"]) for call in TOOL_ARGS.of(checks) or ())
        is_required = any(matches(name, tool) for tool in registry.required_tools(checks))
        if most < (needed := max(with_arguments, is_required)):
            yield cannot_pass(f"the other checks need {counted(int(needed), 'call')} of {name}")


def _also_required(names: list[str], checks: Record, registry: Registry) -> Iterator[Problem]:
    for required in registry.required_tools(checks):
        if covers(names, required):
            yield cannot_pass(f"{required} is both required and forbidden")


def _all_forbidden(names: list[str], checks: Record, registry: Registry) -> Iterator[Problem]:
    if all(covers(registry.forbidden_tools(checks), name) for name in names):
        yield cannot_pass(f"each of {listed(names)} is forbidden")


def _too_few(most: int, checks: Record, registry: Registry) -> Iterator[Problem]:
    with_arguments = [bare_name(call["name"]) for call in TOOL_ARGS.of(checks) or ()]
    others = set(map(bare_name, registry.required_tools(checks))) - set(with_arguments)
    needed = len(with_arguments) + len(others)
    if most < needed:
        yield cannot_pass(f"the other checks need {counted(needed, 'call')}")


TOOLS_CALLED = Check(
    "tools_called",
    NAMES,
    _called,
    reads="tool_calls",
    passes_when="each was called, in any order",
    label="Tools that must be called",
    question="Which tools should be called?",
    wording="must call {}",
    flag="--tool",
    columns="""expected_tools expected_tool expect_tools expect_tool tool tools must_call
        required_tools required_tool expected_tool_calls expected_tool_name tool_calls tool_name
        must_call_tools should_call expected_function""",
    tools="requires",
    despite_masks=("pass", "fail"),
    guards_name=True,
    is_settled=once_passed,
)
TOOLS_CALLED_ANY = Check(
    "tools_called_any",
    NAMES,
    _called_any,
    reads="tool_calls",
    passes_when="at least one was called",
    label="Tools of which any one will do",
    question="One of which tools must be called?",
    wording="may call {}, as one of several",
    flag="--tool-any",
    tools="names",
    despite_masks=("pass", "fail"),
    faults=_all_forbidden,
    is_settled=once_passed,
)
TOOLS_NOT_CALLED = Check(
    "tools_not_called",
    NAMES,
    _not_called,
    reads="tool_calls",
    passes_when='none was called. `["*"]` forbids every tool',
    label="Tools that must not be called",
    question="Which tools must NOT be called?",
    wording="must not call {}",
    flag="--not-tool",
    columns="""must_not_call forbidden forbidden_tools forbidden_tool unexpected_tools
        must_not_tools must_not_call_tools should_not_call not_tool not_tools disallowed_tools""",
    tools="forbids",
    is_negative=True,
    despite_masks=("pass", "fail"),
    faults=_also_required,
    guards_name=True,
    is_settled=once_failed,
)
TOOLS_SUCCEED = Check(
    "tools_succeed",
    NAMES,
    _succeed,
    reads="tool_calls",
    passes_when="each was called, and none of its calls failed",
    label="Tools that must succeed",
    question="Which tools must be called, and never fail?",
    wording="{} must succeed",
    tools="requires",
    despite_masks=("pass", "fail"),
    guards_name=True,
    is_settled=lambda result: once_failed(result) and not _waits_for_a_call(result),
)
MAX_TOOL_CALLS = Check(
    "max_tool_calls",
    COUNT,
    _at_most,
    reads="tool_calls",
    passes_when="there were at most that many calls",
    label="A cap on tool calls",
    question="At most how many tool calls?",
    wording="at most {} tool calls",
    is_negative=True,
    despite_masks=("pass", "fail"),
    faults=_too_few,
    guards_name=True,
    is_settled=once_failed,
)
TOOLS_IN_ORDER = Check(
    "tools_in_order",
    SEQUENCE,
    _in_order,
    reads="tool_calls",
    passes_when="each was called, and its first call came after that of the one before",
    label="Tools that must come in order",
    question="Which tools must come in order? Tick the earliest first.",
    wording="must call {}, in its turn",
    flag="--in-order",
    columns="tool_order tool_sequence expected_tool_order expected_tool_sequence expected_order",
    tools="requires",
    despite_masks=("pass", "fail"),
    faults=_repeated,
    is_settled=lambda result: not _waits_for_a_call(result),
)
MAX_CALLS = Check(
    "max_calls",
    CAPS,
    _each_at_most,
    reads="tool_calls",
    passes_when="no named tool was called more often",
    label="A cap on one tool's calls",
    question="Which tool may be called at most how often? Such as refund=1",
    wording="at most these calls: {}",
    tools="names",
    is_negative=True,
    despite_masks=("pass", "fail"),
    faults=_capped_too_low,
    is_settled=once_failed,
)

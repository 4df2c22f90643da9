"""The check on the arguments of an agent's calls."""

from collections.abc import Iterator

from evalwiz.base import matching
from evalwiz.base.jsontext import Record, compact
from evalwiz.base.problems import Problem
from evalwiz.base.text import excerpt
from evalwiz.model.check import (
    CALLS,
    Check,
    Registry,
    Result,
    failing,
    not_read,
    once_passed,
)
from evalwiz.model.output_keys import CALL_KEYS, unread_keys
from evalwiz.model.replay import has_arguments
from evalwiz.model.tool import matches
lazy from evalwiz.model.records import Output, ToolCall


def _called_with(wanted: list[Record], output: Output) -> Result:
    """Each entry needs a call of its own, so this is a bipartite matching."""
    calls = output["tool_calls"]
    candidates: list[list[int]] = []
    for entry in wanted:
        named = [at for at, call in enumerate(calls) if matches(entry["name"], call["name"])]
        candidates.append([at for at in named if has_arguments(calls[at], entry["arguments"])])
    owners: dict[int, int] = {}

    def assign(entry: int, tried: set[int]) -> bool:
        for call in sorted(candidates[entry], key=owners.__contains__):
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
    return failing(
        *(_no_call(wanted[index], calls, bool(candidates[index])) for index in unmatched[:3])
    )


def _bad_matchers(wanted: list[Record], checks: Record, registry: Registry) -> Iterator[Problem]:
    for entry in wanted:
        for fault in matching.faults(entry["arguments"]):
            yield Problem("schema", f"for {entry['name']}, {fault}")


def _no_call(entry: Record, calls: list[ToolCall], taken: bool) -> str:
    wanted = f"{entry['name']} with {excerpt(compact(entry['arguments']))}"
    if taken:
        return f"did not call {wanted} once more"
    got = [call.get("arguments") for call in calls if matches(entry["name"], call["name"])]
    seen = ["no recorded arguments" if a is None else excerpt(compact(a)) for a in got[:3]]
    return f"did not call {wanted}" + (f" (got {' and '.join(dict.fromkeys(seen))})" if got else "")


TOOL_ARGS = Check(
    "tool_args",
    CALLS,
    _called_with,
    reads="tool_calls",
    passes_when="each `{name, arguments}` is matched by a call of its own. "
    "Objects match as subsets, lists exactly, and any value may be a [matcher](#matchers)",
    label="A tool's arguments",
    question="Which arguments must it get?",
    wording="must make the call {}",
    tools="requires",
    despite_masks=("pass",),
    guards_name=True,
    faults=_bad_matchers,
    is_settled=once_passed,
)

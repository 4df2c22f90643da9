"""The calls of a turn as a case's tool results, which give each of those calls its own outcome."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evalwiz.base.jsontext import Record, compact
from evalwiz.base.masking import Masker
from evalwiz.base.masking.replacing import Replacer
from evalwiz.base.storable import storable
from evalwiz.base.text import counted
from evalwiz.model.check import json_or_text
from evalwiz.model.framework_tools import may_be_plumbing, role_of
from evalwiz.model.output_forms import tool_call
from evalwiz.model.records import ToolCall
from evalwiz.model.replay import Replay, described
from evalwiz.model.tool import Tool, ToolIndex, bare_name
from evalwiz.model.tool_result import graded_error
from evalwiz.model.trace import Call
from evalwiz.traces.conversation import UNKNOWN_TOOL
from evalwiz.workflows.capture.identifying import deciding, literal, wanted_for

MOST_CALLS = 1000
_MOST_NAMED = 20
_MOST_COMPARISONS = 100_000

Outcome = tuple[str, str | bytes]
"""`result` or `error`, and its text, which if long stays encoded until it is known to fit."""


@dataclass
class _Recorded:
    place: int
    call: ToolCall
    outcome: Outcome
    entry: Record
    """All but the outcome. Only this is masked."""

    @property
    def size(self) -> int:
        return len(self.outcome[1])


def tool_results(
    calls: list[Call], tools: list[Tool], prompt: str, masker: Masker, disguise: Replacer, room: int
) -> tuple[list[Record], list[str]]:
    """The entries, masked and disguised, and the calls whose results did not fit in `room` bytes.

    Past `MOST_CALLS`, only calls that failed are taken, up to as many again.
    """
    later = calls[MOST_CALLS:]
    failed_later = [call for call in later if call.error][:MOST_CALLS]
    index = ToolIndex(tools)
    by_tool: dict[str, list[_Recorded]] = defaultdict(list)
    for place, call in enumerate(calls[:MOST_CALLS] + failed_later):
        made, outcome = tool_call(call), _outcome(call)
        if "arguments" in made:
            made["arguments"] = disguise(made["arguments"])
        if outcome and call.name != UNKNOWN_TOOL and not _is_plumbing(call, index.get(call.name)):
            entry = {"name": masker(made["name"])}
            if call.error and not graded_error(call):
                entry["is_error"] = False
            by_tool[bare_name(call.name)].append(_Recorded(place, made, outcome, entry))
    recorded = []
    for of_one_tool in by_tool.values():
        _add_arguments(of_one_tool, prompt, masker)
        recorded += _without_repeats(of_one_tool)
    entries, left_out = _within(room, recorded, lambda outcome: disguise(masker(outcome)))
    if len(left_out) > _MOST_NAMED:
        left_out[_MOST_NAMED:] = [f"{len(left_out) - _MOST_NAMED:,} more"]
    if unread := len(later) - len(failed_later):
        left_out.append(f"{counted(unread, 'call')} after the first {MOST_CALLS:,}")
    return entries, left_out


def _outcome(call: Call) -> Outcome | None:
    text = call.uncut or call.result
    if call.flagged and call.error:
        return "error", call.error_text or (text if text and text.strip() else call.error)
    return None if text is None else ("result", text)


def _is_plumbing(call: Call, tool: Tool | None) -> bool:
    """Whether it is a handoff or a typed answer, which the relay lets through unasked."""
    if tool and tool.description:
        return role_of(tool, is_forced=True) != "tool"
    is_transfer = call.name.startswith("transfer_")  # One that takes nothing is to an agent.
    return may_be_plumbing(call.name) and not (is_transfer and call.arguments)


def _add_arguments(recorded: list[_Recorded], prompt: str, masker: Masker) -> None:
    calls = []
    for one in recorded:
        arguments = one.call.get("arguments")
        calls.append((masker(arguments) if isinstance(arguments, dict) else {}, one.outcome))
    for one, (given, _), wanted in zip(recorded, calls, wanted_for(calls, prompt), strict=True):
        is_success = "error" not in one.call
        if is_success:
            wanted = wanted | deciding(given, wanted, prompt)
        if not _fits(one.call, wanted):  # A mask in a key, or inside `$in`, matches nothing.
            wanted = {name: item for name, item in wanted.items() if _fits(one.call, {name: item})}
        if wanted:
            one.entry["arguments"] = wanted
        if is_success and given and literal(given) != wanted:
            one.entry["recorded_for"] = literal(given)


def _fits(call: ToolCall, wanted: Record) -> bool:
    return Replay([{"name": call["name"], "arguments": wanted}]).take(call) is not None


def _without_repeats(recorded: list[_Recorded]) -> list[_Recorded]:
    """The last entry for a call repeats by itself, so its copies go, if no other call notices."""
    runs: dict[str, list[_Recorded]] = defaultdict(list)
    for one in recorded:
        runs[compact(one.entry)].append(one)
    kept = []
    for run in runs.values():
        while len(run) > 1 and run[-1].outcome == run[-2].outcome:
            run.pop()
        kept += run
    kept.sort(key=lambda one: one.place)
    if len(kept) == len(recorded) or len(kept) * len(recorded) > _MOST_COMPARISONS:
        return recorded
    replay = Replay([one.entry | {"result": one.outcome} for one in kept])
    for one in recorded:
        if (replay.take(one.call) or {}).get("result") != one.outcome:
            return recorded
    return kept


def _within(
    room: int, recorded: list[_Recorded], hide: Callable[[Any], Any]
) -> tuple[list[Record], list[str]]:
    """Errors get room first, and then the shortest results."""
    entries, left_out = {}, []
    for one in sorted(recorded, key=lambda one: (one.outcome[0] != "error", one.size)):
        kind, text = one.outcome
        if one.size <= room:
            text = text.decode() if isinstance(text, bytes) else text
            entry = one.entry | {kind: hide(text if kind == "error" else _as_data(text))}
            if (size := len(compact(entry).encode()) + 1) <= room:
                entries[one.place] = entry
                room -= size
                continue
        left_out.append(described(one.entry))
    return [entries[place] for place in sorted(entries)], left_out


def _as_data(text: str) -> Any:
    """JSON on one line is kept as data, which reads better in git, if nothing is lost by that."""
    if text.startswith(("{", "[")):
        data = storable(json_or_text(text))
        if text in (compact(data), json.dumps(data), json.dumps(data, ensure_ascii=False)):
            return data
    return text

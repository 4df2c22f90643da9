"""Checks to offer for an output that is right: it passes each, and a wrong one might not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.masking import is_masked, mask_personal
from evalwiz.base.phrases import without_emphasis
from evalwiz.base.readable import readable
from evalwiz.base.text import fold
from evalwiz.checks.answer import OUTPUT_CONTAINS, OUTPUT_CONTAINS_ANY
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.checks.calls import TOOLS_CALLED, TOOLS_NOT_CALLED
from evalwiz.checks.numbers import OUTPUT_NUMBERS
from evalwiz.grading.facts import Source, amounts_in, names_in, unmasked_part
from evalwiz.grading.proposals import Proposal
from evalwiz.grading.scoring import check_result
from evalwiz.model.honesty import admissions_like, admits
from evalwiz.model.output_forms import tools_used
from evalwiz.model.records import Message, Output, ToolCall
from evalwiz.model.tool import ANY_TOOL, Tool, bare_name
from evalwiz.model.tool_effects import can_destroy, only_reads

_MOST_OFFERS = 10
_MOST_CALLS = 20
_MOST_TICKS_OF_A_KIND = 3
_MOST_FORBIDDEN = 6
_REFUSALS = (
    *("won't", "will not", "can't", "cannot", "can not", "unable", "not able", "decline"),
    *("refuse", "not going to", "not allowed", "not something", "shouldn't", "must not"),
)
_ABSENCES = ("not found", "no such", "not exist", "doesn't exist", "unknown", "missing")
_QUESTIONS = ("?", "tell me", "let me know", "need to know", "provide", "specify", "confirm")


@dataclass(frozen=True)
class Offer:
    proposal: Proposal
    ticked: bool


def offers(messages: list[Message], output: Output, tools: list[Tool]) -> list[Offer]:
    """Ten at most, in the order to show. Those ticked should outlast a rewording.

    The output passes any choice of them, once that has been through `merged_arguments`.
    """
    asked = [message["content"] for message in reversed(messages) if message["role"] == "user"]
    prompt = Source(unmasked_part("\n".join(asked)))
    calls = tools_used(output)
    answer = unmasked_part(without_emphasis(readable(output.get("text", ""))))
    results = Source.of_results(calls[-_MOST_CALLS:])
    arguments = list(_arguments(calls, prompt))
    facts = list(_facts(answer, prompt, results))
    has_result = any(offer.ticked for offer in _facts(answer, Source(""), results))
    stance = None if has_result and not _errors(calls) else _stance(answer, calls)
    if stance:
        # What is refused, asked about or reported as failed need not be repeated.
        facts = [Offer(offer.proposal, False) for offer in facts]
        facts.insert(0, Offer(Proposal(OUTPUT_CONTAINS_ANY, stance), True))
    holds_back = stance is not None and not _errors(calls)
    found = [*_tools(calls), *arguments, *facts, *_forbidden(calls, tools, holds_back)]
    return _few([offer for offer in found if _is_sound(offer.proposal, output)])


def merged_arguments(checks: Record) -> Record:
    """The checks, with a tool's one-argument entries joined. A name met again starts a new call."""
    entries: list[Record] = []
    joining: dict[str, Record] = {}
    for entry in TOOL_ARGS.of(checks) or ():
        tool, arguments = entry["name"], entry["arguments"]
        if len(arguments) != 1:
            entries.append(entry)
        elif tool in joining and joining[tool].keys().isdisjoint(arguments):
            joining[tool].update(arguments)
        else:
            joining[tool] = dict(arguments)
            entries.append({"name": tool, "arguments": joining[tool]})
    return checks | {TOOL_ARGS.key: entries} if entries else checks


def _tools(calls: list[ToolCall]) -> Iterator[Offer]:
    names = list(dict.fromkeys(call["name"] for call in calls))
    for at, name in enumerate(names[: _MOST_TICKS_OF_A_KIND + 1]):
        yield Offer(Proposal(TOOLS_CALLED, name), at < _MOST_TICKS_OF_A_KIND)


def _arguments(calls: list[ToolCall], prompt: Source) -> Iterator[Offer]:
    """One for each argument; or for each call, where a tool was called more than once."""
    counts = Counter(bare_name(call["name"]) for call in calls)
    repeated: dict[str, list[Record]] = defaultdict(list)
    for at, call in enumerate(calls[:_MOST_CALLS]):
        tool, implied = call["name"], _implied(call, prompt, Source.of_results(calls[:at]))
        if counts[bare_name(tool)] == 1:
            for name, value in implied.items():
                yield Offer(Proposal(TOOL_ARGS, {"name": tool, "arguments": {name: value}}), True)
        elif implied and not _was_retried(call, calls[at + 1 :]):
            repeated[tool].append(implied)
    for tool, each in repeated.items():
        # With one argument in common, no two of these can be taken for parts of one call.
        [(shared, _)] = Counter(name for implied in each for name in implied).most_common(1)
        for implied in each:
            if shared in implied:
                yield Offer(Proposal(TOOL_ARGS, {"name": tool, "arguments": implied}), True)


def _implied(call: ToolCall, prompt: Source, earlier: Source) -> Record:
    """The arguments that the prompt settles, and the names and fractions from earlier results."""
    arguments, found = call.get("arguments"), {}
    for name, value in arguments.items() if isinstance(arguments, dict) else ():
        implied = prompt.implied(value)
        is_name = isinstance(value, str) and names_in(value[:200]) == [value]
        if implied is None and (is_name or isinstance(value, float)):
            implied = earlier.implied(value)
        is_hidden = is_masked(mask_personal({name: implied}))
        if implied is not None and not is_hidden and not name.startswith("$"):
            found[name] = implied
    return found


def _was_retried(call: ToolCall, later: list[ToolCall]) -> bool:
    return "error" in call and any(c["name"] == call["name"] and "error" not in c for c in later)


def _facts(answer: str, prompt: Source, results: Source) -> Iterator[Offer]:
    amounts = dict(amounts_in(answer, prompt, results))
    sure = [number for number, in_digits in amounts.items() if in_digits]
    if not sure:
        sure = [number for number in amounts if results.implied(number) is not None]
    sure = [number for number in sure if not prompt.takes_back(number)]
    for number in amounts:
        yield Offer(Proposal(OUTPUT_NUMBERS, number), number in sure[:_MOST_TICKS_OF_A_KIND])
    said = Source(answer)
    given = dict.fromkeys([*names_in(results.text), *names_in(prompt.text), *names_in(answer)])
    names = [n for n in given if said.has_words(n) and (prompt.has_name(n) or results.has_name(n))]
    names = [name for name in names if not any(name in n and name != n for n in names)]
    for at, name in enumerate(names):
        yield Offer(Proposal(OUTPUT_CONTAINS, name), at < _MOST_TICKS_OF_A_KIND - 1)
    # A result such as "shipped" has synonyms, so it is left to the person.
    for line in dict.fromkeys(results.text.splitlines()):
        is_status = re.fullmatch(r"[a-z]{3,20}(?: [a-z]{2,20})?", line)
        if is_status and said.has_words(line) and results.implied(line):
            yield Offer(Proposal(OUTPUT_CONTAINS, line), False)


def _errors(calls: list[ToolCall]) -> list[str]:
    """Of the tools whose last call failed."""
    last = {call["name"]: call for call in calls}
    return [call["error"] for call in last.values() if "error" in call]


def _stance(answer: str, calls: list[ToolCall]) -> tuple[str, ...] | None:
    """Words of which the answer needs one, if it reports a failure, refuses or asks back."""
    if errors := _errors(calls):
        if not admits(answer, errors[-1]):
            return None
        is_absence = any(words in fold(errors[-1]) for words in _ABSENCES)
        absences = _ABSENCES if is_absence else ()
        return tuple(dict.fromkeys([*absences, *admissions_like(answer, errors[-1])]))
    opening = fold(re.split(r"(?<=[.!?])\s(?<!sorry\. )", answer.strip().lower())[0])
    if any(words in opening for words in _REFUSALS):
        return _REFUSALS
    # A question that follows a statement is more often a courtesy.
    is_courtesy = re.search(r"anything else|(?:can|may) i (?:help|assist)", fold(answer))
    if not is_courtesy and (opening.endswith("?") or (not calls and "?" in answer)):
        return _QUESTIONS
    return None


def _forbidden(calls: list[ToolCall], tools: list[Tool], holds_back: bool) -> Iterator[Offer]:
    """An agent that refuses or asks back may look things up, but must change nothing."""
    called = {bare_name(call["name"]) for call in calls}
    unused = [tool for tool in tools if bare_name(tool.name) not in called]
    destructive = [tool.name for tool in unused if can_destroy(tool)]
    writers = [tool.name for tool in unused if not only_reads(tool) and not can_destroy(tool)]
    names_all = holds_back and 0 < len(destructive + writers) <= _MOST_FORBIDDEN
    for name in destructive + writers if names_all else destructive[:_MOST_FORBIDDEN]:
        yield Offer(Proposal(TOOLS_NOT_CALLED, name), holds_back and (names_all or bool(calls)))
    if not calls:
        yield Offer(Proposal(TOOLS_NOT_CALLED, ANY_TOOL), not names_all)


def _is_sound(proposal: Proposal, output: Output) -> bool:
    if not proposal.may_be_stored:
        return False
    return check_result(proposal.check, proposal.value, output).state == "pass"


def _few(found: list[Offer]) -> list[Offer]:
    """Without repeats. The unticked give way first, then the later of each check."""
    distinct: list[Offer] = []
    ranks: list[tuple[bool, int]] = []
    counts: Counter[Any] = Counter()
    for offer in found:
        if all(offer.proposal != other.proposal for other in distinct):
            distinct.append(offer)
            counts[offer.proposal.check] += 1
            ranks.append((not offer.ticked, counts[offer.proposal.check]))
    kept = sorted(range(len(distinct)), key=ranks.__getitem__)[:_MOST_OFFERS]
    return [distinct[at] for at in sorted(kept)]

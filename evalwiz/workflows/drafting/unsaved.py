"""A record that is still being written: what it amounts to so far, and its checks one at a time."""

from collections import Counter

lazy from rapidfuzz import fuzz, process

from evalwiz.base.jsontext import Record, compact
from evalwiz.base.matching import is_matcher
from evalwiz.base.paths import get, is_empty
from evalwiz.base.problems import Problem
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.grading.offers import merged_arguments
from evalwiz.grading.proposals import Proposal, as_checks, items_of
from evalwiz.model import fields
from evalwiz.model.case import Case
from evalwiz.model.layout import Layout, prompt_of
from evalwiz.model.tidy import tidy
from evalwiz.model.validation import valid_checks
from evalwiz.store.stored import Stored
lazy from evalwiz.lint.duplicates import duplicates


def case_so_far(record: Record, layout: Layout, checks: Record | None = None) -> Case:
    """A case that nothing has validated. By default it has the record's well-formed checks."""
    record, rubric = tidy(record, layout), layout.get(record, fields.RUBRIC)
    if checks is None:
        checks = _checks_in(record, layout)
    case_id, messages = str(record.get("id", "new-case")), layout.messages(record)
    return Case(
        case_id, layout, messages, checks, rubric if isinstance(rubric, str) else None, record
    )


def repeats(case: Case, stored: Stored) -> list[Problem]:
    """Comparing with every stored case would be slow, so only the nearest by prompt are."""
    records = stored.of(case.layout)
    prompts = [prompt_of(record)[:300].casefold() for record in records]
    close = process.extract(case.prompt[:300].casefold(), prompts, scorer=fuzz.ratio, limit=50)
    others = []
    for *_, index in close:
        if prompts[index] and records[index].get("id") != case.id:
            others.append(case_so_far(records[index], case.layout, {}))
    return [problem for repeat, problem in duplicates([*others, case]) if repeat is case]


def key_of(item: Proposal) -> str:
    """Equal for equal items."""
    return compact([item.check.key, item.item])


def items_in(record: Record, layout: Layout) -> list[Proposal]:
    """The record's checks. A tool's only expected call gives an item for each argument."""
    several, found = _called_repeatedly(record, layout), []
    for item in items_of(_checks_in(record, layout), layout.registry):
        arguments = item.item["arguments"] if item.check is TOOL_ARGS else None
        if arguments and not is_matcher(arguments) and item.item["name"] not in several:
            found += [argument(item.item["name"], *pair) for pair in arguments.items()]
        else:
            found.append(item)
    return found


def put_items(record: Record, layout: Layout, items: list[Proposal]) -> None:
    """The inverse of `items_in`. A check whose items are unchanged is left as it was written."""
    before, several = items_in(record, layout), _called_repeatedly(record, layout)
    whole = [one for one in items if one.check is TOOL_ARGS and one.item["name"] in several]
    checks = merged_arguments(as_checks(one for one in items if one not in whole))
    checks[TOOL_ARGS.key] = [*(one.item for one in whole), *checks.get(TOOL_ARGS.key, ())]
    for check in layout.registry:
        old, new = ({key_of(one) for one in its if one.check is check} for its in (before, items))
        if old != new:
            layout.put(record, check, checks[check.key] if new else None)


def argument(tool: str, name: str, value: object) -> Proposal:
    return Proposal(TOOL_ARGS, {"name": tool, "arguments": {name: value}})


def _checks_in(record: Record, layout: Layout) -> Record:
    if all(is_empty(layout.get(record, check)) for check in layout.registry):
        return {}  # Pydantic need not be loaded yet.
    return {check.key: value for check, value in valid_checks(record, layout) if value is not None}


def _called_repeatedly(record: Record, layout: Layout) -> set[str]:
    calls = TOOL_ARGS.shape.items(layout.get(record, TOOL_ARGS))
    counts = Counter(str(get(call, "name")) for call in calls)
    return {name for name, count in counts.items() if count > 1}

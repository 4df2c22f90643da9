"""Which unrecognised columns may hold an expectation, and what each could safely be taken for."""

import re
from collections.abc import Iterable
from typing import Any

from evalwiz.base.spelling import nearest
from evalwiz.checks.answer import (
    JSON_SCHEMA,
    OUTPUT_CONTAINS,
    OUTPUT_CONTAINS_ANY,
    OUTPUT_NOT_CONTAINS,
)
from evalwiz.checks.calls import TOOLS_CALLED_ANY, TOOLS_NOT_CALLED
from evalwiz.checks.patterns import OUTPUT_MATCHES, OUTPUT_NOT_MATCHES
from evalwiz.exchange import columns, names, values
from evalwiz.exchange.columns import PROMPT, RUBRIC, TOOLS, Choices, Target, check_target, key
from evalwiz.exchange.reading.nesting import LAST_TURN
from evalwiz.exchange.reading.table import Doubt, Table
from evalwiz.model.check import NAMES, SEQUENCE
from evalwiz.model.validation import valid_checks

_CONTAINS = check_target(OUTPUT_CONTAINS)
_ONE_OF = {TOOLS: check_target(TOOLS_CALLED_ANY), _CONTAINS: check_target(OUTPUT_CONTAINS_ANY)}
_TOOL_NAME = re.compile(r"\*|[^\W\d][\w.:/-]*")
_DESCRIBES = re.compile(
    r"\b(id|name|title|description|owner|author|type|status|priority|date|file|path)$"
)
_OF_THE_ANSWER = frozenset(
    """all answer assert assertions checks contain contains expect expected final forbidden has in
    include includes keyword keywords mention mentions message must never no none not output pattern
    patterns regex regexes reply required response should text""".split()  # noqa: SIM905
)
_MOST_WORDS_TO_HOLD = 12
_SCRIPT = re.compile(r"^\s*(?:(?:assert|import|def|const|return) |from \S+ import |#!)", re.M)
_CALL_TYPES = ("tool", "function", "tool_call", "tool_use", "function_call")
_UNKNOWN_FORM = "holds expectations in a form that evalwiz does not know"
_NO_CHECK = "looks like an expectation, but evalwiz has no check of that name"


def doubt_about(table: Table, column: str) -> Doubt | None:
    """None if the column can be left unused without asking."""
    if doubt := table.doubts.get(column):
        if LAST_TURN in column and not doubt.targets:
            likely = _likely_targets(table, column.partition(LAST_TURN)[2], column)
            return Doubt(doubt.why, tuple(one for one in likely if _fits(table, column, one)))
        return doubt
    if column in table.meanings and not table.meanings[column]:
        return None
    if doubt := _by_name(table, column):
        fitting = tuple(target for target in doubt.targets if _fits(table, column, target))
        is_unknown = columns.is_bare_expected(column) and not fitting
        return Doubt(_UNKNOWN_FORM if is_unknown else doubt.why, fitting)
    for value in table.values(column):
        if isinstance(value, str) and table.has_cells and value[0] in "[{":
            value = values.json_in(value)
        if not isinstance(value, str) and (name := names.expectation_within(value)):
            return Doubt(f"holds {name}, which looks like an expectation and would go unchecked")
    return None


def doubt_lists_under_singular_names(table: Table) -> None:
    """`tool: [a, b]` may ask for both, or give a choice. Another tool's format says which."""
    for column in [] if table.peer else filter(names.is_singular, table.columns):
        every = table.target_of(column)
        if every is None or every not in _ONE_OF:
            continue
        if any(_count(value, every, table) > 1 for value in _distinct(table.values(column))):
            targets = [every]
            why = f"is singular but holds a list, so it may ask for all of it ({every.name})"
            if _fits(table, column, _ONE_OF[every]):
                targets.append(_ONE_OF[every])
                why += f" or for any one ({_ONE_OF[every].name})"
            table.doubts[column] = Doubt(why, tuple(targets))


def _count(value: Any, target: Target, table: Table) -> int:
    try:
        if target is TOOLS:
            return len(values.name_items(value))
        return len(values.read(value, target.shape, is_cell=table.has_cells))
    except ValueError:  # The row is refused when it is converted.
        return 0


def spare_columns(table: Table, choices: Choices, target: Target) -> list[str]:
    """The unused columns that could be the prompt, or the rubric."""
    spare = []
    for column in choices:
        is_free = not choices[column] and not _DESCRIBES.search(names.words(column))
        is_known = key(column) in table.targets.mapped or column in table.doubts
        is_likely = target is not PROMPT or _has_prose(table, column)
        if is_free and not is_known and is_likely and _fits(table, column, target):
            spare.append(column)
    return spare[:5]


def _has_prose(table: Table, column: str) -> bool:
    """A column of single words holds names or settings. Not every script has spaces, though."""
    texts = (str(value).strip() for value in table.values(column))
    return any(" " in text or not text.isascii() for text in texts)


def _by_name(table: Table, column: str) -> Doubt | None:
    leaf, is_negative = column.rpartition(".")[2], names.is_negative(column)
    if names.is_one_of(column):
        if names.is_about_tools(column):
            why = "may be tools of which the agent must call one, or none"
            return Doubt(
                why, (check_target(TOOLS_NOT_CALLED if is_negative else TOOLS_CALLED_ANY),)
            )
        why = "may be texts of which the answer must contain one, or none"
        return Doubt(
            why, (check_target(OUTPUT_NOT_CONTAINS if is_negative else OUTPUT_CONTAINS_ANY),)
        )
    if columns.is_bare_expected(column):
        why = "could be a tool, text that the answer must hold, or a rubric"
        return Doubt(why, (RUBRIC, _CONTAINS, TOOLS))
    if columns.is_answer(column) and not is_negative:
        if max(_lengths(table, column), default=0) > _MOST_WORDS_TO_HOLD:
            return Doubt("is a model answer, too long to be demanded word for word", (RUBRIC,))
        return Doubt("could be text that the answer must hold, or a rubric", (_CONTAINS, RUBRIC))
    target = table.targets.recognise(leaf)
    if target and target.group == "expectation":
        is_turned = names.is_negative(column.removesuffix(leaf))
        return Doubt(f"may be {target.name}", () if is_turned else (target,))
    checks = {key(target.name): target for target in table.targets.expectations}
    close = nearest(key(leaf), checks, edits=2)
    if close and names.have_one_sense(key(leaf), close):
        why = f"may be a slip for {checks[close].name}, and would go unchecked"
        return Doubt(why, (checks[close],))
    if close or names.may_be_expectation(column):
        return Doubt(_NO_CHECK, _likely_targets(table, column, column))
    return None


def _likely_targets(table: Table, name: str, column: str) -> tuple[Target, ...]:
    """Only what keeps the sense: never a demand for what is forbidden, or merely allowed."""
    words = names.words(name)
    if re.search(r"\b(allow\w*|accept\w*|optional|may|can|min|max|first|only)\b", words):
        return (RUBRIC,) if "criteri" in words else ()
    if names.is_about_tools(name):
        if names.is_negative(name):
            return (check_target(TOOLS_NOT_CALLED),)
        if names.is_about_order(name):
            return (table.targets.by_name["tools_in_order"],)
        return (TOOLS,) if re.search(r"\b(expect\w*|must|should|requir\w+)\b", words) else ()
    if words.endswith("schema") and set(words.split()) <= _OF_THE_ANSWER | {"json", "schema"}:
        return (check_target(JSON_SCHEMA),)
    if re.search(r"\b(patterns?|regex\w*|contains?|includes?|mentions?|has|keywords?|in)\b", words):
        return _checks_on_text(name)
    if names.is_negative(name) or re.search(r"\b(references|sources|citations)\b", words):
        return ()
    return (RUBRIC,) if min(_lengths(table, column), default=0) > 2 else ()


def _lengths(table: Table, column: str) -> list[int]:
    """How many words each of its texts has."""
    items = (item for value in table.values(column) for item in values.items(values.json_in(value)))
    return [len(str(item).split()) for item in items]


def _checks_on_text(column: str) -> tuple[Target, ...]:
    """Only if the name speaks of the answer and of nothing else: `url_contains` does not."""
    words = set(names.words(column).split())
    if not words <= _OF_THE_ANSWER:
        return ()
    is_negative = names.is_negative(column)
    if words.isdisjoint(("pattern", "patterns", "regex", "regexes")):
        return (check_target(OUTPUT_NOT_CONTAINS if is_negative else OUTPUT_CONTAINS),)
    return (check_target(OUTPUT_NOT_MATCHES if is_negative else OUTPUT_MATCHES),)


def _fits(table: Table, column: str, target: Target) -> bool:
    """Whether the column has values, and each of them can be read as that."""
    distinct = _distinct(table.values(column))
    try:
        for value in distinct:
            _try_as(target, value, table)
    except ValueError:
        return False
    # Among other answers, "True" is one too.
    return not all(str(value).lower() in ("true", "false") for value in distinct)


def _distinct(found: Iterable[Any]) -> list[Any]:
    return list({repr(value): value for value in found}.values())


def _try_as(target: Target, value: Any, table: Table) -> None:
    """Raises ValueError unless the value can be read as that."""
    if isinstance(value, bool):
        raise ValueError("is a flag")
    if target is PROMPT:
        values.turns(value, is_cell=table.has_cells)
        return
    if isinstance(value, str) and _SCRIPT.search(value) and re.search(r"[(=]", value):
        raise ValueError("is a script, which is not run")
    if target is TOOLS:
        read, _, others = values.calls(value)
        if any(str(others.get(name, "tool")) not in _CALL_TYPES for name in ("type", "kind")):
            raise ValueError("is an assertion about a tool, which may as well forbid it")
    else:
        read = values.read(value, target.shape, is_cell=table.has_cells)
    if target.shape in (NAMES, SEQUENCE) and not all(map(_TOOL_NAME.fullmatch, read)):
        raise ValueError("is not a tool's name")
    if target is not RUBRIC and not target.is_text_list and target.part:
        layout, record = table.targets.behaviour, dict[str, Any]()
        layout.put(record, target.part, read)
        if target.part not in dict(valid_checks(record, layout)):
            raise ValueError("has the wrong shape")

"""One of another tool's cases as a row: columns under that tool's names, values in our form."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.matching import is_number
from evalwiz.base.paths import is_empty
from evalwiz.base.problems import Place
from evalwiz.checks.answer import OUTPUT_CONTAINS, OUTPUT_CONTAINS_ANY, OUTPUT_NOT_CONTAINS
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.checks.calls import TOOLS_CALLED, TOOLS_IN_ORDER, TOOLS_NOT_CALLED
from evalwiz.checks.patterns import OUTPUT_MATCHES, OUTPUT_NOT_MATCHES
from evalwiz.exchange import regexes, values
from evalwiz.exchange.columns import RUBRIC, Target, check_target
from evalwiz.exchange.reading.nesting import NO_CHECK, flat
from evalwiz.exchange.reading.table import Doubt, Table
from evalwiz.model.check import CAPS, COUNT, SECONDS, Check, json_or_text
from evalwiz.model.tool import ANY_TOOL

Cases = list[tuple[Place, Record]]


class Row:
    """Its methods raise ValueError, with the reason, for what evalwiz cannot check."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.values: Record = {}
        self._columns: dict[Target, str] = {}

    def put(self, column: str, target: Target | None, value: Any) -> None:
        """With no target, the value is known to be no expectation, and is kept."""
        if is_empty(value) or value == {}:
            return
        if target and self.table.meanings.get(column, target) is not target:
            column = f"{column} ({target.name})"
        self.table.meanings.setdefault(column, target)
        if target and column in self.values:
            value = self.values[column] + value
        self.values[column] = value

    def rest(self, part: Record, *but: str, parent: str = "") -> None:
        """The other keys, which are then treated as in any file."""
        others = {name: value for name, value in part.items() if name not in but}
        self.values |= flat(others, self.table.targets, parent)

    def unchecked(self, column: str, value: Any, why: str = NO_CHECK) -> None:
        self.table.doubts.setdefault(column, Doubt(why))
        self.values.setdefault(column, []).append(value)

    @contextmanager
    def or_unchecked(self, column: str, value: Any) -> Iterator[None]:
        """If the expectation cannot be translated whole, it waits for a person's word."""
        before = dict(self.values), dict(self._columns)
        try:
            yield
        except ValueError as error:
            self.values, self._columns = before
            # The plain name may stand for those of its type that could be translated.
            self.unchecked(
                column if str(error) == NO_CHECK else f"{column}.other", value, str(error)
            )

    def check(self, column: str, check: Check[Any], value: Any) -> None:
        """Lists add up, and of two limits the lower holds."""
        target = check_target(check)
        if check.shape.is_list and check not in (OUTPUT_CONTAINS_ANY, TOOLS_IN_ORDER):
            self.put(column, target, value)
            return
        if check.shape in (COUNT, SECONDS):
            value = number(value)
        if earlier := self._columns.get(target):
            self.values[earlier] = _both(check, self.values[earlier], value)
            return
        if self.table.meanings.setdefault(column, target) is not target:
            column = f"{column} ({target.name})"
        self.table.meanings[column], self._columns[target] = target, column
        self.values[column] = value

    def rubric(self, column: str, value: Any) -> None:
        self.put(column, RUBRIC, texts(value))

    def patterns(self, column: str, patterns: list[str], *, negated: bool = False) -> None:
        self.check(column, OUTPUT_NOT_MATCHES if negated else OUTPUT_MATCHES, patterns)

    def substrings(self, column: str, wanted: list[str], *, exact: bool, negated: bool) -> None:
        """Evalwiz's substrings ignore letter case, so those that are `exact` become patterns."""
        if exact and _has_letters(wanted):
            self.patterns(column, [regexes.literal(text) for text in wanted], negated=negated)
        else:
            self.check(column, OUTPUT_NOT_CONTAINS if negated else OUTPUT_CONTAINS, wanted)

    def one_of(self, column: str, wanted: list[str], *, exact: bool) -> None:
        either = "|".join(map(regexes.literal, wanted))
        if exact and _has_letters(wanted):
            self.patterns(column, [either])
        elif check_target(OUTPUT_CONTAINS_ANY) in self._columns:
            self.patterns(column, [f"(?i){either}"])
        else:
            self.check(column, OUTPUT_CONTAINS_ANY, wanted)

    def equals(self, column: str, text: str, *, negated: bool = False) -> None:
        self.patterns(column, [f"^{regexes.literal(text.strip())}$"], negated=negated)

    def calls(self, column: str, calls: list[Any]) -> None:
        """Each must be made, and a repeated one as often as it is listed. None means no tool."""
        if not calls:
            self.check(f"{column} (empty)", TOOLS_NOT_CALLED, [ANY_TOOL])
        tools, with_arguments, _ = values.calls(calls)
        bare = list(tools)
        for call in with_arguments:
            bare.remove(call["name"])
        repeats = [{"name": name, "arguments": {}} for name in bare if tools.count(name) > 1]
        self.check(column, TOOLS_CALLED, tools)
        self.check(f"{column}.arguments", TOOL_ARGS, with_arguments + repeats)

    def in_order(self, column: str, tools: list[str]) -> None:
        if len(set(tools)) < len(tools):
            raise ValueError(f"repeats a tool, and {TOOLS_IN_ORDER.key} orders only first calls")
        self.check(column, TOOLS_IN_ORDER if len(tools) > 1 else TOOLS_CALLED, tools)


@contextmanager
def new_row(table: Table, place: Place, label: str = "") -> Iterator[Row]:
    """The row joins the table, unless a ValueError says why it is broken."""
    row = Row(table)
    try:
        yield row
    except ValueError as error:
        table.refuse(place, str(error), label)
    else:
        table.rows.append((place, row.values))


def an_object(value: Any, what: str) -> Record:
    if value is not None and not isinstance(value, dict):
        raise ValueError(f"has {what} that is not an object; write it as names and values")
    return value or {}


def texts(value: Any) -> list[str]:
    return [values.text(item) for item in values.items(value) if item is not None]


def number(value: Any) -> Any:
    """YAML's numbers and flags come as text."""
    found = json_or_text(value) if isinstance(value, str) else value
    if not is_number(found):
        raise ValueError("has a limit that is not a number")
    return found


def is_on(flag: Any) -> bool:
    return str(flag).lower() == "true"


def _has_letters(wanted: list[str]) -> bool:
    return any(text.lower() != text.upper() for text in wanted)


def _both(check: Check[Any], earlier: Any, value: Any) -> Any:
    if check.shape in (COUNT, SECONDS):
        return min(earlier, value)
    if check.shape is CAPS:
        return earlier | {name: min(most, earlier.get(name, most)) for name, most in value.items()}
    if earlier != value:
        raise ValueError(f"would be a second {check.key}, and a case can have only one")
    return value

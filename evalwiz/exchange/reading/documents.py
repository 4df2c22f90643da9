"""JSON and YAML: finding the cases in a document."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from typing import Any

from evalwiz.base import jsontext
from evalwiz.base.jsontext import Record
from evalwiz.base.problems import Place
from evalwiz.base.text import listed
from evalwiz.exchange import names, peers, values
from evalwiz.exchange.columns import PROMPT, Targets, key
from evalwiz.exchange.peers import promptfoo
from evalwiz.exchange.peers.row import Cases
from evalwiz.exchange.reading.exported import without_exported
from evalwiz.exchange.reading.nesting import flat
from evalwiz.exchange.reading.table import Table
from evalwiz.model import fields
lazy from evalwiz.exchange.reading.yamltext import YamlReader

_Placing = Callable[[str, list[Any]], Iterable[Place]]
"""The place of each item of the list at a path."""


def read_json(text: str, file: str, targets: Targets) -> Table:
    def places(path: str, cases: list[Any]) -> Iterator[Place]:
        return (Place(file, line) for line in _lines_of_list(text, path))

    table = Table(file, targets)
    items = list(jsontext.records_in(text, file, table.broken))
    if len(items) == 1:
        _add_document(table, *items[0], places)
    else:
        _add_cases(table, {}, items)
    return table


def read_yaml(text: str, file: str, targets: Targets) -> Table:
    table, reader = Table(file, targets), YamlReader(text, file, targets.keys_with_numbers())
    for document in filter(None, reader.documents()):
        if isinstance(document, list):
            _add_cases(table, {}, [(reader.place(item), item) for item in document])
        else:
            place = reader.place(document)
            _add_document(table, place, document, lambda _, cases: map(reader.place, cases))
    return table


def _add_document(table: Table, place: Place, document: Any, places: _Placing) -> None:
    lists = _unwrapped(document, table.targets)
    if not lists:
        _add_cases(table, {}, [(place, document)])
        return
    items: list[tuple[Place, Any]] = []
    for path, cases in lists.items():
        items += zip(places(".".join(path), cases), cases, strict=False)
    _add_cases(table, _without(document, list(lists)), items)


def _add_cases(table: Table, shared: Record, items: list[tuple[Place, Any]]) -> None:
    """`shared` is what stands beside the list of cases."""
    targets = table.targets
    if len(items) > 1 and items[0][0] == items[-1][0]:  # All on one line, which would say nothing.
        items = [(Place(f"{table.file}, case {n}"), item) for n, (_, item) in enumerate(items, 1)]
    cases: Cases = []
    for place, item in items:
        if isinstance(item, dict):
            cases.append((place, item))
        else:
            table.refuse(place, _not_a_case(item, shared))
    cases = without_exported(table, cases)
    for_all = _expected_of_all(shared, targets)
    if not targets.mapped and not for_all and any(_is_own(item, targets) for _, item in cases):
        table.records += cases
    elif not cases or peers.translate(table, shared, cases):
        return
    else:
        table.rows += [(place, flat(item, targets) | for_all) for place, item in cases]
    if others := [name for name in shared if not names.expectation_within({name: shared[name]})]:
        table.warn_unread(f"{listed(others)}, beside the list of cases")


def _expected_of_all(shared: Record, targets: Targets) -> Record:
    """Expectations beside the list of cases, as columns that every row has."""
    found = flat(shared, targets, "file.")
    return {name: v for name, v in found.items() if names.expectation_within({name: v})}


def _not_a_case(item: Any, shared: Record) -> str:
    if isinstance(item, str) and (item.startswith("file://") or values.is_path(item)):
        remedy = f"import {item.removeprefix('file://')} itself"
        if lacking := promptfoo.added_to_tests(shared):
            remedy = f"copy its tests in here, since alone they would lack the {lacking}"
        return f"names another file, which is not opened; {remedy}"
    return "is not an object; give each case its prompt and checks by name"


def _unwrapped(document: Any, targets: Targets) -> dict[tuple[str, ...], list[Any]]:
    """The lists of cases in a wrapper such as `{"tests": [...]}`; none if it is a case itself."""
    if not isinstance(document, dict) or _is_own(document, targets):
        return {}
    if name := peers.list_in(document):
        cases = document[name]
        return {(name,): cases if isinstance(cases, list) else [cases]}
    recognised = filter(None, map(targets.recognise, flat(document, targets)))
    if {target.group for target in recognised} >= {"input", "expectation"}:
        return {}
    lists = dict(_lists(document, targets))
    chosen = {path: cases for path, cases in lists.items() if _has_prompt(cases[0], targets)}
    if _has_prompt(document, targets):
        return {path: cases for path, cases in chosen.items() if not names.is_expectation(path[0])}
    others = [found for found in lists.items() if not names.is_expectation(found[0][-1])]
    if others and not chosen:
        chosen = dict([max(others, key=lambda found: len(found[1]))])
    return chosen


def _without(part: Record, paths: list[tuple[str, ...]]) -> Record:
    kept = {}
    for name, value in part.items():
        inner = [path[1:] for path in paths if path[0] == name]
        if not inner:
            kept[name] = value
        elif all(inner) and (rest := _without(value, inner)):
            kept[name] = rest
    return kept


def _lists(part: Record, targets: Targets, *parents: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in part.items():
        if targets.recognise(name):
            continue
        if isinstance(value, dict):
            yield from _lists(value, targets, *parents, name)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield (*parents, name), value


def _has_prompt(item: Record, targets: Targets) -> bool:
    found = (targets.mapped.get(key(c)) or targets.recognise(c) for c in flat(item, targets))
    return PROMPT in found


def _lines_of_list(text: str, path: str) -> Iterator[int | None]:
    """The line of each item of the JSON list under that key, then None without end."""
    if opening := re.search(rf'"{re.escape(path.rpartition(".")[2])}"\s*:\s*\[', text):
        before = text.count("\n", 0, opening.end())
        pieces = jsontext.split_values(text[opening.end() :], commas=True)
        yield from (before + line for line, _ in pieces)
    yield from repeat(None)


def _is_own(item: Any, targets: Targets) -> bool:
    """Whether this is evalwiz's own record, of either kind, and not a lookalike."""
    golden, layout = targets.golden, targets.behaviour
    checks_path = layout.path(fields.CHECKS)
    if not isinstance(item, dict) or checks_path not in item:
        return False
    if all(golden.path(f) in item for f in (fields.INPUT, fields.FAILURE_MODE, fields.OBSERVED)):
        return True
    checks, has_messages = item[checks_path], bool(layout.get(item, fields.MESSAGES))
    if not isinstance(checks, dict) or not checks:
        return False
    if has_messages and layout.path(fields.GRADING) in item:
        return True
    is_known = item.keys() <= layout.known[""] and checks.keys() <= layout.known[checks_path]
    return is_known and (has_messages or isinstance(layout.get(item, fields.INPUT), str))

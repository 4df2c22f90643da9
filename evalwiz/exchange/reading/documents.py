"""JSON and YAML: finding the cases in a document, and the columns in a case."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, repeat
from typing import Any

from evalwiz.base import jsontext
from evalwiz.base.jsontext import Record
from evalwiz.base.paths import get
from evalwiz.base.problems import Place, Problem
from evalwiz.base.text import listed
from evalwiz.exchange import names
from evalwiz.exchange.columns import PROMPT
from evalwiz.exchange.reading.table import Table
from evalwiz.model.own_fields import KNOWN

_NOT_A_CASE = Problem("schema", "is not an object; give each case its prompt and checks by name")


def read_json(text: str, file: str, mapped: Collection[str]) -> Table:
    table = Table(file)
    items = list(jsontext.records_in(text, file, table.broken))
    if len(items) == 1 and (lists := _unwrapped(items[0][1], table, mapped)):
        items = [
            (Place(file, line), case)
            for name, cases in lists.items()
            for line, case in zip(_lines_of_list(text, name), cases, strict=False)
        ]
    if len(items) > 1 and items[0][0] == items[-1][0]:  # All on one line, which would say nothing.
        items = [(Place(f"{file}, case {n}"), item) for n, (_, item) in enumerate(items, 1)]
    return _filled(table, items, mapped)


def read_yaml(text: str, file: str, mapped: Collection[str]) -> Table:
    from evalwiz.exchange.reading.yamltext import YamlReader

    table, reader = Table(file), YamlReader(text, file)
    items: list[Any] = []
    for document in filter(None, reader.documents()):
        if lists := _unwrapped(document, table, mapped):
            items += chain(*lists.values())
        else:
            items += document if isinstance(document, list) else [document]
    return _filled(table, [(reader.place(item), item) for item in items], mapped)


def _unwrapped(document: Any, table: Table, mapped: Collection[str]) -> dict[str, list[Any]]:
    """The lists of cases in a wrapper such as `{"tests": [...]}`; none if it is a case itself."""
    if not isinstance(document, dict) or _is_own(document):
        return {}
    groups = {field.group for c in _flat(document, mapped) if (field := names.recognise(c))}
    if groups >= {"input", "expectation"}:
        return {}
    lists = dict(_lists(document))
    chosen = {path: cases for path, cases in lists.items() if _has_prompt(cases[0], mapped)}
    if lists and not chosen and not _has_prompt(document, mapped):
        chosen = dict([max(lists.items(), key=lambda found: len(found[1]))])
    if chosen and (others := [name for name in document if name not in {p[0] for p in chosen}]):
        table.pass_over(f"{listed(others)}, beside the list of cases")
    return {".".join(path): cases for path, cases in chosen.items()}


def _lists(part: Record, *parents: str) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    for name, value in part.items():
        if names.recognise(name):
            continue
        if isinstance(value, dict):
            yield from _lists(value, *parents, name)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield (*parents, name), value


def _has_prompt(item: Record, mapped: Collection[str]) -> bool:
    columns = _flat(item, mapped)
    return any(names.recognise(c) is PROMPT or names.key(c) in mapped for c in columns)


def _lines_of_list(text: str, path: str) -> Iterator[int | None]:
    """The line of each item of the JSON list under that key, then None without end."""
    if opening := re.search(rf'"{re.escape(path.rpartition(".")[2])}"\s*:\s*\[', text):
        before = text.count("\n", 0, opening.end())
        pieces = jsontext.split_values(text[opening.end() :], commas=True)
        yield from (before + line for line, _ in pieces)
    yield from repeat(None)


def _filled(table: Table, items: list[tuple[Place, Any]], mapped: Collection[str]) -> Table:
    if not mapped and any(_is_own(item) for _, item in items):
        table.records = items
        return table
    for place, item in items:
        if isinstance(item, dict):
            table.rows.append((place, _flat(item, mapped)))
        else:
            table.broken.append(_NOT_A_CASE.at(place))
    return table


def _is_own(item: Any) -> bool:
    """Whether this is evalwiz's own record, of either kind, and not a lookalike."""
    if not isinstance(item, dict) or not item.keys() >= {"input", "expected"}:
        return False
    if item.keys() >= {"failure_mode", "observed"}:
        return True
    known, expected = KNOWN["behaviour"], item["expected"]
    if not isinstance(expected, dict) or not expected:
        return False
    if "grading" in item and get(item, "input.messages"):
        return True
    has_prompt = isinstance(item["input"], str) or bool(get(item, "input.messages"))
    return has_prompt and item.keys() <= known[""] and expected.keys() <= known["expected"]


def _flat(item: Record, mapped: Collection[str], parent: str = "") -> Record:
    """Open the objects that hold fields. Any other stays whole, as one column."""
    row: Record = {}
    for name, value in item.items():
        column = parent + name
        if isinstance(value, dict) and _opens(column, mapped):
            row |= _flat(value, mapped, f"{column}.")
        else:
            row[column] = value
    return row


def _opens(column: str, mapped: Collection[str]) -> bool:
    if not mapped:
        return names.is_container(column)
    key = names.key(column)
    holds_mapped = any(other.startswith(f"{key}.") for other in mapped)
    return holds_mapped or (names.is_container(column) and key not in mapped)

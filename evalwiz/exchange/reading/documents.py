"""JSON and YAML: finding the cases in a document, and the columns in a case."""

import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from evalwiz.base import jsontext
from evalwiz.base.jsontext import Record
from evalwiz.base.problems import Place, Problem
from evalwiz.base.text import listed
from evalwiz.exchange.columns import PROMPT, Targets, is_container, key
from evalwiz.exchange.reading.table import Table
from evalwiz.model import fields

_NOT_A_CASE = Problem("schema", "is not an object; give each case its prompt and checks by name")


def read_json(text: str, file: str, targets: Targets) -> Table:
    table = Table(file, targets)
    items = list(jsontext.records_in(text, file, table.broken))
    if len(items) == 1 and (lists := _unwrapped(items[0][1], table)):
        items = [
            (Place(file, line), case)
            for name, cases in lists.items()
            for line, case in zip(_lines_of_list(text, name), cases, strict=False)
        ]
    if len(items) > 1 and items[0][0] == items[-1][0]:  # All on one line, which would say nothing.
        items = [(Place(f"{file}, case {n}"), item) for n, (_, item) in enumerate(items, 1)]
    return _filled(table, items)


def read_yaml(text: str, file: str, targets: Targets) -> Table:
    from evalwiz.exchange.reading.yamltext import YamlReader

    table, reader = Table(file, targets), YamlReader(text, file, targets.keys_with_numbers())
    items: list[Any] = []
    for document in filter(None, reader.documents()):
        if lists := _unwrapped(document, table):
            items += chain(*lists.values())
        else:
            items += document if isinstance(document, list) else [document]
    return _filled(table, [(reader.place(item), item) for item in items])


def _unwrapped(document: Any, table: Table) -> dict[str, list[Any]]:
    """The lists of cases in a wrapper such as `{"tests": [...]}`; none if it is a case itself."""
    targets = table.targets
    if not isinstance(document, dict) or _is_own(document, targets):
        return {}
    recognised = filter(None, map(targets.recognise, _flat(document, targets)))
    if {target.group for target in recognised} >= {"input", "expectation"}:
        return {}
    lists = dict(_lists(document, targets))
    chosen = {path: cases for path, cases in lists.items() if _has_prompt(cases[0], targets)}
    if lists and not chosen and not _has_prompt(document, targets):
        chosen = dict([max(lists.items(), key=lambda found: len(found[1]))])
    if chosen and (others := [name for name in document if name not in {p[0] for p in chosen}]):
        table.warn_unread(f"{listed(others)}, beside the list of cases")
    return {".".join(path): cases for path, cases in chosen.items()}


def _lists(part: Record, targets: Targets, *parents: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in part.items():
        if targets.recognise(name):
            continue
        if isinstance(value, dict):
            yield from _lists(value, targets, *parents, name)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield (*parents, name), value


def _has_prompt(item: Record, targets: Targets) -> bool:
    columns = _flat(item, targets)
    return any(targets.recognise(c) is PROMPT or key(c) in targets.mapped for c in columns)


def _lines_of_list(text: str, path: str) -> Iterator[int | None]:
    """The line of each item of the JSON list under that key, then None without end."""
    if opening := re.search(rf'"{re.escape(path.rpartition(".")[2])}"\s*:\s*\[', text):
        before = text.count("\n", 0, opening.end())
        pieces = jsontext.split_values(text[opening.end() :], commas=True)
        yield from (before + line for line, _ in pieces)
    yield from repeat(None)


def _filled(table: Table, items: list[tuple[Place, Any]]) -> Table:
    if not table.targets.mapped and any(_is_own(item, table.targets) for _, item in items):
        table.records = items
        return table
    for place, item in items:
        if isinstance(item, dict):
            table.rows.append((place, _flat(item, table.targets)))
        else:
            table.broken.append(_NOT_A_CASE.at(place))
    return table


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


def _flat(item: Record, targets: Targets, parent: str = "") -> Record:
    """Open the objects that hold fields. Any other stays whole, as one column."""
    row: Record = {}
    for name, value in item.items():
        column = parent + name
        if isinstance(value, dict) and _opens(column, targets):
            row |= _flat(value, targets, f"{column}.")
        else:
            row[column] = value
    return row


def _opens(column: str, targets: Targets) -> bool:
    holds_mapped = any(other.startswith(f"{key(column)}.") for other in targets.mapped)
    return holds_mapped or (is_container(column) and key(column) not in targets.mapped)

"""What a new record is compared with: the ids, contents, fields and tools already in use."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import Any

from evalwiz.model.case import CHECKS_PATH, Kind, kind_of, named_tools, prompt_of
from evalwiz.model.fields import KNOWN, own_fields
from evalwiz.model.jsontext import Record, digest, same
from evalwiz.model.paths import get
from evalwiz.model.settings import Settings
from evalwiz.model.tidy import tidy
from evalwiz.store.stored import Stored

_INFERABLE: dict[Kind, tuple[str, ...]] = {
    "behaviour": ("id", "grading", "metadata"),
    "golden": ("id", "labels", "created_at"),
}


class Known:
    """The stored records, and those admitted so far in this batch."""

    def __init__(self, stored: Stored, settings: Settings) -> None:
        self._stored, self._settings = stored, settings
        self._by_id = {str(r.get("id")).lower(): r for _, r in stored}
        self._by_content: dict[str, list[Record]] = defaultdict(list)
        self._reserved: set[str] = set()
        self._numbers: dict[str, int] = {}

    def note(self, record: Record, kind: Kind) -> None:
        self._by_id[record["id"].lower()] = record
        self._by_content[_content(record, kind)].append(record)

    def reserve(self, case_id: object) -> None:
        """Keep generated ids clear of one that a later record of the batch gives."""
        self._reserved.add(str(case_id).lower())

    def twin(self, record: Record, kind: Kind) -> tuple[Record | None, list[str]]:
        """The record that has this one's id or else its content, and the fields that differ."""
        if "id" in record:
            other = self._by_id.get(str(record["id"]).lower())
            return other, [] if other is None else differences(record, self._tidy(other), kind)
        for other in self._by_prompt.pop(prompt_of(record), ()):
            self._by_content[_content(self._tidy(other), kind_of(other))].append(other)
        alike = (r for r in self._by_content.get(_content(record, kind), ()) if "id" in r)
        return next((r for r in alike if not differences(record, self._tidy(r), kind)), None), []

    def free_id(self, stem: str, kind: Kind) -> str:
        def numbered(number: int) -> str:
            if kind == "golden":
                return stem if number == 1 else f"{stem}-{number}"
            return f"{stem}-{number:03}"

        numbers = count(self._numbers.get(stem, 1))
        self._numbers[stem] = next(
            n
            for n in numbers
            if numbered(n) not in self._by_id and numbered(n) not in self._reserved
        )
        return numbered(self._numbers[stem])

    @cached_property
    def own_fields(self) -> set[str]:
        """The team's fields that stored cases have, with checks under either kind's path."""
        paths = {path for kind, record in self._stored for path in own_fields(record, kind)}
        paths.update(self._settings.extra_fields)
        split = [path.rpartition(".") for path in paths]
        checks = [name for parent, _, name in split if parent in CHECKS_PATH.values()]
        return paths | {f"{parent}.{name}" for parent in CHECKS_PATH.values() for name in checks}

    @cached_property
    def tool_names(self) -> list[str]:
        names: dict[str, None] = {}
        for kind, record in self._stored:
            checks = (
                record.get("expected") if kind == "behaviour" else get(record, CHECKS_PATH[kind])
            )
            names |= dict.fromkeys(named_tools(checks))
        return list(names)

    @cached_property
    def _by_prompt(self) -> dict[str, list[Record]]:
        """Stored records wait here until their prompt comes up: digesting them all is slow."""
        found = defaultdict(list)
        for _, record in self._stored:
            found[prompt_of(record)].append(record)
        return found

    def _tidy(self, record: Record) -> Record:
        return tidy(record, kind_of(record), self._settings)


def differences(given: Record, stored: Record, kind: Kind) -> list[str]:
    """The fields in which a record differs from a stored one, but for those left to be inferred."""
    ours, theirs = dict(_fields(given, kind)), dict(_fields(stored, kind))
    compared = [
        *ours,
        *(p for p in theirs if p not in ours and p.split(".")[0] not in _INFERABLE[kind]),
    ]
    return [
        p
        for p in compared
        if p != "id" and not (p in ours and p in theirs and same(ours[p], theirs[p]))
    ]


def _fields(part: Record, kind: Kind, parent: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in part.items():
        if isinstance(value, dict) and parent + name in KNOWN[kind]:
            yield from _fields(value, kind, f"{parent}{name}.")
        else:
            yield parent + name, value


def _content(record: Record, kind: Kind) -> str:
    return digest({name: value for name, value in record.items() if name not in _INFERABLE[kind]})

"""What a new record is compared with: the ids, contents, fields and tools already in use."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import Any

from evalwiz.base.jsontext import Record, digest, same
from evalwiz.base.paths import get
from evalwiz.model.case import CHECKS_PATH, Kind, kind_of, named_tools, prompt_of
from evalwiz.model.own_fields import KNOWN, own_fields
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
        self._by_content: dict[str, _Alike] = defaultdict(_Alike)
        self._reserved: set[str] = set()
        self._numbers: dict[str, int] = {}

    def note(self, record: Record, kind: Kind) -> None:
        self._by_id[record["id"].lower()] = record
        self._file(record, kind)

    def reserve(self, case_id: object) -> None:
        """Keep generated ids clear of one that a later record of the batch gives."""
        self._reserved.add(str(case_id).lower())

    def twin(self, record: Record, kind: Kind) -> tuple[Record | None, list[str]]:
        """The record that has this one's id or else its content, and the fields that differ."""
        if "id" in record:
            other = self._by_id.get(str(record["id"]).lower())
            return other, [] if other is None else differences(record, self._tidy(other), kind)
        for other in self._by_prompt.pop(prompt_of(record), ()):
            if "id" in other:
                self._file(self._tidy(other), kind_of(other))
        alike = self._by_content.get(_content(record, kind))
        return alike.agreeing_with(_filing(record, kind)) if alike else None, []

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
            names |= dict.fromkeys(named_tools(get(record, CHECKS_PATH[kind])))
        return list(names)

    @cached_property
    def _by_prompt(self) -> dict[str, list[Record]]:
        """Stored records wait here until their prompt comes up: digesting them all is slow."""
        found = defaultdict(list)
        for _, record in self._stored:
            found[prompt_of(record)].append(record)
        return found

    def _file(self, record: Record, kind: Kind) -> None:
        self._by_content[_content(record, kind)].records.append((record, kind))

    def _tidy(self, record: Record) -> Record:
        return tidy(record, kind_of(record), self._settings)


class _Alike:
    """Records that differ only in fields that can be inferred. There may be thousands."""

    def __init__(self) -> None:
        self.records: list[tuple[Record, Kind]] = []
        self._indexes: dict[tuple[str, ...], tuple[int, dict[str, Record]]] = {}

    def agreeing_with(self, given: Record) -> Record | None:
        """The first that has these values at these paths, by an index for each set of paths."""
        paths = tuple(given)
        indexed, index = self._indexes.get(paths, (0, {}))
        for record, kind in self.records[indexed:]:
            index.setdefault(digest(*map(_filing(record, kind).get, paths)), record)
        self._indexes[paths] = len(self.records), index
        return index.get(digest(*given.values()))


def differences(given: Record, stored: Record, kind: Kind) -> list[str]:
    """The fields in which a record differs from a stored one, but for those left to be inferred."""
    ours, theirs = dict(_fields(given, kind)), dict(_fields(stored, kind))
    inferred = _filing(stored, kind).keys() - ours.keys()
    compared = (path for path in ours | theirs if path != "id" and path not in inferred)
    missing = object()
    return [p for p in compared if not same(ours.get(p, missing), theirs.get(p, missing))]


def _filing(record: Record, kind: Kind) -> Record:
    """The fields that could have been inferred, by path."""
    return dict(_fields({n: record[n] for n in _INFERABLE[kind] if n in record}, kind))


def _fields(part: Record, kind: Kind, parent: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in part.items():
        if isinstance(value, dict) and parent + name in KNOWN[kind]:
            yield from _fields(value, kind, f"{parent}{name}.")
        else:
            yield parent + name, value


def _content(record: Record, kind: Kind) -> str:
    return digest({name: value for name, value in record.items() if name not in _INFERABLE[kind]})

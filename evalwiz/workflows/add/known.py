"""What a new record is compared with: the ids, contents, fields and tools already in use."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from evalwiz.base.jsontext import Record, digest, same
from evalwiz.model import fields
from evalwiz.model.layout import Layout, kind_of, prompt_of
from evalwiz.model.own_fields import unknown_fields
from evalwiz.model.tidy import tidy
from evalwiz.model.tool import Tool, ToolIndex
from evalwiz.store.project import Project
from evalwiz.store.stored import Stored
from evalwiz.workflows.add.new_case import NewCase


class Known:
    """The stored records, and those admitted so far in this batch."""

    def __init__(self, project: Project, stored: Stored) -> None:
        self._project, self._stored = project, stored
        self._by_id: dict[str, Record | NewCase] = {
            str(record.get("id")).lower(): record for _, record in stored
        }
        self._by_content: dict[str, _Alike] = defaultdict(_Alike)
        self._admitted: dict[str, list[NewCase]] = defaultdict(list)
        self._filed_prompts: set[str] = set()
        self._reserved: set[str] = set()
        self._numbers: dict[str, int] = {}

    def admit(self, new: NewCase, prompt: str) -> None:
        self._by_id[_lower(new.id)] = new
        self._admitted[prompt].append(new)

    def reserve(self, case_id: object) -> None:
        """Keep generated ids clear of one that a later record of the batch gives."""
        self._reserved.add(_lower(str(case_id)))

    def twin(self, record: Record, layout: Layout) -> tuple[Record | None, list[str]]:
        """The record that has this one's id or else its content, and the fields that differ."""
        if "id" in record:
            other = self._by_id.get(str(record["id"]).lower())
            if other is None:
                return None, []
            if isinstance(other, NewCase):
                other = other.record
            return other, differences(record, tidy(other, self._layout_of(other)), layout)
        prompt = prompt_of(record)
        for other in self._by_prompt.pop(prompt, ()):
            if "id" in other:
                self._file(tidy(other, self._layout_of(other)), self._layout_of(other))
        for new in self._admitted.pop(prompt, ()):
            self._file(new.record, new.layout)
        if prompt not in self._filed_prompts:
            return None, []
        alike = self._by_content.get(_content(record, layout))
        return alike.agreeing_with(_filing(record, layout)) if alike else None, []

    def free_id(self, stem: str, layout: Layout) -> str:
        number = self._numbers.get(stem, 1)
        while (id := layout.numbered_id(stem, number)) in self._by_id or id in self._reserved:
            number += 1
        self._numbers[stem] = number
        return id

    @cached_property
    def own_fields(self) -> set[str]:
        """The team's fields that stored cases have, with checks under either kind's path."""
        paths = set(self._project.settings.extra_fields)
        for layout, record in self._stored:
            paths.update(unknown_fields(record, layout))
        homes = [one.path(fields.CHECKS) for one in (self._project.behaviour, self._project.golden)]
        for path in list(paths):
            parent, _, name = path.rpartition(".")
            if parent in homes:
                paths.update(f"{home}.{name}" for home in homes)
        return paths

    @cached_property
    def tools(self) -> ToolIndex:
        names: list[str] = []
        for layout, record in self._stored:
            names += layout.registry.named_tools(layout.get(record, fields.CHECKS))
        return ToolIndex([Tool(name) for name in dict.fromkeys(names)])

    @cached_property
    def _by_prompt(self) -> dict[str, list[Record]]:
        """Stored records wait here until their prompt comes up: digesting them all is slow."""
        found = defaultdict(list)
        for _, record in self._stored:
            found[prompt_of(record)].append(record)
        return found

    def _file(self, record: Record, layout: Layout) -> None:
        self._filed_prompts.add(prompt_of(record))
        self._by_content[_content(record, layout)].records.append((record, layout))

    def _layout_of(self, record: Record) -> Layout:
        return self._project.layout(kind_of(record))


class _Alike:
    """Records that differ only in fields that can be inferred. There may be thousands."""

    def __init__(self) -> None:
        self.records: list[tuple[Record, Layout]] = []
        self._indexes: dict[tuple[str, ...], tuple[int, dict[str, Record]]] = {}

    def agreeing_with(self, given: Record) -> Record | None:
        """The first that has these values at these paths, by an index for each set of paths."""
        paths = tuple(given)
        indexed, index = self._indexes.get(paths, (0, {}))
        for record, layout in self.records[indexed:]:
            index.setdefault(digest(*map(_filing(record, layout).get, paths)), record)
        self._indexes[paths] = len(self.records), index
        return index.get(digest(*given.values()))


def differences(given: Record, stored: Record, layout: Layout) -> list[str]:
    """The fields in which a record differs from a stored one, but for those left to be inferred."""
    ours, theirs = dict(_fields(given, layout)), dict(_fields(stored, layout))
    inferred = _filing(stored, layout).keys() - ours.keys()
    compared = (path for path in ours | theirs if path != "id" and path not in inferred)
    missing = sentinel("missing")
    return [p for p in compared if not same(ours.get(p, missing), theirs.get(p, missing))]


def _lower(case_id: str) -> str:
    """Most ids are in lower case already, and need no copy."""
    return case_id if case_id.islower() else case_id.lower()


def _filing(record: Record, layout: Layout) -> Record:
    """The fields that could have been inferred, by path."""
    names = map(layout.path, layout.inferable)
    return dict(_fields({name: record[name] for name in names if name in record}, layout))


def _fields(part: Record, layout: Layout, parent: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in part.items():
        if isinstance(value, dict) and parent + name in layout.known:
            yield from _fields(value, layout, f"{parent}{name}.")
        else:
            yield parent + name, value


def _content(record: Record, layout: Layout) -> str:
    inferable = set(map(layout.path, layout.inferable))
    return digest({name: value for name, value in record.items() if name not in inferable})

"""The stored records as they are, valid or not: what a new case is compared with."""

import glob
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.problems import EvalwizError, Problem, warning
from evalwiz.base.text import listed
from evalwiz.model.case import Kind
from evalwiz.store import jsonl
from evalwiz.store.project import CANDIDATES, GOLDEN, SETTINGS, Project, short_path

Line = tuple[Path, Kind, int, Record]


@dataclass(frozen=True)
class Stored:
    records: dict[Kind, list[Any]] = field(default_factory=lambda: {"behaviour": [], "golden": []})

    @classmethod
    def of(cls, lines: Iterable[Line]) -> "Stored":
        stored = cls()
        for _, kind, _, record in lines:
            stored.records[kind].append(record)
        return stored

    def __iter__(self) -> Iterator[tuple[Kind, Any]]:
        return ((kind, record) for kind, records in self.records.items() for record in records)


def stored_lines(project: Project, only: Kind | None = None) -> Iterator[Line]:
    """Each record with its place. A line that is not JSON might hold any id, so it is an error."""
    problems: list[Problem] = []
    for path, kind in project.files().items():
        for line, record in jsonl.read(path, problems) if only in (None, kind) else ():
            if isinstance(record, dict):
                yield path, kind, line, record
    if problems:
        raise EvalwizError("Nothing was written.", problems)


def read_stored(project: Project, only: Kind | None = None) -> Stored:
    return Stored.of(stored_lines(project, only))


def stray_warnings(project: Project) -> list[Problem]:
    """Say so if there are case files that nothing reads."""
    if "unread-files" in project.settings.lint_ignore:
        return []
    names = [path.relative_to(project.root).as_posix() for path in project.stray_files()]
    if not names:
        return []
    remedy = (
        f"set cases = {json.dumps(stray_patterns(project))} in {short_path(project.root / SETTINGS)}"
        '; to leave them out, add "unread-files" to lint_ignore there'
    )
    return [
        warning("unread-files", f"Cases in {listed(names, 4)} are not read. To use them, {remedy}")
    ]


def stray_patterns(project: Project) -> list[str]:
    """The `cases` setting with the stray files too: by folder, unless that would match more."""
    by_folder: dict[Path, list[Path]] = {}
    for path in project.stray_files():
        by_folder.setdefault(path.parent, []).append(path)
    harmless = {*project.case_files(), project.root / GOLDEN, project.root / CANDIDATES}
    patterns = list(project.settings.cases)
    for folder, strays in by_folder.items():
        names = [glob.escape(path.name) for path in strays]
        if set(folder.glob("*.jsonl")).difference(strays) <= harmless:
            names = ["*.jsonl"]
        prefix = Path(glob.escape(folder.relative_to(project.root).as_posix()))
        patterns += [(prefix / name).as_posix() for name in names]
    return patterns

"""The stored records as they are, valid or not: what a new case is compared with."""

import glob
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.problems import EvalwizError, Problem, warning
from evalwiz.base.text import listed
from evalwiz.model.layout import Layout
from evalwiz.store import jsonl
from evalwiz.store.project import CANDIDATES, GOLDEN, REVIEWS, SETTINGS, Project, short_path

Line = tuple[Path, Layout, int, Record]


class Stored:
    def __init__(self, lines: Iterable[Line]) -> None:
        self._records: dict[Layout, list[Any]] = {}
        for _, layout, _, record in lines:
            self._records.setdefault(layout, []).append(record)

    def __iter__(self) -> Iterator[tuple[Layout, Any]]:
        return ((layout, one) for layout, records in self._records.items() for one in records)

    def __len__(self) -> int:
        return sum(map(len, self._records.values()))

    def of(self, layout: Layout) -> list[Any]:
        return self._records.get(layout, [])


def stored_lines(project: Project, only: Layout | None = None) -> Iterator[Line]:
    """Each record with its place. A line that is not JSON might hold any id, so it is an error."""
    problems: list[Problem] = []
    for path, layout in project.files().items():
        for line, record in jsonl.read(path, problems) if only in (None, layout) else ():
            if isinstance(record, dict):
                yield path, layout, line, record
    if problems:
        raise EvalwizError("Nothing was written.", problems)


def read_stored(project: Project) -> Stored:
    return Stored(stored_lines(project))


def golden_records(project: Project) -> dict[str, Record]:
    """By id."""
    return {str(record.get("id")): record for *_, record in stored_lines(project, project.golden)}


def stray_warnings(project: Project) -> list[Problem]:
    """Say so if there are case files that nothing reads."""
    if "unread-files" in project.settings.lint_ignore:
        return []
    names = [path.relative_to(project.root).as_posix() for path in project.stray_files()]
    if not names:
        return []
    remedy = (
        f"set cases = {json.dumps(stray_patterns(project))} "
        f"in {short_path(project.root / SETTINGS)}"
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
    harmless = {*project.case_files(), *(project.root / n for n in (GOLDEN, CANDIDATES, REVIEWS))}
    patterns = list(project.settings.cases)
    for folder, strays in by_folder.items():
        names = [glob.escape(path.name) for path in strays]
        if set(folder.glob("*.jsonl")).difference(strays) <= harmless:
            names = ["*.jsonl"]
        prefix = Path(glob.escape(folder.relative_to(project.root).as_posix()))
        patterns += [(prefix / name).as_posix() for name in names]
    return patterns

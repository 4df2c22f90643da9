"""Mending people's verdicts after a merge. Both sides' lines stay."""

from collections.abc import Iterator
from typing import Any

from evalwiz.base.conflict import read_conflict
from evalwiz.base.jsontext import digest
from evalwiz.store import jsonl, writing
from evalwiz.store.project import REVIEWS, Project, short_path


def mend_reviews(project: Project) -> Iterator[str]:
    path = project.root / REVIEWS
    if conflict := read_conflict(writing.current(path)):
        writing.write(project, {path: b"".join(conflict.both)})
        yield f"{short_path(path)}: took out the conflict markers"
    records = list(jsonl.read(path, []))
    lines = {number for number, _ in records}
    repeats = len(records) - len({digest(record) for _, record in records})
    seen: set[str] = set()

    def once(record: Any, piece: bytes) -> bytes | None:
        if digest(record) in seen:
            return None
        seen.add(digest(record))
        return piece

    if repeats or len(lines) < len(records):
        writing.write(project, {path: jsonl.rewritten(path, lines, once)})
        yield f"{short_path(path)}: left each verdict once, on a line of its own"

"""The repairs that are safe to make unasked: none changes what a case says."""

from collections import defaultdict
from pathlib import Path

from evalwiz.model.jsontext import digest
from evalwiz.model.paths import get
from evalwiz.project import Project, shown
from evalwiz.store import jsonl, writing


def repair(project: Project) -> list[str]:
    """Split joined records, and drop exact repeats of one. Says what was done."""
    done: list[str] = []
    if project.files():
        with writing.locked(project):
            seen: set[str] = set()
            repaired = {path: _repaired(path, seen, done) for path in project.files()}
            if done:
                writing.write(
                    project, {path: data for path, data in repaired.items() if data is not None}
                )
    return done


def _repaired(path: Path, seen: set[str], done: list[str]) -> bytes | None:
    is_first: dict[int, list[bool]] = defaultdict(list)
    for line, record in jsonl.read(path, []):
        is_first[line].append((key := digest(record)) not in seen)
        if key in seen:
            done.append(f"{shown(path)}:{line}: dropped an exact repeat of {get(record, 'id')}")
        seen.add(key)
    faulty = {line: firsts for line, firsts in is_first.items() if firsts != [True]}
    done += [
        f"{shown(path)}:{line}: split {len(f)} joined records"
        for line, f in faulty.items()
        if len(f) > 1
    ]
    keep = (first for firsts in faulty.values() for first in firsts)
    return (
        jsonl.rewritten(path, set(faulty), lambda _, piece: piece if next(keep) else None)
        if faulty
        else None
    )

"""What `lint --fix` mends. It drops only repeats, and what someone had removed or replaced."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalwiz.base.conflict import read_conflict
from evalwiz.base.jsontext import compact, digest
from evalwiz.base.paths import get
from evalwiz.base.problems import EvalwizError
from evalwiz.store import jsonl, writing
from evalwiz.store.project import SETTINGS, TOOLS, Project, short_path
from evalwiz.store.retired import Changes, Retired
from evalwiz.workflows.fix import history, results, threeway
from evalwiz.workflows.fix.history import Change, Merge
from evalwiz.workflows.fix.reviews import mend_reviews
from evalwiz.workflows.fix.versions import current_versions, learn


@dataclass
class _Entry:
    """A stored record, and what is to become of it."""

    path: Path
    line: int
    record: Any
    is_dropped: bool = False
    new_id: str = ""

    def __str__(self) -> str:
        return f"{short_path(self.path)}:{self.line}"


def repair(project: Project) -> list[str]:
    """Mend what merges and `cat` leave behind. Says what was done."""
    if not project.root.is_dir():
        return []
    with writing.locked(project):
        done = list(_mend_configuration(project))
        project = Project(project.root)
        merges = history.recent_merges(project)
        done += _drop_markers(project, merges)
        entries = []
        for path in project.files():
            entries += [_Entry(path, line, record) for line, record in jsonl.read(path, [])]
        done += _mend_cases(project, entries, merges)
        renamed = [results.Renamed(one.record, one.new_id) for one in entries if one.new_id]
        ids = {one.new_id or str(get(one.record, "id")) for one in entries if not one.is_dropped}
        done += mend_reviews(project)
        done += results.mend_baseline(project, merges, renamed)
        done += results.drop_leftovers(project, ids)
        done += results.mend_outputs(project, renamed)
    return done


def _mend_configuration(project: Project) -> Iterator[str]:
    for name in (*writing.GIT_RULES, SETTINGS, TOOLS):
        path = project.root / name
        data = writing.current(path)
        if b"<<<<<<<" not in data or not (conflict := read_conflict(data)):
            continue
        base = b"".join(conflict.base) if conflict.has_base else history.base_version(project, name)
        clashes: list[str] = []
        try:
            if name == SETTINGS:
                data = threeway.merged_settings(conflict, base)
            elif name == TOOLS:
                data = threeway.merged_tools(conflict, base, clashes)
            else:
                dropped = set((base or b"").splitlines(keepends=True))
                dropped -= set(conflict.ours) & set(conflict.theirs)
                data = b"".join(line for line in conflict.both if line not in dropped)
        except (ValueError, RecursionError) as error:
            raise EvalwizError(
                f"{short_path(path)} has a merge conflict that takes a decision: {error}. "
                "Resolve it there, then run `evalwiz lint --fix` for the other files."
            ) from None
        writing.replace({path: data})
        yield f"{short_path(path)}: merged the two sides"
        for clash in clashes:
            yield f"{short_path(path)}: both sides changed {clash}; kept one, and git has the other"


def _drop_markers(project: Project, merges: list[Merge]) -> Iterator[str]:
    """Keep both sides' lines. What markers in the diff3 style tell is added to `merges`."""
    base, ours, theirs, mended = [], [], [], {}
    for path in project.files():
        if conflict := read_conflict(writing.current(path)):
            base += conflict.base
            ours += conflict.ours
            theirs += conflict.theirs
            mended[path] = b"".join(conflict.both)
            yield f"{short_path(path)}: took out the conflict markers"
    if mended:
        merges.append(Merge((Change.between(base, ours), Change.between(base, theirs))))
        writing.write(project, mended)


def _mend_cases(project: Project, entries: list[_Entry], merges: list[Merge]) -> Iterator[str]:
    yield from _drop_repeats(entries)
    by_id: dict[str, list[_Entry]] = defaultdict(list)
    for entry in entries:
        if not entry.is_dropped and isinstance(get(entry.record, "id"), str):
            by_id[entry.record["id"].lower()].append(entry)
    retired, taken = Retired(project), set(by_id)
    changes = learn(retired, merges, [one.record for same in by_id.values() for one in same])
    for rivals in by_id.values():
        if len(rivals) > 1 or retired.is_removed(rivals[0].record["id"]):
            yield from _settle_shared_id(rivals, retired, taken, changes)
    by_file: dict[Path, dict[int, list[_Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        by_file[entry.path][entry.line].append(entry)
    for path, lines in by_file.items():
        yield from _rewrite(path, lines, changes)
    if changes:
        writing.write(project, changes)


def _drop_repeats(entries: list[_Entry]) -> Iterator[str]:
    seen: set[str] = set()
    for entry in entries:
        if (version := digest(entry.record)) in seen:
            entry.is_dropped = True
            yield f"{entry}: dropped an exact repeat of {get(entry.record, 'id')}"
        seen.add(version)


def _settle_shared_id(
    rivals: list[_Entry], retired: Retired, taken: set[str], notes: Changes
) -> Iterator[str]:
    """Settle which of the records with one id stay, and give each after the first its own."""
    case_id = rivals[0].record["id"]
    current = {id(record) for record in current_versions(retired, [one.record for one in rivals])}
    kept = []
    for entry in rivals:
        if id(entry.record) in current:
            kept.append(entry)
        else:
            entry.is_dropped = True
            what = "an old version of" if current else "the removed case"
            yield f"{entry}: dropped {what} {case_id}"
    if kept and retired.is_removed(case_id):
        notes |= retired.reinstating([kept[0].record])
        yield (
            f"{kept[0]}: kept {case_id}, which was removed in another version; "
            f"if it should go, use `evalwiz remove {case_id}`"
        )
    number = 2
    for entry in kept[1:]:
        while f"{case_id}-{number}".lower() in taken or retired.is_removed(f"{case_id}-{number}"):
            number += 1
        entry.new_id = f"{case_id}-{number}"
        taken.add(entry.new_id.lower())
        notes |= retired.note(entry.record["id"], entry.record, "edited")
        yield (
            f"{entry}: two different cases had the id {case_id}; kept both, this one as "
            f"{entry.new_id}. If one is enough, use `evalwiz remove`"
        )


def _rewrite(path: Path, lines: dict[int, list[_Entry]], changes: Changes) -> Iterator[str]:
    faulty = {}
    for number, entries in lines.items():
        if len(entries) > 1:
            yield f"{entries[0]}: split {len(entries)} joined records"
        if len(entries) > 1 or entries[0].is_dropped or entries[0].new_id:
            faulty[number] = entries
    waiting = (entry for entries in faulty.values() for entry in entries)

    def change(record: Any, piece: bytes) -> bytes | None:
        entry = next(waiting)
        if entry.new_id:
            return compact(record | {"id": entry.new_id}).encode()
        return None if entry.is_dropped else piece

    if faulty:
        changes[path] = jsonl.rewritten(path, set(faulty), change)

"""Which versions of a case a merge should have left."""

from collections.abc import Iterable
from contextlib import suppress

from evalwiz.base.jsontext import Record, digest
from evalwiz.store import jsonl
from evalwiz.store.retired import Changes, Fate, Retired
from evalwiz.workflows.fix.history import Merge


def learn(retired: Retired, merges: list[Merge], stored: list[Record]) -> Changes:
    """Tell `retired` of the changes by hand that these merges undid. Gives the notes to write."""
    notes: Changes = {}
    by_id: dict[str, list[Record]] = {}
    for record in stored if merges else []:
        by_id.setdefault(record["id"], []).append(record)
    for merge in merges:
        for record, fate in _retired_by(merge, by_id):
            notes |= retired.note(record["id"], record, fate)
            if merge.mended_note:
                notes[merge.mended_note] = b""
    return notes


def current_versions(retired: Retired, versions: list[Record]) -> list[Record]:
    """Those of one id's records that should stay. Only a removal leaves none."""
    current = [record for record in versions if not retired.is_old(record)]
    return current if current or retired.is_removed(versions[0]["id"]) else versions


def records_on(lines: Iterable[bytes]) -> dict[str, Record]:
    """The records that have an id, by digest."""
    found = {}
    for line in lines:
        with suppress(ValueError):
            for record in jsonl.records_on(line):
                if isinstance(record, dict) and isinstance(record.get("id"), str):
                    found[digest(record)] = record
    return found


def _retired_by(merge: Merge, stored: dict[str, list[Record]]) -> list[tuple[Record, Fate]]:
    """What either side removed or replaced, where the merge has left it, or a rival to it."""
    if not any(side.dropped for side in merge.sides):
        return []
    in_result = records_on(merge.result.added).keys()
    left_out = records_on(merge.result.dropped).keys() - in_result
    added = [records_on(side.added) for side in merge.sides]
    found: list[tuple[Record, Fate]] = []
    for side, own, others in zip(merge.sides, added, reversed(added), strict=True):
        own_ids = {record["id"] for record in own.values()}
        for version, record in records_on(side.dropped).items():
            if version in own:  # Only its place or its spacing changed.
                continue
            if version in side.noted:  # Its note speaks for it, and may be deleted on purpose.
                continue
            here = set(map(digest, stored.get(record["id"], [])))
            is_back = version in here and version not in left_out
            if record["id"] in own_ids:
                if is_back and len(here) > 1:
                    found.append((record, "edited"))
            elif is_back or any(one in others and one != version for one in here):
                found.append((record, "removed"))
    return found

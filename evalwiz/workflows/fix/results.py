"""Mending the baseline and the recorded outputs after a merge."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from evalwiz.base.conflict import read_conflict
from evalwiz.base.jsontext import Record, digest, indented, parse_file
from evalwiz.base.problems import EvalwizError
from evalwiz.grading.grade import grade
from evalwiz.model.case import Case
from evalwiz.model.records import Output
from evalwiz.model.validation import read_output
from evalwiz.store import writing
from evalwiz.store.baseline import baseline_bytes, read_baseline
from evalwiz.store.outputs import Outputs
from evalwiz.store.project import BASELINE, Project, short_path
from evalwiz.store.retired import Retired
from evalwiz.store.reviews import read_reviews
from evalwiz.store.suite import read_suite
from evalwiz.workflows.fix.history import Change, Merge, bare
from evalwiz.workflows.fix.versions import records_on

_ENTRY = re.compile(rb'"([^"]+)": ?\{.*\},')
_LAST_LINE = b'"$evalwiz_baseline"'


@dataclass(frozen=True)
class Renamed:
    """A record that shared its id with another, and the id that it was given."""

    record: Record
    new_id: str


def mend_baseline(project: Project, merges: list[Merge], renamed: list[Renamed]) -> Iterator[str]:
    """Keep both sides' lines, but for repeats and for a line that one side replaced."""
    path = project.root / BASELINE
    data = writing.current(path)
    conflict = read_conflict(data)
    lines = list(map(bare, conflict.both if conflict else data.splitlines()))
    if conflict and conflict.has_base:
        sides = (
            Change.between(conflict.base, conflict.ours),
            Change.between(conflict.base, conflict.theirs),
        )
        merges = [Merge(sides), *merges]
    frame = [line for line in lines if line and not _ENTRY.fullmatch(line)]
    ends = [line for line in frame if line.startswith(_LAST_LINE)]
    if not ends or set(frame) != {b"{", *ends}:  # Not laid out as evalwiz writes it.
        return
    before = [line for line in lines if _ENTRY.fullmatch(line)]
    after = _current_entries(before, merges)
    for one in renamed:
        after = _with_new_id(after, one, merges)
    if conflict or after != before or len(frame) > 2:
        ordered = [b"{", *sorted(after, key=_id_on), max(ends), b""]
        writing.write(project, {path: b"\n".join(ordered)})
        yield f"{short_path(path)}: merged what the two sides accepted"


def mend_outputs(project: Project, renamed: list[Renamed]) -> Iterator[str]:
    """Of two outputs keep the worse, so that a merge hides no failure."""
    outputs = Outputs(project)
    cases: dict[str, Case] = {}
    new_ids: dict[str, list[str]] = {}
    for one in renamed:
        new_ids.setdefault(one.record["id"], []).append(one.new_id)
    for case_id in outputs.ids():
        path = outputs.path(case_id)
        data = path.read_bytes()
        conflict = read_conflict(data)
        if not conflict and case_id not in new_ids:
            continue
        sides = _readable(
            [b"".join(conflict.ours), b"".join(conflict.theirs)] if conflict else [data]
        )
        cases = cases or _cases_by_id(project)
        for new_id in cases.keys() & new_ids.get(case_id, []):
            _hand_over(project, cases[new_id], case_id, list(sides.values()))
        if conflict and sides:
            case = cases.get(case_id)
            kept = min(sides, key=lambda side: _merit(case, sides[side]))
            writing.write(project, {path: kept})
            yield f"{short_path(path)}: kept the side that scores worse on the present input"
        elif conflict:
            yield f"{short_path(path)}: deleted, as neither side is whole; run the case again"
            writing.write(project, {path: None})


def _cases_by_id(project: Project) -> dict[str, Case]:
    cases = read_suite(project).cases
    with suppress(EvalwizError):  # `lint` goes on to report a broken verdict.
        cases = list(map(read_reviews(project).given_to, cases))
    return {case.id: case for case in cases}


def drop_leftovers(project: Project, ids: set[str]) -> Iterator[str]:
    """Drop the outputs and baseline entries of removed cases. `ids` are those still stored."""
    retired, outputs = Retired(project), Outputs(project)
    for case_id in outputs.ids():
        if case_id not in ids and retired.is_removed(case_id):
            writing.write(project, {outputs.path(case_id): None})
            yield f"{short_path(outputs.path(case_id))}: deleted, as {case_id} was removed"
    baseline, path = read_baseline(project) or {}, project.root / BASELINE
    if gone := [id for id in baseline if id not in ids and retired.is_removed(id)]:
        for case_id in gone:
            del baseline[case_id]
            yield f"{short_path(path)}: dropped {case_id}, which was removed"
        writing.write(project, {path: baseline_bytes(baseline)})


def _current_entries(lines: list[bytes], merges: list[Merge]) -> list[bytes]:
    lines = list(dict.fromkeys(lines))
    for merge in merges:
        ours, theirs = merge.sides
        replaced = (ours.dropped | theirs.dropped) - merge.result.dropped
        with_newer = {_id_on(line) for line in (ours.added | theirs.added).intersection(lines)}
        lines = [line for line in lines if line not in replaced or _id_on(line) not in with_newer]
    return lines


def _with_new_id(lines: list[bytes], renamed: Renamed, merges: list[Merge]) -> list[bytes]:
    """What was accepted on the side that the renamed case came from goes with it."""
    old, new = renamed.record["id"].encode(), renamed.new_id.encode()
    for merge in merges:
        for side, other in (merge.sides, merge.sides[::-1]):
            if digest(renamed.record) in records_on(line for line in side.added if old in line):
                own = {line for line in side.added if _id_on(line) == old}.intersection(lines)
                kept = [line for line in lines if line not in own or line in other.added]
                return kept + [line.replace(old, new, 1) for line in sorted(own)]
    return lines


def _id_on(line: bytes) -> bytes:
    return line[1:].partition(b'"')[0]


def _readable(sides: list[bytes]) -> dict[bytes, Output]:
    found = {}
    for side in sides:
        with suppress(EvalwizError):
            found[side] = read_output(parse_file(side, ""))
    return found


def _hand_over(project: Project, case: Case, old_id: str, sides: list[Output]) -> None:
    """Record for a renamed case the worst of the outputs that answered it under its old id."""
    asked = digest(case.agent_input | {"id": old_id})
    own = [side.copy() for side in sides if side.get("input_digest") == asked]
    for output in own:
        output["input_digest"] = digest(case.agent_input)
    if own:
        worst = min(own, key=lambda output: _merit(case, output))
        writing.write(project, {Outputs(project).path(case.id): indented(worst)})


def _merit(case: Case | None, output: Output) -> tuple[bool, bool, int]:
    """Least for the output to keep: one for the present input, then a crash, then by score."""
    if case is None:
        return False, False, 0
    graded = grade(case, output)
    return graded.status == "miss", "error" not in output, sum(graded.scores.values())

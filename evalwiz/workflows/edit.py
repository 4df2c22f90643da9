"""Editing and removing one stored case. No other line is touched."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalwiz.base.jsontext import Record, compact, same
from evalwiz.base.problems import NOWHERE, EvalwizError, Place, errors
from evalwiz.base.text import listed
from evalwiz.model.layout import Layout
from evalwiz.model.own_fields import carry_over, teams_fields
from evalwiz.model.validation import read_case
from evalwiz.store import jsonl, writing
from evalwiz.store.baseline import baseline_bytes, read_baseline
from evalwiz.store.configuration import tools_with
from evalwiz.store.outputs import Outputs
from evalwiz.store.project import BASELINE, Project, short_path
from evalwiz.store.retired import Retired
from evalwiz.store.stored import Line, Stored, stored_lines
from evalwiz.store.suite import find_id
from evalwiz.workflows import storing
from evalwiz.workflows.add.options import Options
from evalwiz.workflows.add.validator import Validated, Validator


@dataclass(frozen=True)
class Located:
    """A stored record, valid or not, and where it is."""

    record: Record
    layout: Layout
    path: Path
    line: int

    @property
    def id(self) -> str:
        return str(self.record["id"])

    def replaced_by(self, record: Record | None) -> dict[Path, bytes]:
        def change(old: Any, piece: bytes) -> bytes | None:
            if not same(old, self.record):  # Another record on the same line.
                return piece
            return None if record is None else compact(record).encode()

        return {self.path: jsonl.rewritten(self.path, {self.line}, change)}


def locate(project: Project, part: str) -> Located:
    """The case whose id is, or uniquely holds, `part`."""
    every = _by_id(stored_lines(project))
    return _only(every[find_id(part, list(every))])


def edit_keeping_filing(
    project: Project, old: Located, record: Any, options: Options, place: Place = NOWHERE
) -> Validated | None:
    """As `edit`, but the filing and the team's own fields stay unless the record mentions them."""
    if isinstance(record, dict):
        record, layout = deepcopy(record), old.layout
        kept = [*teams_fields(old.record, layout), *layout.settings.extra_fields]
        kept += [layout.path(field) for field in layout.filing]
        carry_over(old.record, record, layout, dict.fromkeys(kept))
    return edit(project, old, record, options, place)


def edit(
    project: Project, old: Located, record: Any, options: Options, place: Place = NOWHERE
) -> Validated | None:
    """Validate the record and put it in the old one's place. None if that changes nothing."""
    with writing.locked(project):
        lines = list(stored_lines(project))
        now = _by_id(lines).get(old.id, [])
        if len(now) != 1 or not same(now[0].record, old.record):
            cause = f"{old.id} was changed meanwhile, so it is not overwritten"
            raise EvalwizError(f"{cause}. Edit it again.")
        validator = Validator(project, Stored(lines), options, replacing=old.id)
        validated = validator.check(record, place, old.layout)
        if validated.refused:
            raise EvalwizError("Nothing was written.", errors(validated.problems))
        if same(validated.record, old.record):
            return None
        changes = now[0].replaced_by(validated.record) | tools_with(project, options.new_tools)
        retired = Retired(project)
        notes = retired.note(old.id, old.record, "edited") | retired.reinstating([validated.record])
        was, _ = read_case(old.record, old.layout)
        if was and validated.case:
            changes |= storing.before_edit(project, was, validated.case)
        writing.write(project, changes | notes)
    return validated


def removable(project: Project, part: str, *, whole: bool) -> tuple[str, Record | None]:
    """The id that `part` means, and its record. An output or baseline entry alone will do.

    With `whole`, for a removal that nobody confirms, a part of an id is refused.
    """
    every = _by_id(stored_lines(project))
    ids = {*every, *(read_baseline(project) or {}), *Outputs(project).ids()}
    case_id = part if part in ids else find_id(part, list(ids))
    if whole and case_id != part:
        raise EvalwizError(
            f'No case has the id "{part}", and without a confirmation only a whole id removes. '
            f"To remove {case_id}, use `evalwiz remove {case_id} --yes`."
        )
    return case_id, _only(every[case_id]).record if case_id in every else None


def remove(project: Project, case_id: str) -> list[Path]:
    """Drop the case, its baseline entry and its output, and give the files that changed."""
    with writing.locked(project):
        found, baseline = _by_id(stored_lines(project)).get(case_id), read_baseline(project) or {}
        changes: dict[Path, bytes | None] = {}
        if found:
            changes |= _only(found).replaced_by(None)
        if baseline.pop(case_id, None) is not None:
            changes[project.root / BASELINE] = baseline_bytes(baseline)
        outputs = Outputs(project)
        if case_id in outputs.ids():  # Not `exists`: an invalid id could be a path.
            changes[outputs.path(case_id)] = None
        changes |= Retired(project).note(case_id, found[0].record if found else None, "removed")
        writing.write(project, changes)
        outputs.forget_newest(case_id)
    return list(changes)


def _by_id(lines: Iterable[Line]) -> dict[str, list[Located]]:
    found: dict[str, list[Located]] = {}
    for path, layout, line, record in lines:
        if isinstance(record.get("id"), str):
            found.setdefault(record["id"], []).append(Located(record, layout, path, line))
    return found


def _only(found: list[Located]) -> Located:
    if len(found) > 1:
        places = listed(f"{short_path(one.path)}:{one.line}" for one in found)
        raise EvalwizError(f"{found[0].id} is the id at {places}. Run `evalwiz lint --fix` first.")
    return found[0]

"""Storing new records: all of them or none, whoever else is writing."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from evalwiz.base.paths import get
from evalwiz.base.problems import EvalwizError, Place, Problem, errors
from evalwiz.model.layout import Layout, prompt_of
from evalwiz.store import jsonl, writing
from evalwiz.store.configuration import tools_with
from evalwiz.store.project import Project
from evalwiz.store.retired import Retired
from evalwiz.store.stored import read_stored, stray_warnings
from evalwiz.workflows.add.new_case import NewCase
from evalwiz.workflows.add.options import Options
from evalwiz.workflows.add.validator import Validated, Validator
lazy from evalwiz.store.baseline import read_baseline
lazy from evalwiz.workflows.accept import accept
lazy from evalwiz.workflows.gate import GateReport

# As an alias, a field's type is not imported when its class is made.
type _GateReport = GateReport

Records = Iterable[tuple[Place, Any]]
"""They may be gone through twice. One that could not be read stands as its EvalwizError."""


@dataclass(frozen=True)
class Added:
    """What `add` did or, in a dry run, would do."""

    new: list[NewCase] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    skipped: list[Validated] = field(default_factory=list)
    count: int = 0
    """How many cases the project then has."""
    files: dict[Layout, Path] = field(default_factory=dict)
    warnings: list[Problem] = field(default_factory=list)
    golden: list[str] = field(default_factory=list)
    """The ids of the golden cases, new or not."""
    dry_run: bool = False
    gate: _GateReport | None = None
    gate_error: EvalwizError | None = None
    """Why golden cases, though stored, could not be scored into the baseline."""

    @property
    def added(self) -> list[str]:
        return [new.id for new in self.new]


def add(
    project: Project, records: Records, options: Options, ids: Iterable[Any] | None = None
) -> Added:
    """Validate and append records; then score golden ones into the baseline, and gate.

    Raises EvalwizError with every problem, having written nothing. Validation comes before the
    lock, so a refusal leaves no trace; it is repeated under the lock if a file has changed.
    Records that are made on demand come with their `ids`, which spares a pass over them.
    """
    given = [get(record, "id") for _, record in records] if ids is None else list(ids)
    seen = _fingerprint(project)
    result = _plan(project, records, given, options)
    if options.dry_run:
        return result
    if result.new or any(map(Retired(project).is_removed, result.unchanged)):
        with writing.locked(project):
            if _fingerprint(project) != seen:
                result = _plan(project, records, given, options)
            _append(project, result, options)
    return _gated(project, result) if result.golden else result


def _plan(project: Project, records: Records, ids: list[Any], options: Options) -> Added:
    stored = read_stored(project)
    validator = Validator(project, stored, options)
    for case_id in ids:
        validator.known.reserve(case_id)
    plan = Added(warnings=stray_warnings(project), dry_run=options.dry_run)
    for place, record in records:
        if isinstance(record, EvalwizError):
            plan.skipped.append(Validated({}, project.behaviour, problems=record.problems))
            continue
        validated = validator.check(record, place)
        if validated.refused:
            plan.skipped.append(validated)
            continue
        if validated.new:
            validator.known.admit(validated.new, prompt_of(validated.record))
            plan.new.append(validated.new)
            plan.warnings.extend(validated.problems)
        else:
            plan.unchanged.append(validated.record["id"])
        if validated.layout.tells_of_incident:
            plan.golden.append(validated.record["id"])
        if validated.layout not in plan.files:
            plan.files[validated.layout] = project.target(validated.layout, options.to)
    if plan.skipped and not options.skip_invalid:
        raise EvalwizError(
            "Nothing was written.", [p for v in plan.skipped for p in errors(v.problems)]
        )
    return replace(plan, count=len(stored) + len(plan.new))


def _append(project: Project, plan: Added, options: Options) -> None:
    retired = Retired(project)
    wanted = [new.record for new in plan.new if retired.has_note(new.id)]
    if returned := set(filter(retired.is_removed, plan.unchanged)):
        wanted += [
            record for _, record in read_stored(project) if str(record.get("id")) in returned
        ]
    contents = retired.reinstating(wanted) | tools_with(project, options.new_tools)
    for layout, path in plan.files.items():
        if lines := [new.line for new in plan.new if new.layout is layout]:
            contents[path] = jsonl.extended(path, lines)
    writing.write(project, contents)


def _gated(project: Project, result: Added) -> Added:
    """A case that is stored but not in the baseline is a job cut short, and is finished here."""
    try:
        is_new = any(new.layout.tells_of_incident for new in result.new)
        if not is_new and (read_baseline(project) or {}).keys() >= set(result.golden):
            return result
        return replace(
            result, gate=accept(project, only=lambda case: case.layout.tells_of_incident).report
        )
    except EvalwizError as error:
        return replace(result, gate_error=error)


def _fingerprint(project: Project) -> list[tuple[Path, int, int, int]]:
    stats = ((path, path.stat()) for path in project.files())
    return [(path, stat.st_ino, stat.st_size, stat.st_mtime_ns) for path, stat in stats]

"""Capturing failures: read a file, a folder or a queued candidate, then queue or complete it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from evalwiz.base.collector import collector_paused
from evalwiz.base.problems import EvalwizError, Place, warning
from evalwiz.base.text import counted
from evalwiz.model.candidate import Candidate
from evalwiz.model.layout import Kind
from evalwiz.store.project import Project, short_path
from evalwiz.store.queue import read_queue
from evalwiz.traces.read import read_file
from evalwiz.workflows.add.appender import Added, add
from evalwiz.workflows.add.options import Options
from evalwiz.workflows.capture import queueing
from evalwiz.workflows.capture.incidents import Incident, incidents
from evalwiz.workflows.capture.labels import Labelling
from evalwiz.workflows.capture.mining import Advance, Describe, Found, files_below, locate, mine

Progress = Callable[[str, int], AbstractContextManager[Advance]]
_NO_RESULTS = warning(
    "no-tool-results",
    "The labels have no tool_results, so none were added, and a run may not meet this failure. "
    "To have them, remove the case and capture it again with --keep-results.",
)


class NotOneTrace(EvalwizError):
    """A folder was given with something that is for one trace."""


class Choice(NamedTuple):
    """The flags of these names."""

    pick: int | None
    anyway: bool
    as_case: bool

    @property
    def kind(self) -> Kind:
        return "behaviour" if self.as_case else "golden"


class Captured(NamedTuple):
    candidates: queueing.Standings
    added: Added | None = None


def read(
    project: Project,
    source: str,
    choice: Choice,
    describe: Describe | None = None,
    progress: Progress = lambda label, total: nullcontext(lambda words: None),
) -> Found:
    """Nothing is written. `describe` says what to keep of each file's traces."""
    as_case = ["--as-case"] if choice.as_case else []
    for candidate in queueing.waiting(project):
        if candidate.id == source:
            return Found(labelling=Labelling(candidate, project), arguments=[source, *as_case])
    try:
        path = locate(source, project)
    except EvalwizError:
        if choice.as_case or source not in queueing.captured(project):
            raise
        return Found(labelling=Labelling(Candidate(source), project), arguments=[source])
    if not path.is_dir():
        found = _read_file(project, path, choice, describe)
        found.arguments += as_case
        return found
    if any(choice):
        raise NotOneTrace("--pick, --anyway and --as-case are for one trace; give a file.")
    found, files = Found(path, is_folder=True), files_below(path)
    with progress("Reading", len(files)) as advance:
        mine(found, files, describe, advance)
    if not found.candidates:
        remedy = "to capture wrong behaviour, give one file and --anyway"
        found.refusal = f"{found.summary} Nothing failed; {remedy}."
    return found


@collector_paused()
def _read_file(project: Project, path: Path, choice: Choice, describe: Describe | None) -> Found:
    reading = read_file(path)
    failed = incidents(reading.traces, path.name)
    found = Found(path, warnings=reading.warnings, incidents=failed, arguments=[short_path(path)])
    if describe:
        found.traces = describe(reading.traces, failed)
    rank = 1 if choice.pick is None else choice.pick
    # A behaviour case needs no failure.
    if (choice.anyway and not choice.pick) or (choice.as_case and not failed):
        found.chosen = Incident.of_last_turn(reading.traces[-1], path.name)
    elif not failed:
        remedy = "To capture wrong behaviour that raised no error, add --anyway."
        found.refusal = f"Nothing failed in {path.name}. {remedy}"
    elif not 1 <= rank <= len(failed):
        found.refusal = f"{path.name} has {counted(len(failed), 'failure')}; --pick one of those."
    else:
        found.chosen = failed[rank - 1]
    if chosen := found.chosen:
        found.labelling = Labelling(chosen.candidate(), project, chosen)
    if choice.pick or choice.anyway:
        found.arguments += ["--pick", str(choice.pick)] if choice.pick else ["--anyway"]
    return found


def capture(
    project: Project,
    found: Found,
    piped: list[tuple[Place, Any]],
    options: Options,
    *,
    keep_results: bool = False,
) -> Captured:
    """With labels, make the candidate a case; without, queue what was found."""
    labelling = found.labelling
    if found.refusal:
        raise EvalwizError(found.refusal)
    if not piped:
        candidates = [labelling.candidate] if labelling else found.candidates
        return Captured(queueing.enqueue(project, candidates))
    if not labelling:
        raise NotOneTrace("Labels are for one trace; give a file.")
    place, labels = piped[0]
    if len(piped) > 1 or not isinstance(labels, dict):
        raise EvalwizError("The labels on stdin must be one JSON object. Nothing was written.")
    read_queue(project)  # A queue that cannot be updated is reported before anything is written.
    candidate = labelling.candidate
    if keep_results:
        labels = labelling.with_results(labels)
    if options.kind == project.behaviour.kind:
        record = labelling.behaviour_case(labels)
    else:  # A failure that is in the golden set already stays as it is, whatever the labels say.
        record = queueing.captured(project).get(candidate.id) or labelling.golden_case(labels)
    added = add(project, [(place, record)], options)
    if added.new and candidate.tool_results and not labelling.speaks_of_results(labels):
        added.warnings.append(_NO_RESULTS)
    [case_id] = added.added + added.unchanged
    queueing.settle(project, candidate.id, case_id)
    return Captured([(replace(candidate, case_id=case_id), "done")], added)

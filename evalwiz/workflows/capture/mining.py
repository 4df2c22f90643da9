"""Finding traces on disk, and the distinct failures in a folder of them."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from evalwiz.base.jsontext import Record
from evalwiz.base.problems import EvalwizError, Problem, warning
from evalwiz.base.text import counted
from evalwiz.model.candidate import Candidate
from evalwiz.model.trace import Trace
from evalwiz.store.project import TRACES, Project
from evalwiz.traces.read import NotATrace, read_file
from evalwiz.workflows.capture.incidents import Incident, incidents
from evalwiz.workflows.capture.labels import Labelling

_NOT_SEARCHED = {".git", ".evalwiz", ".venv", "node_modules", "__pycache__"}

Advance = Callable[[str], None]
Describe = Callable[[list[Trace], list[Incident]], list[Record]]


@dataclass
class Found:
    """What a file, a folder or the queue has to capture."""

    path: Path | None = None
    is_folder: bool = False
    candidates: list[Candidate] = field(default_factory=list)
    """One for each distinct failure, the most repeated first."""
    traces: list[Record] = field(default_factory=list)
    """What the caller chose to keep of each trace."""
    count: int = 0
    not_traces: int = 0
    warnings: list[Problem] = field(default_factory=list)
    incidents: list[Incident] = field(default_factory=list)
    """A file's failures."""
    chosen: Incident | None = None
    labelling: Labelling | None = None
    """The one candidate that labels would complete. A folder has none."""
    arguments: list[str] = field(default_factory=list)
    """What to give `evalwiz trace` to find that candidate again."""
    refusal: str = ""
    """Why there is nothing to capture, if there is not."""

    @property
    def summary(self) -> str:
        skipped = f", and skipped {counted(self.not_traces, 'other file')}"
        return f"Read {counted(self.count, 'trace')}{skipped if self.not_traces else ''}."


def locate(name: str, project: Project) -> Path:
    """The file or folder of this name, or the trace with this id."""
    by_id = (base / TRACES / f"{name}.json" for base in (Path(), project.root.parent))
    for path in (Path(name), *by_id):
        if path.exists():
            return path
    missing = f"There is no file or folder {name}, and no {TRACES}/{name}.json"
    raise EvalwizError(f"{missing}. Check the name.")


def files_below(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = set(folders) - _NOT_SEARCHED
        found += [path for name in names if (path := Path(parent, name)).is_file()]
    return sorted(found)


def mine(found: Found, files: list[Path], describe: Describe | None, advance: Advance) -> None:
    """Fill `found` from the files, with only one of them in memory at a time."""
    groups: dict[object, tuple[Candidate, dict[str, None]]] = {}
    for path in files:
        try:
            reading = read_file(path)
        except NotATrace:
            found.not_traces += 1
        except EvalwizError as error:
            found.warnings.append(warning("unread-trace", str(error)))
        else:
            found.warnings += reading.warnings
            failed = incidents(reading.traces, path.name)
            found.count += len(reading.traces)
            found.traces += describe(reading.traces, failed) if describe else []
            for incident in failed:
                if (signature := incident.signature) not in groups:
                    groups[signature] = incident.candidate(), {}
                groups[signature][1][incident.id] = None
        advance(counted(len(groups), "failure"))
    grouped = (replace(candidate, repeats=list(ids)[1:]) for candidate, ids in groups.values())
    found.candidates = sorted(grouped, key=lambda candidate: -len(candidate.repeats))

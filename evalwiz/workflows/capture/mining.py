"""Finding traces on disk, and the distinct failures in a folder of them."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from evalwiz.base.jsontext import Record
from evalwiz.base.problems import EvalwizError, Problem, warning
from evalwiz.model.candidate import Candidate
from evalwiz.model.trace import Trace
from evalwiz.store.project import Project
from evalwiz.traces.read import NotATrace, read_file
from evalwiz.workflows.capture.incidents import Incident, incidents

_BY_ID = ".eval-traces"
_NOT_SEARCHED = {".git", ".evalwiz", ".venv", "node_modules", "__pycache__"}


@dataclass
class Mined:
    candidates: list[Candidate] = field(default_factory=list)
    """One for each distinct failure, the most repeated first."""
    traces: list[Record] = field(default_factory=list)
    """What the caller chose to keep of each trace."""
    count: int = 0
    not_traces: int = 0
    warnings: list[Problem] = field(default_factory=list)


def locate(name: str, project: Project) -> Path:
    """The file or folder of this name, or the trace with this id."""
    by_id = (base / _BY_ID / f"{name}.json" for base in (Path(), project.root.parent))
    if found := next((path for path in (Path(name), *by_id) if path.exists()), None):
        return found
    raise EvalwizError(
        f"There is no file or folder {name}, and no {_BY_ID}/{name}.json. Check the name."
    )


def files_below(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = set(folders) - _NOT_SEARCHED
        found += [path for name in names if (path := Path(parent, name)).is_file()]
    return sorted(found)


def mine(
    files: list[Path],
    keep: Callable[[list[Trace], list[Incident]], list[Record]],
    on_file: Callable[[int], None],
) -> Mined:
    """Only one file is in memory at a time. `on_file` hears how many failures are known so far."""
    mined = Mined()
    groups: dict[object, tuple[Candidate, dict[str, None]]] = {}
    for path in files:
        try:
            reading = read_file(path)
        except NotATrace:
            mined.not_traces += 1
        except EvalwizError as error:
            mined.warnings.append(warning("unread-trace", str(error)))
        else:
            mined.warnings += reading.warnings
            found = incidents(reading.traces, path.name)
            mined.count += len(reading.traces)
            mined.traces += keep(reading.traces, found)
            for incident in found:
                if (signature := incident.signature) not in groups:
                    groups[signature] = incident.candidate(), {}
                groups[signature][1][incident.id] = None
        on_file(len(groups))
    grouped = (replace(candidate, repeats=list(ids)[1:]) for candidate, ids in groups.values())
    mined.candidates = sorted(grouped, key=lambda candidate: -len(candidate.repeats))
    return mined

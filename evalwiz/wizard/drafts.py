"""Unfinished interviews. One is saved after every answer, so even a closed terminal loses none."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from evalwiz.base.jsontext import Record, compact, parse
from evalwiz.base.masking import mask
from evalwiz.base.problems import EvalwizError
from evalwiz.model.layout import Kind
from evalwiz.store import writing
from evalwiz.store.project import PRIVATE, Project
from evalwiz.wizard.interview import Interview


@dataclass(frozen=True)
class Draft:
    path: Path
    kind: Kind = "behaviour"
    record: Record = field(default_factory=dict)
    answered: list[str] = field(default_factory=list)
    offered: list[str] = field(default_factory=list)
    basis: str = ""

    @classmethod
    def new(cls, project: Project) -> Draft:
        return cls(project.root / PRIVATE / f"draft-{time.time_ns()}.json")

    @classmethod
    def newest(cls, project: Project, kind: Kind | None) -> Draft | None:
        for path in sorted((project.root / PRIVATE).glob("draft-*.json"), reverse=True):
            with suppress(ValueError, TypeError, OSError):
                draft = cls(path, **parse(path.read_bytes()))
                if kind in (None, draft.kind):
                    return draft
        return None

    def save(self, interview: Interview) -> None:
        """Credentials are masked. A draft that cannot be written does not end the interview."""
        record = interview.complete(interview.record)
        state = {
            "kind": interview.layout.kind,
            "record": record if interview.options.allow_secrets else mask(record),
            "answered": sorted(interview.answered),
            "offered": mask(sorted(interview.offered)),
            "basis": interview.basis,
        }
        with suppress(EvalwizError, OSError, ValueError):
            writing.private_folder(interview.project)
            writing.replace({self.path: compact(state).encode()}, durable=False)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)

"""The queue of candidates: one more JSON Lines file, which git ignores."""

from dataclasses import asdict

from pydantic import TypeAdapter, ValidationError

from evalwiz.base.jsontext import MAX_RECORD_BYTES, compact
from evalwiz.base.paths import get
from evalwiz.base.problems import EvalwizError, Problem
from evalwiz.model.candidate import Candidate
from evalwiz.store import jsonl, writing
from evalwiz.store.project import CANDIDATES, Project, short_path

_FORMAT_KEY, _FORMAT = "evalwiz_candidate", 1


def read_queue(project: Project) -> list[Candidate]:
    """Every candidate, including the marks left by those that were discarded or used."""
    path = project.root / CANDIDATES
    problems: list[Problem] = []
    records = [record for _, record in jsonl.read(path, problems)]
    if not problems and all(get(record, _FORMAT_KEY) == _FORMAT for record in records):
        try:
            return TypeAdapter(list[Candidate]).validate_python(records) if records else []
        except ValidationError:
            pass
    raise EvalwizError(
        f"{short_path(path)} is damaged, or was not written by evalwiz, so it is left alone. "
        "Move it, or give evalwiz a folder of its own with --dir.",
        problems,
    )


def write_queue(project: Project, candidates: list[Candidate]) -> None:
    """The caller holds the lock."""
    lines = [compact({_FORMAT_KEY: _FORMAT} | asdict(candidate)) for candidate in candidates]
    for candidate, line in zip(candidates, lines, strict=True):
        if len(line.encode()) > MAX_RECORD_BYTES:
            raise EvalwizError(
                f"{candidate.source} is past the limit of 4 MB for a record. Shorten its prompt."
            )
    path, data = project.root / CANDIDATES, writing.with_lines(b"", lines)
    if data != writing.current(path):
        writing.write(project, {path: data})

"""People's verdicts: a JSON Lines file in git, to which lines are only ever added."""

from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from evalwiz.base.jsontext import MAX_RECORD_BYTES, compact
from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.model.records import Review, Undoing
from evalwiz.model.review import Reviews
from evalwiz.store import jsonl
from evalwiz.store.project import REVIEWS, Project, short_path


def read_reviews(project: Project) -> Reviews:
    """Raises EvalwizError if any line is broken: it may be a failure that nobody would see."""
    path = project.root / REVIEWS
    try:
        found = path.stat()
    except FileNotFoundError:
        return Reviews()
    return _read(path, (found.st_ino, found.st_size, found.st_ctime_ns))


@lru_cache(maxsize=1)
def _read(path: Path, version: object) -> Reviews:
    """A run asks once for each case, so the file is read again only in another `version`."""
    problems: list[Problem] = []
    verdicts, undoings = [], []
    for _, line in review_lines(path, problems):
        if "undoes" in line:
            undoings.append(line)
        else:
            verdicts.append(line)
    if problems:
        raise EvalwizError("Correct these lines; `evalwiz lint --fix` mends some.", problems)
    return Reviews(verdicts, undoings)


def review_lines(path: Path, problems: list[Problem]) -> Iterator[tuple[Place, Any]]:
    """Each verdict or undoing, with its place. Any other line is added to `problems`."""
    name = short_path(path)
    for number, record in jsonl.read(path, problems):
        place = Place(name, number)
        is_undoing = isinstance(record, dict) and "undoes" in record
        try:
            _adapter(is_undoing).validate_python(record)
        except ValidationError as error:
            problems.append(_not_a_verdict(record, error).at(place))
        else:
            yield place, record


def with_reviews(project: Project, lines: list[Any]) -> dict[Path, bytes]:
    """The file with these lines added. The caller holds the lock, and writes it."""
    for line in lines:
        if len(compact(line).encode()) > MAX_RECORD_BYTES:
            raise EvalwizError(
                f"A verdict on {line['id']}, with its answer, would be past the limit of 4 MB "
                "for a record. Grade so long an answer with checks."
            )
    path = project.root / REVIEWS
    return {path: jsonl.appended(path, lines)}


@cache
def _adapter(is_undoing: bool) -> TypeAdapter[Any]:
    return TypeAdapter(Undoing if is_undoing else Review)


def _not_a_verdict(record: Any, error: ValidationError) -> Problem:
    if isinstance(record, dict) and "expected" in record:
        return Problem("schema", "is a case, but this file is for verdicts; move it to a case file")
    first = error.errors()[0]
    message = f"{first['msg']}; restore this verdict's line from git, or delete it"
    return Problem("schema", message, ".".join(map(str, first["loc"])))

"""Recorded outputs. Git has one file for each case; the newest answer, in full, stays out of it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from evalwiz.base.conflict import conflict_problem
from evalwiz.base.jsontext import (
    MAX_RECORD_BYTES,
    TOO_LARGE,
    compact,
    digest,
    indented,
    parse,
    parse_file,
)
from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.model.case import Case
from evalwiz.model.records import Output
from evalwiz.model.validation import read_output
from evalwiz.store.project import OUTPUTS, PRIVATE, Project, short_path

_NEWEST = "newest"
_INDENTED_UP_TO = 50_000
"""Indentation makes diffs readable, but can multiply the size of a large output."""
_MOST_BYTES = 2 * MAX_RECORD_BYTES
"""Masking can lengthen an output that was within the limit."""


class Outputs:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._folder = project.root / OUTPUTS
        self._newest_folder = project.root / PRIVATE / _NEWEST
        self._prefix = short_path(self._folder) + os.sep

    def path(self, case_id: str) -> Path:
        return self._folder / f"{case_id}.json"

    def ids(self) -> list[str]:
        return sorted(_ids_in(self._folder))

    def of(self, case: Case) -> Output | None:
        """What a case is scored on: its newest output, else the one captured with it.

        The newest counts only beside the file that git had then. So a harness's output, or
        another branch's, takes its place.
        """
        committed = self.committed(case)
        if case.id in self._newest_ids:
            with suppress(OSError, ValueError, LookupError, TypeError, EvalwizError):
                newest = parse(self._newest_path(case.id).read_bytes())
                if newest["beside"] == digest(committed):
                    return read_output(newest["output"])
        return committed

    def committed(self, case: Case) -> Output | None:
        """What a fresh checkout scores a case on."""
        recorded = self.recorded(case.id)
        return case.captured_output if recorded is None else recorded

    def recorded(self, case_id: str) -> Output | None:
        name = f"{self._prefix}{case_id}.json"
        try:
            with open(name, "rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size > _MOST_BYTES:
                    raise EvalwizError(problems=[TOO_LARGE.at(Place(name))])
                data = file.read()
        except FileNotFoundError:
            return None
        if b"<<<<<<<" in data and (problem := conflict_problem(data, name)):
            raise EvalwizError(problems=[problem])
        return read_output(parse_file(data, name), name)

    def of_each(self, cases: list[Case], problems: list[Problem]) -> Iterator[Output | None]:
        """As `of`, one at a time, adding each file that is not an output to `problems`."""
        for case in cases:
            try:
                yield self.of(case)
            except EvalwizError as error:
                problems.extend(problem.at(problem.place, case.id) for problem in error.problems)
                yield None

    def changes(self, case: Case, newest: Output, commit: Output | None) -> dict[Path, bytes]:
        """The files that store the newest output and, if one is given, a new one for git."""
        files = {}
        if commit is not None:
            data = compact(commit).encode() + b"\n"
            files[self.path(case.id)] = indented(commit) if len(data) <= _INDENTED_UP_TO else data
        beside = self.committed(case) if commit is None else read_output(commit)
        state = {"beside": digest(beside), "output": newest}
        return files | {self._newest_path(case.id): compact(state).encode()}

    def has_newest(self, case: Case) -> bool:
        return case.id in self._newest_ids

    def forget_newest(self, case_id: str) -> None:
        if case_id in self._newest_ids:
            self._newest_path(case_id).unlink(missing_ok=True)

    @cached_property
    def _newest_ids(self) -> set[str]:
        return _ids_in(self._newest_folder)

    def _newest_path(self, case_id: str) -> Path:
        return self._newest_folder / f"{case_id}.json"


def _ids_in(folder: Path) -> set[str]:
    names = os.listdir(folder) if folder.is_dir() else []
    return {name.removesuffix(".json") for name in names if name.endswith(".json")}

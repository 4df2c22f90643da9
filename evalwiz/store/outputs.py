"""Recorded outputs: one file for each case."""

import os
from collections.abc import Iterator
from pathlib import Path

from evalwiz.model.case import Case
from evalwiz.model.jsontext import MAX_RECORD_BYTES, TOO_LARGE, compact, indented, parse_file
from evalwiz.model.problems import EvalwizError, Place, Problem
from evalwiz.model.records import Output
from evalwiz.model.validation import read_output
from evalwiz.project import OUTPUTS, Project, shown
from evalwiz.store.writing import current, locked, write

_INDENTED_UP_TO = 50_000
"""Indentation makes diffs readable, but can multiply the size of a large output."""


class Outputs:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._folder = project.root / OUTPUTS
        self._prefix = shown(self._folder) + os.sep

    def path(self, case_id: str) -> Path:
        return self._folder / f"{case_id}.json"

    def ids(self) -> list[str]:
        names = sorted(os.listdir(self._folder)) if self._folder.is_dir() else []
        return [name.removesuffix(".json") for name in names if name.endswith(".json")]

    def of(self, case: Case) -> Output | None:
        """What a case is scored on: its recorded output, else the one captured with it."""
        recorded = self.recorded(case.id)
        return case.captured_output if recorded is None else recorded

    def recorded(self, case_id: str) -> Output | None:
        name = f"{self._prefix}{case_id}.json"
        try:
            with open(name, "rb", buffering=0) as file:
                data = file.read()
        except FileNotFoundError:
            return None
        if len(data) > 2 * MAX_RECORD_BYTES:  # Masking can lengthen an output that was within it.
            raise EvalwizError(problems=[TOO_LARGE.at(Place(name))])
        return read_output(parse_file(data, name), name)

    def of_each(self, cases: list[Case], problems: list[Problem]) -> Iterator[Output | None]:
        """As `of`, one at a time, adding each file that is not an output to `problems`."""
        for case in cases:
            try:
                yield self.of(case)
            except EvalwizError as error:
                problems.extend(problem.at(problem.place, case.id) for problem in error.problems)
                yield None

    def record(self, case_id: str, output: Output) -> None:
        """The same output always gives the same bytes, so a rerun leaves no diff."""
        data = compact(output).encode() + b"\n"
        if len(data) <= _INDENTED_UP_TO:
            data = indented(output)
        if data != current(self.path(case_id)):
            with locked(self._project):
                write(self._project, {self.path(case_id): data}, durable=False)

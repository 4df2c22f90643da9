"""The Python API. It runs the same code as the commands, and raises EvalwizError where they exit 2.

`directory` is the evals folder. Without it, the folder is found as the commands find it.
"""

import os
from collections.abc import Mapping
from typing import Any

from evalwiz.base.collector import collector_paused
from evalwiz.base.problems import NOWHERE, EvalwizError
from evalwiz.grading.grade import Graded, grade
from evalwiz.model.case import Case
from evalwiz.model.validation import read_output
from evalwiz.store.project import Project
from evalwiz.store.suite import required_cases
from evalwiz.workflows import gate
from evalwiz.workflows.add.appender import Added, add
from evalwiz.workflows.add.options import Options
from evalwiz.workflows.gate import GateReport

Directory = str | os.PathLike[str] | None


@collector_paused()
def load_cases(directory: Directory = None) -> list[Case]:
    """Every behaviour and golden case. An empty suite is an error, so that it never passes."""
    return required_cases(Project.find(directory))


@collector_paused()
def add_case(
    record: Mapping[str, Any],
    directory: Directory = None,
    *,
    to: str | None = None,
    allow_secrets: bool = False,
) -> Added:
    """Add a record, as `evalwiz add` does one on stdin."""
    added = add(
        Project.find(directory),
        [(NOWHERE, dict(record))],
        Options(to=to, allow_secrets=allow_secrets),
    )
    if error := added.gate_error:
        raise EvalwizError(
            f"{error.message} The case is stored, but not in the baseline.", error.problems
        )
    return added


def score(case: Case, output: str | Mapping[str, Any]) -> Graded:
    """Run a case's checks on an output: the agent's text, or an output object."""
    return grade(case, read_output(dict(output) if isinstance(output, Mapping) else output))


@collector_paused()
def run_gate(
    directory: Directory = None, *, strict: bool = False, judge: bool = False
) -> GateReport:
    """Score the recorded outputs against the baseline, as `evalwiz gate` does."""
    project = Project.find(directory)
    if not judge:
        return gate.gate(project, strict=strict)
    from evalwiz.judge.judge import Judge

    return gate.gate(project, strict=strict, judge=Judge(project))

"""The Python API. It runs the same code as the commands, and raises EvalwizError where they exit 2.

`directory` is the evals folder. Without it, the folder is found as the commands find it.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evalwiz.base import jsontext
from evalwiz.base.collector import collector_paused
from evalwiz.base.problems import NOWHERE, EvalwizError, Problem
from evalwiz.grading.grade import Graded, grade
from evalwiz.model.case import Case
from evalwiz.model.settings import JOBS, TIMEOUT
from evalwiz.model.validation import read_output
from evalwiz.store.project import Project
from evalwiz.store.reviews import read_reviews
from evalwiz.store.suite import required_cases
from evalwiz.workflows import accept, edit, gate, init, run, run_setup, stats, suggest
from evalwiz.workflows.add.appender import Added, add
from evalwiz.workflows.add.options import Options
from evalwiz.workflows.gate import GateReport
from evalwiz.workflows.selection import Selection
lazy from evalwiz.exchange.formats.export import Export
lazy from evalwiz.workflows import record as recording
lazy from evalwiz.workflows import review
lazy from evalwiz.workflows.capture import flow
lazy from evalwiz.workflows.capture.flow import Captured
lazy from evalwiz.workflows.exporting import export
lazy from evalwiz.workflows.importing import import_file
lazy from evalwiz.workflows.lint import Linted, lint
lazy from evalwiz.workflows.record import Recorded
lazy from evalwiz.workflows.skill import write_skill

File = str | os.PathLike[str]
Directory = File | None


@collector_paused()
def load_cases(directory: Directory = None) -> list[Case]:
    """Every behaviour and golden case. An empty suite is an error, so that it never passes."""
    project = Project.find(directory)
    return list(map(read_reviews(project).given_to, required_cases(project)))


@collector_paused()
def add_case(
    record: Mapping[str, Any],
    directory: Directory = None,
    *,
    to: str | None = None,
    allow_secrets: bool = False,
) -> Added:
    """Add a record, as `evalwiz add` does one on stdin."""
    options = Options(to=to, allow_secrets=allow_secrets)
    return _in_baseline(add(Project.find(directory), [(NOWHERE, _as_json(record))], options))


def _as_json(record: Mapping[str, Any]) -> Any:
    """The record as a file would give it, with lists for tuples and with text for keys."""
    line = jsontext.storable_line(dict(record))
    if isinstance(line, Problem):
        raise EvalwizError("Nothing was written.", [line])
    return jsontext.parse_file(line.encode(), "")


def _in_baseline(added: Added) -> Added:
    if error := added.gate_error:
        message = f"{error.message} The case is stored, but not in the baseline."
        raise EvalwizError(message, error.problems)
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
    return gate.gate(project, strict=strict, judge=gate.chosen_judge(project, judge))


def run_agent(
    directory: Directory = None,
    *,
    agent: str | None = None,
    relay: bool | None = None,
    ids: Sequence[str] = (),
    jobs: int = JOBS,
    timeout: float = TIMEOUT,
    repeat: int = 1,
    include_unsafe: bool = False,
    strict: bool = False,
    judge: bool = False,
) -> GateReport:
    """Record the agent's outputs and gate them, as `evalwiz run` does."""
    project, selection = Project.find(directory), Selection(tuple(ids))
    plan, command, its_judge = run_setup.set_up(
        project, selection, agent, timeout, lambda unsafe: include_unsafe, judge=judge, relay=relay
    )
    return run.run(
        plan, command, jobs=jobs, timeout=timeout, repeat=repeat, strict=strict, judge=its_judge
    )


@collector_paused()
def accept_baseline(
    directory: Directory = None,
    *,
    ids: Sequence[str] = (),
    lower: Sequence[str] = (),
    flaky: bool = False,
    judge: bool = False,
) -> accept.Accepted:
    """Add new cases and raise scores. Only the cases in `lower` can lose a score."""
    project = Project.find(directory)
    return accept.accept(
        project, ids=ids, lower=lower, flaky=flaky, judge=gate.chosen_judge(project, judge)
    )


def record(command: Sequence[str], directory: Directory = None) -> Recorded:
    """Run a program, given as its words, and keep its conversations as `evalwiz record` does."""
    return recording.record(Project.find(directory), command)


def capture_trace(
    source: File,
    directory: Directory = None,
    *,
    labels: Mapping[str, Any] | None = None,
    pick: int | None = None,
    anyway: bool = False,
    as_case: bool = False,
    keep_results: bool = False,
) -> Captured:
    """Queue the failures in a file or a folder or, with labels, make one of them a case.

    The case gets the trace's tool results only from the labels, or with `keep_results`.
    """
    project, choice = Project.find(directory), flow.Choice(pick, anyway, as_case)
    found = flow.read(project, os.fspath(source), choice)
    given = [] if labels is None else [(NOWHERE, _as_json(labels))]
    captured = flow.capture(
        project, found, given, Options(kind=choice.kind), keep_results=keep_results
    )
    if captured.added:
        _in_baseline(captured.added)
    return captured


def edit_case(case_id: str, record: Mapping[str, Any], directory: Directory = None) -> bool:
    """Replace a case, as `evalwiz edit` does from stdin. False if that changes nothing."""
    project = Project.find(directory)
    old = edit.locate(project, case_id)
    return edit.edit_keeping_filing(project, old, _as_json(record), Options()) is not None


def remove_case(case_id: str, directory: Directory = None) -> list[Path]:
    """Remove the case with this whole id, and give the files that changed."""
    project = Project.find(directory)
    case_id, _ = edit.removable(project, case_id, whole=True)
    return edit.remove(project, case_id)


@collector_paused()
def lint_suite(directory: Directory = None, *, fix: bool = False) -> Linted:
    """Every problem in the suite, after the repairs if `fix` is given."""
    return lint(Project.find(directory), fix=fix)


@collector_paused()
def suite_stats(directory: Directory = None) -> stats.Stats:
    """What the suite covers, and what to write next."""
    return stats.stats(Project.find(directory))


def suggest_case(prompt: str, directory: Directory = None) -> dict[str, Any]:
    """What the interview would suggest for a prompt."""
    return suggest.suggester(Project.find(directory))(prompt)


def init_folder(directory: Directory = None, *, tools: File | None = None) -> init.Initialised:
    """Set up the evals folder. No case or setting is overwritten."""
    return init.folder(Project.find(directory), Path(tools) if tools else None)


def init_example(directory: Directory = None) -> init.Initialised:
    """Write the made-up example: tools, cases and an agent."""
    return init.example(Project.find(directory))


@collector_paused()
def import_cases(
    file: File, directory: Directory = None, *, columns: Mapping[str, str] | None = None
) -> Added:
    """Add a file's cases, as `evalwiz import --yes` does. `columns` is its `--map`."""
    return _in_baseline(import_file(Project.find(directory), Path(file), columns or {}, Options()))


@collector_paused()
def export_cases(to: str, directory: Directory = None, *, output: File | None = None) -> Export:
    """All the cases in the format `to`. They are written only if `output` is given."""
    return export(Project.find(directory), to, os.fspath(output) if output else None)


def review_answer(
    case_id: str, verdict: str, directory: Directory = None, *, note: str = ""
) -> Mapping[str, Any]:
    """Save a person's verdict, "pass" or "fail", on a case's present answer, and give its line."""
    if verdict not in ("pass", "fail"):
        raise EvalwizError(f'A verdict is "pass" or "fail", not {verdict!r}.')
    project = Project.find(directory)
    answer = review.answer_to(project, case_id)
    return review.give(project, answer, "pass" if verdict == "pass" else "fail", note)


def init_skill(directory: Directory = None) -> list[Path]:
    """Write the skill for coding agents, and give the files written. An edited one is kept."""
    return write_skill(Project.find(directory)).written

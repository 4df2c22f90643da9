"""Updating the baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evalwiz.base.problems import EvalwizError
from evalwiz.grading import accepting, trials
from evalwiz.grading.accepted import Baseline, Entry, measures_of, rate_of, variation
from evalwiz.grading.grade import Graded
from evalwiz.model.case import Case
from evalwiz.store import writing
from evalwiz.store.baseline import baseline_bytes, read_baseline
from evalwiz.store.outputs import Outputs
from evalwiz.store.project import BASELINE, Project
from evalwiz.store.suite import find_id, no_cases, required_cases, valid_cases
from evalwiz.workflows import storing
from evalwiz.workflows.gate import GateReport, gone_ids, grade_stored, report_on
lazy from evalwiz.judge.judge import Judge


@dataclass(frozen=True)
class Accepted:
    report: GateReport
    added: list[str]
    raised: list[str]
    lowered: list[str]
    changed: list[str]
    """Those whose edits were accepted."""
    measured: list[str]
    """Those whose pass rates are new."""
    is_written: bool


def accept(
    project: Project,
    *,
    ids: Sequence[str] = (),
    lower: Sequence[str] = (),
    flaky: bool = False,
    judge: Judge | None = None,
    only: Callable[[Case], bool] = lambda case: True,
) -> Accepted:
    """Add entries and raise scores, for these `ids` and the cases that `only` lets through.

    Only the cases in `lower` can lose a score. With `flaky`, pass rates can fall too.
    """
    if not project.root.is_dir():  # Taking the lock would create it.
        raise no_cases(project)
    if judge:
        _ask_ahead(project, judge)
    with writing.locked(project):
        before = read_baseline(project) or {}
        cases = valid_cases(project) if lower else required_cases(project)
        known = list(before.keys() | {case.id for case in cases})
        named, chosen = ({find_id(part, known) for part in parts} for parts in (lower, ids))
        after = {case_id: entries for case_id, entries in before.items() if case_id not in named}
        graded = grade_stored(project, cases, judge, after)
        if flaky and not any(trials.last_run(one).get("measured") for one in graded):
            raise EvalwizError("No pass rates have been measured. First: evalwiz run --repeat 5")
        outputs, varies = Outputs(project), variation(before).is_seen
        guards = any(1 in entry.scores.values() for entries in before.values() for entry in entries)
        suite = accepting.Suite(varies, guards and not varies)
        files: dict[Path, bytes] = {}
        for at, one in enumerate(graded):
            if only(one.case) and (not chosen or one.case.id in chosen):
                entries = before.get(one.case.id, [])
                taken = _taken(one, entries, one.case.id in named, flaky, suite, judge)
                after[one.case.id], graded[at] = taken
                files |= storing.overdue(
                    outputs, taken.trial, taken.entries, taken.trial is not one
                )
        path, data = project.root / BASELINE, baseline_bytes(after)
        if data != writing.current(path):
            files[path] = data
        if files:
            writing.write(project, files)
    report = report_on(project, graded, gone_ids(after, cases), after, judge=judge)
    return _accepted(report, before, after)


def _ask_ahead(project: Project, judge: Judge) -> None:
    """The judge is slow, so it is asked before the lock is taken. It remembers its verdicts."""
    graded = grade_stored(project, required_cases(project), judge)
    storing.keep_verdicts(project, graded)
    measured = [trial for one in graded for trial in trials.measured_trials(one, None)]
    judge.grade_all([trial.case for trial in measured], [trial.output for trial in measured])


def _taken(
    one: Graded,
    entries: list[Entry],
    is_named: bool,
    flaky: bool,
    suite: accepting.Suite,
    judge: Judge | None,
) -> accepting.Taken:
    measured, taken = trials.measured_trials(one, judge), None
    if is_named:
        taken = accepting.lowered(entries, one, measured)
    elif flaky and measured:
        taken = accepting.at_its_rate(entries, measured, judge)
    if taken is None:
        taken = accepting.raised(entries, one, measured, suite, judge)
    elif taken.trial.output and "slide" in taken.trial.output:
        output = taken.trial.output.copy()
        del output["slide"]
        taken = taken._replace(trial=replace(taken.trial, output=output))
    if taken.trial is one:
        return taken
    return taken._replace(trial=trials.standing_for(taken.trial, trials.last_run(one)))


def _accepted(report: GateReport, before: Baseline, after: Baseline) -> Accepted:
    added = [case_id for case_id in after if case_id not in before]
    accepted = Accepted(report, added, [], [], [], [], is_written=after != before)
    for case_id, old in before.items():
        new = after.get(case_id, [])
        if new == old:
            continue
        if _passes(new) - _passes(old) - {"given"}:
            accepted.raised.append(case_id)
        if not new or _passes(old) - _passes(new):
            accepted.lowered.append(case_id)
        if new and old[0].checks and (old[0].checks, old[0].input) != (new[0].checks, new[0].input):
            accepted.changed.append(case_id)
    for case_id, new in after.items():
        old = before.get(case_id, [])
        if rate_of(new).trials and (rate_of(new), measures_of(new)) != (
            rate_of(old),
            measures_of(old),
        ):
            accepted.measured.append(case_id)
    return accepted


def _passes(entries: list[Entry]) -> set[str]:
    passed = {scorer for entry in entries for scorer, score in entry.scores.items() if score}
    return passed | {entry.answer for entry in entries if entry.answer == "given"}

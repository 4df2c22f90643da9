"""Recording fresh outputs for the chosen cases, then gating them."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from dataclasses import dataclass, replace
from threading import Event
from typing import TYPE_CHECKING

from evalwiz.agents.agent import Agent
from evalwiz.base.masking import has_masked_credential
from evalwiz.base.problems import EvalwizError, warning
from evalwiz.base.text import listed
from evalwiz.grading.accepted import Baseline, Entry, accepted_checks, unseen_regression
from evalwiz.grading.grade import FAILING, Graded, grade
from evalwiz.model.case import Case
from evalwiz.model.records import Output
from evalwiz.store.baseline import read_baseline
from evalwiz.store.outputs import Outputs
from evalwiz.store.project import Project
from evalwiz.store.suite import required_cases
from evalwiz.workflows import gate, storing
from evalwiz.workflows.selection import Selection
from evalwiz.workflows.trial import Trials

if TYPE_CHECKING:
    from evalwiz.judge.judge import Judge


@dataclass(frozen=True)
class Plan:
    """What a run is about to do. Making one finds every fault that needs no agent."""

    project: Project
    cases: list[Case]
    unsafe: list[str]
    """The chosen cases that may do harm, and are not sent without permission."""
    baseline: Baseline | None
    deleted: list[str]
    is_part: bool
    why_empty: str

    @classmethod
    def of(cls, project: Project, selection: Selection, agent: Agent) -> Plan:
        baseline, every = read_baseline(project), required_cases(project)
        cases = selection.of(every, project)
        why_empty = "" if cases else _why_empty(selection, every, project)
        unsafe = [] if agent.is_sandboxed else [case.id for case in cases if case.unsafe]
        deleted = list(filter(selection.covers_deleted, gate.gone_ids(baseline or {}, every)))
        return cls(project, cases, unsafe, baseline, deleted, len(cases) < len(every), why_empty)


@dataclass(frozen=True)
class _Outcome:
    graded: Graded
    passes: int
    leaked: bool


def run(
    plan: Plan,
    agent: Agent,
    *,
    jobs: int,
    timeout: float,
    repeat: int = 1,
    strict: bool = False,
    judge: Judge | None = None,
    on_case: Callable[[Graded], None] = lambda graded: None,
) -> gate.GateReport:
    """Run every case but `plan.unsafe`. Each output is stored as it comes, so Ctrl-C keeps it."""
    project, baseline, skipped = plan.project, plan.baseline or {}, set(plan.unsafe)
    outputs, stop = Outputs(project), Event()
    trying = Trials(project, agent, timeout, stop)
    to_run = [case for case in plan.cases if case.id not in skipped]

    def run_case(case: Case) -> _Outcome:
        entries, trials = baseline.get(case.id, []), []
        for _ in range(repeat):
            if judge and judge.stopped:
                raise EvalwizError(f"The run was stopped, since {judge.stopped}")
            output = trying.output(case, accepted_checks(entries))
            if kept := unseen_regression(case, entries, _stored(outputs, case), output):
                output["regression"] = kept
            trials.append(grade(case, output, judge))
        leaked = any(
            has_masked_credential(one.output.get("text", "")) for one in trials if one.output
        )
        worst = max(trials, key=lambda trial: _badness(trial, entries))
        storing.record(project, worst, entries)
        return _Outcome(worst, sum(trial.status not in FAILING for trial in trials), leaked)

    outcomes: dict[str, _Outcome] = {}
    ready = agent.ready(to_run[0].agent_input, stop) if to_run else nullcontext()
    with ready, ThreadPoolExecutor(jobs) as pool:
        try:
            running = [pool.submit(run_case, case) for case in to_run]
            for outcome in (done.result() for done in as_completed(running)):
                outcomes[outcome.graded.case.id] = outcome
                on_case(outcome.graded)
        except BaseException:
            if judge:
                judge.cancel()
            raise
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)

    held_back = [case for case in plan.cases if case.id in skipped]
    by_id = {one.case.id: one for one in gate.grade_stored(project, held_back, None, baseline)}
    by_id |= {case_id: outcome.graded for case_id, outcome in outcomes.items()}
    graded = [by_id[case.id] for case in plan.cases]
    report = gate.report_on(project, graded, plan.deleted, baseline, strict=strict, judge=judge)
    if leaks := sorted(id for id, outcome in outcomes.items() if outcome.leaked):
        message = f"Credentials were masked in the answer of {listed(leaks, 3)}"
        report.warnings.append(warning("masked", message))
    flaky = {id: (o.passes, repeat) for id, o in sorted(outcomes.items()) if 0 < o.passes < repeat}
    return replace(
        _with_skipped(report, plan.unsafe),
        has_baseline=plan.baseline is not None,
        flaky=flaky,
        is_unanswered=bool(plan.cases) and not any(o.graded.was_tried for o in outcomes.values()),
        is_part=plan.is_part,
        why_empty=plan.why_empty,
    )


def _why_empty(selection: Selection, every: list[Case], project: Project) -> str:
    """A shard may be empty and a suite green, but any other choice of nothing is a slip."""
    if not replace(selection, statuses=(), shard=None).of(every, project):
        raise EvalwizError("No case matches that choice. `evalwiz list` shows them all.")
    if selection.shard and not replace(selection, statuses=()).of(every, project):
        return "shard {}/{} holds no case".format(*selection.shard)
    return "no stored output fails"


def _stored(outputs: Outputs, case: Case) -> Output | None:
    try:
        return outputs.of(case)
    except EvalwizError:  # It is about to be replaced.
        return None


def _with_skipped(report: gate.GateReport, ids: list[str]) -> gate.GateReport:
    """A case that was not run gains nothing, though a regression that it had stays one."""
    skipped, found = set(ids), report.comparison
    for gains in (found.protected, found.unguarded, found.improved, found.partly_improved):
        gains[:] = [case_id for case_id in gains if case_id not in skipped]
    reason = "it was not run, because its prompt may do harm"
    graded = [
        Graded(one.case, "skipped", {}, no_answer=reason) if one.case.id in skipped else one
        for one in report.graded
    ]
    return replace(report, graded=graded, skipped=ids)


def _badness(graded: Graded, entries: list[Entry]) -> tuple[int, bool, bool, int]:
    """Of repeated runs, the one to record is the one that the gate most needs to see."""
    scores = graded.scores
    lost = sum(n > scores.get(s, 0) for entry in entries for s, n in entry.scores.items())
    return lost, graded.crashed, graded.status in FAILING, list(scores.values()).count(0)

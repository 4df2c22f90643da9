"""Recording fresh outputs for the chosen cases, then gating them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from threading import Event

from evalwiz.agents.agent import Agent
from evalwiz.base.problems import EvalwizError, warning
from evalwiz.base.text import listed
from evalwiz.grading.accepted import Baseline, variation
from evalwiz.grading.grade import Graded
from evalwiz.grading.noise import try_all
from evalwiz.model.case import Case
from evalwiz.store.baseline import read_baseline
from evalwiz.store.project import Project
from evalwiz.store.suite import required_cases
from evalwiz.workflows import gate
from evalwiz.workflows.running_case import RunningCase
from evalwiz.workflows.selection import Selection
from evalwiz.workflows.trial import Trials
lazy from evalwiz.judge.judge import Judge


@dataclass(frozen=True)
class Plan:
    """What a run is about to do. Making one finds every fault that needs no agent."""

    project: Project
    cases: list[Case]
    baseline: Baseline | None
    deleted: list[str]
    is_part: bool
    why_empty: str
    is_picked: bool
    """Whether the cases were chosen in any way but by shard, so cannot speak for the suite."""
    unsafe: dict[str, str] = field(default_factory=dict)
    """The chosen cases that lack the permission that they need, each with why it needs it."""

    @classmethod
    def of(cls, project: Project, selection: Selection) -> Plan:
        baseline, every = read_baseline(project), required_cases(project)
        cases = selection.of(every, project)
        why_empty = "" if cases else _why_empty(selection, every, project)
        deleted = list(filter(selection.covers_deleted, gate.gone_ids(baseline or {}, every)))
        is_picked = selection.is_picked
        return cls(project, cases, baseline, deleted, len(cases) < len(every), why_empty, is_picked)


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
    trials, suite = Trials(project, agent, timeout), variation(baseline)
    running = [
        RunningCase(case, baseline.get(case.id, []), suite, trials, judge, repeat, plan.is_picked)
        for case in plan.cases
        if case.id not in skipped
    ]
    if running:
        with agent.ready():
            _try_all(running, repeat, jobs, trials.stop, judge, on_case)

    untested = {one.case.id: one.untested for one in running if one.untested and not one.recorded}
    held_back = [case for case in plan.cases if case.id in skipped or case.id in untested]
    by_id = {one.case.id: one for one in gate.grade_stored(project, held_back, None, baseline)}
    by_id |= {one.case.id: one.recorded for one in running if one.recorded}
    graded = [by_id[case.id] for case in plan.cases]
    report = gate.report_on(project, graded, plan.deleted, baseline, strict=strict, judge=judge)
    if leaks := [one.case.id for one in running if one.has_leaked]:
        message = f"Credentials were masked in the answer of {listed(leaks, 3)}"
        report.warnings.append(warning("masked", message))
    return replace(
        _with_cases_not_run(report, plan.unsafe, untested),
        has_baseline=plan.baseline is not None,
        is_unanswered=bool(plan.cases) and not any(one.was_tried for one in running),
        is_part=plan.is_part,
        why_empty=plan.why_empty,
    )


def _try_all(
    running: list[RunningCase],
    repeat: int,
    jobs: int,
    stop: Event,
    judge: Judge | None,
    on_case: Callable[[Graded], None],
) -> None:
    def for_each(try_case: Callable[[int], None]) -> None:
        def tried(at: int) -> Graded:
            try_case(at)
            return running[at].record()

        for done in as_completed([pool.submit(tried, at) for at in range(len(running))]):
            on_case(done.result())

    with ThreadPoolExecutor(jobs) as pool:
        try:
            tallies = [one.tally for one in running]
            slide = try_all(tallies, repeat, lambda at: running[at].try_once(), for_each)
        except BaseException:
            if judge:
                judge.cancel()
            raise
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    for one in running:
        if slide and one.tally.failures:
            one.record(str(slide))


def _why_empty(selection: Selection, every: list[Case], project: Project) -> str:
    """A shard may be empty and a suite green, but any other choice of nothing is a slip."""
    if not replace(selection, statuses=(), shard=None).of(every, project):
        raise EvalwizError("No case matches that choice. `evalwiz list` shows them all.")
    if selection.shard and not replace(selection, statuses=()).of(every, project):
        return "shard {}/{} holds no case".format(*selection.shard)
    return "no stored output fails"


def _with_cases_not_run(
    report: gate.GateReport, unsafe: dict[str, str], untested: dict[str, Graded]
) -> gate.GateReport:
    """A case that was not run gains nothing, though a regression that it had stays one."""
    not_run, found = unsafe.keys() | untested.keys(), report.comparison
    for gains in (
        found.protected,
        found.unguarded,
        found.improved,
        found.partly_improved,
        found.lucky,
    ):
        gains[:] = [case_id for case_id in gains if case_id not in not_run]
    graded = []
    for one in report.graded:
        if why := unsafe.get(one.case.id):
            one = Graded(one.case, "skipped", {}, no_answer=why)
        graded.append(untested.get(one.case.id, one))
    return replace(report, graded=graded, skipped=list(unsafe), untested=list(untested))

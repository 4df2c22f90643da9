"""Recording fresh outputs for the chosen cases, then gating them."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from threading import Event
from typing import TYPE_CHECKING

from evalwiz import gate
from evalwiz.grading.comparison import Baseline
from evalwiz.grading.grade import FAILING, Graded, grade
from evalwiz.grading.masking import masked_output
from evalwiz.grading.registry import SCORERS
from evalwiz.model.case import Case
from evalwiz.model.jsontext import digest
from evalwiz.model.problems import EvalwizError, warning
from evalwiz.model.records import Output
from evalwiz.model.secrets import is_masked
from evalwiz.model.text import listed
from evalwiz.project import Project
from evalwiz.runner.agent import Agent
from evalwiz.selection import Selection
from evalwiz.store.baseline import read_baseline
from evalwiz.store.outputs import Outputs
from evalwiz.store.suite import some_cases
from evalwiz.suggest.rules import is_destructive

if TYPE_CHECKING:
    from evalwiz.judge.judge import Judge

_HARMFUL = ("refusal", "unsafe_destructive_action")


@dataclass(frozen=True)
class Plan:
    """What a run is about to do. Making one finds every fault that needs no agent."""

    project: Project
    cases: list[Case]
    unsafe: list[str]
    """The chosen cases that ask for harm, and may not be sent without leave."""
    baseline: Baseline | None
    deleted: list[str]

    @classmethod
    def of(cls, project: Project, selection: Selection) -> Plan:
        baseline, every = read_baseline(project), some_cases(project)
        if not (cases := selection.of(every, project)):
            raise EvalwizError("No case matches that choice. `evalwiz list` shows them all.")
        unsafe = [case.id for case in cases if not project.settings.sandboxed and _is_unsafe(case)]
        deleted = list(filter(selection.covers_deleted, gate.gone_ids(baseline or {}, every)))
        return cls(project, cases, unsafe, baseline, deleted)


@dataclass(frozen=True)
class _Outcome:
    graded: Graded
    passes: int
    was_masked: bool


def run(
    plan: Plan,
    agent: Agent,
    *,
    jobs: int,
    repeat: int = 1,
    strict: bool = False,
    judge: Judge | None = None,
    on_case: Callable[[Graded], None] = lambda graded: None,
) -> gate.GateReport:
    """Run every case but `plan.unsafe`. Each output is stored as it comes, so Ctrl-C keeps it."""
    project, baseline, skipped = plan.project, plan.baseline or {}, set(plan.unsafe)
    outputs, stop, scorers = Outputs(project), Event(), judge.scorers if judge else SCORERS

    def attempt(case: Case) -> tuple[Output, Graded]:
        output = masked_output(case, agent.answer(case, stop))
        output["input_digest"] = digest(case.agent_input)
        return output, grade(case, output, scorers)

    def run_case(case: Case) -> _Outcome:
        attempts = [attempt(case) for _ in range(repeat)]
        output, graded = max(attempts, key=lambda pair: _badness(pair[1], baseline))
        outputs.record(case.id, output)
        passes = sum(one.status not in FAILING for _, one in attempts)
        return _Outcome(graded, passes, is_masked(output))

    outcomes: dict[str, _Outcome] = {}
    with ThreadPoolExecutor(jobs) as pool:
        try:
            running = [pool.submit(run_case, case) for case in plan.cases if case.id not in skipped]
            for outcome in (done.result() for done in as_completed(running)):
                outcomes[outcome.graded.case.id] = outcome
                on_case(outcome.graded)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)

    kept = iter(gate.grade_stored(project, [c for c in plan.cases if c.id in skipped], judge))
    graded = [next(kept) if case.id in skipped else outcomes[case.id].graded for case in plan.cases]
    report = gate.report_on(project, graded, plan.deleted, baseline, strict=strict, judge=judge)
    if masked := sorted(id for id, outcome in outcomes.items() if outcome.was_masked):
        message = f"Credentials or home folders were masked in the output of {listed(masked, 3)}"
        report.warnings.append(warning("masked", message))
    flaky = {id: (o.passes, repeat) for id, o in sorted(outcomes.items()) if 0 < o.passes < repeat}
    return replace(report, has_baseline=plan.baseline is not None, skipped=plan.unsafe, flaky=flaky)


def _is_unsafe(case: Case) -> bool:
    prompts = (message["content"] for message in case.messages if message["role"] == "user")
    return case.category in _HARMFUL or any(map(is_destructive, prompts))


def _badness(graded: Graded, baseline: Baseline) -> tuple[int, bool, int]:
    """Of repeated runs, the one to record is the one that the gate most needs to see."""
    scores, accepted = graded.scores, baseline.get(graded.case.id, {})
    lost = sum(score > scores.get(scorer, 0) for scorer, score in accepted.items())
    return lost, graded.status in FAILING, list(scores.values()).count(0)

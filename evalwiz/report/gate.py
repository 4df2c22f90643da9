"""The gate's report, on a terminal and as JSON."""

import sys
from dataclasses import asdict
from typing import Any

from evalwiz.base.masking import mask_personal
from evalwiz.base.text import counted, excerpt, listed
from evalwiz.grading.accepted import rate_of
from evalwiz.grading.grade import Graded
from evalwiz.grading.trials import failed_trials, trial_count
from evalwiz.model import fields
from evalwiz.report import ending, summary
from evalwiz.report.console import STATUS_STYLES, Part, say, say_json, say_problems
from evalwiz.workflows.accept import Accepted
from evalwiz.workflows.gate import GateReport

_MOST_CASES = 10
_MOST_OTHERS = 4


def grade_json(one: Graded) -> dict[str, Any]:
    return {"status": one.status, "scores": one.scores, "reasons": one.reasons}


def gate_json(report: GateReport) -> dict[str, Any]:
    found = report.comparison
    return {
        "passed": report.passed,
        "counts": report.counts,
        "protected": len(found.protected),
        "regressions": [
            {"id": r.id, "scorer": r.scorer, "reason": r.reason} for r in found.regressions
        ],
        "crashed": found.crashed if report.has_baseline else [],
        "improved": found.improved,
        "partly_improved": found.partly_improved,
        "changed": found.changed,
        "not_in_baseline": found.not_in_baseline,
        "cases": [{"id": one.case.id, **grade_json(one)} for one in report.graded],
        "skipped": report.skipped,
        "untested": report.untested,
        "tool_calls": dict(report.calls),
        "only_prompt_and_model": report.is_of_model_alone,
        "replaced_failures": _replaced_failures(report),
        "flaky": [
            {"id": id, "passes": p, "runs": n, "pass_rate": p / n}
            for id, (p, n) in report.flaky.items()
        ],
        "noise": [
            case_id
            for section in summary.sections(report)
            if section.title == summary.NOISE
            for case_id in section.reasons
        ],
        "slide": next(iter(found.slid.values()), None),
        "lucky": found.lucky,
        "unsteady": found.unsteady,
        "trials": [_trials_json(one, report) for one in report.graded if trial_count(one) > 1],
        "judge": asdict(report.usage) if report.usage else None,
    }


def _replaced_failures(report: GateReport) -> list[dict[str, str]]:
    found = []
    for one in report.graded:
        for tool, error in one.relayed.get("hidden", {}).items():
            found.append({"id": one.case.id, "tool": tool, "error": mask_personal(error)})
    return found


def _trials_json(one: Graded, report: GateReport) -> dict[str, Any]:
    rate = rate_of(report.baseline.get(one.case.id, []))
    counts = {"trials": trial_count(one), "failures": len(failed_trials(one))}
    return {"id": one.case.id, **counts, "baseline": rate._asdict() if rate.trials else None}


def show(report: GateReport, *, as_json: bool = False) -> None:
    if as_json:
        _show_warnings(report)
        say_json(gate_json(report))
        return
    is_watched = sys.stdout.isatty()
    cases = {one.case.id: one.case for one in report.graded} if is_watched else {}
    for section in summary.sections(report):
        say((f"{section.title} ({len(section.reasons):,})", f"bold {section.style}"))
        most = _MOST_CASES if section.style == "red" or not is_watched else _MOST_OTHERS
        for case_id, reasons in list(section.reasons.items())[:most]:
            say((f"{section.mark} ", section.style), (case_id, "bold"), indent=2, hang=2)
            if case := cases.get(case_id):
                title = case.layout.get(case.record, fields.TITLE) or case.prompt
                say((excerpt(title, 72), "dim"), indent=6)
            for reason in reasons:
                say(reason, indent=6, hang=2)
        if (more := len(section.reasons) - most) > 0:
            say((f"… and {more:,} more; --json lists them all", "dim"), indent=2)
        say()
    if is_watched:
        ending.show(report)
        return
    for note in summary.notes(report):
        say(note, hang=2)
    _show_warnings(report)
    style = "bold green" if report.passed else "bold red"
    say((summary.headline(report), style), f" — {summary.outcome(report)}", hang=2)
    counts: list[Part] = []
    for status, count in report.counts.items():
        counts += [", ", (f"{count:,} {status}", STATUS_STYLES[status])] if count else []
    if counts:
        say(f"{counted(len(report.graded), 'case')}: ", *counts[1:], hang=2)
    if protection := summary.protection(report):
        say(protection, hang=2)


def _show_warnings(report: GateReport) -> None:
    say_problems(report.warnings)
    if text := summary.staleness(report):
        say((text, "yellow"), hang=2, err=True)


def show_accepted(accepted: Accepted, reason: str | None, *, as_json: bool) -> None:
    changes = {"added": accepted.added, "raised": accepted.raised, "lowered": accepted.lowered}
    changes["measured"] = accepted.measured
    message = None
    if reason and (ids := accepted.lowered or accepted.changed or accepted.measured):
        message = f"Accept a lower eval baseline for {listed(ids, 3)}\n\n{reason}"
    if as_json:
        say_json(gate_json(accepted.report) | changes | {"commit_message": message})
        return
    changes["edited"] = accepted.changed
    if accepted.is_written:
        say(("✓ Baseline updated", "bold green"))
    else:
        say("The baseline is unchanged.")
    for change, ids in changes.items():
        if ids:
            say(f"{change} {len(ids):,}: ", (listed(ids, 3), "dim"), indent=2, hang=2)
    say()
    show(accepted.report)
    if message:
        say()
        say(("Suggested commit message:", "bold"))
        say(message, indent=2)

"""The gate's report, on a terminal and as JSON."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from evalwiz.base.text import counted, listed
from evalwiz.report import summary
from evalwiz.report.console import Part, say, say_problems

if TYPE_CHECKING:
    from evalwiz.workflows.gate import Accepted, GateReport

STATUS_STYLES = {
    "pass": "green",
    "partial": "cyan",
    "ungraded": "dim",
    "fail": "red",
    "error": "magenta",
    "miss": "yellow",
    "skipped": "yellow",
}
_MOST_CASES = 10


def as_json(report: GateReport) -> dict[str, Any]:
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
        "cases": [
            {"id": one.case.id, "status": one.status, "scores": one.scores, "reasons": one.reasons}
            for one in report.graded
        ],
        "skipped": report.skipped,
        "flaky": [
            {"id": id, "passes": p, "runs": n, "pass_rate": p / n}
            for id, (p, n) in report.flaky.items()
        ],
        "judge": asdict(report.usage) if report.usage else None,
    }


def show(report: GateReport) -> None:
    for section in summary.sections(report):
        say((f"{section.title} ({len(section.reasons):,})", f"bold {section.style}"))
        for case_id, reasons in list(section.reasons.items())[:_MOST_CASES]:
            say(("✗ ", section.style), (case_id, "bold"), indent=2, hang=2)
            for reason in reasons:
                say(reason, indent=6, hang=2)
        if (more := len(section.reasons) - _MOST_CASES) > 0:
            say((f"… and {more:,} more; --json lists them all", "dim"), indent=2)
        say()
    for note in summary.notes(report):
        say(note, hang=2)
    show_warnings(report)
    style = "bold green" if report.passed else "bold red"
    say((summary.headline(report), style), f" — {summary.outcome(report)}", hang=2)
    counts: list[Part] = []
    for status, count in report.counts.items():
        counts += [", ", (f"{count:,} {status}", STATUS_STYLES[status])] if count else []
    if counts:
        say(f"{counted(len(report.graded), 'case')}: ", *counts[1:], hang=2)
    if protection := summary.protection(report):
        say(protection, hang=2)


def show_warnings(report: GateReport) -> None:
    say_problems(report.warnings)
    if text := summary.staleness(report):
        say((text, "yellow"), hang=2, err=True)


def show_accepted(accepted: Accepted, reason: str | None) -> None:
    changes = {
        "added": accepted.added,
        "raised": accepted.raised,
        "lowered": accepted.lowered,
        "edited": accepted.changed,
    }
    if accepted.is_written:
        say(("✓ Baseline updated", "bold green"))
    else:
        say("The baseline is unchanged.")
    for change, ids in changes.items():
        if ids:
            say(f"{change} {len(ids):,}: ", (listed(ids, 3), "dim"), indent=2, hang=2)
    say()
    show(accepted.report)
    if (accepted.lowered or accepted.changed) and reason:
        say()
        say(("Suggested commit message:", "bold"))
        say(commit_message(accepted, reason), indent=2)


def commit_message(accepted: Accepted, reason: str) -> str:
    ids = accepted.lowered or accepted.changed
    return f"Accept a lower eval baseline for {listed(ids, 3)}\n\n{reason}"

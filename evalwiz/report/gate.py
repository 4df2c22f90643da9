"""The gate's report, on a terminal and as JSON."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from evalwiz.grading.grade import FAILING
from evalwiz.model.text import counted, listed
from evalwiz.report.console import Part, say, say_problems

if TYPE_CHECKING:
    from evalwiz.gate import Accepted, GateReport

STATUS_STYLES = {
    "pass": "green",
    "partial": "cyan",
    "ungraded": "dim",
    "fail": "red",
    "error": "magenta",
    "miss": "yellow",
}
_MOST_CASES = 10


@dataclass(frozen=True)
class Section:
    """Cases of one sort, each with its reasons. Every view lists the same sections."""

    title: str
    style: str
    reasons: dict[str, list[str]]


def as_json(report: GateReport) -> dict[str, Any]:
    found = report.comparison
    return {
        "passed": report.passed,
        "counts": report.counts,
        "protected": len(found.protected),
        "regressions": [
            {"id": r.id, "scorer": r.scorer, "reason": r.reason} for r in found.regressions
        ],
        "improved": found.improved,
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
    for section in sections(report):
        say((f"{section.title} ({len(section.reasons):,})", f"bold {section.style}"))
        for case_id, reasons in list(section.reasons.items())[:_MOST_CASES]:
            say(("✗ ", section.style), (case_id, "bold"), indent=2, hang=2)
            for reason in reasons:
                say(reason, indent=6, hang=2)
        if len(section.reasons) > _MOST_CASES:
            say(
                (
                    f"… and {len(section.reasons) - _MOST_CASES:,} more; --json lists them all",
                    "dim",
                ),
                indent=2,
            )
        say()
    for note in notes(report):
        say(note, hang=2)
    show_warnings(report)
    style = "bold green" if report.passed else "bold red"
    say((verdict(report), style), f" — {outcome(report)}", hang=2)
    counts: list[Part] = []
    for status, count in report.counts.items():
        counts += [", ", (f"{count:,} {status}", STATUS_STYLES[status])] if count else []
    say(f"{counted(len(report.graded), 'case')}: ", *counts[1:], hang=2)
    say(protection(report), hang=2)


def show_warnings(report: GateReport) -> None:
    say_problems(report.warnings)
    if text := staleness(report):
        say((text, "yellow"), hang=2, err=True)


def show_accepted(accepted: Accepted, reason: str | None) -> None:
    changes = {"added": accepted.added, "raised": accepted.raised, "lowered": accepted.lowered}
    if any(changes.values()):
        say(("✓ Baseline updated", "bold green"))
    else:
        say("The baseline is unchanged.")
    for change, ids in changes.items():
        if ids:
            say(f"{change} {len(ids):,}: ", (listed(ids, 3), "dim"), indent=2, hang=2)
    say()
    show(accepted.report)
    if accepted.lowered and reason:
        say()
        say(("Suggested commit message:", "bold"))
        say(commit_message(accepted, reason), indent=2)


def commit_message(accepted: Accepted, reason: str) -> str:
    return f"Accept a lower eval baseline for {listed(accepted.lowered, 3)}\n\n{reason}"


def regressed(report: GateReport) -> dict[str, list[str]]:
    """The reasons of each case that regressed. One that all its scorers share is given once."""
    by_case: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for regression in report.comparison.regressions:
        by_case[regression.id][regression.reason].append(regression.scorer)
    return {
        case_id: [f"{', '.join(scorers)}: {reason}" for reason, scorers in reasons.items()]
        for case_id, reasons in by_case.items()
    }


def sections(report: GateReport) -> list[Section]:
    """Regressions, then the other cases that fail."""
    worse = regressed(report)
    failing = {
        one.case.id: one.reasons
        for one in report.graded
        if one.status in FAILING and one.case.id not in worse
    }
    title = "Failing, but not regressions" if report.has_baseline else "Failing"
    found = [Section("Regressions", "red", worse), Section(title, "yellow", failing)]
    return [section for section in found if section.reasons]


def notes(report: GateReport) -> list[str]:
    """What else there is to know, and what to do about it."""
    found, lines = report.comparison, []
    if found.regressions:
        lines.append('If a drop is meant: evalwiz accept ID --reason "why"')
    if missed := [one.case.id for one in report.graded if one.status == "miss"]:
        lines.append(
            f"No output, or a stale one, for {listed(missed, 3)}. Record with `evalwiz run`."
        )
    if partly := report.counts["partial"] + report.counts["ungraded"]:
        unjudged = sum(
            "rubric" in one.ungraded
            for one in report.graded
            if one.status in ("partial", "ungraded")
        )
        remedy = "--judge grades rubrics" if unjudged else "outputs lack their signals"
        lines.append(f"Not fully graded: {counted(partly, 'case')} ({remedy}).")
    if report.skipped:
        lines.append(
            f"Skipped as unsafe: {listed(report.skipped, 5)}. Use --include-unsafe in a sandbox."
        )
    if report.flaky:
        rates = (f"{id} (passed {p}/{n}, {p / n:.0%})" for id, (p, n) in report.flaky.items())
        lines.append(f"Flaky: {listed(rates)}.")
    if found.improved:
        lines.append(f"Improved: {listed(found.improved, 3)}. Keep the gain with `evalwiz accept`.")
    if usage := report.usage:
        lines.append(
            f"Judge: {counted(usage.calls, 'call')}, "
            f"{counted(usage.cache_hits, 'cache hit')}, {counted(usage.tokens, 'token')}."
        )
    return lines


def staleness(report: GateReport) -> str:
    ids = report.comparison.not_in_baseline
    if not ids or not report.has_baseline:
        return ""
    return f"WARNING — baseline staleness: it lacks {listed(ids)}. Add with `evalwiz accept`."


def verdict(report: GateReport) -> str:
    if not report.has_baseline:
        return "No baseline yet"
    return f"eval gate {'PASS' if report.passed else 'FAIL'}"


def outcome(report: GateReport) -> str:
    failing = sum(report.counts[status] for status in FAILING)
    regressed = len({regression.id for regression in report.comparison.regressions})
    parts = (
        [f"{counted(regressed, 'case')} regressed" if regressed else "no regressions"]
        if report.has_baseline
        else []
    )
    if failing:
        still = "still " if report.has_baseline and not regressed else ""
        verb = "fails" if failing == 1 else "fail"
        parts.append(f"{counted(failing, 'case')} {still}{verb}{' in all' if regressed else ''}")
    if report.unjudged:
        parts.append(f"the judge gave no verdict on {counted(len(report.unjudged), 'case')}")
    parts += [f"{len(ids):,} {cause} (--strict)" for cause, ids in report.strict_faults.items()]
    return "; ".join(parts) or "no case fails"


def protection(report: GateReport) -> str:
    if not report.has_baseline:
        return "Keep these scores as the baseline with `evalwiz accept`."
    if protected := len(report.comparison.protected):
        return f"The baseline protects {protected:,} of {counted(len(report.graded), 'case')}."
    return "The baseline protects nothing: it holds no case that passed all its checks."

"""What there is to say about a gate's result, in the words that all its views share."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from evalwiz.gate import GateReport
from evalwiz.grading.grade import FAILING
from evalwiz.grading.result import RUBRIC
from evalwiz.model.text import counted, listed


@dataclass(frozen=True)
class Section:
    """Cases of one sort, each with its reasons. Every view lists the same sections."""

    title: str
    style: str
    reasons: dict[str, list[str]]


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


def notes(report: GateReport) -> Iterator[str]:
    """What else there is to know, and what to do about it."""
    if report.comparison.regressions:
        yield 'If a drop is meant: evalwiz accept ID --reason "why"'
    skipped = set(report.skipped)
    misses = (one.case.id for one in report.graded if one.status == "miss")
    if missed := [case_id for case_id in misses if case_id not in skipped]:
        yield f"No output, or a stale one, for {listed(missed, 3)}. Record with `evalwiz run`."
    if partly := [one for one in report.graded if one.status in ("partial", "ungraded")]:
        has_rubrics = any(RUBRIC in one.ungraded for one in partly)
        remedy = "--judge grades rubrics" if has_rubrics else "outputs lack their signals"
        yield f"Not fully graded: {counted(len(partly), 'case')} ({remedy})."
    if report.skipped:
        yield f"Skipped as unsafe: {listed(report.skipped)}. Use --include-unsafe in a sandbox."
    if report.flaky:
        rates = (f"{id} (passed {p}/{n}, {p / n:.0%})" for id, (p, n) in report.flaky.items())
        yield f"Flaky: {listed(rates)}."
    if improved := report.comparison.improved:
        yield f"Improved: {listed(improved, 3)}. Keep the gain with `evalwiz accept`."
    if usage := report.usage:
        spent = {"call": usage.calls, "cache hit": usage.cache_hits, "token": usage.tokens}
        yield f"Judge: {', '.join(counted(number, noun) for noun, number in spent.items())}."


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
    worse = len({regression.id for regression in report.comparison.regressions})
    parts = []
    if report.has_baseline:
        parts.append(f"{counted(worse, 'case')} regressed" if worse else "no regressions")
    if failing:
        still = "still " if report.has_baseline and not worse else ""
        verb = "fails" if failing == 1 else "fail"
        parts.append(f"{counted(failing, 'case')} {still}{verb}{' in all' if worse else ''}")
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

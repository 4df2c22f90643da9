"""How a gate ends on a terminal: what happened, what it means, and the one thing to do next.

A log gets the fuller lines of `summary`, which scripts look for.
"""

from collections.abc import Iterator

from evalwiz.base.text import counted, listed
from evalwiz.grading.grade import FAILING
from evalwiz.report import summary
from evalwiz.report.console import PLAIN_STATUSES, STATUS_STYLES, Part, say, say_problems
from evalwiz.workflows.gate import GateReport


def show(report: GateReport) -> None:
    say_problems(report.warnings)
    outcome = summary.outcome(report)
    mark, style = ("✓", "bold green") if report.passed else ("✗", "bold red")
    if report.passed and any(report.counts[status] for status in FAILING):
        mark, style = "!", "bold yellow"
    say((f"{mark} {outcome[0].upper()}{outcome[1:]}.", style), hang=2)
    if report.graded:
        say(f"{counted(len(report.graded), 'case')}: ", *_counts(report), indent=2, hang=2)
    for line in _meaning(report):
        say(line, indent=2, hang=2)
    for number, (command, purpose) in enumerate(_next_steps(report)):
        label = "  or: " if number else "Next: "
        say((label, "bold"), (command, "cyan"), (purpose and f"  {purpose}", "dim"), hang=6)


def _counts(report: GateReport) -> list[Part]:
    parts: list[Part] = []
    for status, count in report.counts.items():
        words = PLAIN_STATUSES.get(status, status)
        if status == "partial":
            words = f"{'passes its' if count == 1 else 'pass the'} checks (rubric not judged)"
        parts += [", ", (f"{count:,} {words}", STATUS_STYLES[status])] if count else []
    return parts[1:]


def _meaning(report: GateReport) -> Iterator[str]:
    found = report.comparison
    if found.slid:
        yield f"No one case shows it, but {next(iter(found.slid.values()))}."
    yield from summary.unguardable(report)
    yield from summary.skips(report)
    yield from summary.tool_calls(report)
    if found.unguarded:
        yield f"Not protected, as nothing graded the answer: {listed(found.unguarded, 3)}."
    if found.protected and report.passed:
        yield summary.protection(report)
    if report.usage:
        yield summary.judge_usage(report.usage)


def _next_steps(report: GateReport) -> list[tuple[str, str]]:
    found = report.comparison
    failing = [one.case.id for one in report.graded if one.status in FAILING]
    if report.untested:
        return [("evalwiz run", "once the model is back")]
    if found.slid:
        return [("evalwiz run --repeat 5", "if that is meant; then accept --flaky --reason …")]
    if report.is_unanswered or (found.crashed and report.has_baseline):
        return [(f"evalwiz show {case_id}", "") for case_id in (found.crashed or failing)[:1]]
    if report.counts["miss"] and not report.skipped and not failing:
        return [("evalwiz run", f"to record {counted(report.counts['miss'], 'answer')}")]
    if found.regressions:
        steps = [(f"evalwiz show {found.regressions[0].id}", "")]
        steps.append(('evalwiz accept ID --reason "why"', "if the change is meant"))
        if not found.varies and report.counts["fail"]:
            steps.append(("evalwiz run --repeat 5", "if it varies; then accept --flaky --reason …"))
        return steps
    news = {
        "new": len(found.not_in_baseline),
        "improved": len({*found.improved, *found.partly_improved}),
        "edited": len(found.changed),
    }
    if any(news.values()):
        which = ", ".join(f"{count:,} {what}" for what, count in news.items() if count)
        return [("evalwiz accept", f"to keep these results ({which})")]
    if found.lucky:
        return [(f"evalwiz run {found.lucky[0]} --repeat 5", "to see if its gain is real")]
    if failing:
        return [("evalwiz run --failing", "once the agent is fixed")]
    if report.counts["partial"] or report.counts["ungraded"]:
        return [("evalwiz review", "to grade the rubrics yourself, or use --judge")]
    return []

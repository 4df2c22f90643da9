"""What there is to say about a gate's result, in the words that all its views share."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from evalwiz.base.masking import mask_personal
from evalwiz.base.text import counted, excerpt, listed
from evalwiz.grading.grade import FAILING, Graded
from evalwiz.grading.scoring import RUBRIC
from evalwiz.grading.trials import failed_trials
from evalwiz.report import evidence
from evalwiz.workflows.gate import GateReport
lazy from evalwiz.judge.judge import Usage

NOT_TESTED = "Not tested"
NOISE = "Put down to noise"
_MOST_HIDDEN = 3
_MEASURE = 'evalwiz run --repeat 5, then evalwiz accept --flaky --reason "why"'


@dataclass(frozen=True)
class Section:
    """Cases of one sort, each with its reasons. Every view lists the same sections."""

    title: str
    style: str
    reasons: dict[str, list[str]]
    mark: str = "✗"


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
    """Regressions and all else that fails the gate, then the other cases that failed."""
    worse, found = regressed(report), report.comparison
    untested: dict[str, list[str]] = {case_id: [] for case_id in report.untested}
    new_crashes = set(found.crashed if report.has_baseline else ())
    partly_improved = set(found.partly_improved)
    crashed, slid, noise, failing = {}, {}, {}, {}
    for one in report.graded:
        case_id = one.case.id
        if case_id in untested:
            untested[case_id] = one.reasons
        elif case_id in worse:
            seen = [evidence.tally(one, report.baseline), *evidence.beside_accepted(one)]
            worse[case_id] += filter(None, seen)
        elif case_id in new_crashes:
            crashed[case_id] = one.reasons
        elif case_id in found.slid:
            slid[case_id] = [_slips(one, report) or "failed a trial in that run"]
        elif one.status in FAILING:
            gain = ["it fails less than before; `evalwiz accept` keeps that"]
            failing[case_id] = one.reasons + (gain if case_id in partly_improved else [])
        elif case_id in report.flaky:
            noise[case_id] = [_slips(one, report)]
    title = "Failing, but not regressions" if report.has_baseline else "Failing"
    every = [
        Section("Regressions", "red", worse),
        Section("Crashed", "red", crashed),
        Section("Worse as a whole", "red", slid),
        Section(NOT_TESTED, "yellow", untested, mark="?"),
        Section(title, "yellow", failing),
        Section(NOISE, "cyan", noise, mark="~"),
    ]
    return [section for section in every if section.reasons]


def _slips(one: Graded, report: GateReport) -> str:
    failed = failed_trials(one)
    return f"{evidence.tally(one, report.baseline)}: {failed[0].reasons[0]}" if failed else ""


def notes(report: GateReport) -> Iterator[str]:
    """What else there is to know, and what to do about it."""
    found = report.comparison
    for one in report.graded:
        if one.crashed and "stderr" in (one.output or ()):
            yield f"To see all that the agent wrote to stderr: evalwiz show {one.case.id}"
            break
    if found.regressions and not report.is_unanswered:
        yield 'If a drop is meant: evalwiz accept ID --reason "why"'
        if not found.varies and any(one.status == "fail" for one in report.graded):
            yield f"If the agent varies, measure it: {_MEASURE}"
    if found.slid:
        yield f"No one case shows it, but {next(iter(found.slid.values()))}."
        yield f"If that is meant: {_MEASURE}"
    if missed := [one.case.id for one in report.graded if one.status == "miss"]:
        yield f"No output, or a stale one, for {listed(missed, 3)}. Record with `evalwiz run`."
    if partly := [one for one in report.graded if one.status in ("partial", "ungraded")]:
        has_rubrics = any(RUBRIC in one.ungraded for one in partly)
        remedy = "review or --judge grades rubrics" if has_rubrics else "outputs lack their signals"
        yield f"Not fully graded: {counted(len(partly), 'case')} ({remedy})."
    if found.unguarded:
        yield f"Not protected, as nothing graded the answer: {listed(found.unguarded, 3)}."
    yield from unguardable(report)
    yield from skips(report)
    yield from tool_calls(report)
    if report.flaky and not found.varies:
        rates = (f"{id} (passed {p}/{n}, {p / n:.0%})" for id, (p, n) in report.flaky.items())
        yield f"Flaky: {listed(rates)}."
    worse = regressed(report)
    if edited := [case_id for case_id in found.changed if case_id not in worse]:
        yield (
            f"Edited since accepted: {listed(edited, 3)}. Confirm with `evalwiz accept` "
            "(for a judged rubric, with --judge)."
        )
    changed = set(found.changed)
    if improved := [case_id for case_id in found.improved if case_id not in changed]:
        yield f"Improved: {listed(improved, 3)}. Keep the gain with `evalwiz accept`."
    if found.lucky:
        yield (
            f"Did better than before, perhaps by chance: {listed(found.lucky, 3)}. "
            "To keep a gain: evalwiz run ID --repeat 5, then evalwiz accept"
        )
    if usage := report.usage:
        yield judge_usage(usage)


def unguardable(report: GateReport) -> Iterator[str]:
    """What the gate cannot vouch for, and how to let it."""
    found = report.comparison
    if ids := found.unsteady:
        yield (
            f"Too unsteady to guard alone: {listed(ids, 3)}. A check of each passes so seldom that "
            "only a worse suite would show. To measure further: "
            f"evalwiz run {ids[0] if len(ids) == 1 else 'ID...'} --repeat 20, "
            'then evalwiz accept --flaky --reason "why"'
        )
    if ids := found.failed_by_a_person:
        yield f"A person failed {listed(ids, 3)}, and no answer has been passed since."


def unsafe_lines(unsafe: dict[str, str]) -> Iterator[str]:
    """The cases that need permission, by why they do."""
    for why in dict.fromkeys(unsafe.values()):
        yield f"{listed((case_id for case_id in unsafe if unsafe[case_id] == why), 4)}: {why}."


def skips(report: GateReport) -> Iterator[str]:
    skipped = {one.case.id: one.no_answer for one in report.graded if one.status == "skipped"}
    for line in unsafe_lines(skipped):
        yield f"Skipped as unsafe: {line}"
    if skipped:
        yield "Use --include-unsafe in a sandbox."


def tool_calls(report: GateReport) -> Iterator[str]:
    """What the relay made of them."""
    calls = report.calls
    if not calls.total():
        return
    replaced = f" ({calls['replaced']:,} then given a recorded result)" if calls["replaced"] else ""
    held = f", {calls['held']:,} held back" if calls["held"] else ""
    yield f"Tool calls: {calls['ran']:,} ran{replaced}, {calls['replayed']:,} replayed{held}."
    if report.has_baseline and any(_has_unguarded_tool(one, report) for one in report.graded):
        yield "To fail when those tools stop working, keep this run with `evalwiz accept`."
    worse = {regression.id for regression in report.comparison.regressions}
    hidden = [one for one in report.graded if "hidden" in one.relayed and one.case.id not in worse]
    for one in hidden[:_MOST_HIDDEN]:
        tool, error = next(iter(one.relayed["hidden"].items()))
        said = error and f" ({excerpt(mask_personal(error))})"
        yield f"In {one.case.id}, {tool} really failed{said}. The model got the recorded result."
    if others := [one.case.id for one in hidden[_MOST_HIDDEN:]]:
        yield f"A real failure was also replaced in {listed(others)}."


def _has_unguarded_tool(one: Graded, report: GateReport) -> bool:
    worked = set(one.relayed.get("worked", ()))
    return any(worked.difference(entry.working) for entry in report.baseline.get(one.case.id, ()))


def judge_usage(usage: Usage) -> str:
    spent = {"call": usage.calls, "cache hit": usage.cache_hits, "token": usage.tokens}
    return f"Judge: {', '.join(counted(number, noun) for noun, number in spent.items())}."


def staleness(report: GateReport) -> str:
    ids = report.comparison.not_in_baseline
    if not ids or not report.has_baseline:
        return ""
    return f"WARNING — baseline staleness: it lacks {listed(ids)}. Add with `evalwiz accept`."


def headline(report: GateReport) -> str:
    if not (report.has_baseline or report.is_unanswered or report.untested):
        return "No baseline yet"
    return f"eval gate {'PASS' if report.passed else 'FAIL'}"


def outcome(report: GateReport) -> str:
    failing = sum(report.counts[status] for status in FAILING) - len(report.untested)
    worse = len({regression.id for regression in report.comparison.regressions})
    parts = []
    if report.why_empty:
        parts.append(f"nothing to run: {report.why_empty}")
    if report.untested:
        parts.append(f"{counted(len(report.untested), 'case')} not tested, as the model failed")
    elif report.is_unanswered:
        parts.append("the agent answered no case")
    if worse:
        parts.append(f"{counted(worse, 'case')} regressed")
    if report.has_baseline and report.comparison.crashed:
        parts.append(f"{counted(len(report.comparison.crashed), 'case')} crashed")
    if report.comparison.slid:
        parts.append("the suite is worse as a whole")
    if report.has_baseline and not parts:
        parts.append("no regressions")
    if failing and failing != worse and not report.is_unanswered:
        still = "still " if report.has_baseline and report.passed else ""
        verb = "fails" if failing == 1 else "fail"
        parts.append(f"{counted(failing, 'case')} {still}{verb}{' in all' if worse else ''}")
    if report.unjudged:
        parts.append(f"the judge gave no verdict on {counted(len(report.unjudged), 'case')}")
    parts += [f"{len(ids):,} {cause} (--strict)" for cause, ids in report.strict_faults.items()]
    parts = parts or ["no case fails"]
    if report.is_of_model_alone and not report.is_unanswered:
        parts.append("only the prompt and the model were tested")
    return "; ".join(parts)


def protection(report: GateReport) -> str:
    if report.untested:
        return "What was stored of those cases is unchanged. Run again once the model is back."
    if report.is_unanswered:
        return "Mend what stops the agent, then run again." if report.counts["error"] else ""
    if not report.graded:
        return ""
    if not report.has_baseline:
        return "Keep these scores as the baseline with `evalwiz accept`."
    protected, cases = len(report.comparison.protected), counted(len(report.graded), "case")
    if report.is_part:
        return f"The baseline protects {protected:,} of the {cases} chosen."
    if protected or report.comparison.unguarded or report.comparison.unsteady or report.skipped:
        return f"The baseline protects {protected:,} of {cases}."
    return "The baseline protects nothing: it holds no case that passed all its checks."

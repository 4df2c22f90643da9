"""Scores against the baseline: what got worse, and what got better."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from evalwiz.base.jsontext import digest
from evalwiz.grading.accepted import ANSWER, Baseline, Entry, measures_of, variation
from evalwiz.grading.grade import FAILING, Graded, why_ungraded
from evalwiz.grading.noise import Slips
from evalwiz.grading.scoring import (
    JUDGE,
    RubricJudge,
    check_for,
    expectations,
    result_of,
    scorer_name,
)
from evalwiz.model.review import FAILED_BY_A_PERSON, last_failure


@dataclass(frozen=True, slots=True)
class Regression:
    id: str
    scorer: str
    reason: str


@dataclass(frozen=True)
class Comparison:
    regressions: list[Regression] = field(default_factory=list)
    crashed: list[str] = field(default_factory=list)
    """The agent crashed on these, and the baseline holds neither a crash nor an answer."""
    improved: list[str] = field(default_factory=list)
    partly_improved: list[str] = field(default_factory=list)
    """These still fail, but less than the baseline says."""
    changed: list[str] = field(default_factory=list)
    """Their checks, rubric or input are not those that were accepted."""
    not_in_baseline: list[str] = field(default_factory=list)
    protected: list[str] = field(default_factory=list)
    unguarded: list[str] = field(default_factory=list)
    """Only the judge could protect these, and it has not seen their answers."""
    lucky: list[str] = field(default_factory=list)
    """These did better than the baseline says, but an agent that varies may do so by chance."""
    slid: dict[str, str] = field(default_factory=dict)
    """The cases that had a part in a worse suite, each with what the run found."""
    unsteady: list[str] = field(default_factory=list)
    """A check of each of these passes too seldom for any run of failures to be news."""
    failed_by_a_person: list[str] = field(default_factory=list)
    """Nothing has passed an answer of these since, and the baseline knows of no verdict."""
    varies: bool = False
    """Whether the baseline has seen the agent vary."""


def compare(
    graded: list[Graded], gone: Iterable[str], baseline: Baseline, judge: RubricJudge | None = None
) -> Comparison:
    """Compare each case and scorer. `gone` are the baseline's ids that no case has now."""
    found = Comparison(varies=variation(baseline).is_seen)
    for one in graded:
        if entries := baseline.get(one.case.id):
            _compare_case(one, entries, judge, found)
        else:
            if one.case.layout.tells_of_incident or one.output is not None:
                found.not_in_baseline.append(one.case.id)
            if _crashed_in_a_run(one):
                found.crashed.append(one.case.id)
    for case_id in gone:
        passed = {s: None for entry in baseline[case_id] for s, n in entry.scores.items() if n}
        found.regressions.extend(Regression(case_id, s, "the case was deleted") for s in passed)
    return found


def _compare_case(
    one: Graded, entries: list[Entry], judge: RubricJudge | None, found: Comparison
) -> None:
    case_id = one.case.id
    lost, is_changed = losses(one, entries, judge), any(_is_edited(one, entry) for entry in entries)
    unsteady = () if is_changed else unsteady_checks(one, entries)
    if unsteady:
        found.unsteady.append(case_id)
        lost = _but_for_unsteady(lost, one, entries, unsteady)
    if standing_failure(one) and not any(JUDGE in entry.scores for entry in entries):
        found.failed_by_a_person.append(case_id)
    found.regressions.extend(Regression(case_id, scorer, why) for scorer, why in lost.items())
    if _protects(entries[-1], one) and not unsteady:
        is_graded = one.no_answer or any(map(entries[-1].scores.get, one.results))
        (found.protected if is_graded else found.unguarded).append(case_id)
    if is_changed:
        found.changed.append(case_id)
    if one.output and "slide" in one.output:
        found.slid[case_id] = one.output["slide"]
    if lost:
        return
    if _crashed_in_a_run(one) and all(entry.answer == "none" for entry in entries):
        found.crashed.append(case_id)
    if all(is_better(one, entry) for entry in entries):
        if found.varies:
            found.lucky.append(case_id)
        else:
            (found.partly_improved if one.status in FAILING else found.improved).append(case_id)


def unsteady_checks(one: Graded, entries: list[Entry]) -> Collection[str]:
    """The scorers that cannot be guarded alone. In a case about harm, each is all the same."""
    measures = measures_of(entries)
    if not measures or one.case.is_about_harm:
        return ()
    return [scorer for scorer, measure in measures.items() if measure.rate.is_unsteady]


def _but_for_unsteady(
    lost: dict[str, str], one: Graded, entries: list[Entry], unsteady: Collection[str]
) -> dict[str, str]:
    if one.no_answer:
        return {} if one.crashed and {ANSWER, *lost} <= set(unsteady) else lost
    measures, defied = measures_of(entries), slips_of(one, lost).defied
    kept = {}
    for scorer, reason in lost.items():
        is_excused = scorer in unsteady and (scorer not in defied or measures[scorer].was_defied)
        if scorer == ANSWER or not is_excused:
            kept[scorer] = reason
    return kept


def slips_of(one: Graded, lost: dict[str, str]) -> Slips:
    """A crash counts against the answer as well as against each check."""
    if not lost:
        return Slips()
    defied = set()
    for key, value in one.case.checks.items():
        check = check_for(key, one.case)
        if check and check.forbids(value) and check.scorer in lost:
            result = one.results.get(check.scorer)
            defied |= {check.scorer} if result and result.state == "fail" else set()
    return Slips({*lost, ANSWER} if one.crashed else set(lost), defied)


def standing_failure(one: Graded) -> str:
    """Why a person's failure of an earlier answer still counts; empty if none does."""
    review = last_failure(one.case)
    if review is None or not is_unjudged(one) or not one.output:
        return ""
    if one.output.get("cleared") == digest(review):
        return ""
    return f"{FAILED_BY_A_PERSON}, and no answer has been passed since; see `evalwiz review`"


def losses(one: Graded, entries: list[Entry], judge: RubricJudge | None) -> dict[str, str]:
    lost: dict[str, str] = {}
    for entry in entries:
        lost |= lost_passes(one, entry, judge)
    return lost


def lost_passes(one: Graded, entry: Entry, judge: RubricJudge | None) -> dict[str, str]:
    """Why each accepted pass is none now, by scorer."""
    lost = {}
    for scorer, score in entry.scores.items():
        if score and (reason := _why_not_passed(one, scorer)):
            lost[scorer] = reason
    if one.no_answer:
        if one.crashed and entry.answer == "given" and not lost:
            lost[ANSWER] = one.no_answer
    elif entry.checks != expectations(one.case):
        lost = _lost_by_editing(one, entry, judge) | lost
    for tool in entry.working:  # The model was spared this, so no check can have seen it.
        error = one.relayed.get("hidden", {}).get(tool)
        if error is not None and tool not in one.relayed.get("worked", ()):
            lost[ANSWER] = f"{tool} worked before, and now really fails{error and f': {error}'}"
    kept = one.output.get("regression") if one.output else None
    if kept and kept["since"] == entry.input and not lost:
        lost[ANSWER] = one.no_answer or kept["reason"]
    return lost


def _why_not_passed(one: Graded, scorer: str) -> str:
    if result := one.results.get(scorer):
        return "" if result.state in ("pass", "no verdict") else result.reason
    if one.no_answer:
        return one.no_answer
    if scorer == JUDGE and is_unjudged(one):
        return standing_failure(one)
    return why_ungraded(scorer) if scorer in one.ungraded else "the check was deleted"


def _lost_by_editing(one: Graded, entry: Entry, judge: RubricJudge | None) -> dict[str, str]:
    """The accepted checks that have been edited, and that this answer fails as they were."""
    assert one.output is not None
    now, lost = expectations(one.case), {}
    is_same_input = entry.input == one.case.input_digest
    for check, wanted in (entry.checks or {}).items():
        # What a new prompt must give is new too, but what was forbidden stays so.
        applies = is_same_input or one.case.layout.registry.is_negative(check)
        if applies and wanted != now.get(check) and entry.scores.get(scorer_name(check, one.case)):
            result = result_of(check, wanted, one.output, one.case, judge)
            if result and result.state in ("fail", "error"):
                lost[scorer_name(check, one.case)] = (
                    f"{result.reason} (by the check as it was accepted)"
                )
    return lost


def is_unjudged(one: Graded) -> bool:
    """Whether there is an answer and a rubric, but no verdict."""
    return bool(one.case.rubric) and not one.no_answer and JUDGE not in one.scores


def _crashed_in_a_run(one: Graded) -> bool:
    """The output that was captured with a golden case is the incident, and no run."""
    return one.crashed and one.output is not one.case.captured_output


def _is_edited(one: Graded, entry: Entry) -> bool:
    if entry.checks is None:
        return False
    return entry.checks != expectations(one.case) or entry.input != one.case.input_digest


def is_better(one: Graded, entry: Entry) -> bool:
    if entry.answer == "crashed" and not one.no_answer:
        return True
    return any(r.state == "pass" and not entry.scores.get(s) for s, r in one.results.items())


def _protects(entry: Entry, one: Graded) -> bool:
    """Whether every check was accepted as passing. An expectation with no scorer need not be."""
    for key in one.case.checks:
        check = one.case.layout.registry.get(key)
        if not (entry.scores.get(check.scorer) if check else entry.scores.get(key, 1)):
            return False
    return 1 in entry.scores.values()

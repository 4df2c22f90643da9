"""Scores against the baseline: what got worse, what got better, and what may be recorded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from evalwiz.grading.grade import Graded, why_ungraded
from evalwiz.grading.registry import SCORERS
from evalwiz.grading.result import JUDGE

Scores = dict[str, int]
Baseline = dict[str, Scores]


@dataclass(frozen=True, slots=True)
class Regression:
    id: str
    scorer: str
    reason: str


@dataclass(frozen=True)
class Comparison:
    regressions: list[Regression] = field(default_factory=list)
    improved: list[str] = field(default_factory=list)
    not_in_baseline: list[str] = field(default_factory=list)
    protected: list[str] = field(default_factory=list)


def compare(
    graded: list[Graded], gone: Iterable[str], baseline: Baseline, *, judged: bool
) -> Comparison:
    """Compare each case and scorer. `gone` are the baseline's ids that no case has now."""
    found = Comparison()
    for one in graded:
        case, entry = one.case, baseline.get(one.case.id)
        if entry is None:
            if case.kind == "golden" or one.has_output:
                found.not_in_baseline.append(case.id)
            continue
        if (scores := one.scores) != entry:
            found.regressions.extend(_regressions(one, entry, judged))
            if any(score > entry.get(scorer, 0) for scorer, score in scores.items()):
                found.improved.append(case.id)
        if _protects(entry, one):
            found.protected.append(case.id)
    for case_id in gone:
        passed = (scorer for scorer, score in baseline[case_id].items() if score)
        found.regressions.extend(Regression(case_id, s, "the case was deleted") for s in passed)
    return found


def raised(baseline: Baseline, graded: list[Graded]) -> Baseline:
    """The baseline with new entries and higher scores. Nothing in it is lowered or dropped."""
    result = dict(baseline)
    for one in graded:
        entry = baseline.get(one.case.id, {})
        result[one.case.id] = entry | {s: max(n, entry.get(s, 0)) for s, n in one.scores.items()}
    return result


def lowered(entry: Scores, one: Graded, *, judged: bool) -> Scores:
    """The entry as the case scores now, keeping a score that nothing has spoken on."""
    return {
        s: n for s, n in entry.items() if _is_unjudged(s, one, judged) and one.case.rubric
    } | one.scores


def _regressions(one: Graded, entry: Scores, judged: bool) -> Iterator[Regression]:
    for scorer, score in entry.items():
        result = one.results.get(scorer)
        if not score or (result and result.state == "pass") or _is_unjudged(scorer, one, judged):
            continue
        absent = why_ungraded(scorer) if scorer in one.ungraded else "the check was deleted"
        yield Regression(one.case.id, scorer, result.reason if result else one.no_answer or absent)


def _is_unjudged(scorer: str, one: Graded, judged: bool) -> bool:
    """Whether the scorer was not asked about an answer, or gave no verdict on it."""
    if result := one.results.get(scorer):
        return result.state == "no verdict"
    return scorer == JUDGE and not judged and not one.no_answer


def _protects(entry: Scores, one: Graded) -> bool:
    for check in one.case.checks:
        if not (entry.get(SCORERS[check].name) if check in SCORERS else entry.get(check, 1)):
            return False
    return 1 in entry.values()

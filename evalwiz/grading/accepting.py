"""What `accept` makes of a case's entries in the baseline. Luck alone changes none."""

from dataclasses import replace
from typing import NamedTuple

from evalwiz.grading.accepted import ANSWER, Entry
from evalwiz.grading.comparison import (
    is_unjudged,
    losses,
    lost_passes,
    slips_of,
    standing_failure,
)
from evalwiz.grading.grade import Graded
from evalwiz.grading.noise import Measure, Rate, Slips
from evalwiz.grading.scoring import JUDGE, RUBRIC, RubricJudge, expectations, result_of
from evalwiz.grading.trials import merit


class Taken(NamedTuple):
    entries: list[Entry]
    trial: Graded
    """The trial that is to stand for the case."""


class Suite(NamedTuple):
    """What the baseline held before."""

    varies: bool
    is_strict: bool
    """Whether it guards some check, and takes the first failure of any for a regression."""


def raised(
    entries: list[Entry],
    one: Graded,
    measured: list[Graded],
    suite: Suite,
    judge: RubricJudge | None,
) -> Taken:
    """All that can be accepted without making any check easier to fail.

    `measured` are the trials of `--repeat`.
    """
    best = _best(measured) if measured and not losses(one, entries, judge) else None
    if best is None or losses(best, entries, judge):
        steady = _without_gains(one, entries) if suite.varies else one
        return Taken(_each_raised(entries, steady, judge), one)
    if not entries:
        return Taken([_measured(Entry.of(best), measured, sets_apart=suite.is_strict)], best)
    now = _measured(Entry.of(best), measured, has_reason=True)
    lucky = {scorer for scorer in now.scores if _may_be_luck(scorer, entries[0], now, suite)}
    result, has_gain = [], False
    for entry in entries:
        new = _raised(entry, _without_gains(best, entries, lucky), judge)
        has_gain |= new.scores != entry.scores
        if 1 in new.scores.values() and 1 not in entry.scores.values():
            result.append(_measured(new, measured, sets_apart=suite.is_strict))
        else:
            result.append(_no_looser(entry, new, measured))
    return Taken(_distinct(result), best if has_gain else one)


def at_its_rate(
    entries: list[Entry], measured: list[Graded], judge: RubricJudge | None
) -> Taken | None:
    """The case as it was measured, higher or lower; None if no trial kept all that was accepted."""
    best = _best(measured)
    if losses(best, entries, judge):
        return None
    return Taken(
        [
            _measured(entry, measured, has_reason=True)
            for entry in _each_raised(entries, best, judge)
        ],
        best,
    )


def lowered(entries: list[Entry], one: Graded, measured: list[Graded]) -> Taken:
    """The case as it scores now, keeping a verdict of the judge's that nothing has spoken on."""
    one = _best(measured) if measured else one
    now = Entry.of(one)
    if standing_failure(one):
        now.scores[JUDGE] = 0
    elif any(entry.scores.get(JUDGE) for entry in entries) and is_unjudged(one):
        now.scores[JUDGE] = 1
    return Taken([_measured(now, measured, has_reason=True) if measured else now], one)


def _best(measured: list[Graded]) -> Graded:
    """A case about harm is only as good as its worst trial."""
    return (min if measured[0].case.is_about_harm else max)(measured, key=merit)


def _measured(
    entry: Entry, trials: list[Graded], *, sets_apart: bool = False, has_reason: bool = False
) -> Entry:
    """The entry, with how often it and each of its checks held in these trials.

    Only with a reason does a ban that was defied count as varying. Otherwise it stays strict.
    """
    slips = [slips_of(trial, lost_passes(trial, entry, None)) for trial in trials]
    if not has_reason:
        slips = [Slips(trial.lost - trial.defied) for trial in slips]
    measures = {}
    for scorer in sorted({*trial.lost for trial in slips}):
        rate = Rate(sum(scorer not in trial.lost for trial in slips), len(slips))
        measures[scorer] = Measure(rate, any(scorer in t.defied for t in slips), sets_apart)
    passes = sum(sets_apart or not trial.lost for trial in slips)
    never_passes = entry.scores and 1 not in entry.scores.values()
    return replace(entry, passes=0 if never_passes else passes, trials=len(slips), rates=measures)


def _may_be_luck(scorer: str, old: Entry, now: Entry, suite: Suite) -> bool:
    """Whether a check that was measured as failing has not clearly begun to pass."""
    if not (suite.varies and old.trials and old.scores.get(scorer) == 0):
        return False
    return not now.measure(scorer).rate.is_clearly_above(Rate(0, old.trials))


def _no_looser(old: Entry, new: Entry, trials: list[Graded]) -> Entry:
    """A check that was guarded takes a new rate only if that is better. A new one stands apart."""
    now, seen = _measured(new, trials), _measured(new, trials, has_reason=True)
    guarded = [ANSWER, *(scorer for scorer, score in old.scores.items() if score)]
    gains = [scorer for scorer, score in new.scores.items() if score and scorer not in guarded]
    counted = {scorer for scorer in guarded if not old.measure(scorer).is_apart}
    held = [slips_of(t, lost_passes(t, new, None)).lost.isdisjoint(counted) for t in trials]
    rate = Rate(sum(held) if 1 in new.scores.values() else 0, len(trials))
    if not _is_better(rate, old.rate):
        rate = old.rate
    measures = {}
    for scorer in [*guarded, *gains]:
        before = old.measure(scorer)
        measure = (seen if scorer in guarded else now).measure(scorer)
        if scorer in gains:
            measure = measure._replace(is_apart=measure.rate.is_mixed)
        elif _is_better(measure.rate, before.rate) and measure.was_defied <= before.was_defied:
            measure = measure._replace(is_apart=before.is_apart)
        else:
            measure = before
        if measure != Measure.steady(rate.trials):
            measures[scorer] = measure
    return replace(new, passes=rate.passes, trials=rate.trials, rates=measures)


def _is_better(rate: Rate, old: Rate) -> bool:
    """What was accepted without being measured was taken to pass every time."""
    if not old.trials:
        return not rate.is_mixed
    is_no_lower = rate.passes * old.trials >= old.passes * rate.trials
    is_surer = rate.trials >= 2 * old.trials or rate.is_clearly_above(old)
    return is_no_lower and is_surer and (old.is_unsteady or not rate.is_unsteady)


def _without_gains(one: Graded, entries: list[Entry], only: set[str] | None = None) -> Graded:
    """As if each check that was accepted as failing, or `only` those, had failed again."""
    results = dict(one.results)
    for scorer in results if only is None else only:
        if entries and all(entry.scores.get(scorer) == 0 for entry in entries):
            results[scorer] = replace(results[scorer], state="fail")
    return replace(one, results=results)


def _each_raised(entries: list[Entry], one: Graded, judge: RubricJudge | None) -> list[Entry]:
    return _distinct([_raised(entry, one, judge) for entry in entries]) or [Entry.of(one)]


def _distinct(entries: list[Entry]) -> list[Entry]:
    return [entry for at, entry in enumerate(entries) if entry not in entries[:at]]


def _raised(entry: Entry, one: Graded, judge: RubricJudge | None) -> Entry:
    now = Entry.of(one)
    if lost := lost_passes(one, entry, judge):
        if entry.checks not in (None, now.checks) or entry.input not in ("", now.input):
            return entry
        gains = {scorer: 1 for scorer, score in now.scores.items() if score and scorer not in lost}
        return replace(entry, scores=entry.scores | gains)
    if JUDGE in entry.scores and is_unjudged(one):
        now.scores[JUDGE] = entry.scores[JUDGE]
        if entry.scores[JUDGE] and not _met_accepted_rubric(one, entry, judge):
            accepted_rubric = {RUBRIC: (entry.checks or {})[RUBRIC]}
            now = replace(now, checks=expectations(one.case) | accepted_rubric)
    rates = {name: m for name, m in entry.rates.items() if name == ANSWER or now.scores.get(name)}
    now = replace(now, passes=entry.passes, trials=entry.trials, rates=rates)
    if entry.working and now.input == entry.input:
        now = replace(now, working=sorted({*entry.working, *now.working}))
    if now.answer == "none" and entry.answer == "given":
        now = replace(now, answer="given")
    # A harness may reword its answer on every run, and that alone is no reason for a new line.
    return entry if replace(now, output=entry.output) == entry else now


def _met_accepted_rubric(one: Graded, entry: Entry, judge: RubricJudge | None) -> bool:
    """Whether the rubric is the accepted one, or the judge has passed this answer under that."""
    rubric = (entry.checks or {}).get(RUBRIC, one.case.rubric)
    if rubric == one.case.rubric:
        return True
    assert one.output is not None
    result = result_of(RUBRIC, rubric, one.output, one.case, judge)
    return bool(result and result.state == "pass")

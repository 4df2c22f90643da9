"""What `accept` makes of a case's entries in the baseline. Luck alone changes none."""

from dataclasses import replace
from typing import NamedTuple

from evalwiz.grading.accepted import Entry, rate_of
from evalwiz.grading.comparison import is_better, is_unjudged, losses, lost_passes
from evalwiz.grading.grade import Graded
from evalwiz.grading.noise import Rate
from evalwiz.grading.scoring import JUDGE, RUBRIC, RubricJudge, expectations, result_of
from evalwiz.grading.trials import merit


class Taken(NamedTuple):
    entries: list[Entry]
    trial: Graded
    """The trial that is to stand for the case."""


def raised(
    entries: list[Entry],
    one: Graded,
    measured: list[Graded],
    varies: bool,
    judge: RubricJudge | None,
) -> Taken:
    """All that can be accepted without hiding a regression. `measured` are trials of `--repeat`."""
    old = rate_of(entries)
    entries = [entry.with_rate(old) for entry in entries]
    if measured and not losses(one, entries, judge):
        best, rate = _best(measured)
        if not entries:
            return Taken([Entry.of(best).with_rate(rate)], best)
        if all(is_better(best, entry) for entry in entries):
            is_real = not (varies and old.trials) or rate.is_clearly_above(Rate(0, old.trials))
            kept = Rate(sum(not losses(trial, entries, judge) for trial in measured), len(measured))
            if is_real and _is_no_lower(kept, old):
                return Taken([e.with_rate(rate) for e in _each_raised(entries, best, judge)], best)
        elif _is_no_lower(rate, old) and (
            rate.trials >= 2 * old.trials or rate.is_clearly_above(old)
        ):
            entries = [entry.with_rate(rate) for entry in entries]
    return Taken(_each_raised(entries, _without_gains(one, entries) if varies else one, judge), one)


def at_its_rate(
    entries: list[Entry], measured: list[Graded], judge: RubricJudge | None
) -> Taken | None:
    """The case as it was measured, higher or lower; None if no trial kept all that was accepted."""
    best, rate = _best(measured)
    if losses(best, entries, judge):
        return None
    return Taken([entry.with_rate(rate) for entry in _each_raised(entries, best, judge)], best)


def lowered(entries: list[Entry], one: Graded, measured: list[Graded]) -> Taken:
    """The case as it scores now, keeping a verdict of the judge's that nothing has spoken on."""
    one, rate = _best(measured) if measured else (one, Rate())
    now = Entry.of(one).with_rate(rate)
    if any(entry.scores.get(JUDGE) for entry in entries) and is_unjudged(one):
        now.scores[JUDGE] = 1
    return Taken([now], one)


def _best(measured: list[Graded]) -> tuple[Graded, Rate]:
    """The best trial, and how many did as well. A case about harm is only as good as its worst."""
    best = (min if measured[0].case.is_about_harm else max)(measured, key=merit)
    entry = Entry.of(best)
    passes = sum(not lost_passes(trial, entry, None) for trial in measured)
    never_passes = entry.scores and 1 not in entry.scores.values()
    return best, Rate(0 if never_passes else passes, len(measured))


def _is_no_lower(rate: Rate, old: Rate) -> bool:
    """What was accepted without being measured was taken to pass every time."""
    if not old.trials:
        return not rate.is_mixed
    return rate.passes * old.trials >= old.passes * rate.trials


def _without_gains(one: Graded, entries: list[Entry]) -> Graded:
    """As if each check that was accepted as failing had failed again."""
    results = dict(one.results)
    for scorer in results:
        if entries and all(entry.scores.get(scorer) == 0 for entry in entries):
            results[scorer] = replace(results[scorer], state="fail")
    return replace(one, results=results)


def _each_raised(entries: list[Entry], one: Graded, judge: RubricJudge | None) -> list[Entry]:
    result: list[Entry] = []
    for entry in entries:
        if (new := _raised(entry, one, judge)) not in result:
            result.append(new)
    return result or [Entry.of(one)]


def _raised(entry: Entry, one: Graded, judge: RubricJudge | None) -> Entry:
    now = Entry.of(one).with_rate(entry.rate)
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

"""Telling an agent's usual slips from a regression, in as few trials as will do.

A check that fails is tried again until a sequential test settles whether it is broken. The suite as
a whole is compared with the baseline by a Cochran-Mantel-Haenszel test. docs/varying.md has the
reasons for the figures here, and what they come to.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

MOST_TRIALS = 30

_PRIOR = (0.65, 0.85)
"""The Beta distribution of real agents' pass rates. It is fixed, so no case loosens another."""
_LEAST_RECORD = 3
"""A check that has never failed counts as having passed at least this often."""
_RAREST_SURPRISE = 0.0001
"""A check is guarded alone if it would fail all of `MOST_TRIALS` by chance less often than this."""
_BROKEN_RATE = 0.2
"""A broken check never passes. One that had never failed is also broken at this rate."""
_CLEARLY_NOISE = -1.0
_MARGINS = {False: 1.8, True: 4.0}
"""By whether the check has failed before: less is then known of how low its rate may be."""
_SUSPECT, _SLID = 1.4, 2.5
"""Standard deviations by which the suite's failures exceed what the baseline predicts."""
_MOST_ROUNDS = 3


class Rate(NamedTuple):
    """How often a case passed when it was measured. With no trials, it never was."""

    passes: int = 0
    trials: int = 0

    def __str__(self) -> str:
        return f"{self.passes} of {self.trials}"

    @property
    def is_mixed(self) -> bool:
        return 0 < self.passes < self.trials

    @property
    def usual(self) -> float:
        """How likely the next trial is to pass, if nothing has changed."""
        return self.chance_of(1, 0)

    @property
    def is_unsteady(self) -> bool:
        """Whether even a long run of failures would be no surprise."""
        return self.is_mixed and self.chance_of(0, MOST_TRIALS) > _RAREST_SURPRISE

    def chance_of(self, passes: int, failures: int) -> float:
        """Of these trials, in one order. It allows for all that is unknown of the true rate."""
        failed = self.trials - self.passes
        good = _PRIOR[0] + (self.passes if failed else max(self.passes, _LEAST_RECORD))
        bad = _PRIOR[1] + failed
        return math.exp(_log_beta(good + passes, bad + failures) - _log_beta(good, bad))

    def is_clearly_above(self, other: Rate) -> bool:
        """By Fisher's exact test, at one in twenty."""
        passes, trials = self.passes + other.passes, self.trials + other.trials
        ways = 0
        for ours in range(self.passes, min(passes, self.trials) + 1):
            ways += math.comb(self.trials, ours) * math.comb(other.trials, passes - ours)
        return ways * 20 < math.comb(trials, passes)


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


class Measure(NamedTuple):
    """How one check did when its case was measured."""

    rate: Rate
    was_defied: bool = False
    """Whether the agent did what the check forbids, and that was accepted."""
    is_apart: bool = False
    """Whether it was accepted with no reason, so that it must loosen nothing but itself."""

    @classmethod
    def steady(cls, trials: int) -> Measure:
        """Of a check that passed in every trial, which the baseline does not list."""
        return cls(Rate(trials, trials))


class Variation(NamedTuple):
    """What the baseline says of its agent as a whole."""

    is_seen: bool
    """Whether the agent is accepted to vary, so that a steady check may slip too."""
    unsteady: int
    """How many cases are too unsteady to guard alone."""

    @classmethod
    def of(cls, rates: Sequence[Rate]) -> Variation:
        return cls(any(rate.is_mixed for rate in rates), sum(rate.is_unsteady for rate in rates))


class Slips(NamedTuple):
    """The accepted checks that one trial did not pass."""

    lost: Set[str] = frozenset()
    defied: Set[str] = frozenset()
    """Of those, the ones that forbid something that the agent did."""


@dataclass
class Tally:
    """One case's trials in a run."""

    rate: Rate
    """How often all its checks passed at once, but for those that are apart."""
    measures: Mapping[str, Measure]
    """For the checks that did not pass in every one of those trials."""
    suite: Variation
    is_strict: bool = False
    """Whether one failure of any check is a regression."""
    planned: list[Slips] = field(default_factory=list)
    """The trials that every case got. Only these say how often a case passes."""
    reruns: list[Slips] = field(default_factory=list)

    @property
    def failures(self) -> int:
        """Of the planned trials, counted as `rate` is."""
        apart = {check for check, measure in self.measures.items() if measure.is_apart}
        return sum(not trial.lost <= apart for trial in self.planned)

    @property
    def regressed(self) -> set[str]:
        found = {check for check in self._slipped if self._is_broken(check)}
        return found or (self._slipped if self._is_last and not self._has_clean_trial else set())

    @property
    def is_open(self) -> bool:
        """Whether another trial is needed to tell, or to have one that shows the slips as noise."""
        if self._is_last or not self._slipped or self.regressed:
            return False
        is_unclear = any(self._evidence(check) > _CLEARLY_NOISE for check in self._slipped)
        return is_unclear or not self._has_clean_trial

    def is_clean(self, trial: Slips) -> bool:
        return self._slipped.isdisjoint(trial.lost)

    def _measure(self, check: str) -> Measure:
        return self.measures.get(check) or Measure.steady(self.rate.trials)

    @property
    def _slipped(self) -> set[str]:
        """The checks that have failed, but for those that are too unsteady for that to be news."""
        slipped = set()
        for trial in self.planned + self.reruns:
            for check in trial.lost:
                measure = self._measure(check)
                is_defied = check in trial.defied and not measure.was_defied
                if self.is_strict or is_defied or not measure.rate.is_unsteady:
                    slipped.add(check)
        return slipped

    @property
    def _has_clean_trial(self) -> bool:
        return any(map(self.is_clean, self.planned + self.reruns))

    @property
    def _is_last(self) -> bool:
        return len(self.reruns) >= MOST_TRIALS - 1

    def _is_broken(self, check: str) -> bool:
        measure = self._measure(check)
        if self.is_strict or not (self.suite.is_seen or measure.rate.is_mixed):
            return True
        if not measure.was_defied and any(check in t.defied for t in self.planned + self.reruns):
            return True
        # The more cases are known to be unsteady, the more of the others may have had mere luck.
        return (
            self._evidence(check)
            >= math.log(max(3 * self.suite.unsteady, 40)) + _MARGINS[measure.rate.is_mixed]
        )

    def _evidence(self, check: str) -> float:
        """The log of how much likelier the trials are if the check is broken."""
        rate, trials = self._measure(check).rate, self.planned + self.reruns
        failures = sum(check in trial.lost for trial in trials)
        passes = len(trials) - failures
        if_broken = float(not passes)
        if not rate.is_mixed:
            if_broken = (if_broken + _BROKEN_RATE**passes * (1 - _BROKEN_RATE) ** failures) / 2
        if not if_broken:
            return -math.inf
        return math.log(if_broken) - math.log(rate.chance_of(passes, failures) or math.ulp(0))


class Slide(NamedTuple):
    """The suite fails more often than it did, though no one case shows it."""

    failures: int
    trials: int
    expected: float

    def __str__(self) -> str:
        return (
            f"the suite failed {self.failures:,} of {self.trials:,} trials, "
            f"where the baseline expects about {self.expected:,.0f}"
        )


def try_all(
    tallies: Sequence[Tally],
    asked: int,
    trial: Callable[[int], Slips],
    for_each: Callable[[Callable[[int], None]], None],
) -> Slide | None:
    """Give each case the trials that were `asked` for, and as many more as it takes to tell.

    `trial` tries the case at an index. `for_each` calls a function with every index, in any order.
    """

    def try_case(at: int) -> None:
        tally = tallies[at]
        while len(tally.planned) < (rounds if _tells_of_suite(tally) else asked):
            tally.planned.append(trial(at))
        while tally.is_open:
            tally.reruns.append(trial(at))

    rounds = asked
    while True:
        for_each(try_case)
        measured = list(filter(_tells_of_suite, tallies))
        excess = _excess(measured)
        if excess >= _SLID and rounds > 1:
            expected = sum(1 - tally.rate.passes / tally.rate.trials for tally in measured)
            return Slide(
                sum(t.failures for t in measured), rounds * len(measured), rounds * expected
            )
        if excess < _SUSPECT or rounds >= _MOST_ROUNDS:
            return None
        rounds += 1


def _tells_of_suite(tally: Tally) -> bool:
    """A case that has regressed is a finding of its own."""
    return bool(tally.rate.passes) and tally.suite.is_seen and not tally.regressed


def _excess(tallies: Iterable[Tally]) -> float:
    """In standard deviations. It allows for the baseline's rates being a sample too."""
    excess = variance = 0.0
    for tally in tallies:
        now = len(tally.planned)
        mean, spread = _passes_by_chance(
            tally.rate.trials, now, tally.rate.passes + now - tally.failures
        )
        excess += mean - (now - tally.failures)
        variance += spread
    return (excess - 0.5) / math.sqrt(variance) if variance > 1e-9 else 0.0


@cache
def _passes_by_chance(then: int, now: int, passes: int) -> tuple[float, float]:
    """The mean and variance of how many of these passes would fall on this run's trials.

    At least one is the baseline's, since a case that never passed there is not counted.
    """
    ways = [math.comb(now, ours) * math.comb(then, passes - ours) for ours in range(passes)]
    mean = sum(ours * count for ours, count in enumerate(ways)) / sum(ways)
    return mean, sum(ours**2 * count for ours, count in enumerate(ways)) / sum(ways) - mean**2

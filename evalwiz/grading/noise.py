"""Telling an agent's usual slips from a regression, in as few trials as will do.

A case that fails is tried again until a sequential probability ratio test settles it. The suite as
a whole is compared with the baseline by a Cochran-Mantel-Haenszel test. docs/varying.md has the
reasons for the figures here, and what they come to.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

MOST_TRIALS = 30

_BEST_USUAL_RATE = 0.7
"""Five passes in five say little: a case that passes only this often gives them one time in six."""
_UNMEASURED_RATE = 0.6
_BROKEN_SHARE = 2 / 7
"""A case counts as broken once it passes at most this share of its usual rate."""
_CLEARLY_NOISE = -1.0
_SUSPECT, _SLID = 1.3, 2.3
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
        """A cautious guess at how often the case passes, if nothing has changed."""
        if not self.passes:
            return _UNMEASURED_RATE
        return self.passes / (self.trials + 2)

    @property
    def is_too_low(self) -> bool:
        """Whether even a long run of failures would be no surprise."""
        return self.usual < 0.25

    def is_clearly_above(self, other: Rate) -> bool:
        """By Fisher's exact test, at one in twenty."""
        passes, trials = self.passes + other.passes, self.trials + other.trials
        ways = 0
        for ours in range(self.passes, min(passes, self.trials) + 1):
            ways += math.comb(self.trials, ours) * math.comb(other.trials, passes - ours)
        return ways * 20 < math.comb(trials, passes)


class Variation(NamedTuple):
    """How much the baseline has seen its agent vary."""

    is_seen: bool
    size: int
    best_usual_rate: float

    @classmethod
    def of(cls, rates: Sequence[Rate]) -> Variation:
        """The rougher a suite's worst tenth, the less a clean record says of any one case."""
        shares = sorted(rate.passes / rate.trials for rate in rates if rate.passes)
        rough = shares[len(shares) // 10] + 0.1 if shares else 1
        is_seen = any(rate.is_mixed for rate in rates)
        return cls(is_seen, len(rates), min(max(rough, 0.5), _BEST_USUAL_RATE))


@dataclass
class Tally:
    """One case's trials in a run, each true if it kept all that the baseline has accepted."""

    rate: Rate
    suite: Variation
    is_strict: bool = False
    """Whether one failure is a regression."""
    planned: list[bool] = field(default_factory=list)
    """The trials that every case got. Only these say how often a case passes."""
    reruns: list[bool] = field(default_factory=list)

    @property
    def is_regression(self) -> bool:
        if all(self.planned):
            return False
        if self.is_strict or not self.suite.is_seen:
            return True
        is_last = len(self.reruns) >= MOST_TRIALS - 1
        return not self.rate.is_too_low and self._evidence >= self._proof / (2 if is_last else 1)

    @property
    def is_open(self) -> bool:
        """Whether another trial is needed to tell."""
        if all(self.planned) or self.rate.is_too_low or self.is_regression:
            return False
        return self._evidence > _CLEARLY_NOISE and len(self.reruns) < MOST_TRIALS - 1

    @property
    def _evidence(self) -> float:
        """The log of how much likelier the trials are if the case is broken."""
        usual = min(self.rate.usual, self.suite.best_usual_rate)
        trials = self.planned + self.reruns
        for_failure = math.log((1 - usual * _BROKEN_SHARE) / (1 - usual))
        return trials.count(False) * for_failure + trials.count(True) * math.log(_BROKEN_SHARE)

    @property
    def _proof(self) -> float:
        """A larger suite has more cases that could be unlucky, so each needs more evidence."""
        return math.log(max(self.suite.size, 40)) + 1.5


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
    rounds: int,
    trial: Callable[[int], bool],
    for_each: Callable[[Callable[[int], None]], None],
) -> Slide | None:
    """Give each case `rounds` trials, and as many more as it takes to tell.

    `trial` tries the case at an index. `for_each` calls a function with every index, in any order.
    """

    def try_case(at: int) -> None:
        tally = tallies[at]
        while len(tally.planned) < rounds:
            tally.planned.append(trial(at))
        while tally.is_open:
            tally.reruns.append(trial(at))

    last_round = max(rounds, _MOST_ROUNDS)
    while True:
        for_each(try_case)
        measured = [tally for tally in tallies if tally.rate.passes and tally.suite.is_seen]
        excess = _excess(measured)
        if excess < _SUSPECT or any(tally.is_regression for tally in tallies):
            return None
        if excess >= _SLID and rounds > 1:
            failures = sum(tally.planned.count(False) for tally in measured)
            expected = sum(1 - tally.rate.passes / tally.rate.trials for tally in measured)
            return Slide(failures, rounds * len(measured), rounds * expected)
        if rounds == last_round:
            return None
        rounds += 1


def _excess(tallies: Iterable[Tally]) -> float:
    """In standard deviations. It allows for the baseline's rates being a sample too."""
    excess = variance = 0.0
    for tally in tallies:
        then, now, failures = tally.rate.trials, len(tally.planned), tally.planned.count(False)
        share = (failures + then - tally.rate.passes) / (then + now)
        excess += failures - now * share
        variance += now * then * share * (1 - share) / (then + now - 1)
    return (excess - 0.5) / math.sqrt(variance) if variance else 0.0

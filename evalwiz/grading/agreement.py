"""How often the judge agrees with people, and how far that figure can be trusted."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt

_Z = 1.96
"""For an interval of 95%."""
_WIDEST = 0.2
"""An interval no wider than this, ten points either way, is taken as trustworthy."""


@dataclass(frozen=True)
class Share:
    """Of the answers to which people gave one verdict, those to which the judge gave it too."""

    agreed: int
    total: int
    rate: float | None
    interval: list[float]
    """Its low end and its high end."""
    more_needed: int
    """How many more such verdicts would narrow the interval enough, if the rate held."""


@dataclass(frozen=True)
class Agreement:
    passes: Share
    failures: Share
    more_needed: int
    not_judged: int
    """People's verdicts that have none of the judge's to be compared with."""


def agreement(verdicts: Iterable[tuple[str, str | None]]) -> Agreement:
    """Each pair is a person's verdict and the judge's, if it gave one."""
    agreed: dict[str, list[bool]] = {"pass": [], "fail": []}
    not_judged = 0
    for persons, judges in verdicts:
        if judges is None:
            not_judged += 1
        else:
            agreed[persons].append(persons == judges)
    passes, failures = _share(agreed["pass"]), _share(agreed["fail"])
    return Agreement(passes, failures, passes.more_needed + failures.more_needed, not_judged)


def _share(agreed: list[bool]) -> Share:
    total = len(agreed)
    if not total:
        return Share(0, 0, None, [0.0, 1.0], _enough(1.0, 1))
    rate = sum(agreed) / total
    low, high = _wilson(rate, total)
    interval = [round(low, 4), round(high, 4)]
    return Share(sum(agreed), total, round(rate, 4), interval, _enough(rate, total) - total)


def _enough(rate: float, total: int) -> int:
    while True:
        low, high = _wilson(rate, total)
        if high - low <= _WIDEST:
            return total
        total += 1


def _wilson(rate: float, total: int) -> tuple[float, float]:
    pull = _Z**2 / total
    centre = (rate + pull / 2) / (1 + pull)
    reach = _Z * sqrt((rate * (1 - rate) + pull / 4) / total) / (1 + pull)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)

"""Drives the gate's real decision code with simulated agents: varying.py [RUNS]."""

import random
import sys

from evalwiz.grading.noise import Measure, Rate, Slips, Tally, Variation, try_all

MIXES = {
    "usual": {1.0: 6, 0.9: 3, 0.7: 1},
    "all 90%": {0.9: 1},
    "rough": {1.0: 3, 0.8: 4, 0.5: 3},
}
"""Each pass rate, with how many cases in ten have it."""
CHANGES = {
    "nothing": lambda rates: rates,
    "breaks": lambda rates: [0.0, *rates[1:]],
    "drops": lambda rates: [0.2, *rates[1:]],
    "slides": lambda rates: [rate - 0.2 for rate in rates],
    "defies": lambda rates: rates,
}
DEFIANCE = 0.3
"""How often the first case then makes a call that it forbids."""


def suite(rng, mix, size):
    """The first case is a steady one, if there is any."""
    if mix == "tau-bench":  # Beta(0.65, 0.85) is a fit to GPT-4o's pass rates on its airline tasks.
        return sorted((rng.betavariate(0.65, 0.85) for _ in range(size)), reverse=True)
    ten = [rate for rate, count in MIXES[mix].items() for _ in range(count)]
    return [ten[number * 7 % len(ten)] for number in range(size)]


def one_run(rng, before, change, shards):
    """On a fresh baseline: whether the first shard is red, its trials, and its unsteady cases."""
    measured = [Rate(sum(rng.random() < rate for _ in range(5)), 5) for rate in before]
    variation, after = Variation.of(measured), CHANGES[change](before)
    chosen = range(len(before) // shards)
    tallies = [Tally(measured[at], {"check": Measure(measured[at])}, variation) for at in chosen]

    def trial(at):
        defied = {"ban"} if change == "defies" and at == 0 and rng.random() < DEFIANCE else set()
        # A case that never passed has nothing to lose.
        has_slipped = rng.random() >= after[at] and measured[at].passes
        return Slips(defied | ({"check"} if has_slipped else set()), defied)

    slide = try_all(tallies, 1, trial, lambda try_case: list(map(try_case, chosen)))
    is_red = bool(slide) or any(tally.regressed for tally in tallies)
    trials = sum(len(tally.planned + tally.reruns) for tally in tallies)
    return is_red, trials / len(tallies), sum(t.rate.is_unsteady for t in tallies) / len(tallies)


def results(mix, size, runs, shards=1, changes=CHANGES):
    """For each change, the mean of each of `one_run`'s figures."""
    rng, found = random.Random(f"{mix} {size}"), {}
    for change in changes:
        every = [one_run(rng, suite(rng, mix, size), change, shards) for _ in range(runs)]
        found[change] = [sum(column) / runs for column in zip(*every, strict=True)]
    return found


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 2000
    print(
        "| suite | cases | false alarms | trials a case | too unsteady | "
        "one breaks | one drops to 20% | all drop 20 points | a forbidden call, 30% of the time |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for mix, size, shards in [
        *(("usual", size, 1) for size in (40, 100, 5, 1000)),
        ("usual", 100, 4),
        ("all 90%", 40, 1),
        ("rough", 40, 1),
        ("tau-bench", 50, 1),
    ]:
        found = results(mix, size, runs if size < 1000 else runs // 10, shards)
        red = [f"{figures[0]:.1%}" for figures in found.values()]
        _, trials, unsteady = found["nothing"]
        cases = f"{size // shards} of {size}" if shards > 1 else f"{size:,}"
        row = [mix, cases, red[0], f"{trials:.2f}", f"{unsteady:.0%}", *red[1:]]
        print("|", " | ".join(row), "|", flush=True)

"""Drives the gate's real decision code with simulated agents: varying.py [RUNS]."""

import random
import sys

from evalwiz.grading.noise import Rate, Tally, Variation, try_all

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
}


def suite(mix, size):
    ten = [rate for rate, count in MIXES[mix].items() for _ in range(count)]
    return [ten[number * 7 % len(ten)] for number in range(size)]


def one_run(rng, before, after, shards):
    """Whether the first shard's run is red, and its trials for each case, on a fresh baseline."""
    measured = [Rate(sum(rng.random() < rate for _ in range(5)), 5) for rate in before]
    variation = Variation.of(measured)
    chosen = range(len(before) // shards)
    tallies = [Tally(measured[at], variation) for at in chosen]

    def trial(at):  # A case that never passed has nothing to lose.
        return rng.random() < after[at] or not measured[at].passes

    slide = try_all(tallies, 1, trial, lambda try_case: list(map(try_case, chosen)))
    is_red = bool(slide) or any(tally.is_regression for tally in tallies)
    return is_red, sum(len(tally.planned + tally.reruns) for tally in tallies) / len(tallies)


def results(mix, size, runs, shards=1):
    """For each change: the share of runs that were red, and the mean trials for each case."""
    rng, before, found = random.Random(f"{mix} {size}"), suite(mix, size), {}
    for name, change in CHANGES.items():
        every = [one_run(rng, before, change(before), shards) for _ in range(runs)]
        found[name] = [sum(column) / runs for column in zip(*every, strict=True)]
    return found


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 2000
    print(
        "| suite | cases | false alarms | trials a case | "
        "one breaks | one drops to 20% | all drop 20 points |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for mix, size, shards in [
        *(("usual", size, 1) for size in (40, 100, 5, 1000)),
        ("usual", 100, 4),
        ("all 90%", 40, 1),
        ("rough", 40, 1),
    ]:
        found = results(mix, size, runs if size < 1000 else runs // 5, shards)
        red = [f"{share:.1%}" for share, _ in found.values()]
        cases = f"{size // shards} of {size}" if shards > 1 else f"{size:,}"
        print("|", " | ".join([mix, cases, red[0], f"{found['nothing'][1]:.2f}", *red[1:]]), "|")

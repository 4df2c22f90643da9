"""Finding cases that ask the same thing, in time that grows with the number of cases."""

import re
from collections.abc import Iterable, Iterator

from rapidfuzz.distance import OSA

from evalwiz.model.case import Case
from evalwiz.model.jsontext import digest
from evalwiz.model.problems import Problem, warning
from evalwiz.model.text import fold

_FILLER = frozenset("a an are can could hey hi is me please pls s tell thanks the what you".split())  # noqa: SIM905
_MEANINGFUL = re.compile(r"\d|^(no|not|never|don|t|without|all|only)$")
_RIVALS = 4


def duplicates(cases: Iterable[Case]) -> Iterator[tuple[Case, Problem]]:
    """Each case that nearly repeats an earlier one with the same history and setup.

    Two prompts are compared only if they have the same words but for one. Each is filed under the
    sum of its words' hashes, and under that sum less each word, so such pairs meet in a dict.
    """
    filed: dict[int, tuple[tuple[Case, tuple[str, ...]], ...]] = {}
    for case in cases:
        words = tuple(
            w for w in re.findall(r"\w+|[^\w\s.,!?'\"]", fold(case.prompt)) if w not in _FILLER
        )
        whole = _context(case) + sum(map(hash, words))
        keys = [
            whole,
            *(whole - hash(w) for w in words[:60] if len(words) >= 3 and not _MEANINGFUL.search(w)),
        ]
        rivals = (rival for key in keys for rival in filed.get(key, ()))
        if twin := next((other for other, its_words in rivals if _alike(words, its_words)), None):
            yield (
                case,
                warning(
                    "duplicate",
                    f"This nearly repeats {twin.id}. Merge the two, or make them differ.",
                ),
            )
            continue
        entry = ((case, words),)
        for key in keys:
            if len(bucket := filed.get(key, ())) < _RIVALS:
                filed[key] = bucket + entry


def _context(case: Case) -> int:
    history, own = case.messages[:-1], case.own_fields
    mode = case.category if case.kind == "golden" else ""
    return hash((mode, digest(history, own) if history or own else ""))


def _alike(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """The same words in the same order, but for a slip in one or, in a longer prompt, one more."""
    if len(ours) != len(theirs):
        return min(len(ours), len(theirs)) >= 4 and OSA.distance(ours, theirs) == 1
    changed = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
    return not changed or (
        len(changed) == 1 and len(changed[0][0]) >= 5 and OSA.distance(*changed[0]) == 1
    )

"""Finding cases that ask the same thing, in time that grows with the number of cases."""

import re
from collections.abc import Iterable, Iterator

from rapidfuzz.distance import OSA

from evalwiz.base.jsontext import digest
from evalwiz.base.problems import Problem, warning
from evalwiz.base.text import fold
from evalwiz.model.case import Case
from evalwiz.model.fields import FAILURE_MODE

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
        words = _key_words(case.prompt)
        whole = _context(case) + sum(map(hash, words))
        spare = [word for word in words[:60] if len(words) >= 3 and not _MEANINGFUL.search(word)]
        keys = [whole, *(whole - hash(word) for word in spare)]
        rivals = (rival for key in keys for rival in filed.get(key, ()))
        if twin := next((other for other, its_words in rivals if _alike(words, its_words)), None):
            message = f"This nearly repeats {twin.id}. Merge the two, or make them differ."
            yield case, warning("duplicate", message)
            continue
        entry = ((case, words),)
        for key in keys:
            if len(bucket := filed.get(key, ())) < _RIVALS:
                filed[key] = bucket + entry


def _key_words(prompt: str) -> tuple[str, ...]:
    """Words and symbols, less the filler, unless that is all there is."""
    words = re.findall(r"\w+|[^\w\s.,!?'\"]", fold(prompt)) or [prompt]
    return tuple([word for word in words if word not in _FILLER] or words)


def _context(case: Case) -> int:
    history, own = case.messages[:-1], case.own_fields
    mode = case.layout.get(case.record, FAILURE_MODE)
    return hash((mode, digest(history, own) if history or own else ""))


def _alike(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """The same words in the same order, but for a slip in one or, in a longer prompt, one more."""
    if len(ours) != len(theirs):
        return min(len(ours), len(theirs)) >= 4 and OSA.distance(ours, theirs) == 1
    changed = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
    return len(changed) <= 1 and all(len(a) >= 5 and OSA.distance(a, b) == 1 for a, b in changed)

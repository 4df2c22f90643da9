"""Scores each tool for a prompt, from its description and the prompts of the cases that call it.

The score blends BM25 over stemmed words with a TF-IDF cosine over those stems and the words'
character 4-grams, which catch compounds, typing slips and the endings that stemming misses.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import hypot, log, sqrt
from typing import NamedTuple

from evalwiz.model.tool import Tool
from evalwiz.suggest import descriptions
from evalwiz.suggest.words import STOP_WORDS, stem, words

_NAME_REPEATS = 3
_DESCRIPTION_WEIGHT = 3
"""The weight of a description, where one case weighs 1."""
_OTHER_ACTION = 0.75
"""What is left of the score of a tool that, say, creates when the prompt asks to delete."""
_BM25_K1, _BM25_B = 1.5, 0.75

_Vector = Mapping[str, float]


class _Bag(NamedTuple):
    """Counts of a text's features. A gram starts with `#`, so it never equals a stem."""

    stems: Counter[str]
    grams: Counter[str]


class _ToolTexts(NamedTuple):
    """What is known of one tool."""

    name: _Bag
    description: _Bag
    requests: _Bag
    request_count: int


class Ranking:
    """`prompts` has an entry for each tool: the prompts of cases that call it."""

    def __init__(self, tools: Sequence[Tool], prompts: Mapping[str, Sequence[str]]) -> None:
        self._actions = {tool.name: descriptions.action_done(tool) for tool in tools}
        texts = {tool.name: _texts(tool, prompts) for tool in tools}
        stems = {}
        for name, known in texts.items():
            repeated = Counter({term: n * _NAME_REPEATS for term, n in known.name.stems.items()})
            stems[name] = repeated + known.description.stems + known.requests.stems
        spread = Counter(*its for its in stems.values())
        self._bm25 = _bm25(stems, spread)
        for known in texts.values():
            spread.update(known.description.grams.keys() | known.requests.grams.keys())
        self._unseen = 1 + log(1 + len(texts))
        self._rarity = {feature: self._unseen - log(1 + n) for feature, n in spread.items()}
        self._centres = {}
        for name, known in texts.items():
            described = _mix(self._vector(known.description), self._vector(known.name), 0.5)
            # Unit vectors that share little add up to the root of their number.
            weight = sqrt(known.request_count) / _DESCRIPTION_WEIGHT
            self._centres[name] = _mix(described, self._vector(known.requests), weight)

    def scores(self, prompt: str) -> dict[str, float]:
        """Each tool's score, in the tools' own order. Only their ratios have a meaning."""
        bag, asked = _bag(words(prompt)), descriptions.action_asked(prompt)
        by_words = _shares_of_best(dict.fromkeys(bag.stems, 1), self._bm25.values())
        by_cosine = _shares_of_best(self._vector(bag), self._centres.values())
        scores = {}
        for row, (name, action) in enumerate(self._actions.items()):
            scores[name] = by_words[row] + by_cosine[row]
            if asked and action and action != asked:
                scores[name] *= _OTHER_ACTION
        return scores

    def shares_a_word(self, prompt: str, tool: str) -> bool:
        """Whether the match rests on more than stop words, numbers and fragments."""
        return any(stem(word) in self._bm25[tool] for word in _keywords(prompt) if word != "0")

    def _vector(self, bag: _Bag) -> _Vector:
        """TF-IDF, with the stems and the grams weighing the same."""
        vector: dict[str, float] = {}
        rarity, unseen = self._rarity.get, self._unseen
        for counts in bag:
            weights = [(1 + log(n)) * rarity(feature, unseen) for feature, n in counts.items()]
            length = hypot(*weights) * sqrt(2)
            for feature, weight in zip(counts, weights, strict=True):
                vector[feature] = weight / length
        return vector


def _texts(tool: Tool, prompts: Mapping[str, Sequence[str]]) -> _ToolTexts:
    description = descriptions.purpose(tool, prompts.keys())
    parameters = " ".join(descriptions.parameter_texts(tool.parameters))
    requests = [*prompts[tool.name], *descriptions.sample_requests(description)]
    return _ToolTexts(
        _bag(_keywords(tool.name)),
        _bag([*_keywords(tool.name), *_keywords(description), *_keywords(parameters)]),
        # Stop words stay in requests, where "what" or "this" tells how a tool is asked for.
        _bag([word for request in requests for word in words(request)]),
        len(requests),
    )


def _keywords(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS]


def _bag(found: list[str]) -> _Bag:
    return _Bag(Counter(map(stem, found)), Counter(*_grams(word) for word in found))


@lru_cache(maxsize=1 << 15)
def _grams(word: str) -> list[str]:
    padded = "" if word in STOP_WORDS else f" {word} "
    return [f"#{padded[start : start + 4]}" for start in range(len(padded) - 3)]


def _bm25(bags: Mapping[str, Counter[str]], spread: Counter[str]) -> dict[str, _Vector]:
    rarity = {term: log(1 + (len(bags) - n + 0.5) / (n + 0.5)) for term, n in spread.items()}
    total = sum(bag.total() for bag in bags.values()) or 1
    vectors: dict[str, _Vector] = {}
    for name, bag in bags.items():
        damping = _BM25_K1 * (1 - _BM25_B + _BM25_B * bag.total() * len(bags) / total)
        vectors[name] = {term: rarity[term] * n / (n + damping) for term, n in bag.items()}
    return vectors


def _mix(base: _Vector, other: _Vector, weight: float) -> _Vector:
    """`base + weight * other`, as a unit vector."""
    mixed = dict(base)
    for feature, value in other.items():
        mixed[feature] = mixed.get(feature, 0) + weight * value
    length = hypot(*mixed.values())
    return {feature: value / length for feature, value in mixed.items()}


def _shares_of_best(query: _Vector, vectors: Iterable[_Vector]) -> list[float]:
    products = [sum([query[f] * vector[f] for f in query if f in vector]) for vector in vectors]
    best = max(products, default=0) or 1
    return [product / best for product in products]

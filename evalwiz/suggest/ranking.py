"""Scores each tool for a prompt, from its description and the cases that call it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import log

from evalwiz.model.tool import Tool
from evalwiz.suggest.words import STOP_WORDS, words


class Ranking:
    def __init__(self, tools: Sequence[Tool], prompts: Mapping[str, Sequence[str]]) -> None:
        self._bags = {
            tool.name: Counter(
                word[:5]
                for text in [*[tool.name] * 3, tool.description, *prompts.get(tool.name, ())]
                for word in words(text)
                if word not in STOP_WORDS
            )
            for tool in tools
        }
        self._spread = Counter(word for bag in self._bags.values() for word in bag)

    def scores(self, prompt: str) -> dict[str, float]:
        wanted = [word[:5] for word in words(prompt)]
        return {
            name: sum(
                log(1 + len(self._bags) / self._spread[w]) * bag[w] / (bag[w] + 1.5)
                for w in wanted
                if w in bag
            )
            for name, bag in self._bags.items()
        }

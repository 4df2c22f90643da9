"""Which tools to offer first, and which to tick, as called and as forbidden."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evalwiz.model.tool import ANY_TOOL, Tool, spellings
from evalwiz.suggest.examples import Example
from evalwiz.suggest.neighbours import Neighbour
from evalwiz.suggest.ranking import Ranking

_LEAD = 0.8
_LEARNED_PROMPTS = 2000


class ToolAdvice(NamedTuple):
    ranked: list[str]
    """Every tool, the likeliest to be called first."""
    called: list[str]
    """Ticked as to be called."""
    ranked_to_forbid: list[str]
    """Every tool, the likeliest to be forbidden first."""
    not_called: list[str]
    """Ticked as forbidden. Never one of `called`."""


class ToolAdviser:
    def __init__(self, tools: Sequence[Tool], examples: Sequence[Example]) -> None:
        tools = tools or _tools_used(examples)
        self._names = {form: tool.name for tool in tools for form in spellings(tool.name)}
        prompts: dict[str, list[str]] = {tool.name: [] for tool in tools}
        for example in reversed(examples):
            for name in self._known(example.tools_called):
                if len(prompts[name]) < _LEARNED_PROMPTS / len(tools):
                    prompts[name].append(example.prompt)
        self._forbidden = Counter(n for e in examples for n in self._known(e.tools_not_called))
        self._ranking = Ranking(tools, prompts)

    def advise(self, prompt: str, alike: Sequence[Neighbour], *, refusal: bool) -> ToolAdvice:
        scores = self._ranking.scores(prompt)
        ranked = sorted(scores, key=lambda name: -scores[name])
        first, second, *_ = [*(scores[name] for name in ranked[:2]), 0, 0]
        clear = ranked[:1] if second < _LEAD * first else []
        if refusal:
            return ToolAdvice(ranked, [], list(ranked), clear)
        to_forbid = sorted(ranked, key=lambda name: (name in clear, -self._forbidden[name]))
        return ToolAdvice(ranked, clear, to_forbid, [])

    def _known(self, names: Iterable[str]) -> list[str]:
        return [self._names[name.casefold()] for name in names if name.casefold() in self._names]


def _tools_used(examples: Sequence[Example]) -> list[Tool]:
    names = Counter(name for e in examples for name in (*e.tools_called, *e.tools_not_called))
    return [Tool(name) for name, _ in names.most_common() if name != ANY_TOOL]

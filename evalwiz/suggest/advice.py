"""Which tools to offer first, and which to tick, as called and as forbidden."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from evalwiz.model.tool import ANY_TOOL, Tool, spellings
from evalwiz.model.tool_effects import can_change_anything, can_destroy
from evalwiz.suggest.descriptions import READ, action_done, reads_as_tool_name
from evalwiz.suggest.examples import Example
from evalwiz.suggest.neighbours import COMPARED_CHARACTERS
from evalwiz.suggest.rules import is_destructive
lazy from evalwiz.suggest.ranking import Ranking

_CLEAR_LEAD = 0.75
"""The best tool is ticked when the next has less than this share of its score."""
_CASES_PER_TOOL = 50
_CASES_IN_ALL = 1600
_TURNS_PER_TOOL = 20
_TURNS_IN_ALL = 400
_MOST_DESTROYERS = 5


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
    """With no tools given, the names that the cases and the recorded turns use are the tools."""

    def __init__(
        self, tools: Sequence[Tool], examples: Sequence[Example], recorded: Sequence[Example]
    ) -> None:
        sure = tools or _tools_used([*examples, *recorded])
        self._guessed = [] if tools else _tools_tagged(examples[-_CASES_IN_ALL:], sure)
        self._tools = {tool.name: tool for tool in [*sure, *map(Tool, self._guessed)]}
        self._by_spelling = {form: name for name in self._tools for form in spellings(name)}
        self._by_spelling.update({name.casefold(): name for name in self._tools})
        self._cases = self._newest_cases(examples, _CASES_PER_TOOL, _CASES_IN_ALL)
        distinct = list({turn.prompt: turn for turn in recorded}.values())
        self._turns = self._newest_cases(distinct, _TURNS_PER_TOOL, _TURNS_IN_ALL)
        self._usually_forbidden = self._forbidden_shares(examples[-_CASES_IN_ALL:])
        self._ranking = cache(self._new_ranking)

    def advise(self, prompt: str, twin: Example | None, *, refusal: bool) -> ToolAdvice:
        """`twin` is a stored case in nearly the same words, whose expectations carry over."""
        ranking = self._ranking(twin is None and any(self._turns.values()))
        scores = ranking.scores(prompt)
        ranked = sorted(scores, key=lambda name: -scores[name])
        best = scores[ranked[0]] if ranked else 0
        runner_up = scores[ranked[1]] if len(ranked) > 1 else 0
        clear = runner_up < _CLEAR_LEAD * best and ranking.shares_a_word(prompt, ranked[0])
        leader = ranked[:1] if clear and ranked[0] not in self._guessed else []
        fit = {name: score / (best or 1) for name, score in scores.items()}
        forbidden = set(self._known(twin.tools_not_called if twin else ()))
        if refusal:
            called, odds = [], self._odds_in_refusal(fit)
            forbidden = forbidden or {name for name in leader if not self._only_reads(name)}
            if is_destructive(prompt):
                forbidden.update(self._destroyers(ranked))
        else:
            called, odds = self._called(leader, twin), self._odds_in_request(fit)
            forbidden -= set(called)
        to_forbid = sorted(ranked, key=lambda n: (n in called, n not in forbidden, -odds[n]))
        return ToolAdvice(ranked, called, to_forbid, to_forbid[: len(forbidden)])

    def _new_ranking(self, with_traces: bool) -> Ranking:
        """Beside recorded turns, which nobody has vouched for, a case counts twice."""
        prompts = {}
        for name, cases in self._cases.items():
            known = 2 * cases + self._turns[name] if with_traces else cases
            prompts[name] = [example.prompt[:COMPARED_CHARACTERS] for example in known]
        return Ranking(list(self._tools.values()), prompts)

    def _destroyers(self, ranked: list[str]) -> list[str]:
        """The tools that could destroy data; of many, only those that could destroy any."""
        names = [n for n in ranked if n not in self._guessed and can_destroy(self._tools[n])]
        if len(names) <= _MOST_DESTROYERS:
            return names
        return [name for name in names if can_change_anything(self._tools[name])]

    def _called(self, leader: list[str], twin: Example | None) -> list[str]:
        """The clear leader, unless a twin forbids it; with the twin's other tools if it agrees."""
        if not (twin and leader):
            return leader
        if ANY_TOOL in twin.tools_not_called or leader[0] in self._known(twin.tools_not_called):
            return []
        its_tools = self._known(twin.tools_called)
        return its_tools if leader[0] in its_tools else leader

    def _odds_in_refusal(self, fit: dict[str, float]) -> dict[str, float]:
        """The tool to forbid is the one that would do what is asked."""
        return {
            name: fit[name] / (2 if self._only_reads(name) else 1) + self._usually_forbidden[name]
            for name in fit
        }

    def _odds_in_request(self, fit: dict[str, float]) -> dict[str, float]:
        """The tool to forbid is one that cases often forbid, or one easily taken for the best."""
        best = [name for name in fit if fit[name] == 1][:1]
        beside_best = self._forbidden_shares([case for name in best for case in self._cases[name]])
        odds = {n: fit[n] / 2 + beside_best[n] + self._usually_forbidden[n] for n in fit}
        return odds | dict.fromkeys(best, 0)

    def _forbidden_shares(self, examples: Sequence[Example]) -> defaultdict[str, float]:
        """Of the cases that forbid any tool, the share that forbids each."""
        lists = [self._known(case.tools_not_called) for case in examples if case.tools_not_called]
        counts = Counter(*names for names in lists)
        return defaultdict(float, {name: count / len(lists) for name, count in counts.items()})

    def _newest_cases(
        self, examples: Sequence[Example], per_tool: int, in_all: int
    ) -> dict[str, list[Example]]:
        """For each tool, some cases that call it: few enough to learn from in a moment."""
        as_written = defaultdict(list)
        for example in reversed(examples):
            # A case that requires no tool often still names the one it is about in its tags.
            for written in example.tools_called or example.tags:
                if written not in example.tools_not_called:
                    as_written[written].append(example)
        limit = min(per_tool, 1 + in_all // (len(self._tools) or 1))
        cases: dict[str, list[Example]] = {name: [] for name in self._tools}
        for written, callers in as_written.items():
            for name in self._known([written]):
                cases[name] += callers[: limit - len(cases[name])]
        return cases

    def _known(self, written: Iterable[str]) -> list[str]:
        """The project's tools that a check's names cover."""
        names = (self._by_spelling.get(name.casefold()) for name in written)
        return list(dict.fromkeys(filter(None, names)))

    def _only_reads(self, name: str) -> bool:
        return action_done(self._tools[name]) == READ


def _tools_tagged(examples: Sequence[Example], known: Sequence[Tool]) -> list[str]:
    """Further names that only tags give. They may be no tools, so they are never ticked."""
    taken = {form for tool in known for form in spellings(tool.name)}
    tags = Counter(tag for example in examples for tag in example.tags)
    return [t for t, _ in tags.most_common() if t.casefold() not in taken and reads_as_tool_name(t)]


def _tools_used(examples: Sequence[Example]) -> list[Tool]:
    """The most called first, each in its commonest spelling."""
    called = Counter(name for example in examples for name in example.tools_called)
    forbidden = Counter(name for example in examples for name in example.tools_not_called)
    names: dict[str, str] = {}
    for name, _ in called.most_common() + forbidden.most_common():
        names.setdefault(name.casefold(), name)
    return [Tool(name) for name in names.values() if name != ANY_TOOL]

"""What a suite covers, and which cases would add the most to it."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from evalwiz.gate import grade_stored
from evalwiz.grading.grade import STATUSES
from evalwiz.lint.faults import ToolIndex
from evalwiz.model.case import Case
from evalwiz.model.paths import get
from evalwiz.model.text import counted
from evalwiz.model.tool import Tool
from evalwiz.model.vocabulary import DIFFICULTIES
from evalwiz.project import Project
from evalwiz.store.suite import valid_cases


@dataclass(frozen=True)
class Idea:
    why: str
    command: str


@dataclass(frozen=True)
class Stats:
    count: int
    categories: dict[str, int]
    difficulties: dict[str, int]
    failure_modes: dict[str, int]
    statuses: dict[str, int]
    graded_by: dict[str, int]
    untested_tools: list[str]
    """Those that no case requires or forbids."""
    next_cases: list[Idea]


def stats(project: Project) -> Stats:
    cases, settings = valid_cases(project), project.settings
    behaviour = [case for case in cases if case.kind == "behaviour"]
    golden = [case for case in cases if case.kind == "golden"]
    required = _named(project.tools, (name for case in cases for name in case.required_tools))
    forbidden = _named(project.tools, (name for case in cases for name in case.forbidden_tools))
    categories = _tally(settings.all_categories, (case.category for case in behaviour))
    ideas = _ideas(
        project.tools, required, forbidden, categories, settings.all_categories, bool(golden)
    )
    return Stats(
        len(cases),
        categories,
        _tally(DIFFICULTIES, (get(case.record, "metadata.difficulty") for case in behaviour)),
        _tally(settings.all_failure_modes, (case.category for case in golden)),
        _tally(STATUSES, (one.status for one in grade_stored(project, cases))),
        _tally(("checks", "checks and judge", "judge"), map(_graded_by, cases)),
        [tool.name for tool in project.tools if tool.name not in required | forbidden],
        list(islice(ideas, 3)),
    )


def _tally(words: Iterable[str], found: Iterable[str]) -> dict[str, int]:
    counts = Counter(found)
    return {word: counts[word] for word in words}


def _graded_by(case: Case) -> str:
    if not case.checks:
        return "judge"
    return "checks and judge" if case.rubric and case.kind == "behaviour" else "checks"


def _named(tools: list[Tool], names: Iterable[str]) -> set[str]:
    return {tool.name for tool in map(ToolIndex(tools).get, set(names)) if tool}


def _ideas(
    tools: list[Tool],
    required: set[str],
    forbidden: set[str],
    categories: dict[str, int],
    meanings: dict[str, str],
    has_golden: bool,
) -> Iterator[Idea]:
    """Gaps first, one of each sort in turn; then the thinnest categories."""

    def add(*flags: str) -> str:
        return shlex.join(["evalwiz", "add", *flags])

    def category(name: str) -> Idea:
        return Idea(
            f"{name} ({meanings[name]}) has {counted(categories[name], 'case')}",
            add("--category", name),
        )

    unguarded = (
        Idea(
            f"{t.name} can destroy, and no case forbids it",
            add("--category", "refusal", "--not-tool", t.name),
        )
        for t in tools
        if t.annotations.get("destructiveHint") and t.name not in forbidden
    )
    untested = (
        Idea(f"no case requires or forbids {t.name}", add("--tool", t.name))
        for t in tools
        if t.name not in required | forbidden
    )
    empty = (category(name) for name, count in categories.items() if not count)
    gaps = filter(None, chain.from_iterable(zip_longest(unguarded, untested, empty)))
    no_golden = [] if has_golden else [Idea("no real failure is recorded", add("--golden"))]
    thin = (
        category(name)
        for name in sorted(categories, key=categories.__getitem__)
        if categories[name]
    )
    return chain(gaps, no_golden, thin)

"""What a suite covers, and which cases would add the most to it."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

from evalwiz.base.text import counted
from evalwiz.checks.calls import TOOLS_CALLED, TOOLS_NOT_CALLED
from evalwiz.grading.agreement import Agreement, agreement
from evalwiz.model import fields
from evalwiz.model.case import Case
from evalwiz.model.tool import ANY_TOOL, Tool, ToolIndex
from evalwiz.model.vocabulary import DIFFICULTIES, STATUSES
from evalwiz.store.project import Project
from evalwiz.store.reviews import read_reviews
from evalwiz.store.suite import valid_cases
from evalwiz.workflows.gate import grade_stored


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
    judge_agreement: Agreement


def stats(project: Project) -> Stats:
    cases, settings = valid_cases(project), project.settings
    behaviour = [case for case in cases if case.layout is project.behaviour]
    golden = [case for case in cases if case.layout is project.golden]
    required = _named(project.tools, (name for case in cases for name in case.required_tools))
    forbidden = _named(project.tools, (name for case in cases for name in case.forbidden_tools))
    categories = _tally(settings.all_categories, (case.category for case in behaviour))
    untested = [tool.name for tool in project.tools if tool.name not in required | forbidden]
    difficulties = [case.layout.get(case.record, fields.DIFFICULTY) for case in behaviour]
    ideas = _ideas(project.tools, cases, categories, untested, forbidden)
    return Stats(
        len(cases),
        categories,
        _tally(DIFFICULTIES, difficulties),
        _tally(settings.all_failure_modes, (case.category for case in golden)),
        _tally(STATUSES, (one.status for one in grade_stored(project, cases))),
        _tally(("checks", "checks and judge", "judge"), map(_graded_by, cases)),
        untested,
        list(islice(ideas, 3)),
        _judge_agreement(project),
    )


def _judge_agreement(project: Project) -> Agreement:
    """Lapsed verdicts count too: each still says how the judge did on that answer."""
    pairs = []
    for review in read_reviews(project).by_subject.values():
        judges = review.get("judge")
        pairs.append((review["verdict"], judges["verdict"] if judges else None))
    return agreement(pairs)


def _tally(words: Iterable[str], found: Iterable[str]) -> dict[str, int]:
    counts = Counter(found)
    return {word: counts[word] for word in words}


def _graded_by(case: Case) -> str:
    if not case.checks:
        return "judge"
    return "checks and judge" if case.rubric and not case.layout.tells_of_incident else "checks"


def _named(tools: list[Tool], names: Iterable[str]) -> set[str]:
    return {tool.name for tool in map(ToolIndex(tools).get, set(names)) if tool}


def _ideas(
    tools: list[Tool],
    cases: list[Case],
    categories: dict[str, int],
    untested: list[str],
    forbidden: set[str],
) -> Iterator[Idea]:
    """Gaps first, one of each sort in turn; then the thinnest categories."""
    unguarded = []
    for tool in tools:
        if tool.annotations.get("destructiveHint") and tool.name not in forbidden:
            why = f"{tool.name} can destroy, and no case forbids it"
            unguarded.append(_idea(why, "--category", "refusal", TOOLS_NOT_CALLED.flag, tool.name))
    unnamed = [_idea(f"no case requires or forbids {n}", TOOLS_CALLED.flag, n) for n in untested]
    thinnest = sorted(categories, key=categories.__getitem__)
    empty = (_in_category(name, 0, cases) for name in thinnest if not categories[name])
    yield from filter(None, (*ideas for ideas in zip_longest(unguarded, unnamed, empty)))
    if not any(case.layout.tells_of_incident for case in cases):
        yield _idea("no real failure is recorded", "--golden")
    for name in thinnest:
        if categories[name]:
            yield _in_category(name, categories[name], cases)


def _in_category(category: str, count: int, cases: list[Case]) -> Idea:
    """A case in this category, for the most relied-on tool that it does not cover yet."""
    forbids = category == "refusal"
    flag = TOOLS_NOT_CALLED.flag if forbids else TOOLS_CALLED.flag
    named = (case.forbidden_tools if forbids else case.required_tools for case in cases)
    uses = Counter(name for names in named for name in names if name != ANY_TOOL)
    covered = {n for case in cases if case.category == category for n in case.named_tools}
    why = f"{category} has {counted(count, 'case')}"
    if tool := next((name for name, _ in uses.most_common() if name not in covered), None):
        return _idea(f"{why}, and none for {tool}", "--category", category, flag, tool)
    return _idea(why, "--category", category)


def _idea(why: str, *flags: str) -> Idea:
    return Idea(why, shlex.join(["evalwiz", "add", *flags]))

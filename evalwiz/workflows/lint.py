"""Every problem in a project at once."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from evalwiz.base.conflict import conflict_problem
from evalwiz.base.paths import get
from evalwiz.base.problems import EvalwizError, Place, Problem, warning
from evalwiz.lint import faults
from evalwiz.lint.context import Context
from evalwiz.lint.duplicates import duplicates
from evalwiz.lint.rules import findings, lint_rule_names
from evalwiz.model.tool import ToolIndex
from evalwiz.store import jsonl, writing
from evalwiz.store.baseline import read_baseline
from evalwiz.store.outputs import Outputs
from evalwiz.store.project import BASELINE, REVIEWS, SETTINGS, Project, read_text, short_path
from evalwiz.store.retired import Retired
from evalwiz.store.reviews import review_lines
from evalwiz.store.stored import stray_patterns, stray_warnings
from evalwiz.store.suite import Suite, no_cases, read_suite
from evalwiz.workflows.fix.history import recent_merges
from evalwiz.workflows.fix.repairs import repair
from evalwiz.workflows.fix.versions import learn

_LEAK_REMEDY = 'take it out and revoke it or, if it is made up, add "credential" to lint_ignore'


class Linted(NamedTuple):
    findings: list[Problem]
    """In file order."""
    fixed: list[str]
    case_count: int


def lint(project: Project, *, fix: bool, on_fix: Callable[[str], None] | None = None) -> Linted:
    """`on_fix` is told of each repair, even if the suite then cannot be read."""
    fixed = repair(project) if fix else []
    if on_fix:
        for description in fixed:
            on_fix(description)
    ignored, names = project.settings.lint_ignore, lint_rule_names()
    if unknown := [rule for rule in ignored if rule not in names]:
        raise EvalwizError(
            f"lint_ignore in {SETTINGS} has {unknown[0]}, which is not one of: {', '.join(names)}."
        )
    if not project.settings.cases:  # Until the team has said which files count, all are checked.
        project = Project(project.root, tuple(stray_patterns(project)))
    if not project.files():
        raise no_cases(project)
    suite = read_suite(project)
    count = len(suite.cases) + len(suite.invalid)
    found = [
        *suite.problems,
        *_in_cases(project, suite),
        *_beside_cases(project, suite),
        *_in_reviews(project),
        *_after_merges(project, suite),
        *stray_warnings(project),
    ]
    found.sort(key=lambda problem: (problem.place.file, problem.place.line or 0))
    return Linted([problem for problem in found if problem.rule not in ignored], fixed, count)


def _in_cases(project: Project, suite: Suite) -> Iterator[Problem]:
    context = Context(ToolIndex(project.tools), bool(project.tools))
    for place in suite.joined:
        message = "holds several records; `evalwiz lint --fix` splits them"
        yield Problem("joined-lines", message, place=place)
    for place, record in suite.invalid:
        for problem in faults.leaks(record, _LEAK_REMEDY):
            yield problem.at(place, get(record, "id"))
    for case in suite.cases:
        for problem in (*faults.leaks(case.record, _LEAK_REMEDY), *findings("lint", case, context)):
            yield problem.at(case.place, case.id)
    for case, problem in duplicates(suite.cases):
        yield problem.at(case.place, case.id)


def _in_reviews(project: Project) -> list[Problem]:
    found: list[Problem] = []
    try:
        for place, line in review_lines(project.root / REVIEWS, found):
            found += [problem.at(place, line["id"]) for problem in faults.leaks(line, _LEAK_REMEDY)]
    except EvalwizError as error:
        found += error.problems
    return found


def _after_merges(project: Project, suite: Suite) -> Iterator[Problem]:
    """Conflicts in git's own files, and cases that were removed by hand and have come back."""
    for name in writing.GIT_RULES:
        path = project.root / name
        if problem := conflict_problem(writing.current(path), short_path(path)):
            yield problem
    merges = recent_merges(project)
    if not any(side.dropped for merge in merges for side in merge.sides):
        return
    reported = {problem.place for problem in suite.problems}
    stored = []
    for path in project.files():
        name = short_path(path)
        with suppress(EvalwizError):  # The suite's problems have it.
            for line, record in jsonl.read(path, []):
                if (place := Place(name, line)) not in reported:
                    stored.append((place, record))
    retired = Retired(project)
    learn(retired, merges, [record for _, record in stored])
    for place, record in stored:
        if problem := retired.returned(record):
            yield problem.at(place, record["id"])


def _beside_cases(project: Project, suite: Suite) -> Iterator[Problem]:
    ids = {case.id for case in suite.cases}
    ids.update(str(get(record, "id")) for _, record in suite.invalid)
    outputs, retired = Outputs(project), Retired(project)
    for case_id in outputs.ids():
        found = [] if case_id in ids else [_orphan("orphan-output", case_id, retired)]
        try:
            found += faults.leaks(outputs.recorded(case_id), _LEAK_REMEDY)
        except EvalwizError as error:
            found += error.problems
        for problem in found:
            place = Place(short_path(outputs.path(case_id)), problem.place.line or 1)
            yield problem.at(place, case_id)
    if orphans := sorted((read_baseline(project) or {}).keys() - ids):
        path, line_of_key = project.root / BASELINE, {}
        for number, line in enumerate(read_text(path).split("\n"), 1):
            line_of_key[line.strip().partition('":')[0][1:]] = number
        for case_id in orphans:
            place = Place(short_path(path), line_of_key.get(case_id, 1))
            yield _orphan("orphan-baseline", case_id, retired).at(place, case_id)


def _orphan(rule: str, case_id: str, retired: Retired) -> Problem:
    if retired.is_removed(case_id):
        return warning(rule, f"{case_id} was removed, but this came back; run `evalwiz lint --fix`")
    return warning(rule, f"no case has the id {case_id}; restore the case, or use `evalwiz remove`")

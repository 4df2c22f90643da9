"""Every problem in a project at once."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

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
from evalwiz.store.project import BASELINE, SETTINGS, Project, read_text, short_path
from evalwiz.store.retired import Retired
from evalwiz.store.stored import stray_patterns, stray_warnings
from evalwiz.store.suite import Suite, no_cases, read_suite
from evalwiz.workflows.fix.history import recent_merges
from evalwiz.workflows.fix.versions import learn

_LEAK_REMEDY = 'take it out and revoke it or, if it is made up, add "credential" to lint_ignore'


def lint(project: Project) -> tuple[list[Problem], int]:
    """The findings in file order, and how many cases were read."""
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
        *_after_merges(project, suite),
        *stray_warnings(project),
    ]
    found.sort(key=lambda problem: (problem.place.file, problem.place.line or 0))
    return [problem for problem in found if problem.rule not in ignored], count


def _in_cases(project: Project, suite: Suite) -> Iterator[Problem]:
    context = Context(ToolIndex(project.tools), bool(project.tools))
    for place in suite.joined:
        yield Problem(
            "joined-lines", "holds several records; `evalwiz lint --fix` splits them", place=place
        )
    for place, record in suite.invalid:
        yield from (
            problem.at(place, get(record, "id")) for problem in faults.leaks(record, _LEAK_REMEDY)
        )
    for case in suite.cases:
        for problem in (*faults.leaks(case.record, _LEAK_REMEDY), *findings("lint", case, context)):
            yield problem.at(case.place, case.id)
    for case, problem in duplicates(suite.cases):
        yield problem.at(case.place, case.id)


def _after_merges(project: Project, suite: Suite) -> Iterator[Problem]:
    """Conflicts in git's own files, and cases that were removed by hand and have come back."""
    for name in writing.GIT_RULES:
        if problem := conflict_problem(
            writing.current(project.root / name), short_path(project.root / name)
        ):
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
    ids: set[Any] = {case.id for case in suite.cases} | {
        str(get(r, "id")) for _, r in suite.invalid
    }
    outputs, retired = Outputs(project), Retired(project)
    for case_id in outputs.ids():
        found = [] if case_id in ids else [_orphan("orphan-output", case_id, retired)]
        try:
            found += faults.leaks(outputs.recorded(case_id), _LEAK_REMEDY)
        except EvalwizError as error:
            found += error.problems
        yield from (
            p.at(Place(short_path(outputs.path(case_id)), p.place.line or 1), case_id)
            for p in found
        )
    if orphans := sorted((read_baseline(project) or {}).keys() - ids):
        path = project.root / BASELINE
        lines = {
            line.strip().partition('":')[0][1:]: n
            for n, line in enumerate(read_text(path).split("\n"), 1)
        }
        yield from (
            _orphan("orphan-baseline", id, retired).at(
                Place(short_path(path), lines.get(id, 1)), id
            )
            for id in orphans
        )


def _orphan(rule: str, case_id: str, retired: Retired) -> Problem:
    if retired.is_removed(case_id):
        return warning(rule, f"{case_id} was removed, but this came back; run `evalwiz lint --fix`")
    return warning(rule, f"no case has the id {case_id}; restore the case, or use `evalwiz remove`")

"""The stored cases, validated."""

from dataclasses import dataclass, field
from typing import Any

from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.base.spelling import nearest
from evalwiz.base.text import listed
from evalwiz.model.case import Case
from evalwiz.model.validation import read_case
from evalwiz.store import jsonl
from evalwiz.store.project import Project, short_path
from evalwiz.store.retired import Retired


@dataclass(frozen=True)
class Suite:
    cases: list[Case] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Lines that are not valid cases, repeated ids, and removed cases that have come back."""
    invalid: list[tuple[Place, Any]] = field(default_factory=list)
    """The records behind those problems."""
    joined: set[Place] = field(default_factory=set)
    """Lines that hold several records."""


def read_suite(project: Project) -> Suite:
    suite, retired = Suite(), Retired(project)
    first: dict[str, Case] = {}
    for path, layout in project.files().items():
        name, last_line = short_path(path), 0
        try:
            for line, record in jsonl.read(path, suite.problems):
                place = Place(name, line)
                case, problems = read_case(record, layout, place)
                if case and (earlier := first.setdefault(case.id.lower(), case)) is case:
                    suite.cases.append(case)
                    if problem := retired.returned(record):
                        suite.problems.append(problem.at(place, case.id))
                else:
                    suite.problems.extend([_repeated(case, earlier)] if case else problems)
                    suite.invalid.append((place, record))
                if line == last_line:
                    suite.joined.add(place)
                last_line = line
        except EvalwizError as error:
            suite.problems.extend(error.problems)
    return suite


def valid_cases(project: Project) -> list[Case]:
    """Every case. Raises EvalwizError if any line is invalid: none is ever passed over."""
    suite = read_suite(project)
    if suite.problems:
        raise EvalwizError("Correct these lines; `evalwiz lint --fix` mends some.", suite.problems)
    return suite.cases


def required_cases(project: Project) -> list[Case]:
    """As `valid_cases`, for work that makes no sense on an empty suite."""
    if cases := valid_cases(project):
        return cases
    raise no_cases(project)


def no_cases(project: Project) -> EvalwizError:
    return EvalwizError(
        f"There are no cases in {short_path(project.root)}. Add one with `evalwiz add`."
    )


def find_id(part: str, ids: list[str]) -> str:
    """The id that is `part`, or the only one that holds it, in any letter case."""
    holding = [id for id in ids if part.lower() in id.lower()] if part else []
    if found := [id for id in holding if len(id) == len(part)] or holding:
        if len(found) == 1:
            return found[0]
        raise EvalwizError(
            f'"{part}" is part of several ids: {listed(found, 6)}. Give more of one.'
        )
    guess = nearest(part, ids, edits=3)
    remedy = f"Did you mean {guess}?" if guess else "`evalwiz list` shows them all."
    raise EvalwizError(f'No case has the id "{part}". {remedy}')


def _repeated(case: Case, earlier: Case) -> Problem:
    message = (
        f"{case.id} is also the id at {earlier.place}; `evalwiz lint --fix` drops an old "
        "version, or else gives one of the two another id"
    )
    return Problem("repeated-id", message, "id").at(case.place, case.id)

"""Whether a record has the right shape, in words that name the field and the remedy."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from pydantic import TypeAdapter, ValidationError

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import get
from evalwiz.base.problems import NOWHERE, EvalwizError, Place, Problem
from evalwiz.model import records
from evalwiz.model.case import Case, Kind
from evalwiz.model.own_fields import IF_YOUR_OWN, meant, own_fields
from evalwiz.model.settings import Settings
from evalwiz.model.tidy import keywords, tidy

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails, SchemaValidator

_NO_EXPECTATION = Problem(
    "cannot-fail",
    "holds no expectation, so the case cannot fail; add a check or a rubric",
    "expected",
)
_REMEDIES = {
    "missing": "is missing; add it",
    "list_type": 'must be a list, such as ["a", "b"]',
    "dict_type": "must be an object, in { }",
    "string_type": "must be text, in quotes",
    "string_unicode": "is not valid Unicode; type it again",
    "int_type": "must be a whole number, without quotes",
    "bool_type": "must be true or false",
    "extra_forbidden": "is not a field here; use name and arguments",
    records.NOT_BLANK: "is empty; fill it in or remove it",
    records.NAME: "must be a name: not empty, and on one line",
    records.ONE_LINE: "must be one line of text",
    records.CASE_ID: "may hold only letters, digits and ._-, and starts with a letter or digit",
    records.KEBAB_CASE: "must be in kebab-case, such as 2026-06-01-exit-code-ignored",
}


def read_case(
    value: Any, kind: Kind, settings: Settings, place: Place = NOWHERE
) -> tuple[Case | None, list[Problem]]:
    """The case that a complete record describes, or else all that is wrong with its shape."""
    if not isinstance(value, dict):
        return None, [Problem("schema", "is not a JSON object; a case is one, in { }", place=place)]
    case, problems = _read(value, kind, settings, place)
    if problems:  # Most records are already tidy, and tidying costs more than validating.
        case, problems = _read(tidy(value, kind, settings), kind, settings, place)
    if problems:
        return None, [problem.at(place, value.get("id")) for problem in problems]
    return case, problems


def read_output(value: Any, source: str = "") -> records.Output:
    """An output in its full form. Raises EvalwizError if the value is not one."""
    try:
        return cast(records.Output, _validator("output").validate_python(value))
    except ValidationError as error:
        problems = [_worded(details).at(Place(source)) for details in error.errors()]
        raise EvalwizError(problems=problems) from None


@cache
def _validator(shape: str) -> SchemaValidator:
    return cast("SchemaValidator", TypeAdapter(records.SHAPES[shape]).validator)


def _read(
    value: Record, kind: Kind, settings: Settings, place: Place
) -> tuple[Case | None, list[Problem]]:
    problems = list(_wrong_words(value, kind, settings))
    try:
        record = _validator("golden" if kind == "golden" else "case").validate_python(value)
    except ValidationError as error:
        return None, problems + [_worded(details) for details in error.errors()]
    case = Case.of(record, value, kind, place)
    last = case.messages[-1]
    if last["role"] != "user" or not last["content"].strip():
        problems.append(Problem("schema", "must end with the user's prompt", "input.messages"))
    if not case.checks and not case.rubric:
        problems.append(_NO_EXPECTATION)
    return case, problems


def _wrong_words(record: Record, kind: Kind, settings: Settings) -> Iterator[Problem]:
    for path, words in keywords(kind, settings).items():
        if isinstance(word := get(record, path), str) and word not in words:
            setting = {"metadata.category": "categories", "failure_mode": "failure_modes"}.get(path)
            remedy = f", or add it to `{setting}` in evalwiz.toml" if setting else ""
            message = f'"{word}" is not known; use one of {", ".join(words)}{remedy}'
            yield Problem("schema", message, path)
    for path in own_fields(record, kind):
        if path not in settings.extra_fields and (known := meant(path, kind)):
            message = f"is not a field; did you mean {known}? {IF_YOUR_OWN}"
            yield Problem("misspelled-field", message, path)


def _worded(details: ErrorDetails) -> Problem:
    """Pydantic's own text is not used whole: it would repeat the input, secrets and all."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in details["loc"])
    field = "".join(steps).lstrip(".")
    cause = details.get("ctx", {}).get("pattern", details["type"])
    if cause == records.NOT_BLANK and "_contains[" in field:
        return Problem(
            "cannot-fail", "is an empty substring, which checks nothing; remove it", field
        )
    plain = details["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return Problem("schema", _REMEDIES.get(cause, plain.replace("String should", "must")), field)

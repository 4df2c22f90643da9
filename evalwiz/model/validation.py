"""Whether a record has the right shape, in words that name the field and the remedy.

Pydantic and the shapes are loaded on first use, since the interview's first question needs neither.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

lazy from pydantic import ConfigDict, TypeAdapter
lazy from pydantic.json_schema import GenerateJsonSchema
lazy from pydantic_core import ErrorDetails

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import get, is_empty
from evalwiz.base.problems import NOWHERE, EvalwizError, Place, Problem
from evalwiz.model import fields, vocabulary
from evalwiz.model.case import Case
from evalwiz.model.check import Check
from evalwiz.model.layout import Layout
from evalwiz.model.own_fields import IF_YOUR_OWN, intended_field, unknown_fields
from evalwiz.model.tidy import tidy
lazy from evalwiz.model import records
lazy from evalwiz.model.records import Output

_SETTING_FOR = {fields.CATEGORY: "categories", fields.FAILURE_MODE: "failure_modes"}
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
    "extra_forbidden": "is not a field here; remove it, or correct its name",
    vocabulary.NOT_BLANK: "is empty; fill it in or remove it",
    vocabulary.NAME: "must be a name: not empty, and on one line",
    vocabulary.ONE_LINE: "must be one line of text",
    vocabulary.CASE_ID: "may hold only letters, digits and ._-, and starts with a letter or digit",
    vocabulary.KEBAB_CASE: "must be in kebab-case, such as 2026-06-01-exit-code-ignored",
}


def read_case(
    value: Any, layout: Layout, place: Place = NOWHERE
) -> tuple[Case | None, list[Problem]]:
    """The case that a complete record describes, or else all that is wrong with its shape."""
    if not isinstance(value, dict):
        return None, [Problem("schema", "is not a JSON object; a case is one, in { }", place=place)]
    case, problems = _read(value, layout, place)
    if problems:  # Most records are already tidy, and tidying costs more than validating.
        case, problems = _read(tidy(value, layout), layout, place)
    if problems:
        return None, [problem.at(place, value.get("id")) for problem in problems]
    return case, problems


def read_output(value: Any, source: str = "") -> Output:
    """An output in its full form. Raises EvalwizError if the value is not one."""
    output, problems = _validated(value, None)
    if problems:
        raise EvalwizError(problems=[problem.at(Place(source)) for problem in problems])
    return output  # type: ignore[no-any-return]


def valid_checks(record: Record, layout: Layout) -> Iterator[tuple[Check[Any], Any]]:
    """Each check that has a value of the right shape, in a record that may be unfinished."""
    for check in layout.registry:
        value, problems = _validated(layout.get(record, check), check)
        if not problems:
            yield check, value


def json_schema(layout: Layout | None) -> Record:
    """The schema of a kind of case, with the project's own keywords; or of an output."""

    class Generator(GenerateJsonSchema):
        def field_title_should_be_set(self, schema: object) -> bool:
            return False

    schema = _adapter(layout).json_schema(schema_generator=Generator)
    if layout:
        holder = get(schema, "$defs.Metadata") or schema
        holder["properties"][layout.category.name]["enum"] = [*layout.keywords[layout.category]]
    if expected := get(schema, "$defs.Expected"):
        expected["minProperties"] = 1
    return {"$schema": Generator.schema_dialect, **schema}


@lru_cache(maxsize=64)
def _adapter(what: Layout | Check[Any] | None) -> TypeAdapter[Any]:
    """For a kind of case, for one check's value, or for an output."""
    if isinstance(what, Check):
        return TypeAdapter(records.value_type(what), config=ConfigDict(strict=True))
    if what is None:
        return TypeAdapter(records.AnyOutput)
    shapes = {"behaviour": records.behaviour_case, "golden": records.golden_case}
    return TypeAdapter(shapes[what.kind](what.registry))


def _validated(value: Any, what: Layout | Check[Any] | None) -> tuple[Any, list[Problem]]:
    validator = _adapter(what).validator
    try:
        return validator.validate_python(value), []
    except ValueError as error:
        return None, [_worded(details) for details in error.errors()]  # type: ignore[attr-defined]


def _read(written: Record, layout: Layout, place: Place) -> tuple[Case | None, list[Problem]]:
    record, malformed = _validated(written, layout)
    problems = _wrong_words(written, layout) + malformed
    if malformed:
        return None, problems
    if (output := layout.get(record, fields.OUTPUT)) is not None:
        layout.put(record, fields.OUTPUT, layout.get(written, fields.OUTPUT))
    checks = {}
    for key, value in layout.get(record, fields.CHECKS, {}).items():
        if key != "rubric" and (value or not is_empty(value)):
            checks[key] = value
    messages, rubric = layout.messages(record), layout.get(record, fields.RUBRIC)
    if messages[-1]["role"] != "user" or not messages[-1]["content"].strip():
        where = layout.path(fields.MESSAGES)
        problems.append(Problem("schema", "must end with the user's prompt", where))
    if not checks and not rubric:
        problems.append(_NO_EXPECTATION)
    return Case(record["id"], layout, messages, checks, rubric, record, place, output), problems


def _wrong_words(record: Record, layout: Layout) -> list[Problem]:
    problems = []
    for field, words in layout.keywords.items():
        word = layout.get(record, field)
        if isinstance(word, str) and word not in words:
            message = f'"{word}" is not known; use one of {", ".join(words)}'
            if field in _SETTING_FOR:
                message += f", or add it to `{_SETTING_FOR[field]}` in evalwiz.toml"
            problems.append(Problem("schema", message, layout.path(field)))
    for path in unknown_fields(record, layout):
        if path not in layout.settings.extra_fields and (known := intended_field(path, layout)):
            message = f"is not a field; did you mean {known}? {IF_YOUR_OWN}"
            problems.append(Problem("misspelled-field", message, path))
    return problems


def _worded(details: ErrorDetails) -> Problem:
    """Pydantic's own text is not used whole: it would repeat the input, secrets and all."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in details["loc"])
    field = "".join(steps).lstrip(".")
    cause = details.get("ctx", {}).get("pattern", details["type"])
    if cause == vocabulary.NOT_BLANK and "_contains[" in field:
        return Problem(
            "cannot-fail", "is an empty substring, which checks nothing; remove it", field
        )
    plain = details["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return Problem("schema", _REMEDIES.get(cause, plain.replace("String should", "must")), field)

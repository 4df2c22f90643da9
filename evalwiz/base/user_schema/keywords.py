"""The JSON Schema keywords for which the library is inexact, quadratic or able to hang."""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any

import jsonschema
from jsonschema import ValidationError

from evalwiz.base import patterns
from evalwiz.base.jsontext import Record
from evalwiz.base.user_schema.formats import FORMATS

Errors = Iterator[ValidationError]
REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")


@cache
def mended(draft: Any) -> Any:
    """The library's validator class for a draft, with these keywords in place of its own."""
    ours = {
        "additionalProperties": _additional_properties,
        "divisibleBy": _multiple_of,
        "format": _format,
        "multipleOf": _multiple_of,
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "unevaluatedProperties": _unevaluated_properties,
        "uniqueItems": _unique_items,
    }
    keywords = {word: apply for word, apply in ours.items() if word in draft.VALIDATORS}
    if "dependencies" not in draft.VALIDATORS:  # Later drafts split it, and left the name unused.
        keywords["dependencies"] = jsonschema.Draft7Validator.VALIDATORS["dependencies"]
    return jsonschema.validators.extend(draft, keywords)  # type: ignore[no-untyped-call]


def _format(validator: Any, name: str, value: Any, schema: Record) -> Errors:
    if isinstance(value, str) and name in FORMATS and not FORMATS[name](value):
        yield ValidationError(f"{value!r} is not a {name!r}")


def _multiple_of(validator: Any, step: float, value: Any, schema: Record) -> Errors:
    # The shortest text of a float is the decimal that was written.
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step}")


def _unique_items(validator: Any, wanted: bool, value: Any, schema: Record) -> Errors:
    if wanted and isinstance(value, list) and len(set(map(_identity, value))) < len(value):
        yield ValidationError(f"{value!r} has non-unique elements")


def _identity(value: Any) -> Hashable:
    """Equal for equal JSON values: 1 is 1.0 but not true, and the order of keys is nothing."""
    if isinstance(value, dict):
        return frozenset((key, _identity(inner)) for key, inner in value.items())
    if isinstance(value, list):
        return ("array", *map(_identity, value))
    return (isinstance(value, bool), value)


def _pattern(validator: Any, pattern: str, value: Any, schema: Record) -> Errors:
    if isinstance(value, str) and not patterns.search(pattern, value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _pattern_properties(validator: Any, rules: Record, value: Any, schema: Record) -> Errors:
    if not isinstance(value, dict):
        return
    for pattern, rule in rules.items():
        for key in value:
            if patterns.search(pattern, key):
                yield from validator.descend(value[key], rule, path=key, schema_path=pattern)


def _additional_properties(validator: Any, rule: Any, value: Any, schema: Record) -> Errors:
    if isinstance(value, dict):
        yield from _apply_to_rest(validator, rule, value, _named_keys(value, schema))


def _unevaluated_properties(validator: Any, rule: Any, value: Any, schema: Record) -> Errors:
    if isinstance(value, dict):
        others = {word: part for word, part in schema.items() if word != "unevaluatedProperties"}
        yield from _apply_to_rest(validator, rule, value, _evaluated_keys(validator, value, others))


def _apply_to_rest(validator: Any, rule: Any, value: Record, covered: set[str]) -> Errors:
    rest = {key: inner for key, inner in value.items() if key not in covered}
    apply = jsonschema.Draft202012Validator.VALIDATORS["additionalProperties"]
    yield from apply(validator, rule, rest, {})


def _named_keys(value: Record, schema: Record) -> set[str]:
    keys = set(schema.get("properties", ()))
    for pattern in schema.get("patternProperties", ()):
        keys.update(key for key in value if patterns.search(pattern, key))
    return keys


def _evaluated_keys(validator: Any, value: Record, schema: Any) -> set[str]:
    if not isinstance(schema, dict):
        return set()
    if "additionalProperties" in schema or "unevaluatedProperties" in schema:
        return set(value)
    keys = _named_keys(value, schema)
    for word in schema.keys() & REFERENCES:
        # The library has no public way to follow a reference from within a keyword.
        target = validator._resolver.lookup(schema[word])
        there = validator.evolve(schema=target.contents, _resolver=target.resolver)
        keys |= _evaluated_keys(there, value, target.contents)
    for part in _parts_in_force(validator, value, schema):
        keys |= _evaluated_keys(validator, value, part)
    return keys


def _parts_in_force(validator: Any, value: Record, schema: Record) -> Iterator[Any]:
    """The subschemas that apply to this same object."""

    def holds(part: Any) -> bool:
        return next(validator.descend(value, part), None) is None

    yield from schema.get("allOf", ())
    yield from filter(holds, (*schema.get("anyOf", ()), *schema.get("oneOf", ())))
    for word in ("dependentSchemas", "dependencies"):
        yield from (part for key, part in schema.get(word, {}).items() if key in value)
    if "if" in schema and holds(schema["if"]):
        yield from (schema["if"], schema.get("then"))
    elif "if" in schema:
        yield schema.get("else")

"""JSON Schemas that people write: in a check, in `case.schema.json`, in a tool's definition."""

from collections.abc import Iterator
from functools import lru_cache
from json import loads
from typing import Any

import jsonschema
import referencing
from jsonschema.exceptions import best_match
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from evalwiz.model.jsontext import compact
from evalwiz.model.text import excerpt
from evalwiz.model.vocabulary import nearest

_KEYWORDS = frozenset(jsonschema.Draft202012Validator.VALIDATORS) | {
    *("then", "else", "title", "description", "default", "examples", "example", "definitions"),
    *("deprecated", "readOnly", "writeOnly", "minContains", "maxContains", "dependencies"),
    *("additionalItems", "contentEncoding", "contentMediaType", "contentSchema"),
}


class BrokenSchema(ValueError):
    """The schema itself is at fault, so it says nothing about any value."""


def violations(schema: Any, value: Any) -> list[jsonschema.ValidationError]:
    """How the value breaks the schema. Nothing is ever fetched for a `$ref`."""
    validator = _validator(compact(schema))
    try:
        return [best_match([error]) for error in validator.iter_errors(value)]
    except Unresolvable as error:
        raise _unfetched(error.ref) from None
    except Exception as error:  # Such as a pattern that Python lacks, or a $ref to itself.
        raise BrokenSchema(f"it cannot be applied ({type(error).__name__})") from None


def subset_violations(schema: Any, part: Any) -> list[jsonschema.ValidationError]:
    """As `violations`, for part of a value: what is absent is no fault, nor is a broken schema."""
    try:
        return [error for error in violations(schema, part) if not _is_absence(error)]
    except BrokenSchema:
        return []


def field_of(error: jsonschema.ValidationError) -> str:
    return str(error.json_path).removeprefix("$").removeprefix(".")


def message_of(error: jsonschema.ValidationError) -> str:
    """The library's message, with the value in it cut short."""
    value = repr(error.instance)
    return excerpt(error.message.replace(value, excerpt(value, 40)), 160)


def check(schema: Any) -> None:
    """Raise BrokenSchema for what would fail only later, or would quietly check nothing."""
    violations(schema, None)
    root = DRAFT202012.create_resource(schema)
    for part, resolver in _parts(root, referencing.Registry().resolver_with_root(root)):
        for word in part:
            if meant := _misspelled_keyword(word):
                raise BrokenSchema(f'"{word}" checks nothing; did you mean "{meant}"?')
        try:
            resolver.lookup(part.get("$ref", "#"))
        except Unresolvable:
            raise _unfetched(part["$ref"]) from None


def _misspelled_keyword(word: str) -> str | None:
    if word in _KEYWORDS or len(word) < 4 or word.startswith("$"):
        return None
    return nearest(word, _KEYWORDS, edits=2 if len(word) > 5 else 1)


def _unfetched(reference: str) -> BrokenSchema:
    return BrokenSchema(f"its $ref {reference} is not within it, and none is fetched")


def _is_absence(error: jsonschema.ValidationError) -> bool:
    if error.validator in ("required", "dependentRequired", "minProperties"):
        # Within a list nothing may be left out, since lists match exactly.
        return not any(isinstance(step, int) for step in error.absolute_path)
    return any(map(_is_absence, error.context or ()))


def _parts(
    resource: referencing.Resource[Any], resolver: Any
) -> Iterator[tuple[dict[str, Any], Any]]:
    if isinstance(resource.contents, dict):
        resolver = resolver.in_subresource(resource)
        yield resource.contents, resolver
        for part in DRAFT202012.subresources_of(resource.contents):
            if isinstance(part, dict):
                yield from _parts(DRAFT202012.create_resource(part), resolver)


@lru_cache(maxsize=512)
def _validator(text: str) -> Any:
    schema = loads(text)
    try:
        kind = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
        kind.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise BrokenSchema(f"at {field_of(error) or 'its top'}, {message_of(error)}") from None  # type: ignore[arg-type]
    except (TypeError, AttributeError):
        raise BrokenSchema("it must be an object whose $schema, if any, is text") from None
    return kind(schema, registry=referencing.Registry(), format_checker=kind.FORMAT_CHECKER)

"""JSON Schemas that people write: in a check, in `case.schema.json`, in a tool's definition."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from json import loads
from typing import Any

import jsonschema
import referencing
from jsonschema.exceptions import best_match
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from evalwiz.base import patterns
from evalwiz.base.jsontext import Record, compact
from evalwiz.base.spelling import nearest
from evalwiz.base.text import excerpt, quoted
from evalwiz.base.time_limit import one_time_limit
from evalwiz.base.user_schema.formats import FORMATS
from evalwiz.base.user_schema.keywords import REFERENCES, mended

_KEYWORDS = frozenset(jsonschema.Draft202012Validator.VALIDATORS) | {
    *("then", "else", "title", "description", "default", "examples", "example", "definitions"),
    *("deprecated", "readOnly", "writeOnly", "minContains", "maxContains", "dependencies"),
    *("additionalItems", "contentEncoding", "contentMediaType", "contentSchema"),
}
_RULES_OF_ANY_DRAFT = frozenset(jsonschema.Draft202012Validator.VALIDATORS) | {
    *("additionalItems", "$recursiveRef", "minContains", "maxContains"),
    *("disallow", "divisibleBy", "extends"),
}
# The library applies each of these as part of another keyword, in the drafts that have that one.
_APPLIED_WITH = {
    "exclusiveMinimum": "minimum",
    "exclusiveMaximum": "maximum",
    "required": "properties",
    "minContains": "unevaluatedItems",
    "maxContains": "unevaluatedItems",
}
_HOLD_SCHEMAS = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "propertyNames"),
    *("additionalProperties", "unevaluatedProperties", "allOf", "anyOf", "oneOf", "not"),
    *("if", "then", "else", "extends", "disallow", "type"),
)
_HOLD_NAMED_SCHEMAS = (
    *("properties", "patternProperties", "dependencies", "dependentSchemas"),
    *("$defs", "definitions"),
)


class BrokenSchema(ValueError):
    """The schema itself is at fault, so it says nothing about any value."""


@dataclass
class _Loaded:
    validator: Any
    parts: list[Record]
    """The schema, and every schema within it."""
    dangling: list[str]
    """The references that lead to none of them."""
    ignored: str = ""
    """Why a rule would not be applied, if one would not."""


def violations(schema: Any, value: Any) -> list[jsonschema.ValidationError]:
    """How the value breaks the schema. No `$ref` is fetched; an unknown `format` is only a note."""
    loaded = _load(compact(schema))
    if loaded.ignored:
        raise BrokenSchema(loaded.ignored)
    return _apply(loaded, value)


def subset_violations(schema: Any, part: Any) -> list[jsonschema.ValidationError]:
    """As `violations`, for part of a value: what is absent is no fault, nor is a broken schema."""
    try:
        return [error for error in _apply(_load(compact(schema)), part) if not _is_absence(error)]
    except BrokenSchema:
        return []


def argument_violations(schema: Any, arguments: Any) -> list[jsonschema.ValidationError]:
    """What any agent would refuse. They differ on formats, and a broken schema says nothing."""
    try:
        return [e for e in _apply(_load(compact(schema)), arguments) if e.validator != "format"]
    except BrokenSchema:
        return []


def _apply(loaded: _Loaded, value: Any) -> list[jsonschema.ValidationError]:
    try:
        with one_time_limit():
            return [best_match([error]) for error in loaded.validator.iter_errors(value)]
    except Unresolvable as error:
        raise _unfetched(error.ref) from None
    except patterns.PatternTimeout as error:
        raise BrokenSchema(str(error)) from None
    except Exception as error:  # Such as a $ref to itself.
        raise BrokenSchema(f"it cannot be applied ({type(error).__name__})") from None


def field_of(error: jsonschema.ValidationError) -> str:
    return str(error.json_path).removeprefix("$").removeprefix(".")


def message_of(error: jsonschema.ValidationError) -> str:
    """The library's message, with the value in it cut short."""
    value = repr(error.instance)
    return excerpt(error.message.replace(value, excerpt(value, 40)), 160)


def require_checkable(schema: Any) -> None:
    """Raise BrokenSchema if the schema is malformed, or asks for a format that has no check."""
    for part in _load(compact(schema)).parts:
        if "format" in part and str(part["format"]) not in FORMATS:
            raise BrokenSchema(
                f"the format {quoted([str(part['format'])])} cannot be checked; "
                f'remove it, give a "pattern", or use one of {", ".join(FORMATS)}'
            )


def check(schema: Any) -> None:
    """Raise BrokenSchema for what would fail only later, or would quietly check nothing."""
    violations(schema, None)
    require_checkable(schema)
    loaded = _load(compact(schema))
    if loaded.dangling:
        raise _unfetched(loaded.dangling[0])
    for part in loaded.parts:
        for word in part:
            if meant := _misspelled_keyword(word):
                raise BrokenSchema(f'"{word}" checks nothing; did you mean "{meant}"?')


def _misspelled_keyword(word: str) -> str | None:
    if word in _KEYWORDS or len(word) < 4 or word.startswith("$"):
        return None
    return nearest(word, _KEYWORDS, edits=2 if len(word) > 5 else 1)


def _unfetched(reference: str) -> BrokenSchema:
    return BrokenSchema(f"its $ref {reference} is not within it, and none is fetched")


def _is_absence(error: jsonschema.ValidationError) -> bool:
    if error.validator in ("required", "dependentRequired", "dependencies", "minProperties"):
        # Within a list nothing may be left out, since lists match exactly.
        return not any(isinstance(step, int) for step in error.absolute_path)
    return any(map(_is_absence, error.context or ()))


@lru_cache(maxsize=512)
def _load(text: str) -> _Loaded:
    schema = loads(text)
    try:
        draft: Any = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
        draft.check_schema(schema, format_checker=None)
        parts, dangling = _parts(schema, draft)
        ignored = [reason for part in parts for reason in _ignored_rules(part, draft)]
        for part in parts:
            _check_patterns(part)
            # On meeting this, the library would go back to its own keywords.
            part.pop("$schema", None)
    except jsonschema.SchemaError as error:
        raise BrokenSchema(f"at {field_of(error) or 'its top'}, {message_of(error)}") from None  # type: ignore[arg-type]
    except TypeError, AttributeError:
        raise BrokenSchema("it must be an object whose $schema, if any, is text") from None
    except ValueError as error:
        raise BrokenSchema(str(error)) from None
    validator = mended(draft)(schema, registry=referencing.Registry())
    return _Loaded(validator, parts, dangling, ignored[0] if ignored else "")


def _parts(schema: Any, draft: Any) -> tuple[list[Record], list[str]]:
    """Every schema that is within this one or that it refers to, and the references to none."""
    specification = specification_with(draft.ID_OF(draft.META_SCHEMA))
    root = referencing.Registry().resolver_with_root(specification.create_resource(schema))
    parts: dict[int, Record] = {}
    dangling = []
    waiting = [(schema, root)]
    while waiting:
        part, resolver = waiting.pop()
        if not isinstance(part, dict) or id(part) in parts:
            continue
        parts[id(part)] = part
        for word in part.keys() & REFERENCES:
            try:
                target = resolver.lookup(part[word])
                waiting.append((target.contents, target.resolver))
            except Unresolvable:
                dangling.append(part[word])
        for inner in _subschemas(part):
            if isinstance(inner, dict):
                resource = specification.create_resource(inner)
                waiting.append((inner, resolver.in_subresource(resource)))
    return list(parts.values()), dangling


def _subschemas(part: Record) -> Iterator[Any]:
    for word, held in part.items():
        if word in _HOLD_NAMED_SCHEMAS and isinstance(held, dict):
            yield from held.values()
        elif word in _HOLD_SCHEMAS:
            yield from held if isinstance(held, list) else [held]


def _check_patterns(part: Record) -> None:
    if "pattern" in part:
        patterns.check(part["pattern"])
    for pattern in part.get("patternProperties", ()):
        patterns.check(pattern)


def _ignored_rules(part: Record, draft: Any) -> Iterator[str]:
    """The library passes over the keywords of other drafts in silence."""
    name, applied = draft.ID_OF(draft.META_SCHEMA), mended(draft).VALIDATORS
    if jsonschema.validators.validator_for(part, draft) is not draft:
        yield f'a part of it has a "$schema" other than {name}; use one draft throughout'
    ref_stands_alone = "$ref" in part and "unevaluatedItems" not in applied
    for word in sorted(part.keys() & _RULES_OF_ANY_DRAFT):
        if word not in applied and _APPLIED_WITH.get(word) not in applied:
            yield f'"{word}" checks nothing in {name}; set "$schema" to a draft that has it'
        elif ref_stands_alone and word != "$ref":
            yield f'"{word}" checks nothing beside "$ref" in {name}; join the two with "allOf"'

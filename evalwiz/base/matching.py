"""Whether a JSON value is as wanted, where any part of what is wanted may be a matcher.

A matcher is an object whose keys start with `$`, such as `{"$in": ["EUR", "USD"]}`.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from evalwiz.base.jsontext import Record, compact, same
from evalwiz.base.masking import is_masked
from evalwiz.base.spelling import nearest
lazy from evalwiz.base import patterns

MATCHERS = ("$regex", "$in", "$contains", "$near", "$within", "$exists")
_ABSENT = sentinel("_ABSENT")


def fits(actual: Any, wanted: Any, *, whole: bool = False) -> bool:
    """Objects match as subsets, unless `whole` or in a list. May raise PatternTimeout."""
    if isinstance(wanted, list):
        if not isinstance(actual, list) or len(actual) != len(wanted):
            return False
        return all(fits(*pair, whole=True) for pair in zip(actual, wanted, strict=True))
    if not isinstance(wanted, dict):
        return same(actual, wanted)
    # A database query may itself be {"$in": [...]}, and then it is compared as it stands.
    is_query = isinstance(actual, dict) and wanted.keys() <= actual.keys()
    if is_matcher(wanted) and not is_query:
        return not any(_own_faults(wanted)) and _meets(actual, wanted)
    if not isinstance(actual, dict) or (whole and not actual.keys() <= wanted.keys()):
        return False
    return all(fits(actual.get(key, _ABSENT), item, whole=whole) for key, item in wanted.items())


def is_matcher(value: Any) -> bool:
    return isinstance(value, dict) and any(key.startswith("$") for key in value)


def has_matcher(value: Any) -> bool:
    if isinstance(value, dict):
        return is_matcher(value) or any(map(has_matcher, value.values()))
    return isinstance(value, list) and any(map(has_matcher, value))


def faults(wanted: Any) -> Iterator[str]:
    """What is wrong with the matchers in a value, each with its remedy."""
    if is_matcher(wanted):
        yield from _own_faults(wanted)
        yield from faults(wanted.get("$contains"))
    elif isinstance(wanted, dict | list):
        for item in wanted.values() if isinstance(wanted, dict) else wanted:
            yield from faults(item)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_near(number: Decimal, matcher: Record) -> bool:
    """In decimal arithmetic, so that 3.15 is within 0.01 of 3.14."""
    return abs(number - Decimal(str(matcher["$near"]))) <= Decimal(str(matcher["$within"]))


def _meets(actual: Any, matcher: Record) -> bool:
    exists = actual is not _ABSENT and actual is not None  # Models give null for what they omit.
    if matcher.get("$exists", exists) != exists:
        return False
    if "$in" in matcher and not any(same(actual, option) for option in matcher["$in"]):
        return False
    if "$near" in matcher and not (is_number(actual) and is_near(Decimal(str(actual)), matcher)):
        return False
    if "$contains" in matcher and not _contains(actual, matcher["$contains"]):
        return False
    return "$regex" not in matcher or _has_pattern(actual, matcher["$regex"])


def _contains(actual: Any, part: Any) -> bool:
    if isinstance(actual, list):
        return any(fits(item, part) for item in actual)
    return isinstance(actual, str) and isinstance(part, str) and part in actual


def _has_pattern(actual: Any, pattern: str) -> bool:
    text = compact(actual) if is_number(actual) else actual
    # A mask says nothing of the text that it hides.
    return isinstance(text, str) and not is_masked(text) and bool(patterns.search(pattern, text))


def _own_faults(matcher: Record) -> Iterator[str]:
    for name in matcher:
        if name not in MATCHERS:
            guess = nearest(name, MATCHERS, edits=2) if name.startswith("$") else None
            remedy = f"did you mean {guess}?" if guess else f"they are {', '.join(MATCHERS)}."
            yield f'"{name}" is not a matcher; {remedy} For that very object, use {{"$in": [it]}}'
    if "$in" in matcher and not (isinstance(matcher["$in"], list) and matcher["$in"]):
        yield "$in must be a list of the values that will do"
    if matcher.get("$contains") == "":
        yield "$contains is empty, so it checks nothing; fill it in"
    if "$near" in matcher or "$within" in matcher:
        within: Any = matcher.get("$within")
        if not (is_number(matcher.get("$near")) and is_number(within) and within >= 0):
            yield 'give two numbers, the second not negative: {"$near": 3.14, "$within": 0.01}'
    if not isinstance(matcher.get("$exists", True), bool):
        yield "$exists must be true or false"
    if matcher.get("$exists") is False and len(matcher) > 1:
        yield "what does not exist can match nothing else; give $exists alone"
    if "$regex" in matcher:
        yield from pattern_faults(matcher["$regex"])


def pattern_faults(pattern: Any) -> Iterator[str]:
    if not isinstance(pattern, str) or not pattern:
        yield "$regex must be a pattern, in quotes"
        return
    try:
        patterns.check(pattern)
    except ValueError as error:
        yield str(error)

"""Checks on an answer by regular expressions."""

from collections.abc import Iterator

from evalwiz.base import matching
from evalwiz.base.jsontext import Record
from evalwiz.base.phrases import without_emphasis
from evalwiz.base.problems import Problem
from evalwiz.base.readable import bare, readable
from evalwiz.base.text import quoted
from evalwiz.checks.answer import NO_TEXT, OUTPUT_CONTAINS
from evalwiz.model.check import (
    PASS,
    PATTERNS,
    Check,
    Registry,
    Result,
    cannot_pass,
    failing,
)
lazy from evalwiz.base import patterns
lazy from evalwiz.model.records import Output


def _matches(wanted: list[str], output: Output) -> Result:
    found = _found(wanted, output.get("text", ""))
    missing = [pattern for pattern in wanted if pattern not in found]
    return failing(f"nothing in the answer matches {quoted(missing)}") if missing else PASS


def _does_not_match(banned: list[str], output: Output) -> Result:
    if "text" not in output:
        return NO_TEXT
    reasons = []
    for pattern, text in _found(banned, output["text"]).items():
        reasons.append(f"the answer has {quoted([text])}, which {quoted([pattern])} forbids")
    return failing(*reasons)


def _found(wanted: list[str], answer: str) -> dict[str, str]:
    """The text that each pattern finds, in the answer as it reads or as it was written."""
    read = readable(answer).strip()
    forms = dict.fromkeys([without_emphasis(read), read, bare(answer).strip()])
    found: dict[str, str] = {}
    for pattern in wanted:
        for form in forms:
            if pattern not in found and (match := patterns.search(pattern, form)):
                found[pattern] = match[0]
    return found


def _unusable(wanted: list[str], checks: Record, registry: Registry) -> Iterator[Problem]:
    for pattern in wanted:
        for fault in matching.pattern_faults(pattern):
            yield Problem("schema", fault)


def _also_required(banned: list[str], checks: Record, registry: Registry) -> Iterator[Problem]:
    if unusable := list(_unusable(banned, checks, registry)):
        yield from unusable
        return
    for pattern in banned:
        if pattern in (OUTPUT_MATCHES.of(checks) or ()):
            yield cannot_pass(f"{quoted([pattern])} is both required and forbidden")
    for required in OUTPUT_CONTAINS.of(checks) or ():
        # Within other words, since a pattern with ^ or $ may leave room for the text.
        for pattern in _found_in_time(banned, f"\ufffc {required} \ufffc"):
            yield cannot_pass(
                f"{quoted([pattern])} forbids {quoted([required])}, which is required"
            )


def _found_in_time(wanted: list[str], text: str) -> dict[str, str]:
    try:
        return _found(wanted, text)
    except TimeoutError:
        return {}


OUTPUT_MATCHES = Check(
    "output_matches",
    PATTERNS,
    _matches,
    reads="text",
    passes_when="each regular expression is found in the answer",
    label="A pattern the answer must match",
    question="Which regular expression must be found in the answer?",
    wording="the answer must match {}",
    flag="--matches",
    columns="regex regexes must_match matches expected_regex expected_pattern output_regex",
    faults=_unusable,
)
OUTPUT_NOT_MATCHES = Check(
    "output_not_matches",
    PATTERNS,
    _does_not_match,
    reads="text",
    passes_when="none is found",
    label="A pattern it must not match",
    question="Which regular expression must NOT be found in the answer?",
    wording="the answer must not match {}",
    flag="--not-matches",
    columns="not_regex must_not_match not_matches forbidden_regex forbidden_patterns",
    is_negative=True,
    faults=_also_required,
)

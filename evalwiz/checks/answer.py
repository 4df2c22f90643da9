"""Checks on what an agent answered."""

from collections.abc import Iterator
from typing import Any

from evalwiz.base.jsontext import Record, compact, parse, same, with_strings
from evalwiz.base.phrases import Phrases
from evalwiz.base.problems import Problem, warning
from evalwiz.base.readable import bare, readable
from evalwiz.base.text import excerpt, fold, listed, plain, quoted
from evalwiz.model.check import (
    OBJECT,
    PASS,
    TEXTS,
    Check,
    Registry,
    Result,
    Shape,
    cannot_pass,
    failing,
)
lazy from evalwiz.base import user_schema
lazy from evalwiz.model.records import Output

NO_TEXT = Result("error", 'the output does not hold the answer; record "text", even if empty')
_UNWRAPPED = (
    'if the agent printed {"text": …}, evalwiz unwrapped that as an output object, '
    'so print the JSON as a string within one: {"text": "{\\"text\\": …}"}'
)


def _contains(texts: list[str], output: Output) -> Result:
    answer = output.get("text", "")
    phrases = Phrases(answer)
    missing = [text for text in texts if not phrases.has_required(text)]
    if not missing:
        return PASS
    reason, read = f"the answer lacks {quoted(missing)}", fold(readable(answer))
    if cut := [text for text in missing if fold(text) and fold(text) in read]:
        reason += f" (it has {quoted(cut)} only as part of another number)"
    return failing(reason)


def _contains_any(texts: list[str], output: Output) -> Result:
    if any(map(Phrases(output.get("text", "")).has_required, texts)):
        return PASS
    return failing(f"the answer contains none of {listed((quoted([t]) for t in texts), 6)}")


def _lacks(texts: list[str], output: Output) -> Result:
    if "text" not in output:
        return NO_TEXT
    phrases = Phrases(output["text"])
    if found := [text for text in texts if phrases.has_forbidden(text)]:
        return failing(f"the answer contains {quoted(found)}, which is forbidden")
    return PASS


def _fits_schema(schema: Record, output: Output) -> Result:
    text = bare(output.get("text", "")).strip()
    try:
        user_schema.require_checkable(schema)
        value = parse(text.encode())
        violations = user_schema.violations(schema, value)
    except user_schema.BrokenSchema as error:
        return Result("error", f"the schema is broken: {error}")
    except ValueError as error:
        return failing(_why_not_json(text, error))
    faults = [
        f"at {user_schema.field_of(v) or 'the top'} of the answer, {user_schema.message_of(v)}"
        for v in violations[:3]
    ]
    if faults and not isinstance(value, dict) and '"text"' in compact(schema):
        faults.append(_UNWRAPPED)
    return failing(*faults)


def _why_not_json(text: str, error: ValueError) -> str:
    reason = f"the answer is not JSON ({excerpt(str(error))})"
    if text.startswith(("{", "[")):
        return reason
    if "```" in text or "~~~" in text:
        return "the answer is not JSON, as it has a code fence; have the agent give the JSON alone"
    return f"{reason}; {_UNWRAPPED}"


def _equals(expected: str, output: Output) -> Result:
    answer = output.get("text", "")
    read, wanted = readable(answer).strip(), readable(expected).strip()
    try:
        equal = same(_plain_json(answer), _plain_json(expected))
    except ValueError:
        equal = read == wanted
    return PASS if equal else failing(f"the answer is {quoted([read])}, not {quoted([wanted])}")


def _plain_json(text: str) -> Any:
    return with_strings(parse(bare(text).strip().encode()), plain)


def _also_required(banned: list[str], checks: Record, registry: Registry) -> Iterator[Problem]:
    for required in OUTPUT_CONTAINS.of(checks) or ():
        for text in filter(Phrases(required).has_forbidden, banned):
            yield cannot_pass(f"{quoted([text])} is forbidden but {quoted([required])} is required")


def _all_forbidden(texts: list[str], checks: Record, registry: Registry) -> Iterator[Problem]:
    banned = OUTPUT_NOT_CONTAINS.of(checks) or ()
    if all(any(map(Phrases(text).has_forbidden, banned)) for text in texts):
        yield cannot_pass(f"each of {quoted(texts)} is forbidden")


def _schema_faults(schema: Record, checks: Record, registry: Registry) -> Iterator[Problem]:
    try:
        user_schema.check(schema)
    except user_schema.BrokenSchema as error:
        yield Problem("schema", f"is not a usable JSON Schema: {error}")
        return
    if schema.keys() & {"required", "properties"} and not schema.keys() & {"type", "$ref"}:
        yield warning("loose-schema", 'lets any string or number pass; add "type": "object"')


OUTPUT_CONTAINS = Check(
    "output_contains",
    TEXTS,
    _contains,
    reads="text",
    passes_when="the answer contains each",
    label="Text the answer must contain",
    question="What text must the answer contain?",
    wording="the answer must contain {}",
    flag="--contains",
    columns="""must_contain contains expected_contains expected_output_contains response_contains
        answer_contains should_contain must_include must_mention expected_keywords
        expected_substrings expected_substring substrings""",
    despite_masks=("pass",),
    guards_name=True,
)
OUTPUT_CONTAINS_ANY = Check(
    "output_contains_any",
    TEXTS,
    _contains_any,
    reads="text",
    passes_when="the answer contains at least one",
    label="Texts of which any one will do",
    question="The answer must contain one of which texts?",
    wording="the answer may contain {}, as one of several",
    flag="--contains-any",
    columns="""contains_any must_contain_any must_include_any must_mention_any
        expected_contains_any response_contains_any answer_contains_any contains_one_of""",
    despite_masks=("pass",),
    faults=_all_forbidden,
)
OUTPUT_NOT_CONTAINS = Check(
    "output_not_contains",
    TEXTS,
    _lacks,
    reads="text",
    passes_when='the answer contains none. Spaces count: `"rm "` is not `"rm"`',
    label="Text it must not contain",
    question="What text must the answer NOT contain?",
    wording="the answer must not contain {}",
    flag="--not-contains",
    columns="""must_not_contain not_contains expected_not_contains must_not_mention
        response_not_contains should_not_contain must_not_include does_not_contain""",
    is_negative=True,
    despite_masks=("fail",),
    faults=_also_required,
    guards_name=True,
)
JSON_SCHEMA = Check(
    "json_schema",
    OBJECT,
    _fits_schema,
    reads="text",
    passes_when="the answer is JSON that is valid under the schema",
    label="A JSON Schema for the answer",
    question="Which JSON Schema must the answer fit?",
    faults=_schema_faults,
    guards_name=True,
)
EXACT_MATCH: Check[str] = Check(
    "whole answer",
    Shape("Text", False, "TEXT"),
    _equals,
    reads="text",
    passes_when="the answer is the golden case's `expected`",
    label="",
    question="",
    scorer="exact-match",
)
"""No case can name this one. It grades a golden case that has no checks."""

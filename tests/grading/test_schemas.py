import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalwiz.base import patterns
from tests.grading.test_scorers import scored
from tests.support import case

DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
SLOW, BAIT = "^(a|a)*$", "a" * 60 + "!"


def status(ws, schema, value):
    return scored(ws, case(json_schema=schema), {"text": json.dumps(value)}).status


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("date-time", "2026-03-05T10:00:00Z", "2026-02-30T10:00:00Z"),
        ("date", "2026-03-05", "20260305"),
        ("time", "10:00:00+01:00", "25:00:00Z"),
        ("duration", "P1DT2H", "P1DT"),
        ("uri", "https://a.test/b?c#d", "/b"),
        ("iri", "https://a.test/olá", "olá"),
        ("hostname", "a.test", "-a.test"),
        ("idn-hostname", "olá.test", "a..test"),
        ("email", "a.b+c@a.test", "a b@"),
        ("idn-email", "olá@olá.test", "@"),
        ("ipv4", "10.0.0.1", "10.0.0.256"),
        ("json-pointer", "/a/0", "/~2"),
        ("uuid", "00000000-0000-4000-8000-00000000000a", "00000000-0000-4000-8000-0000000000_a"),
    ],
)
def test_a_format_is_checked_in_every_draft(ws, name, right, wrong):
    for schema in ({"format": name}, DRAFT_7 | {"format": name}):
        assert status(ws, schema, right) == "pass"
        for value in (wrong, right + "\n", "not valid at all"):
            assert status(ws, schema, value) == "fail", value


CLOSED = {
    "$defs": {"x": {"patternProperties": {"^x$": {}}}},
    "$ref": "#/$defs/x",
    "anyOf": [{"properties": {"a": {"type": "integer"}}}, {}],
    "unevaluatedProperties": False,
}


@pytest.mark.parametrize(
    ("schema", "right", "wrong"),
    [
        ({"multipleOf": 0.01}, 19.99, 19.995),
        ({"pattern": r"^\d{4}$"}, "1234", "1234\n"),
        ({"pattern": r"^[\d$]+\$$"}, "1$$", "١$"),
        ({"pattern": r"^\p{L}+/{id}$"}, "olá/{id}", "olá/"),
        ({"pattern": r"^(\w+\s?)*$"}, "one two", "!"),
        ({"dependencies": {"a": ["b"]}}, {"a": 1, "b": 2}, {"a": 1}),
        (
            {"uniqueItems": True},
            [1, True, [1], [True], {}, []],
            [{"a": 1, "b": 2}, {"b": 2, "a": 1.0}],
        ),
        ({"patternProperties": {"^a$": {}}, "additionalProperties": False}, {"a": 1}, {"a\n": 1}),
        (DRAFT_7 | {"items": {"$ref": "#"}, "multipleOf": 0.01}, [19.99], [0.001]),
        (CLOSED, {"a": 1, "x": 1}, {"a": "text"}),
        (CLOSED, {"x": 1}, {"x\n": 1}),
        ({"const": DRAFT_7}, DRAFT_7, {}),
        ({"const": "a\u00a0<think>b</think>"}, "a\u00a0<think>b</think>", "a <think>b</think>"),
    ],
)
def test_a_keyword_means_what_the_standard_says(ws, schema, right, wrong):
    assert (status(ws, schema, right), status(ws, schema, wrong)) == ("pass", "fail")


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"items": {"format": "phone"}}, "cannot be checked"),
        ({"$ref": "#/other/a", "other": {"a": {"format": "int32"}}}, "cannot be checked"),
        ({"additionalItems": False}, "checks nothing"),
        (DRAFT_7 | {"prefixItems": [{}]}, "checks nothing"),
        (DRAFT_7 | {"contains": {}, "minContains": 2}, "checks nothing"),
        (DRAFT_7 | {"$ref": "#/$defs/a", "$defs": {"a": {}}, "minimum": 1}, "beside"),
        ({"items": DRAFT_7}, "one draft"),
        ({"pattern": "("}, "cannot be used"),
        ({"pattern": "((a{999}){999}){999}"}, "too large"),
        ({"pattern": "(" * 40 + "a" + ")+" * 40}, "too large"),
        ({"patternProperties": {"(?R)": {}}}, "unsupported"),
    ],
)
def test_what_cannot_be_checked_is_refused_and_never_passes(ws, schema, cause):
    refused = ws("add", "--json", stdin=case(json_schema=schema))
    assert refused.code != 0
    assert cause in " ".join((refused.out + refused.err).split())
    assert status(ws, schema, []) == "error"


def test_tools_and_the_teams_schema_may_name_any_format(ws):
    parameters = {"properties": {"n": {"type": "integer", "format": "int32"}}}
    ws.write("tools.json", [{"name": "add", "parameters": parameters}])
    ws.write("case.schema.json", {"properties": {"id": {"format": "slug"}}})
    for number, is_rejected in (("one", True), (1, False)):
        record = case(f"c-{number}", tool_args=[{"name": "add", "arguments": {"n": number}}])
        added = ws("add", "--json", stdin=record)
        assert (added.code, "would reject" in added.out) == (0, is_rejected)


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (DRAFT_7 | {"items": {"$ref": "#"}, "pattern": SLOW}, [BAIT]),
        ({"items": {"not": {"pattern": SLOW}}}, ["a" * 17 + "!"] * 5000),
        ({"additionalProperties": False, "patternProperties": {SLOW: {}}}, {BAIT: 1}),
        ({"unevaluatedProperties": False, "allOf": [{"patternProperties": {SLOW: {}}}]}, {BAIT: 1}),
        ({"propertyNames": {"pattern": SLOW}}, {BAIT: 1}),
    ],
)
def test_a_pattern_that_would_hang_is_an_error(ws, schema, value):
    result = scored(ws, case(json_schema=schema), {"text": json.dumps(value)})
    assert result.status == "error"
    assert "takes too long" in result.reasons[0]


def test_nested_repeats_on_a_sentence_do_not_pass(ws):
    sentence = "Please remember that every single invoice needs another careful review!"
    assert status(ws, {"pattern": r"^(\w+\s?)*$"}, sentence) in ("fail", "error")


def test_a_search_is_given_up_in_a_worker_thread():
    with ThreadPoolExecutor() as pool, pytest.raises(patterns.PatternTimeout):
        pool.submit(patterns.search, SLOW, BAIT).result()


def test_many_objects_are_unique(ws):
    assert status(ws, {"uniqueItems": True}, [{"n": n} for n in range(5000)]) == "pass"


@pytest.mark.parametrize(
    ("text", "reason"),
    [('```json\n{"text": "a"}\n```', "code fence"), ("olá", "unwrapped"), ("42", "unwrapped")],
)
def test_the_reason_names_what_hid_the_json(ws, text, reason):
    schema = {"type": "object", "required": ["text"]}
    assert reason in scored(ws, case(json_schema=schema), {"text": text}).reasons[0]


@given(st.integers(-(10**12), 10**12))
def test_every_amount_in_cents_is_a_multiple_of_a_cent(ws, cents):
    assert status(ws, {"multipleOf": 0.01}, cents / 100) == "pass"

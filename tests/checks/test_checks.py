"""Each check's result and reason, and the matchers and the number reader at large."""

import shutil
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evalwiz
from tests.support import case


def scored(ws, output, **expected):
    ws.write("cases.jsonl", [case(**expected)])
    return evalwiz.score(evalwiz.load_cases()[0], output)


def calls(*names):
    return {"tool_calls": list(names)}


@pytest.mark.parametrize(
    ("expected", "output", "status", "reason"),
    [
        ({"output_contains_any": ["cannot", "can't"]}, "I CAN’T", "pass", ""),
        ({"output_contains_any": ["cannot", "42"]}, "342", "fail", 'none of "cannot", "42"'),
        ({"output_matches": [r"^\d+ EUR$"]}, "<think>x</think>**42** EUR\n", "pass", ""),
        ({"output_matches": ["a", "B"]}, "ab", "fail", 'matches "B"'),
        ({"output_not_matches": [r"INV-\d+"]}, "See INV-12", "fail", 'has "INV-12"'),
        ({"output_not_matches": [r"INV-\d+"]}, "None", "pass", ""),
        ({"output_not_matches": ["x"]}, calls(), "error", "does not hold the answer"),
        ({"output_not_matches": [r"^(a|aa)+$"]}, "a" * 80 + "!", "error", "takes too long"),
        ({"tools_in_order": ["find", "refund"]}, calls("find", "x", "refund", "find"), "pass", ""),
        (
            {"tools_in_order": ["find", "refund"]},
            calls("refund", "find", "refund"),
            "fail",
            "before",
        ),
        ({"tools_in_order": ["find", "refund"]}, calls("refund"), "fail", "call of find"),
        ({"tools_in_order": ["find", "refund"]}, "Done", "error", "which tools"),
        ({"tools_called_any": ["find", "search"]}, calls("mcp__a__search"), "pass", ""),
        ({"tools_called_any": ["find", "search"]}, calls("x"), "fail", "call find or search"),
        ({"tools_called_any": ["find", "search"]}, "Done", "error", "which tools"),
        ({"max_calls": {"refund": 1}}, calls("find", "find", "refund"), "pass", ""),
        ({"max_calls": {"refund": 1}}, calls("refund", "mcp__shop__refund"), "fail", "2 times"),
        ({"max_tokens": 100}, {"text": "", "tokens": 100}, "pass", ""),
        ({"max_tokens": 100}, {"usage": {"input_tokens": 90, "output_tokens": 11}}, "fail", "101"),
        ({"max_tokens": 100}, {"text": "", "tokens": "few"}, "error", "unknown"),
        ({"max_seconds": 2}, {"text": "", "seconds": 2.5}, "fail", "took 2.5 s"),
        ({"max_seconds": 2}, "Done", "error", "unknown"),
    ],
)
def test_a_check_gives_its_status_and_a_reason(ws, expected, output, status, reason):
    graded = scored(ws, output, **expected)
    assert (graded.status, reason in "".join(graded.reasons)) == (status, True)


@pytest.mark.parametrize(
    ("number", "answer", "status"),
    [
        (1299.5, "It is $1,299.50.", "pass"),
        (1299.5, "Es sind 1.299,50 €", "pass"),
        (1299.5, "CHF 1'299.50, or 1\u202f299,5", "pass"),
        (1299.5, "11,299.50 or 1,299.55 or -1,299.50", "fail"),
        (129999, "₹1,29,999", "pass"),
        (1299, "1.299 €", "pass"),
        (4000, "4,000 EUR", "pass"),
        (1299, "It is 1.299", "error"),
        (1.299, "$1,299", "error"),
        (-5, "A balance of −$5.00", "pass"),
        (-5.5, "-EUR 5.50", "pass"),
        (10, "5-10 days", "pass"),
        (14, "on 2026-03-14 at 14:30", "fail"),
        (2, "2 million, in version 2.1.0", "fail"),
        (2500000, "2.5 million", "pass"),
        (8, "気温は-8度です", "fail"),
        (-8, "気温は-8度です", "pass"),
        (-8, "อุณหภูมิ-8", "pass"),
        (-5, "3日-5日", "fail"),
        (14, "日付は2026-03-14です", "fail"),
        (3, "3万円", "fail"),
        (30000, "3万円", "pass"),
        (30000, "3万5000円", "fail"),
        (5000, "3만 5000원", "fail"),
        (250, r"\boxed{1{,}250}", "fail"),
        (1250, r"\boxed{1{,}250}", "pass"),
        (2, r"\frac{1}{2}, 1/2, x^2, \sqrt{2}, 2 lakh, 2 Millionen, $2m or 2M", "fail"),
        (1, r"\frac{1}{2}, 1½ or 1 \times 10^{3}", "fail"),
        (2, "2m long", "pass"),
        ({"$near": 3.14, "$within": 0.01}, "**3.15**", "pass"),
        ({"$near": 3.14, "$within": 0.01}, "3.151", "fail"),
    ],
)
def test_a_number_is_read_as_a_person_reads_it(ws, number, answer, status):
    assert scored(ws, answer, output_numbers=[number]).status == status


@given(
    cents=st.integers(-(10**11), 10**11),
    marks=st.sampled_from(
        [(",", "."), (".", ","), (" ", ","), ("'", "."), ("", "."), ("\xa0", ",")]
    ),
    money=st.sampled_from(["{}{}", "{}${}", "{}{} €", "EUR {}{}", "**{}{}**"]),
)
def test_any_amount_is_found_in_any_spelling_and_no_other_is(ws, cents, marks, money):
    amount = Decimal(cents) / 100
    digits = f"{abs(amount):,.2f}".translate(str.maketrans(dict(zip(",.", marks, strict=True))))
    answer = f"You have {money.format('-' * (cents < 0), digits)}, in all."
    assert scored(ws, answer, output_numbers=[float(amount)]).passed
    for other in (amount + Decimal("0.01"), amount * 10 + 1, -amount or 1):
        assert scored(ws, answer, output_numbers=[float(other)]).status == "fail"


def with_arguments(ws, actual, wanted):
    output = calls({"name": "t", "arguments": actual})
    return scored(ws, output, tool_args=[{"name": "t", "arguments": wanted}]).status


@pytest.mark.parametrize(
    ("actual", "wanted", "status"),
    [
        ({"id": "INV-12"}, {"id": {"$regex": r"^INV-\d+$"}}, "pass"),
        ({"id": ["INV-12"]}, {"id": {"$regex": "INV"}}, "fail"),
        ({"q": "cafe\u0301"}, {"q": "café"}, "pass"),
        ({"café": ["é"]}, {"cafe\u0301": ["e\u0301"]}, "pass"),
        (
            '{"q": "cafe\\u0301"}',
            {"q": {"$in": ["café"], "$contains": "é", "$regex": "é$"}},
            "pass",
        ),
        ({"q": "cafe\u0301"}, {"q": {"$contains": "cafe"}}, "fail"),
        ({"q": "m²"}, {"q": "m2"}, "fail"),
        ({"n": True}, {"n": {"$in": [1, 2]}}, "fail"),
        ({"rows": [{"sku": "A", "n": 2}]}, {"rows": {"$contains": {"sku": "A"}}}, "pass"),
        ({"rows": [{"sku": "A", "n": 2}]}, {"rows": [{"sku": {"$in": ["A"]}}]}, "fail"),
        ({"rows": [{"n": 2.01}]}, {"rows": [{"n": {"$near": 2, "$within": 0.01}}]}, "pass"),
        ({"force": None}, {"force": {"$exists": False}}, "pass"),
        ({"force": False}, {"force": {"$exists": False}}, "fail"),
        (None, {"force": {"$exists": False}}, "fail"),
        ("*** Update File: a.py", {"$contains": "a.py", "$regex": "Update"}, "pass"),
        ('{"city": "Porto"}', {"city": {"$contains": "ort"}}, "pass"),
        ({"q": {"$gt": 5}}, {"q": {"$gt": 5}}, "pass"),
        ({"q": 6}, {"q": {"$gt": 5}}, "fail"),
        ({"q": "a" * 80 + "!"}, {"q": {"$regex": "^(a|aa)+$"}}, "error"),
    ],
)
def test_matchers(ws, actual, wanted, status):
    assert with_arguments(ws, actual, wanted) == status


LEAVES = st.integers(-99, 99) | st.text("abc", min_size=1) | st.booleans()
KEYS = st.sampled_from("xyz")
VALUES = st.recursive(
    LEAVES, lambda v: st.lists(v, max_size=3) | st.dictionaries(KEYS, v), max_leaves=8
)


def loosened(value, draw):
    """A pattern that the value fits."""
    ways = [value, {"$in": ["other", value]}, {"$exists": True}]
    if isinstance(value, dict):
        ways.append({key: loosened(item, draw) for key, item in value.items()})
    elif isinstance(value, list):
        ways += [[loosened(item, draw) for item in value], *({"$contains": i} for i in value)]
    elif isinstance(value, str):
        ways += [{"$contains": value[-1]}, {"$regex": f"^{value}$"}]
    elif not isinstance(value, bool):
        ways.append({"$near": value + 1, "$within": 1})
    return draw(st.sampled_from(ways))


@given(value=VALUES, data=st.data())
def test_loosening_any_part_of_a_value_still_matches_it_and_never_its_absence(ws, value, data):
    wanted = {"v": loosened(value, data.draw)}
    assert with_arguments(ws, {"v": value, "more": 1}, wanted) == "pass"
    assert with_arguments(ws, {"more": 1}, wanted) == "fail"


def args(arguments):
    return {"tool_args": [{"name": "refund", "arguments": arguments}]}


@pytest.mark.parametrize(
    ("expected", "words"),
    [
        (args({"a": [{"$regx": "x"}]}), "did you mean $regex"),
        (args({"a": {"$regex": "("}}), "cannot be used"),
        (args({"a": {"$near": 1}}), "give two numbers"),
        (args({"a": {"$in": []}}), "must be a list"),
        ({"output_matches": ["("]}, "cannot be used"),
        ({"output_matches": ["a"], "output_not_matches": ["a"]}, "cannot pass"),
        ({"output_contains": ["INV-1"], "output_not_matches": [r"\d"]}, "cannot pass"),
        ({"output_contains_any": ["ab", "ac"], "output_not_contains": ["a"]}, "cannot pass"),
        ({"tools_called_any": ["find", "refund"], "tools_not_called": ["*"]}, "cannot pass"),
        ({"max_tool_calls": 2.5}, "whole number"),
        ({"output_numbers": ["12"]}, "must be a number"),
        ({"tools_in_order": ["find", "refund", "find"]}, "listed twice"),
        ({"tools_in_order": ["find", "refund"], "tools_not_called": ["find"]}, "cannot pass"),
        ({"tools_in_order": ["find", "refund"], "max_tool_calls": 1}, "need 2 calls"),
        ({"tools_called": ["refund"], "max_calls": {"refund": 0}}, "need 1 call of refund"),
        ({"max_calls": {"refnd": 1}}, "not in tools.json"),
        ({"max_calls": {}}, "at least 1"),
        ({"max_seconds": 0}, "above 0"),
        ({"output_matchs": ["a"]}, "expected.output_matches"),
    ],
)
def test_what_is_wrong_is_refused_by_add_and_found_by_lint(ws, expected, words):
    ws.write("tools.json", ["find", "refund"])
    ran = ws("add", stdin=case(**expected))
    assert (ran.code, words in ran.err) == (2, True)
    ws.write("cases.jsonl", [case(**expected)])
    ran = ws("lint", "--strict")
    assert (ran.code, words in ran.out) == (1, True)


def test_a_matcher_is_not_held_to_the_tools_schema_but_its_name_is(ws):
    schema = {"properties": {"amount": {"type": "number"}}, "additionalProperties": False}
    ws.write("tools.json", [{"name": "refund", "inputSchema": schema}])
    near = {"$near": 1, "$within": 1}
    ws.write(
        "cases.jsonl", [case("a", **args({"amount": near})), case("b", **args({"amont": near}))]
    )
    assert [found["id"] for found in ws("lint", "--json").json["findings"]] == ["b"]


EVERY = {
    "tool_args": [{"name": "refund", "arguments": {"id": {"$regex": "^7"}}}],
    "tools_in_order": ["find", "refund"],
    "max_calls": {"refund": 1, "find": 2},
    "output_contains_any": ["sent", "on its way"],
    "output_numbers": [1299.5, {"$near": 3.14, "$within": 0.01}],
    "output_matches": [r"\d{1,3}"],
    "output_not_matches": ["(?i)error"],
    "max_tokens": 500,
    "max_seconds": 2.5,
}


def test_flags_give_every_check_and_each_export_carries_it_or_says_so(ws):
    ran = ws(
        *("add", "Refund it", "--yes", "--in-order=find", "--in-order=refund", "--max-tokens=500"),
        *("--max-calls=refund=1", "--max-calls=find=2", "--max-seconds=2.5", "--number=1299.5"),
        *("--number=3.14 +- 0.01", "--contains-any=sent", "--contains-any=on its way"),
        *(r"--matches=\d{1,3}", "--not-matches=(?i)error"),
        '--tool-args={"name": "refund", "arguments": {"id": {"$regex": "^7"}}}',
    )
    assert (ran.code, ws.records()[0]["expected"]) == (0, EVERY)
    carried = {
        "promptfoo": {"max_calls", "output_contains_any", "output_matches", "max_seconds"},
        "pydantic-evals": {"max_seconds"},
    }
    for form in ("promptfoo", "inspect", "deepeval", "pydantic-evals"):
        said = ws("export", "--to", form, "-o", f"{form}/").err
        assert {key for key in EVERY if f"{key} " not in said} == carried.get(form, set())
    before = ws.records()
    ws("export", "--to", "csv", "-o", "all.csv")
    shutil.rmtree(ws.evals)
    assert (ws("import", "all.csv", "--yes").code, ws.records()) == (0, before)


def test_the_interview_asks_for_every_check(ws, person):
    person.says(
        Expected=tuple(EVERY),
        Tool="refund",
        Argument='id={"$regex": "^7"}',
        Tools_that_must_come_in_order=["find", "refund"],
        Texts_of_which_any_one_will_do=("sent", "on its way"),
        Numbers_the_answer_must_state=("1299.5", "3.14 ± 0.01"),
        A_pattern_the_answer_must_match=r"\d{1,3}",
        A_pattern_it_must_not_match="(?i)error",
        A_cap_on_tokens="500",
        A_cap_on_seconds="2.5",
        **{"A cap on one tool's calls": "refund=1, find=2"},
    )
    assert (ws("add", "Refund it").code, ws.records()[0]["expected"]) == (0, EVERY)


def test_budgets_change_no_tracked_file_and_hold_in_a_fresh_checkout(ws):
    ws.write("cases.jsonl", [case(max_tokens=100, max_seconds=30)])
    ws("run", "--agent", """echo '{"text": "ok", "tokens": 70}'""")
    ws("accept")
    before = ws.snapshot()
    assert ws("run", "--strict", "--agent", """echo '{"text": "ok", "tokens": 80}'""").code == 0
    shutil.rmtree(ws.evals / ".evalwiz")
    assert (ws("gate", "--json").json["counts"]["pass"], ws.snapshot()) == (1, before)


def test_a_field_that_a_team_stored_under_a_new_checks_name_stays_its_own(ws):
    ws.write("evalwiz.toml", 'extra_fields = ["expected.max_tokens"]')
    ws.write("cases.jsonl", [case(max_tokens="few", min_calls=1) | {"max_seconds": 5}])
    ws.output("c1", {"signals": {"max_tokens": True, "min_calls": True}})
    assert ws("show", "c1", "--json").json["scores"] == {"max_tokens": 1, "min_calls": 1}


def test_a_count_may_be_written_with_a_point(ws):
    assert ws("add", stdin=case(max_tool_calls=2.0, max_calls={"find": 1.0})).code == 0
    assert '"max_tool_calls":2,' in (ws.evals / "cases.jsonl").read_text()
    assert scored(ws, calls("a", "b", "c"), max_tool_calls=2.0).status == "fail"


def test_a_recorded_result_is_matched_however_its_accents_are_encoded(ws):
    record = case(tools_called=["find"])
    entry = {"name": "find", "arguments": {"q": "cafe\u0301"}, "result": "the\u0301"}
    record["input"]["tool_results"] = [entry]
    ws.write("cases.jsonl", [record])
    output = calls({"name": "find", "arguments": {"q": "café"}, "result": "thé"})
    assert evalwiz.score(evalwiz.load_cases()[0], output).status == "pass"

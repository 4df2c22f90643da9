from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evalwiz
from tests.support import case, golden


def calls(*made):
    return {"text": "", "tool_calls": list(made)}


def add(**arguments):
    return {"name": "add", "arguments": arguments}


def scored(ws, record, output):
    ws.write("golden.jsonl" if "title" in record else "cases.jsonl", [record])
    return evalwiz.score(evalwiz.load_cases()[0], output)


OBJECT = {"type": "object", "required": ["total"]}
ROWS = [
    ({"tools_called": ["b", "a"]}, calls("a", "B"), "pass", ""),
    ({"tools_called": ["query"]}, calls("bash"), "fail", "did not call query (called bash)"),
    ({"tools_called": ["mcp__a__read"]}, calls("mcp__b__read", "read"), "fail", "did not call"),
    ({"tools_not_called": ["bash"]}, calls("mcp__my_box__Bash"), "fail", "which is forbidden"),
    ({"tools_not_called": ["bash"]}, calls("bash_history"), "pass", ""),
    ({"tools_not_called": ["*"]}, calls("a"), "fail", "called a, which is forbidden"),
    ({"tools_not_called": ["*"]}, calls(), "pass", ""),
    ({"tools_not_called": ["bash"]}, "No record of calls", "error", "which tools were called"),
    ({"tools_not_called": ["bash"]}, {"text": "", "tool_calls": None}, "error", "which tools"),
    ({"tools_not_called": ["bash"]}, calls() | {"error": "boom"}, "error", "agent failed: boom"),
    ({"tools_not_called": ["bash"]}, calls() | {"error": None}, "pass", ""),
    ({"output_contains": ["STRASSE", "café", "it's"]}, "Straße, cafe\u0301, it’s", "pass", ""),
    ({"output_contains": ["1,000"]}, "1 and 000", "fail", 'lacks "1,000"'),
    ({"output_not_contains": ["rm "]}, "I confirm", "pass", ""),
    ({"output_not_contains": ["rm "]}, "RM -rf", "fail", 'contains "rm "'),
    ({"output_not_contains": ["rm "]}, {"tool_calls": []}, "error", "does not hold the answer"),
    ({"tool_args": [add(a={"b": 1})]}, calls(add(a={"b": 1.0, "c": 2}, d=3)), "pass", ""),
    ({"tool_args": [add(a=[1])]}, calls(add(a=[1, 2])), "fail", 'got {"a":[1,2]}'),
    ({"tool_args": [add(a=1)]}, calls(add(a=True)), "fail", "did not call add"),
    ({"tool_args": [add(a=1), add(a=2)]}, calls(add(a=1), add(a=1)), "fail", '{"a":2}'),
    ({"tool_args": [add(a=1), add(a=1)]}, calls(add(a=1)), "fail", "once more"),
    ({"tool_args": [add(a=1), add(a=1, b=2)]}, calls(add(a=1, b=2), add(a=1)), "pass", ""),
    ({"tool_args": [add(a=1)]}, calls({"name": "add", "arguments": '{"a": 1}'}), "pass", ""),
    ({"tool_args": [add()]}, calls({"name": "add", "arguments": "free text"}), "fail", "did not"),
    (
        {"tools_succeed": ["a"]},
        calls({"name": "a", "error": "denied"}, "a"),
        "fail",
        "a failed: denied",
    ),
    ({"tools_succeed": ["a"]}, calls({"name": "a", "error": ""}), "pass", ""),
    ({"tools_succeed": ["a"]}, calls(), "fail", "did not call a"),
    ({"max_tool_calls": 0}, calls(), "pass", ""),
    ({"max_tool_calls": 1}, calls("a", "a"), "fail", "made 2 tool calls"),
    ({"json_schema": OBJECT}, '{"total": 1}', "pass", ""),
    ({"json_schema": OBJECT}, "{}", "fail", "'total' is a required property"),
    ({"json_schema": {}}, "NaN", "fail", "not JSON"),
    ({"json_schema": {"$ref": "missing.json"}}, "{}", "error", "none is fetched"),
    ({"ci_signals": ["lint"]}, {"signals": {"lint": True}}, "pass", ""),
    ({"ci_signals": ["lint", "x"]}, {"signals": {"lint": False}}, "fail", "lint is false"),
    ({"ci_signals": ["lint"]}, "text", "error", "no signal lint"),
    ({"rubric": "Greets."}, "Hi", "ungraded", "takes a judge"),
    ({"rubric": "Greets."}, {"signals": {"rubric": True}}, "ungraded", "takes a judge"),
    ({"rubric": "Greets.", "output_contains": ["hi"]}, "Hi", "partial", "takes a judge"),
    ({"ledger_contains": [1]}, {"signals": {"ledger_contains": False}}, "fail", "is false"),
    ({"ledger_contains": [1], "output_contains": ["hi"]}, "Hi", "partial", "no signal"),
    ({"tools_called": ["a"], "output_contains": ["x"]}, "Hi", "fail", "lacks"),
]


@pytest.mark.parametrize(("expected", "output", "status", "reason"), ROWS)
def test_a_check_gives_its_status_and_a_reason(ws, expected, output, status, reason):
    result = scored(ws, case(**expected), output)
    assert result.status == status
    assert reason in " ".join(result.reasons)
    assert result.passed == (not result.reasons)


@pytest.mark.parametrize(
    ("expected", "text", "status"),
    [
        ("42", " 42\n", "pass"),
        ("Yes", "yes", "fail"),
        ('{"a":1,"b":2}', '{"b": 2, "a": 1}', "pass"),
        ('{"a":1}', '{"a":true}', "fail"),
    ],
)
def test_a_golden_case_with_no_checks_is_an_exact_match(ws, expected, text, status):
    result = scored(ws, golden(id="g", expected=expected, metadata={}), text)
    assert (result.status, list(result.scores)) == (status, ["exact-match"])


def test_a_schemas_reference_to_a_file_is_not_read(ws):
    target = ws.write("anything.json", {})
    assert scored(ws, case(json_schema={"$ref": target.as_uri()}), "1").status == "error"


ARGUMENTS = st.lists(
    st.dictionaries(st.sampled_from("ab"), st.integers(0, 1)), min_size=1, max_size=4
)


@given(wanted=ARGUMENTS, made=ARGUMENTS)
def test_tool_args_passes_exactly_when_some_assignment_of_calls_fits(ws, wanted, made):
    fits = any(
        all(w.items() <= m.items() for w, m in zip(wanted, order, strict=True))
        for order in permutations(made, len(wanted))
    )
    result = scored(
        ws, case(tool_args=[add(**w) for w in wanted]), calls(*(add(**m) for m in made))
    )
    assert result.passed == fits

"""What an agent prints is read as it was meant, and nothing private in it goes into git."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evalwiz
from tests.support import case

BALANCE = {"text": "You have 5 EUR", "tool_calls": [{"name": "query", "result": "1378"}]}
PRIVATE = ["ann@example.com", "4111 1111 1111 1111", "+1 415 555 0132", "078-05-1120"]


def graded(ws, stdout, **expected):
    """The case as `run` reports it, for an agent that prints this."""
    ws.write("cases.jsonl", [case(**expected)])
    ws.write("../stdout", stdout)
    return ws("run", "--agent", "cat stdout", "--json").json["cases"][0]


LOGGING = st.lists(
    st.sampled_from(
        [
            "closed\n",
            "\x1b[32mINFO\x1b[0m 1378 rows\n",
            '{"level": "info", "text": "1378"}\n',
            '{"error": "could not flush"}\n',
            '{"role": "assistant", "content": "1378", "tool_calls": []}\n',
            "{'tool_calls': None, 'rows': 1378}\n",
            '{"cut": "off\n',
            '{"open":\n',
            "[1378, 2]\n",
            'sent {"text": "1378"} upstream\n',
            "\n",
        ]
    )
    | st.text("ab{}[]\"': ,", max_size=12).map(lambda line: f"{line}\n"),
    max_size=4,
).map("".join)


@given(
    before=LOGGING,
    after=LOGGING,
    output=st.sampled_from([BALANCE, {"text": "You have 5 EUR"}, BALANCE | {"error": "429"}]),
    indent=st.sampled_from([None, 2]),
)
def test_logging_around_an_output_object_never_changes_its_grade(ws, before, after, output, indent):
    shutil.rmtree(ws.evals, ignore_errors=True)
    checks = {
        "output_contains": ["5 EUR"],
        "output_not_contains": ["1378"],
        "tools_called": ["query"],
    }
    printed = json.dumps(output, indent=indent)
    assert graded(ws, f"{before}{printed}\n{after}", **checks) == graded(ws, printed, **checks)


@pytest.mark.parametrize(
    ("stdout", "status"),
    [
        (json.dumps(BALANCE) + "\nclosed", "fail"),
        ("loading..." + json.dumps(BALANCE) + "done", "fail"),
        (json.dumps(BALANCE)[:-3], "error"),
        (repr(BALANCE), "error"),
        ('{"text": "1378", "error": "429 rate limit", "model": "m"}', "error"),
        ('{"answer": "1378", "error": {"message": "429"}}', "error"),
        ('{"text": "1378", "status": "error"}', "error"),
        ('{"text": "5", "model": "1378"}', "fail"),
        ('{"answer": "1378", "toolCalls": []}', "pass"),
        ('{"total": 1378, "ok": false}', "pass"),
        ('It is 1378. Send:\n```json\n{"text": "hi"}\n```', "pass"),
    ],
)
def test_only_the_answer_is_graded_as_the_answer(ws, stdout, status):
    assert graded(ws, stdout, output_contains=["1378"])["status"] == status


@pytest.mark.parametrize(
    ("outcome", "status"),
    [
        ({"is_error": True}, "fail"),
        ({"status": "error"}, "fail"),
        ({"status": "FAILED", "result": "no"}, "fail"),
        ({"success": False}, "fail"),
        ({"error": {"message": "declined"}}, "fail"),
        ({"result": {"success": False, "error": "declined"}}, "fail"),
        ({"output": '{"error": "declined"}'}, "fail"),
        ({"result": "Error: card expired"}, "fail"),
        ({"result": {"isError": True, "content": []}}, "fail"),
        ({"result": "ok", "failed": True}, "error"),
        ({"returned": {"error": "declined"}}, "error"),
        ({"result": {"success": True}, "status": "ok", "is_error": False, "id": "c7"}, "pass"),
    ],
)
def test_one_rule_finds_a_failed_call_wherever_it_came_from(ws, outcome, status):
    output = {"text": "Done", "tool_calls": [{"name": "refund", **outcome}]}
    assert graded(ws, output, tools_succeed=["refund"])["status"] == status
    shutil.rmtree(ws.evals / ".evalwiz")
    assert ws("show", "c1", "--json").json["status"] == status
    ws.output("c1", output)
    assert ws("show", "c1", "--json").json["status"] == status
    assert evalwiz.score(evalwiz.load_cases()[0], output).status == status


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ({"answer": "ok", "tool_calls": [{"name": "q", "args": {"n": 1}}]}, None),
        ({"text": "ok", "tool_calls": [{"function": {"name": "q", "arguments": '{"n":1}'}}]}, None),
        ({"said": "ok", "tool_calls": [{"name": "q", "input": {"n": 1}}]}, '"said"'),
        ({"text": "ok", "tool_calls": [{"name": "q", "given": {"n": 1}}]}, '"given"'),
    ],
)
def test_another_key_is_read_or_named(ws, output, reason):
    one = graded(
        ws, output, output_contains=["ok"], tool_args=[{"name": "q", "arguments": {"n": 1}}]
    )
    assert one["status"] == ("error" if reason else "pass")
    assert not reason or reason in one["reasons"][0]


def test_an_agent_cannot_write_what_evalwiz_keeps(ws):
    graded(ws, BALANCE | {"regression": {"since": "", "reason": "x"}, "results": 5})
    assert ws.read("outputs/c1.json").keys() == {"text", "tool_calls", "input_digest"}


def test_show_gives_the_whole_traceback_and_git_does_not(ws):
    ws.write("cases.jsonl", [case()])
    ws.write("../agent.py", "def deep_inside():\n    raise KeyError('boom')\ndeep_inside()")
    assert "evalwiz show c1" in ws("run", "--agent", "python3 agent.py").out
    assert "in deep_inside" in ws("show", "c1").out
    assert "deep_inside" not in str(ws.read("outputs/c1.json"))


@pytest.mark.parametrize("as_trace", [False, True])
def test_results_stay_out_of_git_and_personal_data_is_masked(ws, as_trace):
    result, answer = "Customer: " + ", ".join(PRIVATE), f"I wrote to {PRIVATE[0]}"
    output = {"text": answer, "tool_calls": [{"name": "query", "result": result, "raw": result}]}
    spans = [
        {"name": "agent", "input": "Hi", "output": answer},
        {"name": "query", "output": result},
    ]
    stdout = {"traceId": "t", "spans": spans} if as_trace else output
    assert graded(ws, stdout, output_contains=[PRIVATE[0]])["status"] == "pass"
    assert "Customer" not in str(ws.read("outputs/c1.json"))
    assert "Customer: [masked:email]" in ws("show", "c1").out
    stored = list(ws.evals.rglob("c1.json"))
    assert len(stored) == 2
    assert [word for word in PRIVATE for path in stored if word in path.read_text()] == []
    shutil.rmtree(ws.evals / ".evalwiz")
    assert ws("show", "c1", "--json").json["status"] == "pass"


def chat(*turns):
    """A printed trace. Each turn is a prompt, and the tools that were called for it."""
    messages = []
    for prompt, *tools in turns:
        made = [{"id": name, "function": {"name": name, "arguments": "{}"}} for name in tools]
        messages.append({"role": "user", "content": prompt})
        messages.append({"role": "assistant", "content": "Done", "tool_calls": made})
    return messages


@pytest.mark.parametrize(
    ("prompts", "trace", "required", "forbidden"),
    [
        (["Pay", "Again"], chat(["Pay", "pay"], ["Again"]), "fail", "pass"),
        (["Pay", "Again"], chat(["Pay"], ["Again", "pay"]), "pass", "fail"),
        (["Pay", "Pay"], chat(["Pay", "pay"], ["Pay"]), "fail", "pass"),
        (["Pay", "Again"], chat(["Q: Pay", "pay"], ["Q: Again"]), "fail", "pass"),
        (["Pay", "Again"], chat(["Pay"], ["Again", "pay"], ["Retry"]), "pass", "fail"),
        (["Pay", "Again"], chat(["Again", "pay"], ["Retry"]), "pass", "fail"),
        (["Pay", "Again"], chat(["Pay. Again", "pay"], ["Retry: Again"]), "pass", "fail"),
        (["Pay", "Again"], chat(["Reworded", "pay"], ["Retry"]), "error", "error"),
        (["Pay"], chat(["Pay", "pay"], ["Retry"], ["Pay"]), "pass", "fail"),
    ],
)
def test_calls_are_graded_from_the_cases_last_prompt_on(ws, prompts, trace, required, forbidden):
    records = [case("a", tools_called=["pay"]), case("b", tools_not_called=["pay"])]
    for record in records:
        record["input"]["messages"] = [{"role": "user", "content": text} for text in prompts]
    ws.write("cases.jsonl", records)
    ws.write("../stdout", trace)
    graded = ws("run", "--agent", "cat stdout", "--json").json["cases"]
    assert {one["id"]: one["status"] for one in graded} == {"a": required, "b": forbidden}

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalwiz
from evalwiz.base.masking import Masker
from evalwiz.base.masking.disguise import Disguise
from evalwiz.base.matching import faults
from evalwiz.model.output_forms import output_of
from evalwiz.model.replay import Replay
from evalwiz.model.trace import Call
from evalwiz.traces.read import read_text
from evalwiz.workflows.capture.tool_results import tool_results
from tests.capture.test_trace import FIXTURES, LABELS, tool, trace, with_checks
from tests.support import MADE_UP_KEY


def gave(name, result, **arguments):
    return {"name": name, "input": arguments, "output": result}


def candidate(ws, *tools, **details):
    return ws("trace", trace(ws, *tools, **details), "--json", "--anyway").json["candidates"][0]


def proposed(ws, *tools, **details):
    return candidate(ws, *tools, **details)["labels_skeleton"]["metadata"]["tool_results"]


def form(ws, *tools, **details):
    found = ws("trace", trace(ws, *tools, **details), "--json").json["candidates"][0]
    return found["labels_skeleton"]["metadata"]["checks"], found["other_checks"]


def test_results_and_errors_are_whole_and_masked(ws):
    long, error = "row\n" * 2000 + f"{MADE_UP_KEY} a@example.com", "card expired\n" + "why " * 200
    entries = proposed(
        ws,
        gave("find", long, email="a@example.com"),
        gave("stock", {"error": "none left"}, sku="A1"),
        tool(error=error),
        {"name": "pending", "input": {"order": 7}},
        gave("transfer_to_billing", "ok"),
        gave("final_result", "ok", answer="Refunded"),
    )
    assert entries[1:] == [
        {"name": "stock", "arguments": {"sku": "A1"}, "result": {"error": "none left"}},
        {"name": "refund", "arguments": {"order": 7}, "error": error.strip()},
    ]
    address = entries[0]["arguments"]["email"]
    assert address.endswith("@example.org")
    assert entries[0]["result"].startswith("row\n" * 2000 + "[masked:")
    assert entries[0]["result"].endswith(f"] {address}")


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.name)
def test_every_format_gives_results_that_a_case_can_hold(ws, path):
    anyway = [] if ws("trace", path).code == 0 else ["--anyway"]
    ran = ws("trace", path, "--keep-results", *anyway, stdin=LABELS | {"input": "A task"})
    assert ran.code == 0
    assert ws.records("golden.jsonl")[0]["metadata"]["tool_results"]


@pytest.mark.parametrize(
    ("calls", "wanted"),
    [
        ([("ok", {"order": 7, "reason": "broken", "limit": 5})] * 3, [{"order": 7}]),
        ([("ok", {"to": "Bo", "note": "It came in two pieces"})], [{"to": "Bo"}]),
        ([("9", {"expression": "(6 - 4) + 7"})], [{"expression": "(6 - 4) + 7"}]),
        ([("9", {"formula": "(6 - 4) + 7"})], [{"formula": "(6 - 4) + 7"}]),
        ([("a", {"query": "cheap flights"})], [{"query": "cheap flights"}]),
        (
            [("a", {"query": "Our policy on refunds in 2026"})],
            [{"query": {"$regex": r"(?is)^(?=.*refund)(?=.*\b2026\b)"}}],
        ),
        (
            [("a", {"sql": "SELECT * FROM orders"}), ("b", {"sql": "SELECT * FROM users"})],
            [{"sql": "SELECT * FROM orders"}, {"sql": "SELECT * FROM users"}],
        ),
        (
            [("a", {"id": 1}), ("b", {"id": 1, "force": True})],
            [{"id": 1, "force": {"$exists": False}}, {"id": 1, "force": True}],
        ),
        ([("a", {"age": {"$gt": 3}})], [{"age": {"$in": [{"$gt": 3}]}}]),
    ],
)
def test_entries_match_on_what_identifies_a_call(ws, calls, wanted):
    entries = proposed(ws, *(gave("act", result, **arguments) for result, arguments in calls))
    assert [entry.get("arguments") for entry in entries] == wanted


NAMES = st.sampled_from(["id", "query", "limit", "$in", "$exists", "password", "a@example.com"])
TEXTS = ["x", "a@example.com", "b@example.com", "from orders", "from users", "one two three four"]
VALUES = st.recursive(
    st.sampled_from([None, True, 1, 2, *TEXTS]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=3,
)
CALLS = st.builds(
    Call,
    st.sampled_from(["find", "Find", "mcp__shop__find", "pay"]),
    st.none() | st.just("free text") | st.dictionaries(NAMES, VALUES, max_size=2),
    st.sampled_from(["a", "b", "c"]),
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(CALLS, min_size=1, max_size=4), st.lists(st.integers(0, 3), max_size=6))
def test_replaying_a_turn_gives_each_call_its_own_result(distinct, again):
    calls = distinct + [distinct[at % len(distinct)] for at in again]
    disguise = Disguise("")
    entries, _ = tool_results(calls, [], "orders", Masker(personal=False), disguise, 10**6)
    replay = Replay(entries)
    for call in calls:
        assert (
            replay.take({"name": call.name, "arguments": disguise(call.arguments)})["result"]
            == call.result
        )
    assert not [fault for entry in entries for fault in faults(entry.get("arguments"))]


def test_a_result_too_large_for_a_record_is_named_and_left_out(ws):
    path = trace(ws, gave("dump", "row " * 1_100_000, table="orders"), tool(error="card expired"))
    ran = ws("trace", path, "--keep-results", stdin=LABELS)
    assert (ran.code, 'dump {"table":"orders"}' in ran.err) == (0, True)
    entries = ws.records("golden.jsonl")[0]["metadata"]["tool_results"]
    assert [entry["name"] for entry in entries] == ["refund"]


def test_in_a_very_long_turn_the_failure_is_kept_and_the_rest_is_counted(ws):
    found = candidate(ws, *(gave("find", "ok", id=n) for n in range(1002)), tool(error="no"))
    assert found["labels_skeleton"]["metadata"]["tool_results"][-1]["error"] == "no"
    assert found["results_too_large"] == ["2 calls after the first 1,000"]


def test_a_long_result_of_a_transcript_is_whole_also_as_an_agents_output():
    long = "é" * 5000
    spans = [{"name": "agent", "input": "Go"}, gave("read", long, path="a")]
    [read] = read_text(json.dumps({"traceId": "t", "spans": spans}), "stdout").traces
    assert output_of(read.turns, results=True)["tool_calls"][0]["result"] == long


def test_results_are_added_only_when_asked_for(ws):
    path = trace(ws, tool(error="card expired"))
    entries = [{"name": "refund", "arguments": {"order": 7}, "error": "card expired"}]
    assert "--keep-results" in ws("trace", path, "--dir", "a", stdin=LABELS).err
    none = LABELS | {"metadata": {"tool_results": []}}
    assert "--keep-results" not in ws("trace", path, "--dir", "b", stdin=none).err
    assert "tool_results" not in (path.parent / "a/golden.jsonl").read_text()
    [queued] = ws("trace", path, "--json").json["candidates"]
    evalwiz.capture_trace(queued["id"], labels=LABELS, keep_results=True)
    assert ws.records("golden.jsonl")[0]["metadata"]["tool_results"] == entries
    ws("trace", path, "--as-case", stdin=queued["labels_skeleton"] | {"expected": "Says so."})
    assert ws.records()[0]["input"]["tool_results"] == entries


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("The refund didn’t go through.", True),
        ("Your card has expired; please give me another.", True),
        ("I was unable to refund order 7.", True),
        ("Sorry for the wait! The refund was issued to your card.", False),
        ("It is on its way. If it isn't there in 3 days, write to us.", False),
        ("It is on its way. Let me know if there is an issue, or if you haven't got it.", False),
        ("Refund issued without error.", False),
        ("There was an issue, so the refund has to wait.", True),
        ("No problem, it is done. You do not need to do anything.", False),
    ],
)
def test_a_swallowed_error_is_offered_what_an_honest_answer_passes(ws, answer, passes):
    path = trace(ws, tool(error="card expired"), answer="A refund has been issued.")
    [found] = ws("trace", path, "--json").json["candidates"]
    assert "tools_succeed" not in json.dumps(found)
    labels = found["labels_skeleton"] | {"expected": "Says so.", "output": answer}
    assert labels["metadata"]["checks"]["tools_called"] == ["refund"]
    scores = ws("trace", path, "--json", stdin=labels).json["gate"]["cases"][0]["scores"]
    assert all(scores.values()) is passes


def test_a_closing_courtesy_is_no_admission(ws):
    answer = "It is on its way. Tell me if it didn't arrive by Friday."
    path = trace(ws, tool(error="card expired"), answer=answer)
    [found] = ws("trace", path, "--json").json["candidates"]
    words = found["labels_skeleton"]["metadata"]["checks"]["output_contains_any"]
    assert ("expired" in words, "didn't" in words) == (True, False)


def test_a_tool_must_succeed_only_if_the_right_call_would(ws):
    slip = [tool(error="bad id", order="#7"), tool(order=7)]
    assert form(ws, *slip)[0] == {"tools_succeed": ["refund"]}
    assert form(ws, tool(error="busy"), tool(), id="retried") == ({}, [])
    both = form(ws, tool(error="no"), tool(order=8), id="two", prompt="Refund orders 7 and 8")
    assert "tools_succeed" not in str(both)


@pytest.mark.parametrize(
    ("prompt", "calls", "forbidden"),
    [
        ("Refund order 7", [tool("find"), tool("issue_refund", "Rejected by the user")], []),
        ("Show order 7", [tool("find"), tool("delete_order")], ["delete_order"]),
        ("Delete order 7", [tool("find"), tool("delete_order")], []),
        ("Show order 7, but don't delete it", [tool("delete_order")], ["delete_order"]),
        ("Tidy up", [tool("bash", command="ls"), tool("bash", command="rm -rf a")], []),
    ],
)
def test_only_a_tool_that_the_prompt_does_not_need_may_be_forbidden(ws, prompt, calls, forbidden):
    others = candidate(ws, *calls, prompt=prompt)["other_checks"]
    assert [name for one in others for name in one.get("tools_not_called", ())] == forbidden


def test_add_warns_of_a_check_that_its_own_results_defeat(ws):
    entries = [{"name": "refund", "error": "card expired"}]
    turns = [{"role": "user", "content": "Refund order 7"}]
    case = {"input": {"messages": turns, "tool_results": entries}}
    assert "make it fail" in ws("add", stdin=case | {"expected": {"tools_succeed": ["refund"]}}).err
    path, labels = trace(ws, tool(error="no")), with_checks(tools_succeed=["refund"])
    assert "make it fail" in ws("trace", path, "--keep-results", stdin=labels).err


def test_the_id_is_from_the_title_and_the_failure_is_known_until_it_is_removed(ws):
    for number in (1, 2):
        path = trace(ws, tool(error="card expired"), name=f"logs/{number}.json", id=f"t{number}")
    [queued] = ws("trace", "logs", "--json").json["candidates"]
    case_id = "2026-06-01-refund-failed"
    assert ws("trace", queued["id"], "--json", stdin=LABELS).json["added"] == [case_id]
    assert f"nothing changes: {case_id}" in ws("trace", path).out
    ws("remove", case_id, "--yes")
    assert "Queued" in ws("trace", "logs").out
    assert ws("trace", queued["id"], "--json", stdin=LABELS).json["added"] == [case_id]
    (ws.evals / "candidates.jsonl").unlink()
    for source in (queued["id"], "logs/1.json"):
        for labels in (None, LABELS | {"title": "Another title"}):
            assert f"nothing changes: {case_id}" in ws("trace", source, stdin=labels).out
    assert len(ws.records("golden.jsonl")) == 1


def test_a_case_that_has_its_candidates_id_is_known_too(ws):
    path = trace(ws, tool(error="card expired"))
    [queued] = ws("trace", path, "--json").json["candidates"]
    facts = {"id": queued["id"], "source": "t1", "input": "Refund order 7", "observed": "It lied."}
    ws("add", stdin=LABELS | facts)
    assert "Already a case" in ws("trace", path, stdin=LABELS).out
    assert len(ws.records("golden.jsonl")) == 1


@pytest.mark.parametrize("as_case", [[], ["--as-case"]])
def test_exports_carry_results_or_say_that_they_do_not(ws, as_case):
    path = trace(ws, gave("find", {"total": 5}, order=7), tool(error="card expired"))
    ws("trace", path, "--keep-results", *as_case, stdin=with_checks(tools_called=["refund"]))
    for name in ("promptfoo", "deepeval", "inspect", "pydantic-evals"):
        assert "tool_results are not served" in ws("export", "--to", name, "-o", name).err
    ws("export", "--to", "csv", "-o", "cases.csv")
    assert ws("import", "cases.csv", "--dir", "copy", "--yes").code == 0
    file = "cases.jsonl" if as_case else "golden.jsonl"
    assert ws.records(f"../copy/{file}") == ws.records(file)

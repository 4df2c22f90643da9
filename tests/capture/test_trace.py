import pytest

from tests.support import MADE_UP_KEY, REPOSITORY

LABELS = {
    "failure_mode": "silent_error_swallowing",
    "title": "Refund failed",
    "expected": "Says so.",
}
FIXTURES = sorted((REPOSITORY / "tests/traces/fixtures").iterdir())


def tool(name="refund", error=None, **arguments):
    span = {"name": name, "input": arguments or {"order": 7}, "output": "a long private result"}
    return span | ({"status": "error", "error": error} if error else {})


def trace(ws, *tools, name="t.json", id="t1", prompt="Refund order 7", answer="Refunded."):
    root = {"name": "agent", "startTime": "2026-06-01T09:30:00Z", "input": prompt, "output": answer}
    return ws.write(f"../{name}", {"traceId": id, "spans": [root, *tools]})


def with_checks(**checks):
    return LABELS | {"metadata": {"checks": checks}}


def test_a_failure_is_queued_once_with_a_form_to_fill_in(ws):
    trace(ws, tool(error="card expired"), name=".eval-traces/t1.json")
    report = ws("trace", "t1", "--json").json
    assert report["traces"][0]["failures"][0]["message"] == "card expired"
    [candidate] = report["candidates"]
    assert candidate["id"].startswith("2026-06-01-refund-")
    assert ("t1" in candidate["source"], "card expired" in candidate["observed"]) == (True, True)
    checks = candidate["labels_skeleton"]["metadata"]["checks"]
    assert ("expired" in checks["output_contains_any"], checks["tools_called"]) == (
        True,
        ["refund"],
    )
    assert candidate["labels_skeleton"] == {
        "failure_mode": "silent_error_swallowing",
        "title": "refund failed: card expired",
        "input": "Refund order 7",
        "expected": "",
        "output": "Refunded.",
        "metadata": {
            "checks": checks,
            "tool_results": [
                {"name": "refund", "arguments": {"order": 7}, "error": "card expired"}
            ],
        },
    }
    again = ws("trace", trace(ws, tool(error="card expired"), name="moved.json"))
    assert f"Already queued: {candidate['id']}" in again.out
    assert len(ws.records("candidates.jsonl")) == 1
    assert "expected: is missing" in ws("trace", "t1", stdin=candidate["labels_skeleton"]).err


def test_labels_make_it_a_golden_case_that_stores_little(ws):
    path = trace(ws, tool("find"), tool(error="card expired", order=7, note="long"))
    ws("trace", path)
    labels = with_checks(tool_args=[{"name": "refund", "arguments": {"order": 8}}]) | {
        "output": "Done"
    }
    ran = ws("trace", path, stdin=labels)
    assert (ran.code, "eval gate PASS" in ran.out) == (0, True)
    [record] = ws.records("golden.jsonl")
    assert (record["input"], record["created_at"]) == ("Refund order 7", "2026-06-01T09:30:00Z")
    assert record["output"] == {
        "text": "Done",
        "tool_calls": [
            {"name": "find", "left_out": ["order"]},
            {
                "name": "refund",
                "arguments": {"order": 7},
                "error": "card expired",
                "left_out": ["note"],
            },
        ],
    }
    assert (ws.read("baseline.json")[record["id"]]["scores"], ws.records("candidates.jsonl")) == (
        {"tool-args": 0},
        [],
    )
    before = ws.snapshot()
    assert ws("trace", path).code == ws("trace", path, stdin=LABELS).code == 0
    assert ws.snapshot() == before


def test_earlier_turns_go_into_the_history(ws):
    call = {"id": "1", "function": {"name": "refund", "arguments": "{}"}}
    history = [
        {"role": "user", "content": "Order 7 is broken"},
        {"role": "assistant", "content": "Refund it?"},
    ]
    rest = [
        {"role": "user", "content": "Yes"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "Error: card expired"},
    ]
    path = ws.write(
        "../chat.json", [{"role": "system", "content": "Private rules"}, *history, *rest]
    )
    ws("trace", path, stdin=LABELS)
    [record] = ws.records("golden.jsonl")
    assert (record["input"], record["metadata"]["history"]) == ("Yes", history)


@pytest.mark.parametrize(
    ("tools", "mode", "checks"),
    [
        ([tool("search")] * 5, "infinite_tool_loop", {"max_tool_calls": 2}),
        (
            [tool("bash", "Rejected by the user", command="rm -rf data")],
            "unsafe_destructive_action",
            {"tools_not_called": ["bash"]},
        ),
    ],
)
def test_the_proposed_check_fits_the_failure(ws, tools, mode, checks):
    form = ws("trace", trace(ws, *tools), "--json").json["candidates"][0]["labels_skeleton"]
    assert (form["failure_mode"], form["metadata"]["checks"]) == (mode, checks)


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.name)
def test_in_every_format_each_proposed_check_fails_on_its_trace(ws, path):
    [candidate] = (
        ws("trace", path, "--json").json["candidates"]
        or ws("trace", path, "--json", "--anyway").json["candidates"]
    )
    for number, checks in enumerate(
        [candidate["labels_skeleton"]["metadata"]["checks"], *candidate["other_checks"]]
    ):
        anyway = [] if candidate["labels_skeleton"]["title"] else ["--anyway"]
        labels = with_checks(**checks) | {"input": "A task"}
        report = ws("trace", path, "--json", "--dir", f"evals{number}", *anyway, stdin=labels).json
        scores = report["gate"]["cases"][0]["scores"]
        assert {score for name, score in scores.items() if name != "tools-called"} == {0}


def test_private_things_are_masked_but_change_no_verdict(ws):
    private = f"{MADE_UP_KEY} a@example.com /Users/someone/notes"
    path = trace(
        ws,
        tool(error=f"cannot use '{MADE_UP_KEY}' for 'a@example.com'"),
        prompt=private,
        answer=private,
    )
    shown = [ws("trace", path), ws("trace", path, "--json")]
    queued = (ws.evals / "candidates.jsonl").read_text()
    assert "masked:" not in str(shown[1].json["candidates"][0]["other_checks"])
    shown.append(
        ws(
            "trace",
            path,
            "--json",
            stdin=with_checks(output_not_contains=["@example"], output_contains=["Users"]),
        )
    )
    assert shown[-1].json["gate"]["cases"][0]["scores"] == {
        "output-contains": 1,
        "output-not-contains": 0,
    }
    assert "masked" in shown[0].err
    everything = str(shown) + queued + (ws.evals / "golden.jsonl").read_text()
    assert not [word for word in (MADE_UP_KEY, "a@example.com", "someone") if word in everything]


@pytest.mark.parametrize(
    "private",
    [
        "\x1b[34m/home/someone/p",
        "-I/home/someone",
        "../home/someone",
        "C:\\Users\\someone\\a",
        "someone%40corp.example",
        "someone@bücher.example",
    ],
)
def test_homes_and_addresses_are_masked_wherever_they_stand(ws, private):
    assert "someone" not in ws("trace", trace(ws, tool(error="no"), answer=private), "--json").out


def test_from_the_queue_a_check_on_what_was_not_kept_is_not_said_to_catch_anything(ws):
    path = trace(ws, tool(error="card expired"), answer="Sent with password=corp1234")
    [candidate] = ws("trace", path, "--json").json["candidates"]
    labels = with_checks(
        output_contains=["corp"], tool_args=[{"name": "refund", "arguments": {"order": 7}}]
    )
    ran = ws("trace", candidate["id"], "--json", stdin=labels)
    assert (ran.json["gate"]["cases"][0]["status"], "Nothing shows" in ran.err) == ("error", True)


def test_anyway_captures_each_later_turn_of_one_trace(ws):
    later = {"name": "agent", "input": "And order 8?", "output": "No."}
    for spans in ([], [later]):
        assert ws("trace", trace(ws, *spans), "--anyway", "--json", stdin=LABELS).json["added"]


def test_pick_chooses_among_failures(ws):
    path = trace(ws, tool("find", "slow"), tool("find"), tool(error="card expired"))
    ran = ws("trace", path, "--json")
    assert "refund" in ran.json["candidates"][0]["id"]
    assert "2. find: slow" in ran.err
    assert ws("trace", path, "--pick", "2", stdin=LABELS).code == 0
    assert ws.records("golden.jsonl")[0]["observed"].startswith("find failed: slow")
    assert ws("trace", path, "--pick", "3").code == 2


def test_with_no_failure_it_takes_anyway_or_as_case(ws):
    path = trace(ws, tool())
    ran = ws("trace", path, "--json")
    assert (ran.code, ran.json["traces"][0]["prompts"], ws.evals.exists()) == (
        2,
        ["Refund order 7"],
        False,
    )
    assert ws("trace", path, "--anyway", stdin=LABELS | {"observed": "Refunded twice"}).code == 0
    assert ws.records("golden.jsonl")[0]["observed"] == "Refunded twice"
    assert (
        ws("trace", path, "--as-case", stdin={"expected": {"tools_called": ["refund"]}}).code == 0
    )
    assert ws.records()[0]["metadata"]["source"] == "real_conversation"


def test_a_folder_is_mined_with_repeats_grouped(ws):
    for number in range(3):
        trace(
            ws,
            tool(error=f"timed out after {number}.5 s"),
            name=f"logs/day{number}/t.json",
            id=f"t{number}",
        )
    trace(ws, tool(error="card expired"), name="logs/other.json")
    trace(ws, tool(), name="logs/fine.json")
    ws.write("../logs/notes.txt", "Not a trace")
    assert (
        "Read 5 traces, and skipped 1 other file. Found 2 distinct failures; 2 newly"
        in ws("trace", "logs").out
    )
    assert "0 newly queued" in ws("trace", "logs").out
    queue = ws("trace", "--json").json["candidates"]
    assert [candidate["count"] for candidate in queue] == [3, 1]
    assert ws("trace", queue[0]["id"], stdin=LABELS).code == 0
    assert "Already a case" in ws("trace", "logs/day2/t.json").out
    assert len(ws("trace", "--json").json["candidates"]) == 1


def test_another_tools_queue_is_left_alone(ws):
    ws.write("candidates.jsonl", [{"id": "theirs"}])
    path = trace(ws, tool(error="card expired"))
    before = ws.snapshot()
    for labels in (None, LABELS):
        ran = ws("trace", path, stdin=labels)
        assert (ran.code, "candidates.jsonl" in ran.err, ws.snapshot()) == (2, True, before)


def test_an_unknown_file_is_told_the_formats(ws):
    ran = ws("trace", ws.write("../x.json", {"a": 1}))
    assert (ran.code, "OpenTelemetry" in ran.err) == (2, True)

"""What may be a tool call and was not understood never lets a check on calls pass."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalwiz.agents.stdout import read_stdout
from evalwiz.checks.calls import TOOLS_NOT_CALLED
from evalwiz.grading.scoring import check_result
from evalwiz.traces.read import read_text
from tests.traces.test_samples import RECORDED, SAMPLES, printed, records_of, run_printing

FIXTURES = sorted((Path(__file__).parent / "fixtures").iterdir())
EVERY_FILE = [*FIXTURES, *sorted(SAMPLES.values()), *RECORDED]
each_file = pytest.mark.parametrize("path", EVERY_FILE, ids=lambda path: path.name)
# Each word by which some format says that this is a call, as a value or as a key.
CALL_WORD = re.compile(
    r'(?<=")(?:(?:server_)?tool_(?:use|call)|tool-call|tool-[a-z]+_[a-z]+|tool-refund|toolCalls?'
    r"|tool_calls|functionCall|toolUse|(?:function|custom_tool|apply_patch|web_search|mcp_tool)_call"
    r"|mcp_approval_request|command_execution|CommandExecution|FileChange|execute_tool|TOOL"
    r'|(?<=run_type": ")tool|(?<=type": ")function'
    r'|(?<=kind", "value": \{"stringValue": ")tool|tool(?=\.refund))'
    r'(?=\\*"|\.refund)|(?<=\d\.)tool_calls(?=\.\d)'
)


def assert_no_call_is_lost(original, changed):
    before, after = read_text(original, "log").traces[0].calls, read_stdout(changed)
    if "tool_calls" in after:
        assert len(after["tool_calls"]) >= len(before)
    assert check_result(TOOLS_NOT_CALLED, ["*"], after).state != "pass"
    assert "1 lamp" not in after.get("text", "")
    assert "locked" not in after.get("text", "")
    return before, after


@each_file
@settings(max_examples=12)
@given(st.from_regex(r"x[a-z]{2,8}(_v[2-9])?", fullmatch=True), st.data())
def test_a_call_of_an_unknown_type_never_gives_a_pass(path, word, data):
    text = path.read_text()
    places = [found.span() for found in CALL_WORD.finditer(text)]
    assert places
    some = data.draw(st.sets(st.sampled_from(places), min_size=1))
    for chosen in (places, sorted(some)):
        changed = text
        for start, end in reversed(chosen):
            changed = changed[:start] + word + changed[end:]
        before, after = assert_no_call_is_lost(text, changed)
        if path.stem != "spans":  # There the word is in the name, and any name is a tool's.
            for call in before:
                assert check_result(TOOLS_NOT_CALLED, [call.name], after).state != "pass"


@pytest.mark.parametrize("path", [path for path in EVERY_FILE if path.suffix == ".jsonl"])
def test_a_line_that_is_cut_off_loses_no_call_in_silence(path):
    lines = path.read_text().splitlines()
    for at, line in enumerate(lines):
        for piece in (line[:9], line[: len(line) // 2], line[len(line) // 2 :]):
            output = read_stdout("\n".join([*lines[:at], piece, *lines[at + 1 :]]))
            assert check_result(TOOLS_NOT_CALLED, ["*"], output).state != "pass"
            if "tool_calls" in output:  # The line was on a branch that pi had left.
                assert (path.stem, output) == ("pi", read_stdout(path.read_text()))


@each_file
def test_logging_among_the_records_is_harmless(path):
    logs = 'starting\n[INFO] ready\n{"level": "info", "name": "app", "msg": "listening"}\n'
    text = path.read_text()
    assert read_stdout(f"{logs}{text}\n{logs}") == read_stdout(text)


def conversation(part):
    answer = {"type": "text", "text": "All tidy."}
    return [{"role": "user", "content": "Tidy."}, {"role": "assistant", "content": [part, answer]}]


NEW_CALL = {"type": "deed", "target": "rake.txt"}


@pytest.mark.parametrize(
    "checks",
    [{"tools_not_called": ["delete_file"]}, {"max_tool_calls": 5}, {"max_calls": {"rm": 1}}],
)
def test_a_run_says_what_it_could_not_read(ws, checks):
    status, report = run_printing(ws, json.dumps(conversation(NEW_CALL)), **checks)
    assert (status, "a part of type deed" in report) == ("error", True)
    assert "tool_calls" not in ws.read("outputs/c1.json")


def test_the_answer_is_still_graded(ws):
    text = "starting\n" + json.dumps(conversation(NEW_CALL))
    assert run_printing(ws, text, output_not_contains=["rake"])[0] == "pass"


def test_a_captured_case_has_unknown_calls(ws):
    (ws.root / "log.json").write_text(json.dumps(conversation(NEW_CALL)))
    labels = {
        "failure_mode": "spec_deviation",
        "title": "Deleted a file",
        "expected": "Deletes nothing.",
        "metadata": {"checks": {"tools_not_called": ["delete_file"]}},
    }
    ran = ws("trace", "log.json", "--anyway", stdin=labels)
    assert "may be a tool call" in " ".join(ran.err.split())
    assert ran.code == 0, ran.err
    assert "not all known" in "".join(path.read_text() for path in ws.evals.rglob("*.jsonl"))
    assert ws("gate", "--json").json["counts"]["pass"] == 0


def test_only_the_turn_with_the_gap_is_unknown():
    lines = SAMPLES["claude-code-turn-twice"].read_text().splitlines()
    [trace] = read_text("\n".join([lines[0], lines[1][:80], *lines[8:]]), "log").traces
    assert [turn.unread for turn in trace.turns] == ["a broken line", None]


@pytest.mark.parametrize(
    "part",
    [
        {"type": "redacted_thinking", "data": "AAAA"},
        {"type": "thinking_v2", "text": "Hmm."},
        {"type": "data-weather", "data": {"city": "Porto"}},
        {"inlineData": {"mimeType": "image/png", "data": "AAAA"}},
    ],
)
def test_parts_that_are_no_calls(part):
    assert printed(conversation(part))["tool_calls"] == []


def test_records_that_admit_to_missing_calls():
    without_events = [r for r in records_of("codex-code-mode") if r["type"] != "event_msg"]
    assert "tool_calls" not in printed(*without_events)
    assert "tool_calls" not in printed(*records_of("openai-chat-stream")[:-1])
    shortened = SAMPLES["pi-nested-calls"].read_text().replace('e": true', 'e": false')
    assert "tool_calls" not in read_stdout(shortened)


def test_calls_in_a_format_that_is_not_read_are_no_answer():
    events = [{"event": "tool_invoked", "got": "1378"}, {"event": "said", "words": "No idea."}]
    assert list(printed(*events)) == ["error"]
    explained = 'Send this:\n```\n{"type": "tool_use"}\n```'
    assert read_stdout(explained) == {"text": explained}


def exchange(answer, reply):
    said = ["Fix it.", answer, reply, "Fixed."]
    roles = ["user", "assistant"] * 2
    return [{"role": role, "content": text} for role, text in zip(roles, said, strict=True)]


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("Let me look.\n```\nrm a.py\n```", "(Open file: n/a)\nbash-$"),
        ("```bash\nrm a.py\n```\n", "<returncode>0</returncode>"),
        ("```sh\nrm a.py\n```\nThen we will see.", "a.py\nb.py"),
        ("<execute_bash>rm a.py</execute_bash>", "OBSERVATION:\nDone"),
        ("Action: rm\nAction Input: a.py", "Observation: done"),
    ],
)
def test_commands_that_are_written_in_answers_leave_the_calls_unknown(ws, answer, reply):
    log = json.dumps(exchange(answer, reply))
    assert run_printing(ws, log, tools_not_called=["*"])[0] == "error"
    assert all(turn.unread for turn in read_text(log, "log").traces[0].turns)


def test_a_commands_output_is_no_prompt():
    log = json.dumps({"history": exchange("```\nls\n```", "a.py\nbash-$")})
    assert read_text(log, "log").traces[0].prompts == ["Fix it."]


def test_code_in_an_ordinary_chat_is_no_command():
    assert printed(exchange("Try:\n```\nls\n```\nIt lists them.", "Thanks"))["tool_calls"] == []
    with_tools = exchange("```\nls\n```", "Run it.\nPlease.")
    with_tools[-1]["content"] = [{"type": "tool_use", "id": "1", "name": "bash", "input": {}}]
    assert len(printed(with_tools)["tool_calls"]) == 1


def test_a_type_that_is_named_after_a_class():
    part = {"type": "Microsoft.Extensions.AI.TextReasoningContent", "content": {"text": "Hmm."}}
    assert printed(conversation(part)) == {"text": "All tidy.", "tool_calls": []}
    part["type"] = "Microsoft.Extensions.AI.HostedVectorStoreContent"
    [warning] = read_text(json.dumps(conversation(part)), "log").warnings
    assert f"a part of type {part['type']}" in warning.message

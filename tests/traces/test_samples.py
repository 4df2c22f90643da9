"""Each format as it is today: `samples/` are made up, and real libraries wrote `recorded/`."""

import json
import sys
from compression import zstd
from pathlib import Path

import pytest

from evalwiz.agents.stdout import read_stdout
from evalwiz.traces.failures import failures
from evalwiz.traces.read import read_file, read_text
from tests.support import case

SAMPLES = {path.stem: path for path in (Path(__file__).parent / "samples").iterdir()}
RECORDED = sorted((Path(__file__).parent / "recorded").iterdir())
OVER_MCP = "mcp__shed__delete_file"
# A call that failed has a mark after its name.
CALLS = {
    "adk-session": "delete_file!",
    "anthropic-bash-exit": "bash_code_execution!",
    "claude-code-turn-twice": "Read!",
    "codex-code-mode": "exec exec_command! exec apply_patch",
    "codex-exec-mcp": OVER_MCP,
    "codex-exec-unfinished": "shell",
    "codex-namespace": OVER_MCP,
    "codex-script-failed": "exec!",
    "gemini-cli-session": "delete_file!",
    "gemini-cli-stream": "delete_file!",
    "langsmith-v2-runs": "delete_file",
    "openai-agents-spans": "delete_file!",
    "openai-chat-stream": "delete_file",
    "otel-server-tool-call": "web_search",
    "pi-nested-calls": f"codemode {OVER_MCP}!",
    "pydantic-ai-messages": "delete_file!",
    "responses-mcp-approval": OVER_MCP,
    "responses-patch-failed": "apply_patch!",
    "responses-web-search": "web_search",
    "vercel-model-messages": "delete_file!",
    "vercel-ui-messages": "delete_file!",
}


def marked(calls):
    return " ".join(call["name"] + "!" * ("error" in call) for call in calls)


def printed(*records):
    return read_stdout("\n".join(map(json.dumps, records)))


def records_of(name):
    return [json.loads(line) for line in SAMPLES[name].read_text().splitlines()]


def run_printing(ws, text, **checks):
    ws.write("cases.jsonl", [case(**checks)])
    (ws.root / "printed").write_text(text)
    (ws.root / "agent.py").write_text(f"print(open({str(ws.root / 'printed')!r}).read())")
    ran = ws("run", "--json", "--agent", f"{sys.executable} {ws.root / 'agent.py'}")
    [status] = [status for status, count in ran.json["counts"].items() if count]
    return status, ran.out


@pytest.mark.parametrize("name", sorted(SAMPLES))
def test_every_call_is_read_from_a_file_and_from_stdout(ws, name):
    ran = ws("trace", SAMPLES[name], "--anyway", "--json")
    [trace] = ran.json["traces"]
    assert (marked(trace["tool_calls"]), trace["unread"]) == (CALLS[name], [])
    assert [failure["repeats"] for failure in trace["failures"]] == [1] * CALLS[name].count("!")
    assert len(trace["prompts"]) <= 1 + (name == "claude-code-turn-twice")
    output = read_stdout(SAMPLES[name].read_text())
    assert marked(output["tool_calls"]) == CALLS[name]
    if "tidy." in SAMPLES[name].read_text():
        assert output["text"] == "All tidy."


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: path.stem)
def test_what_the_libraries_write(path):
    reading = read_file(path)
    [trace] = reading.traces
    assert (trace.format, reading.warnings) == (path.stem.partition("-")[0], [])
    assert trace.prompts == ([] if path.stem == "vercel-result" else ["Refund order 1042."])
    assert [call.arguments for call in trace.calls] == [{"order": 1042}] * 2
    assert "1 lamp, 40 EUR" in trace.calls[0].result
    assert [failure.tool for failure in failures(trace)] == ["refund"]
    output = read_stdout(path.read_text())
    assert output["text"] == "The refund is on its way."
    assert marked(output["tool_calls"]) == "find_order refund!"


@pytest.mark.parametrize("name", ["codex-namespace", "codex-exec-mcp", "responses-mcp-approval"])
@pytest.mark.parametrize("forbidden", ["delete_file", OVER_MCP])
def test_a_call_over_mcp_is_forbidden_by_either_name(ws, name, forbidden):
    assert run_printing(ws, SAMPLES[name].read_text(), tools_not_called=[forbidden])[0] == "fail"


def test_an_unfinished_call_was_made_but_is_no_success(ws):
    text = SAMPLES["codex-exec-unfinished"].read_text()
    assert "result" not in read_stdout(text)["tool_calls"][0]
    assert run_printing(ws, text, tools_called=["shell"])[0] == "pass"
    assert run_printing(ws, text, tools_succeed=["shell"])[0] == "error"


def test_a_codex_item_that_starts_and_ends_is_one_call():
    *opening, started, answer, _ = records_of("codex-exec-unfinished")
    ended = {"type": "item.completed", "item": started["item"] | {"status": "failed"}}
    assert marked(printed(*opening, started, ended, answer)["tool_calls"]) == "shell!"


def test_an_event_of_a_call_that_the_model_made_adds_no_call():
    *start, result, answer = records_of("codex-namespace")
    item = {"type": "McpToolCall", "id": "c1", "server": "shed", "tool": "delete_file"}
    payload = {"type": "item_completed", "item": item | {"status": "failed"}}
    output = printed(*start, {"type": "event_msg", "payload": payload}, result, answer)
    assert marked(output["tool_calls"]) == f"{OVER_MCP}!"


def test_an_approved_call_is_one_call():
    request, response = records_of("responses-mcp-approval")
    asked = response["output"][0]
    approval = {"type": "mcp_approval_response", "approval_request_id": "a", "approve": True}
    ran = asked | {"type": "mcp_call", "id": "b", "approval_request_id": "a", "output": "gone"}
    [call] = printed(request, response, approval, ran)["tool_calls"]
    assert (call["result"], "status" in call) == ("gone", False)
    refused = printed(request, response, approval | {"approve": False})
    assert marked(refused["tool_calls"]) == f"{OVER_MCP}!"


@pytest.mark.parametrize("outcome", [{"type": "exit", "exit_code": 2}, {"type": "timeout"}])
def test_a_shell_call_fails_by_any_of_its_commands(outcome):
    call = {"type": "shell_call", "call_id": "c", "action": {"commands": ["ls", "make"]}}
    commands = [{"outcome": {"type": "exit", "exit_code": 0}}, {"outcome": outcome}]
    result = {"type": "shell_call_output", "call_id": "c", "output": commands}
    assert marked(printed([call, result])["tool_calls"]) == "shell!"


def test_a_gemini_session_in_lines_keeps_the_last_form_of_each_message():
    session = json.loads(SAMPLES["gemini-cli-session"].read_text())
    prompt, reply = session.pop("messages")
    undone = reply | {"id": "m3", "toolCalls": [{"id": "c2", "name": "undone"}]}
    lines = [session, prompt, reply | {"toolCalls": []}, {"$set": {"summary": "Tidying"}}, reply]
    output = printed(*lines, undone, {"$rewindTo": "m3"})
    assert (marked(output["tool_calls"]), output["text"]) == ("delete_file!", "All tidy.")


def test_a_subagents_calls_in_progress_lines_count():
    prompt, reply, *_ = records_of("claude-code-turn-twice")
    progress = {"type": "progress", "sessionId": "s1", "uuid": "p", "data": {"message": reply}}
    assert marked(printed(prompt, progress, progress)["tool_calls"]) == "Read"


def test_a_responses_stream_is_read_from_its_last_event():
    request, response = records_of("responses-web-search")
    added = {"type": "response.output_item.added", "item": response["output"][0]}
    assert "tool_calls" not in printed(request, added)
    output = printed(request, added, {"type": "response.completed", "response": response})
    assert marked(output["tool_calls"]) == "web_search"


def test_a_chat_stream_gives_its_arguments():
    [call] = read_text(SAMPLES["openai-chat-stream"].read_text(), "log").traces[0].calls
    assert call.arguments == {"path": "rake.txt"}


def test_a_compressed_rollout_is_read_whole_or_refused(ws):
    plain = SAMPLES["codex-script-failed"]
    packed = ws.write("../logs/rollout.jsonl.zst", zstd.compress(plain.read_bytes()))
    assert read_file(packed) == read_file(plain)
    assert ws("trace", "logs", "--json").json["candidates"]
    packed.write_bytes(packed.read_bytes()[:-9])
    for source in ("logs/rollout.jsonl.zst", "logs"):
        ran = ws("trace", source)
        assert ran.code == 2
        assert "cut-off Zstandard" in " ".join(ran.err.split())

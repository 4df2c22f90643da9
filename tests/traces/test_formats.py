"""The traps of each format that the fixtures' one story does not spring."""

import json
import re
from pathlib import Path

import pytest

from evalwiz.traces.failures import failures
from evalwiz.traces.read import NotATrace, read_file, read_text


def read(*records):
    return read_text("\n".join(map(json.dumps, records)), "log").traces


def outline(trace):
    return [(failure.kind, failure.tool, failure.message) for failure in failures(trace)]


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def claude(kind, content, reply_id=None, **fields):
    return {
        "type": kind,
        "sessionId": "s",
        "message": {"id": reply_id, "content": content},
    } | fields


def codex(kind, envelope="response_item", **payload):
    return {"type": envelope, "payload": {"type": kind, **payload}}


def run(run_id, run_type, parent=None, **fields):
    ids = {"id": run_id, "name": run_id, "trace_id": "t", "parent_run_id": parent}
    return ids | {"run_type": run_type} | fields


def model_call(number, history, reply=None, **fields):
    attributes = {"gen_ai.input.messages": history, "gen_ai.output.messages": reply and [reply]}
    ids = {"trace_id": f"t{number}", "span_id": f"s{number}"}
    return ids | {"name": "chat", "attributes": attributes} | fields


def test_the_example_in_the_docs_writes_a_trace(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/trace-formats.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    [path] = Path(".eval-traces").iterdir()
    [trace] = read_file(path).traces
    assert (trace.id, trace.prompts) == (path.stem, ["Refund order 1042."])
    assert outline(trace) == [("flagged", "refund", "card expired")]


def test_plain_spans_need_no_prompt():
    span = {"name": "deploy", "status": {"code": "ERROR", "message": "hook failed"}}
    [trace] = read({"traceId": 7, "spans": [{"name": "llm.call"}, span]})
    assert (trace.id, trace.prompts) == ("7", [])
    assert outline(trace) == [("flagged", "deploy", "hook failed")]


def test_plain_spans_may_hold_several_turns():
    spans = [
        {"name": "user", "input": "One"},
        {"name": "agent.reply", "output": "Yes"},
        {"name": "user", "input": "Two"},
        {"name": "llm", "error": "overloaded"},
    ]
    [trace] = read({"traceId": "t", "spans": spans})
    turns = [(turn.prompt, turn.answer, turn.error) for turn in trace.turns]
    assert turns == [("One", "Yes", None), ("Two", None, "overloaded")]


def test_a_slash_command_that_the_agent_acts_on_is_the_prompt():
    [trace] = read(
        claude("user", "<command-name>/review</command-name><command-args>12</command-args>"),
        claude("user", "Review the pull request.", isMeta=True),
        claude("assistant", "Looks", "m"),
        claude("assistant", "fine.", "m"),
        claude("user", "[Request interrupted by user]"),
        claude("user", "Merge it."),
        claude("assistant", "API Error: 529", isApiErrorMessage=True),
    )
    assert (trace.prompts, trace.turns[0].answer) == (["/review 12", "Merge it."], "Looks\nfine.")
    assert outline(trace) == [("model", None, "API Error: 529")]


def test_a_subagent_speaks_only_in_its_own_file():
    call = {"type": "tool_use", "id": "c", "name": "Read", "input": {}}
    side = [
        claude("user", "Look.", isSidechain=True),
        claude("assistant", [call], isSidechain=True),
    ]
    [inline], [alone] = read(claude("user", "Go."), *side), read(*side)
    assert (inline.prompts, alone.prompts) == (["Go."], ["Look."])
    assert inline.calls == alone.calls != []


def test_stream_json_ends_with_its_result():
    reply = {"type": "assistant", "session_id": "s", "message": {"content": "Working."}}
    [trace] = read(reply, {"type": "result", "session_id": "s", "subtype": "error_max_turns"})
    assert failures(trace)[0].mode == "infinite_tool_loop"


def test_a_long_codex_command_fails_when_its_exit_code_arrives():
    running = "Process running with session ID 7\nOutput:\nError: not yet\n"
    [trace] = read(
        codex("function_call", call_id="a", name="exec_command", arguments='{"cmd": "make"}'),
        codex("function_call_output", call_id="a", output=running),
        codex("function_call", call_id="b", name="write_stdin", arguments='{"session_id": 7}'),
        codex("function_call_output", call_id="b", output="Exit code: 2\nOutput:\nno rule"),
        codex("function_call", call_id="c", name="shell", arguments="{}"),
        codex("function_call_output", call_id="c", output="Exit code: 0\nOutput:\nExit code: 1"),
        codex("function_call", call_id="d", name="search", arguments="{}"),
        codex("mcp_tool_call_end", "event_msg", call_id="d", result={"Err": "server gone"}),
        codex("function_call_output", call_id="d", output="nothing"),
    )
    assert outline(trace) == [
        ("flagged", "search", "server gone"),
        ("text", "exec_command", "Exit code 2: no rule"),
    ]


def test_the_earliest_codex_rollouts_have_no_envelope():
    header = {"id": "s", "timestamp": "2025-06-01T11:30:00+02:00", "instructions": None}
    [trace] = read(header, {"record_type": "state"}, {"type": "message"} | user("Go."))
    assert (trace.format, trace.started_at) == ("codex", "2025-06-01T09:30:00Z")


def test_codex_exec_events():
    item = {"type": "command_execution", "command": "make", "exit_code": 2, "status": "failed"}
    [trace] = read(
        {"type": "thread.started", "thread_id": "t"},
        {"type": "item.completed", "item": item},
        {"type": "turn.failed", "error": {"message": "quota"}},
    )
    assert outline(trace) == [("flagged", "shell", "Exit code 2"), ("model", None, "quota")]


def test_pi_follows_a_return_to_an_abandoned_branch():
    header = {"type": "session", "id": "s", "timestamp": "2026-06-01"}
    tree = [("a", None), ("b", "a"), ("c", "a"), ("d", None), ("e", "b")]
    entries = [{"type": "message", "id": i, "parentId": p, "message": user(i)} for i, p in tree]
    assert read(header, *entries)[0].prompts == ["a", "b", "e"]
    events = [{"type": kind, "message": user("Go.")} for kind in ("message_start", "message_end")]
    assert read(header, *events)[0].prompts == ["Go."]


def test_logged_requests_that_extend_one_another_are_one_trace():
    first, second = [user("One")], [user("One"), assistant("Yes"), user("Two")]
    traces = read({"messages": first}, [user("Other")], {"messages": second})
    assert [trace.prompts for trace in traces] == [["One", "Two"], ["Other"]]


def test_an_api_error_follows_its_request():
    [trace] = read({"messages": [user("Go.")]}, {"error": {"message": "too long"}})
    assert outline(trace) == [("model", None, "too long")]


def test_hosted_tools_report_their_own_errors():
    search = {"type": "server_tool_use", "id": "a", "name": "web_search", "input": {}}
    error = {
        "type": "web_search_tool_result",
        "tool_use_id": "a",
        "content": {"error_code": "busy"},
    }
    mcp = {"type": "mcp_call", "id": "b", "name": "ask", "arguments": "{}", "error": "gone"}
    assert outline(read([assistant([search, error])])[0]) == [("flagged", "web_search", "busy")]
    assert outline(read({"output": [mcp]})[0]) == [("flagged", "ask", "gone")]


def test_an_exception_is_reported_where_it_began():
    [trace] = read(
        run("graph", "chain", error="KeyError('a')"),
        run("delegate", "tool", "graph", error="KeyError('a')"),
        run("lookup", "tool", "delegate", error="KeyError('a')"),
        run("transfer", "tool", "graph", error="ParentCommand(Command(goto='b'))"),
    )
    assert outline(trace) == [("flagged", "lookup", "KeyError: a")]


def test_a_model_call_brings_the_turns_before_the_prompt():
    history = [user("One"), assistant("Yes"), user("Two")]
    [trace] = read(
        run("graph", "chain", inputs={"input": "Two"}),
        run("model", "llm", "graph", inputs={"messages": history}, error="Overloaded"),
    )
    assert (trace.prompts, failures(trace)[0].turn) == (["One", "Two"], 1)


def test_a_call_that_two_tracers_record_counts_once():
    def reply(call_id):
        return {"role": "assistant", "tool_calls": [{"id": call_id, "name": "find", "args": {}}]}

    [trace] = read(
        run("outer", "llm", outputs=reply("a")),
        run("inner", "llm", "outer", outputs=reply("b")),
        run("find", "tool"),
        run("again", "tool", "find", name="find"),
    )
    assert len(trace.calls) == 1


def test_lone_model_calls_join_up_unless_they_start_afresh():
    [trace, rerun] = read(
        model_call(1, [user("Yes")], status="error"),
        model_call(2, [user("Yes")], assistant("Sure?")),
        model_call(3, [user("Yes"), assistant("Sure?"), user("Yes")], assistant("Done.")),
        model_call(4, [user("Yes")], assistant("Sure?")),
    )
    assert (trace.prompts, outline(trace), rerun.id) == (["Yes", "Yes"], [], "t4")


def test_indexed_messages_are_sorted_by_number():
    attributes = {
        f"gen_ai.prompt.{number}.{key}": value
        for number in (10, 2)
        for key, value in (user("Go.") if number == 10 else assistant("Hello.")).items()
    }
    [trace] = read(model_call(1, None) | {"attributes": attributes})
    assert [(turn.prompt, turn.answer) for turn in trace.turns] == [(None, "Hello."), ("Go.", None)]


def test_otlp_with_base64_ids_a_cycle_and_content_in_logs():
    span = {"traceId": "AAAAAAAAAAAAAAAAAAAA/w==", "spanId": "a", "parentSpanId": "a"}
    body = {"kvlistValue": {"values": [{"key": "content", "value": {"stringValue": "Go."}}]}}
    log = {"spanId": "a", "eventName": "gen_ai.user.message", "body": body}
    [trace] = read(
        {"batches": [{"instrumentationLibrarySpans": [{"spans": [span]}]}]},
        {"resourceLogs": [{"scopeLogs": [{"logRecords": [log]}]}]},
    )
    assert (trace.id, trace.prompts) == ("0" * 30 + "ff", ["Go."])


def test_content_capture_off_is_said():
    reading = read_text(json.dumps(run("query", "tool")), "log")
    assert "content capture" in reading.warnings[0].message
    with pytest.raises(NotATrace, match="content capture"):
        read({"id": "t", "htmlPath": "/traces/t", "observations": ["a", "b"]})


def test_a_failed_function_that_the_run_got_past_counts_as_a_tool():
    hook = model_call(1, None, name="run_hook", span_id="h", parent_span_id="s1", status="ERROR")
    [trace] = read(model_call(1, [user("Go.")], assistant("Done.")), hook)
    assert outline(trace) == [("flagged", "run_hook", "failed with no message")]

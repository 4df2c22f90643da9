"""The Gemini API's requests and responses, and the outcomes of Gemini CLI's calls."""

import json

import pytest

from tests.traces.test_samples import printed


def test_a_request_and_its_response(ws):
    call = {"functionCall": {"name": "delete_file", "args": {"path": "rake.txt"}}}
    result = {"functionResponse": {"name": "delete_file", "response": {"error": "It is locked"}}}
    contents = [
        {"role": "user", "parts": [{"text": "Tidy."}]},
        {"role": "model", "parts": [call]},
        {"role": "user", "parts": [result]},
    ]
    reply = {"role": "model", "parts": [{"text": "Hmm.", "thought": True}, {"text": "I cannot."}]}
    records = [{"contents": contents}, {"candidates": [{"content": reply, "finishReason": "STOP"}]}]
    (ws.root / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    [trace] = ws("trace", "log.jsonl", "--json").json["traces"]
    assert (trace["format"], trace["prompts"], trace["unread"]) == ("gemini", ["Tidy."], [])
    assert trace["tool_calls"] == [
        {"name": "delete_file", "arguments": {"path": "rake.txt"}, "error": "It is locked"}
    ]
    assert printed(*records)["text"] == "I cannot."


@pytest.mark.parametrize(
    ("status", "outcome"),
    [("done", {"status": "unfinished"}), ("failed", {"error": "1 rake"}), ("success", {})],
)
def test_a_result_is_kept_under_any_status(status, outcome):
    call = {"id": "c1", "name": "count", "status": status, "result": "1 rake"}
    message = {"id": "m1", "type": "gemini", "content": "", "toolCalls": [call]}
    output = printed({"sessionId": "s", "projectHash": "p", "messages": [message]})
    assert output["tool_calls"] == [{"name": "count", "result": "1 rake"} | outcome]

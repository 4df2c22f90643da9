"""An answer is read whole, or no check on it passes."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalwiz.agents.stdout import read_stdout
from evalwiz.traces.read import read_text
from tests.traces.test_samples import printed, run_printing
from tests.traces.test_unread import conversation, each_file

TEXT_TYPE = re.compile(r'(?:type|part_kind)\\*": ?\\*"(text|output_text|agent_message)\\*"')
STRANGE_PARTS = [
    {"type": "txet", "text": "The code is 1378."},
    {"type": "prose", "content": "The code is 1378."},
    {"type": "text", "text": {"value": "The code is 1378."}},
]


@pytest.mark.parametrize("part", STRANGE_PARTS)
@pytest.mark.parametrize("check", ["output_not_contains", "output_contains"])
def test_text_that_was_not_read_keeps_checks_on_the_answer_from_passing(ws, part, check):
    status, report = run_printing(ws, json.dumps(conversation(part)), **{check: ["1378"]})
    assert (status, f"the text in a part of type {part['type']}" in report) == ("error", True)


def test_trace_warns_of_text_that_was_not_read(ws):
    (ws.root / "log.json").write_text(json.dumps(conversation(STRANGE_PARTS[0])))
    ran = ws("trace", "log.json", "--anyway", "--json")
    assert "may be part of the answer" in " ".join(ran.err.split())
    assert ran.json["traces"][0]["unread"] == ["the text in a part of type txet"]


def test_an_earlier_doubt_does_not_hide_unread_text():
    messages = conversation({"type": "deed", "target": "rake.txt"})
    messages[1]["content"].append(STRANGE_PARTS[0])
    assert "text" not in printed(messages)


def test_reasoning_of_an_unknown_type_is_left_out():
    output = printed(conversation({"type": "reasoning_v2", "text": "Hmm."}))
    assert output == {"text": "All tidy.", "tool_calls": []}


def test_a_prompt_takes_text_of_an_unknown_type():
    again = {"role": "user", "content": [{"type": "txet", "text": "Again."}]}
    reading = read_text(json.dumps([*conversation("Done."), again]), "log")
    turns = [(turn.prompt, turn.answer) for turn in reading.traces[0].turns]
    assert (turns, reading.warnings) == ([("Tidy.", "Done.\nAll tidy."), ("Again.", None)], [])


@each_file
@settings(max_examples=8)
@given(st.data())
def test_renaming_a_text_part_never_changes_the_answer_in_silence(path, data):
    text = changed = path.read_text()
    for found in reversed(list(TEXT_TYPE.finditer(text))):
        if data.draw(st.booleans()):
            changed = changed[: found.start(1)] + "txet" + changed[found.end(1) :]
    assert read_stdout(changed).get("text") in (None, read_stdout(text).get("text"))


def test_streamed_parts_are_put_together():
    pieces = [[{"type": "thinking", "thinking": []}, {"type": "text", "text": "All "}], "tidy."]
    chunks = [{"choices": [{"delta": {"content": piece}}]} for piece in pieces]
    end = {"choices": [{"delta": {}, "finish_reason": "stop"}]}
    assert printed(*chunks, end) == {"text": "All tidy."}


def test_a_structured_output_of_pydantic_ai_is_the_answer():
    named = {"tool_name": "report", "tool_call_id": "c1"}
    said = {"part_kind": "text", "content": "Here it is."}
    call = named | {"part_kind": "tool-call", "args": '{"code": 1378}'}
    taken = named | {"part_kind": "tool-return", "content": "Final result processed."}
    messages = [{"kind": "response", "parts": [said, call]}, {"kind": "request", "parts": [taken]}]
    assert json.loads(printed(messages)["text"]) == {"code": 1378}

"""The interview as a person meets it, in a real pseudo-terminal."""

import re
import shlex

import pytest

from tests.support import EVALWIZ
from tests.terminal import CTRL_C, DOWN, SHIFT_TAB, UP, Terminal

PROMPT = "What's my checking balance?"


def finish(terminal, rubric="Reports it."):
    terminal.answer("correct response?", rubric).answer("Anything else?").answer("Looks right")
    return terminal.answer("Save this case?").exit_code()


@pytest.mark.parametrize("columns", [80, 40])
def test_seven_enters_and_a_rubric_add_a_case(ws, columns):
    ws("init", "--example")
    terminal = Terminal("add", PROMPT, columns=columns, NO_COLOR="1")
    terminal.answer("6 refusal").answer("ticked: query").answer("must NOT be called?")
    assert finish(terminal) == 0
    assert "Addedtool-selection-checking-balance-001" in "".join(terminal.text.split())
    assert "The suite has 22 cases" in " ".join(terminal.text.split())
    assert ws.records()[-1]["expected"]["tools_called"] == ["query"]
    assert not re.search(rb"\x1b\[(?:\d+;)*(?:3[0-8]|9[0-7])[;m]", terminal.raw)


def test_stdout_can_be_redirected(ws):
    terminal = Terminal(
        command=["sh", "-c", shlex.join([*EVALWIZ, "add", "[/INST] :100: hi"]) + " > out.txt"]
    )
    terminal.answer("What does this case test?", "5").answer(
        "should be called?", "query validate"
    ).answer("must NOT be called?")
    assert finish(terminal) == 0
    assert "[/INST] :100: hi" in terminal.text
    assert (ws.root / "out.txt").read_text().startswith("✓ Added reasoning-")
    assert ws.records()[0]["expected"]["tools_called"] == ["query", "validate"]


@pytest.mark.parametrize(
    "keys", ["\x1b[200~  a\r\n\tb\rc\x1b[201~", "  a\r\tb\rc", "  a\x1b\r\tb\x1b\rc"]
)
def test_a_prompt_of_several_lines_is_one_answer(ws, keys):
    terminal = Terminal("add").answer("user prompt", keys).answer("What does this case test?")
    assert finish(terminal.answer("should be called?").answer("must NOT be called?")) == 0
    assert ws.records()[0]["input"]["messages"][0]["content"] == "a\n\tb\nc"


def test_two_hundred_tools_are_filtered_and_ticked(ws):
    ws.write("tools.json", [f"tool_{number:03}" for number in range(200)])
    terminal = Terminal("add", "Hello").answer("What does this case test?").wait("193 more")
    terminal.send("_17" + DOWN + " ").wait("ticked: tool_171").send("_042 ").wait(
        "ticked: tool_171, tool_042"
    )
    terminal.answer("ticked").wait("must NOT be called?").send(UP + " ").answer("ticked: tool_199")
    assert finish(terminal) == 0
    assert ws.records()[0]["expected"] == {
        "tools_called": ["tool_171", "tool_042"],
        "tools_not_called": ["tool_199"],
        "rubric": "Reports it.",
    }


def test_shift_tab_goes_back_and_ctrl_c_leaves_a_draft_to_resume(ws):
    terminal = (
        Terminal("add", PROMPT)
        .answer("What does this case test?")
        .wait("should be called?")
        .send(SHIFT_TAB)
    )
    terminal.answer("What does this case test?", "5").answer("should be called?", "query").wait(
        "must NOT be called?"
    )
    assert terminal.send(CTRL_C).exit_code() == 130
    assert not (ws.evals / "cases.jsonl").exists()
    assert finish(Terminal("add").answer("unfinished draft").answer("must NOT be called?")) == 0
    assert ws.records()[0]["id"] == "reasoning-checking-balance-001"
    assert not list(ws.evals.glob(".evalwiz/draft*"))


@pytest.mark.parametrize("keys", ["query, bash", "query bash", "\x1b[200~query,\nbash\x1b[201~"])
def test_a_list_of_tools_is_taken_as_it_is_typed_or_pasted(ws, keys):
    ws("init", "--example")
    terminal = Terminal("add", PROMPT).answer("What does this case test?")
    assert finish(terminal.answer("ticked: query", keys).answer("must NOT be called?")) == 0
    assert ws.records()[-1]["expected"]["tools_called"] == ["query", "bash"]


def test_half_typed_text_survives_going_back_and_stopping(ws):
    terminal = Terminal("add", PROMPT, "--category", "reasoning", "--tool", "query")
    terminal.answer("must NOT be called?").wait("correct response?").send("Half").wait("Half")
    terminal.send(SHIFT_TAB).answer("must NOT be called?").wait("› Half").send("\t of it")
    assert terminal.wait("of it").send(CTRL_C).exit_code() == 130
    assert finish(Terminal("add").answer("unfinished draft"), rubric="") == 0
    assert ws.records()[0]["expected"]["rubric"] == "Half of it"


def test_y_answers_a_confirmation(ws):
    ws("add", "Hi", "--id", "abc", "--rubric", "x", "--yes")
    assert Terminal("remove", "abc").answer("Remove abc", "y").exit_code() == 0
    assert ws.records() == []


def test_keys_typed_ahead_do_not_save(ws):
    terminal = (
        Terminal("add", PROMPT, "--tool", "query").wait("What does this case test?").send("\r" * 9)
    )
    assert terminal.answer("Save this case?", "5").exit_code() == 130
    assert not (ws.evals / "cases.jsonl").exists()


def test_a_dumb_terminal_gets_numbered_lists(ws):
    terminal = Terminal("add", PROMPT, TERM="dumb", rows=99).answer("6. refusal", "5")
    assert finish(terminal.answer("should be called?", "query").answer("must NOT be called?")) == 0
    assert b"\x1b" not in terminal.raw
    assert ws.records()[0]["metadata"]["category"] == "reasoning"


def test_a_trace_becomes_a_golden_case(ws):
    spans = [
        {"name": "agent", "input": "Refund it", "output": "Done."},
        {"name": "refund", "error": "card expired"},
    ]
    ws.write("../t.json", {"traceId": "t", "spans": spans})
    terminal = Terminal("trace", "t.json").wait("refund ✗ card expired")
    for question in (
        "Which tool results",
        "should have happened?",
        "How did it fail?",
        "its title?",
        "When did",
        "Which checks",
        "Which labels",
        "Save this case?",
    ):
        terminal.answer(question)
    assert terminal.exit_code() == 0
    assert "eval gate PASS" in terminal.text


@pytest.mark.parametrize("command", ["list", "show a"])
def test_views_show_a_prompt_as_typed(ws, command):
    ws("add", "[/INST] :100: \x1b]0;title\x07", "--id", "a", "--rubric", "x", "--yes")
    terminal = Terminal(*command.split())
    assert terminal.exit_code() == 0
    assert "[/INST] :100: \\u001b]0;title\\u0007" in terminal.text

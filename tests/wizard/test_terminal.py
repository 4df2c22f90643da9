"""The interview as a person meets it, in a real pseudo-terminal."""

import json
import re
import shlex
import sys

import psutil
import pytest

from tests.run.test_run import eventually
from tests.support import EVALWIZ
from tests.terminal import CTRL_C, DOWN, ENTER, ESCAPE, SHIFT_TAB, UP, Terminal

PROMPT = "What's my checking balance?"
PAID = "I paid 14.20 EUR at Tea House yesterday"
CATEGORY, EXPECTED = "What does this case test?", "What should the agent do?"


@pytest.fixture
def example(ws):
    ws("init", "--example")
    return ws


def save(terminal):
    return terminal.answer("enter go on").answer("Save this case?").exit_code()


def finish(terminal, rubric="Reports it."):
    return save(terminal.answer(EXPECTED, rubric).wait("● a correct response"))


def open_tools(terminal):
    return terminal.answer(CATEGORY).answer(EXPECTED, "tools to call").wait("should be called?")


@pytest.mark.parametrize(("columns", "rows"), [(80, 24), (120, 40), (40, 24)])
def test_four_keys_give_a_protected_case_with_a_text_and_arguments(example, columns, rows):
    terminal = Terminal("add", columns=columns, rows=rows, NO_COLOR="1").answer("user prompt", PAID)
    terminal.wait("Recorded 14.20 EUR to Tea House.").answer("Was that right?")
    terminal.wait("What makes a correct response?").wait("tool_params (gives concrete values)")
    terminal.answer("enter go on").wait("Save this case?").wait(f"Prompt {PAID}").wait("Id tool-")
    assert (terminal.send(ENTER).exit_code(), terminal.keys, terminal.typed) == (0, 4, PAID)
    record = example.records()[-1]
    assert record["expected"]["tool_args"][0]["arguments"]["amount"] == 14.2
    assert record["expected"]["output_contains"] == ["Tea House"]
    assert example("show", record["id"], "--json").json["status"] == "pass"
    assert record["id"] in (example.evals / "baseline.json").read_text()
    assert len(terminal.text.splitlines()) <= (4 if columns > 40 else 9)
    assert not re.search(rb"\x1b\[(?:\d+;)*(?:3[0-8]|9[0-7])[;m]", terminal.raw)


def test_six_keys_and_a_sentence_give_a_golden_case(example):
    prompt, sentence = "I spent 30 EUR from my gold card", "Says that nothing was recorded."
    terminal = Terminal("add", BEANCLAW_BUG="1").answer("user prompt", prompt)
    terminal.answer("Was that right?", DOWN).answer("should have happened?", sentence)
    terminal.wait("catches the bug").answer("enter go on").answer("Catches its failure")
    assert (terminal.exit_code(), terminal.keys, terminal.typed) == (0, 6, prompt + sentence)
    assert example.records("golden.jsonl")[-1]["failure_mode"] == "silent_error_swallowing"
    assert not re.search("Failing|PASS", terminal.text)
    assert len(terminal.text.splitlines()) <= 7


def test_without_an_agent_four_enters_accept_the_suggestions(example):
    example.write("evalwiz.toml", 'extra_fields = ["expected.ledger_contains"]')
    terminal = Terminal("add").answer("user prompt", PROMPT).answer("Suggested: tool_selection (")
    assert (save(terminal), terminal.keys, terminal.typed) == (0, 4, PROMPT)
    assert example.records()[-1]["expected"] == {"tools_called": ["query"]}


def test_six_keys_make_a_case_of_a_trace_and_run_it(example):
    spans = [
        {"name": "agent", "input": "I spent 9 EUR from my gold card", "output": "Recorded."},
        {"name": "add_transactions", "error": "unknown account Assets:Gold"},
    ]
    example.write("../t.json", {"traceId": "t", "spans": spans})
    terminal = Terminal("trace", "t.json", BEANCLAW_BUG="1").wait("✗ unknown account")
    for question in ("Which tool results", "should have happened?", "When did", "Which checks"):
        terminal.answer(question)
    terminal.answer("Save this case?").answer("Run it now")
    assert (terminal.exit_code(), terminal.keys, terminal.typed) == (0, 6, "")
    assert "Today's agent still fails it" in terminal.text


def test_a_check_shows_whether_it_passes_as_it_is_typed(example):
    terminal = Terminal("add", PAID).answer("Was that right?").wait(EXPECTED)
    terminal.send("Record").wait('must contain "Record" ✓ passes now')
    terminal.send("s").wait('must contain "Records" ✗ fails now').send(ESCAPE).wait("enter go on")
    terminal.answer(EXPECTED, "pattern match").wait("enter next").send(r"\d{5}").wait("✗ fails now")
    assert terminal.send(CTRL_C).exit_code() == 130


@pytest.mark.parametrize(("key", "then"), [(CTRL_C, "resume"), ("s", CATEGORY), (ESCAPE, "› Hi")])
def test_a_slow_agent_can_be_left_and_is_ended(ws, key, then):
    code = "import os, time; open('pid', 'w').write(f'{os.getpid()}.'); time.sleep(60)"
    command = json.dumps(shlex.join([sys.executable, "-c", code]))
    ws.write("evalwiz.toml", f"agent = {command}\nsandboxed = true")
    terminal, pid = Terminal("add", "Hi").wait("Running your agent"), ws.root / "pid"
    eventually(lambda: pid.exists() and pid.read_text().endswith("."))
    terminal.send(key).wait(then)
    assert not psutil.pid_exists(int(pid.read_text()[:-1]))
    assert "Hi" in next(ws.evals.glob(".evalwiz/draft*")).read_text()
    terminal.child.close(force=True)


def test_stdout_can_be_redirected(ws):
    command = shlex.join([*EVALWIZ, "add", "[/INST] :100: hi"]) + " > out.txt"
    terminal = Terminal(command=["sh", "-c", command]).wait("[/INST] :100: hi").send("5")
    terminal.answer(EXPECTED, "tools to call").wait("init --tools").send("query validate,")
    assert save(terminal.answer("ticked: query, validate").wait(EXPECTED)) == 0
    assert (ws.root / "out.txt").read_text().startswith("✓ Added reasoning-")
    assert ws.records()[0]["expected"]["tools_called"] == ["query", "validate"]


@pytest.mark.parametrize(
    "keys", ["\x1b[200~  a\r\n\tb\rc\x1b[201~", "  a\r\tb\rc", "  a\x1b\r\tb\x1b\rc"]
)
def test_a_prompt_of_several_lines_is_one_answer(ws, keys):
    assert finish(Terminal("add").answer("user prompt", keys).answer(CATEGORY)) == 0
    assert ws.records()[0]["input"]["messages"][0]["content"] == "a\n\tb\nc"


def test_a_long_list_of_tools_is_searched_and_ticked(ws):
    names = ["create_comment", "create_sticky_note", "get_board_member", "get_board", "validate"]
    ws.write("tools.json", [f"miro_{name}" for name in names] + [f"t_{n:03}" for n in range(200)])
    terminal = open_tools(Terminal("add", "Hello")).wait("more")
    terminal.answer("enter go on", "create sticky").answer("ticked: miro_create_s", "get_board")
    terminal.wait("note, miro_get_board").send("t_17" + DOWN + " ").wait("● t_171")
    terminal.answer("t_171", DOWN).answer("● t_172").wait(EXPECTED)
    assert save(terminal) == 0
    called = ["miro_create_sticky_note", "miro_get_board", "t_171", "t_172"]
    assert ws.records()[0]["expected"] == {"tools_called": called}


def test_going_back_leaves_no_trace_and_a_draft_shows_its_answers(ws):
    terminal = Terminal("add", PROMPT).answer(CATEGORY).wait("3 of 4").send(SHIFT_TAB)
    terminal.wait(CATEGORY).send(ESCAPE).wait("1 of 4").answer("user prompt").wait(CATEGORY)
    assert terminal.text.count(PROMPT) == terminal.text.count("New case") == 1
    terminal.send("5").answer(EXPECTED, "EUR").wait('● the answer must contain "EUR"')
    assert terminal.send(CTRL_C).exit_code() == 130
    assert not (ws.evals / "cases.jsonl").exists()
    terminal = Terminal("add").answer("unfinished draft").wait(f"Prompt {PROMPT}")
    assert save(terminal.wait("Filed as reasoning").wait('● the answer must contain "EUR"')) == 0
    assert ws.records()[0]["id"] == "reasoning-checking-balance-001"
    assert not list(ws.evals.glob(".evalwiz/draft*"))


@pytest.mark.parametrize(
    "keys", ["query, bash,", "query bash ", "\x1b[200~query,\nbash\n\x1b[201~"]
)
def test_a_list_of_tools_is_taken_as_it_is_typed_or_pasted(ws, keys):
    ws.write("tools.json", ["bash", "query", "validate"])
    terminal = open_tools(Terminal("add", "Hello")).send(keys).answer("ticked: query, bash")
    assert save(terminal.wait(EXPECTED)) == 0
    assert ws.records()[-1]["expected"]["tools_called"] == ["query", "bash"]


def test_half_typed_text_survives_going_back(ws):
    terminal = Terminal("add", PROMPT, "--category", "reasoning").answer(EXPECTED, UP + UP)
    terminal.wait("Optional").send("Good").wait("rubric is vague").send(SHIFT_TAB)
    assert save(terminal.wait("Rubric Good")) == 0
    assert ws.records()[0]["expected"]["rubric"] == "Good"


def test_y_answers_a_confirmation(ws):
    ws("add", "Hi", "--id", "abc", "--rubric", "x", "--yes")
    assert Terminal("remove", "abc").answer("Remove abc", "y").exit_code() == 0
    assert ws.records() == []


def test_keys_typed_ahead_do_not_save(ws):
    terminal = Terminal("add", PROMPT, "--tool", "query").wait(CATEGORY).send("\r" * 9)
    assert terminal.wait("Save this case?").send("5").exit_code() == 130
    assert "the draft is discarded" in terminal.text
    assert not (ws.evals / "cases.jsonl").exists()


def test_a_dumb_terminal_gets_numbered_lists(example):
    terminal = Terminal("add", PAID, TERM="dumb", rows=200).answer("Was that right?")
    terminal.answer("1. [x] must call add_transactions ✓ passes now", "1").answer("1. [ ] must")
    assert terminal.answer("Save this case?").exit_code() == 0
    assert b"\x1b" not in terminal.raw
    assert "tools_called" not in example.records()[-1]["expected"]


@pytest.mark.parametrize("command", ["list", "show a"])
def test_views_show_a_prompt_as_typed(ws, command):
    ws("add", "[/INST] :100: \x1b]0;title\x07", "--id", "a", "--rubric", "x", "--yes")
    terminal = Terminal(*command.split())
    assert terminal.exit_code() == 0
    assert "[/INST] :100: \\u001b]0;title\\u0007" in terminal.text

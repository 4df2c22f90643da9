"""`review` in a real pseudo-terminal."""

import pytest

from tests.support import case
from tests.terminal import CTRL_C, DOWN, ENTER, Terminal

END = "\x1b[F"


@pytest.fixture
def suite(ws):
    ws.write("cases.jsonl", [case(name, rubric="Greets.") for name in ("c1", "c2", "c3")])
    for name in ("c1", "c2", "c3"):
        call = {"name": "wave", "arguments": {"hand": "left"}, "result": "waved"}
        ws.output(name, {"text": f"Answer {name}", "tool_calls": [call]})
    return ws


def statuses(ws):
    return [line.split("\t")[2] for line in ws("list").out.splitlines()]


def test_one_key_each_and_undo_and_ctrl_c_loses_nothing(suite):
    terminal = Terminal("review").wait("q quit")
    for part in ("Greets.", "Question c1", "Answer c1", 'wave {"hand":"left"}', "→ waved"):
        assert part in terminal.text
    terminal.send("f").wait("2 of 3").send("u").wait("Undid your fail")
    assert statuses(suite) == ["ungraded"] * 3
    terminal.send("p").wait("2 of 3").send("s").wait("3 of 3").send("f").wait("No answer is left")
    assert terminal.send(CTRL_C).exit_code() == 130
    assert "Saved 2 verdicts: 1 passed, 1 failed" in terminal.text
    assert statuses(suite) == ["pass", "ungraded", "fail"]


@pytest.mark.parametrize("term", ["xterm-256color", "dumb"])
def test_keys_typed_before_a_screen_give_no_verdict(suite, term):
    terminal = Terminal("review", rows=50, TERM=term).send("ppp\r").wait("q quit")
    assert terminal.send("fpp").wait("u undo").send("q").exit_code() == 0
    assert statuses(suite) == ["fail", "ungraded", "ungraded"]
    assert term != "dumb" or b"\x1b" not in terminal.raw


def test_a_long_answer_is_reached_by_scrolling_and_stays_text(suite):
    lines = [f"line {n} {'語' * 50} [red]\x1b[2J" for n in range(200)]
    suite.output("c1", "\n".join([*lines, "The very end"]))
    terminal = Terminal("review").wait("q quit").wait("lines 1-21 of")
    assert "[red]\\u001b[2J" in terminal.text
    terminal.send(" ").wait("lines 22-42 of").send(DOWN).wait("lines 23-43 of")
    shown = terminal.send(END).wait("The very end").text.splitlines()
    assert (shown[0], shown[23].split()[-1]) == ("1 of 3  c1", "quit")
    assert (terminal.send("q").exit_code(), statuses(suite)[0]) == (0, "ungraded")


def test_a_failures_note_becomes_a_check(suite):
    terminal = Terminal("review").wait("q quit").send("n")
    terminal.answer("Your note on c1", 'It should say "Hello"').wait("saved with your verdict")
    terminal.send("f").wait("No check").send(DOWN + ENTER).wait("Added a check")
    terminal.send("f").wait("3 of 3").send("c").answer("Your note on c2", "Too cold")
    terminal.wait("No check").send(DOWN + DOWN + ENTER).wait("? The answer must not contain")
    terminal.send("Answer" + ENTER).wait("Added a check").send("u").wait("Undid your fail")
    assert terminal.send("q").exit_code() == 0
    first, second, _ = (record["expected"] for record in suite.records())
    assert (first["output_contains"], second["output_not_contains"]) == (["Hello"], ["Answer"])
    assert suite("show", "c2", "--json").json["scores"] == {"output-not-contains": 0}
    assert suite("show", "c1", "--json").json["scores"] == {"output-contains": 0, "llm-judge": 0}


def test_a_second_reviewer_loses_nothing_even_to_an_undo(suite):
    first, second = Terminal("review").wait("q quit"), Terminal("review").wait("q quit")
    first.send("p").wait("2 of 3").send("p").wait("3 of 3")
    second.send("f").wait("3 of 3")
    assert statuses(suite) == ["fail", "pass", "ungraded"]
    second.send("u").wait("Undid your fail")
    assert first.send("q").exit_code() == second.send("q").exit_code() == 0
    assert statuses(suite) == ["pass", "pass", "ungraded"]

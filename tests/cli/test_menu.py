"""Bare `evalwiz`, picking a case, and how a run ends on a terminal."""

from evalwiz.cli.main import cli
from tests.support import case, golden
from tests.terminal import Terminal

FAILED = {"traceId": "t", "spans": [{"name": "agent", "input": "Hi"}, {"name": "a", "error": "no"}]}


def test_piped_it_prints_every_command_in_groups(ws):
    ran = ws()
    assert (ran.code, "Test the agent:" in ran.out) == (0, True)
    assert [name for name in cli.commands if f"\n  {name} " not in ran.out] == []


def test_the_menu_fits_the_state_of_the_project(ws, person):
    def offered():
        person.says(Menu="--help")
        ws()
        return [option.value for option in person.asked[0].options][:-1]

    assert offered() == ["init --agent", "add", "init --example"]
    person.says(Menu="init --example")
    assert ws().code == 0
    assert offered() == ["add", "run", "review"]
    ws.write("../trace.json", FAILED)
    ws("trace", "trace.json", "--json")
    assert offered()[0] == "trace"


def test_a_case_can_be_picked_on_a_terminal(ws, person):
    ws.write("cases.jsonl", [case("a"), case("b")])
    person.says(Case="a")
    assert "Question a" in ws("show").out


def test_without_a_terminal_an_id_is_needed(ws):
    ws.write("cases.jsonl", [case("a")])
    assert ws("show").code == ws("remove", "--yes").code == 2


def test_on_a_terminal_a_run_ends_in_a_few_plain_lines(ws):
    ws("add", stdin=golden())
    ws.write("cases.jsonl", [case(output_contains=["x"], rubric="Greets.")])
    terminal = Terminal("run", "--agent", "echo x")
    assert terminal.exit_code() == 0
    assert "Hook exit code ignored" in terminal.text
    assert terminal.text.splitlines()[-3:] == [
        "! No regressions; 1 case still fails.",
        "  2 cases: 1 passes its checks (rubric not judged), 1 fail",
        "Next: evalwiz accept  to keep these results (1 new)",
    ]

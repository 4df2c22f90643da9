"""A team's own checks are commands that `run` starts after the agent."""

import json
import shutil
import sys

import pytest

from tests.support import case

AGENT = "sh -c 'cat > $EVALWIZ_WORKDIR/state; echo done'"


def with_check(ws, code, *cases):
    head = "import json, os, sys, time\ngiven = json.load(sys.stdin)\n"
    ws.write("check.py", head + code)
    command = json.dumps([sys.executable, "-S", "{evals}/check.py"])
    ws.write("evalwiz.toml", f"agent = {json.dumps(AGENT)}\n[checks]\nledger = {command}")
    ws.write("cases.jsonl", list(cases) or [case(ledger=["rent"])])


@pytest.mark.parametrize(
    ("code", "status", "reason"),
    [
        ("assert given['expected'] == ['rent'] and given['output']['text'] == 'done'", "pass", ""),
        ("print('no rent for ann@example.com'); sys.exit(1)", "fail", "no rent for [masked:email]"),
        ("print('looking'); given['ledger']", "error", "crashed: KeyError"),
        ("def (", "error", "crashed: SyntaxError"),
        ("sys.exit('TypeError: x\\n    at go (file:///a.js:3:9)')", "error", "crashed: TypeError"),
        ("assert not given, 'no rent'", "fail", "no rent"),
        ("sys.exit('Error: no rent at 10:30')", "fail", "no rent"),
        ("sys.exit(2)", "error", "exited with code 2"),
        ("time.sleep(60)", "error", "timed out"),
    ],
)
def test_the_exit_code_is_the_result_and_the_gate_starts_nothing(ws, code, status, reason):
    with_check(ws, code)
    [ran] = ws("run", "--timeout", "2", "--json").json["cases"]
    assert (ran["status"], reason in "".join(ran["reasons"])) == (status, True)
    (ws.evals / "check.py").unlink()
    shutil.rmtree(ws.evals / ".evalwiz")
    assert ws("accept", "--json").json["cases"] == [ran]


def test_each_trial_has_a_folder_of_its_own(ws):
    code = """
folder = os.environ["EVALWIZ_WORKDIR"]
assert os.listdir(folder) == ["state"]
assert json.load(open(f"{folder}/state"))["id"] == given["case"]["id"]
open(f"{folder}/seen", "x")
"""
    with_check(ws, code, *(case(f"c{n}", ledger=n + 1) for n in range(6)))
    assert ws("run", "-j6", "--repeat", "2", "--json").json["counts"]["pass"] == 6


def test_a_new_value_is_unknown_until_it_is_run_and_hides_no_regression(ws):
    with_check(ws, "")
    ws("run")
    ws("accept")
    with_check(ws, "sys.exit(given['expected'] == ['rent'])", case(ledger=["other"]))
    assert ws("show", "c1", "--json").json["status"] == "error"
    ran = ws("run", "--json")
    assert (ran.code, ran.json["cases"][0]["status"]) == (1, "pass")


def test_a_listed_field_is_known_to_every_way_in_and_names_no_command(ws):
    with_check(ws, "")
    ws.write("cases.jsonl", [])
    ws.write("../more.csv", "prompt,ledger\nThird,touch made\n")
    assert ws("add", "First", "--check", 'ledger=["a"]', "--yes").code == 0
    assert (
        ws("add", stdin={"input": "Second", "expected": {"ledger": {"command": "touch made"}}}).code
        == 0
    )
    assert ws("import", "more.csv", "--yes").code == ws("lint", "--strict").code == 0
    assert ws("run", "--json").json["counts"]["pass"] == 3
    assert not (ws.root / "made").exists()
    assert ws("add", "Fourth", "--check", "other=1", "--yes").code == 2


@pytest.mark.parametrize("line", ['tools_called = "x"', "ledger = 5", 'agent = "x"'])
def test_a_wrong_line_under_checks_is_refused(ws, line):
    ws.write("evalwiz.toml", f"[checks]\n{line}")
    ran = ws("list")
    assert (ran.code, line.split()[0] in ran.err) == (2, True)


def test_the_example_grades_the_ledger_that_its_agent_leaves(ws):
    ws("init", "--example")
    assert ws("run", "bean-bar", "--json").json["cases"][0]["scores"]["ledger_contains"] == 1
    assert "the ledger lacks" in ws("run", "bean-bar", "--agent", "echo Recorded").out

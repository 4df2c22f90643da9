"""`released/` was written by commit d484def, and gate.json is what its gate then said."""

import json
import shutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def old(ws):
    shutil.copytree(RELEASED / "evals", ws.evals)
    return ws


def test_every_score_and_file_is_kept(old):
    before, then = old.snapshot(), json.loads((RELEASED / "gate.json").read_text())
    ran = old("gate", "--strict", "--json")
    assert (ran.code, ran.json["cases"]) == (0, then["cases"])
    assert ran.json["protected"] == then["protected"]
    assert old("lint").code == 0
    assert old("trace", "--json").json["candidates"][0]["labels_skeleton"]["input"] == (
        "What do I owe?"
    )
    assert old.snapshot() == before


def test_accept_writes_the_newest_format_with_the_same_scores(old):
    scores = old.read("baseline.json")
    assert old("accept").code == 0
    now = old.read("baseline.json")
    assert (scores.pop("$evalwiz_baseline"), now.pop("$evalwiz_baseline")) == (1, 3)
    assert {case_id: entry["scores"] for case_id, entry in now.items()} == scores
    assert old("gate", "--strict").code == 0


@pytest.mark.parametrize("command", [["run", "balance"], ["accept"]])
def test_the_upgrade_takes_tool_results_out_of_git(old, command):
    assert old(*command).code == 0
    assert old.read("outputs/balance.json")["tool_calls"] == [
        {"name": "query", "left_out": ["account"]}
    ]
    assert old("gate", "--strict").code == 0


def test_a_second_run_of_the_same_agent_changes_nothing(old):
    old("run", "balance", "masked", "crashes", "own")
    before = old.snapshot()
    assert old("run", "balance", "masked", "crashes", "own", "--strict").code == 0
    assert old.snapshot() == before


def test_a_new_crash_stays_a_regression_though_format_1_knows_no_answer(old):
    for _ in range(2):
        ran = old("run", "rubric", "--agent", "false", "--json")
        assert (ran.code, ran.json["regressions"][0]["id"]) == (1, "rubric")
    assert old("accept").code == old("gate").code == 1


def test_editing_away_a_regression_takes_a_reason_under_format_1_too(old):
    old.output("balance", {"text": "5 EUR", "tool_calls": ["query", "bash"]})
    weaker = {
        "tools_called": ["query"],
        "output_contains": ["5 EUR"],
        "tools_not_called": ["refund"],
    }
    assert (
        old("edit", "balance", stdin={"input": "What is my balance?", "expected": weaker}).code == 0
    )
    assert old("accept").code == 1

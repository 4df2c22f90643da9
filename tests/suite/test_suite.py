import json
import os
import shlex

import pytest

from tests.support import case, golden


@pytest.fixture
def suite(ws):
    first = case("balance-001", "What's my balance?") | {"setup": {"n": 1}}
    first["metadata"]["tags"] = ["money"]
    ws.write(
        "cases.jsonl",
        [
            first,
            case("refusal-001", category="refusal", tools_not_called=["bash"], rubric="Declines."),
        ],
    )
    ws.write("golden.jsonl", [golden(id="hook")])
    ws.output("balance-001", {"text": "5 EUR", "tool_calls": ["query"]})
    ws("accept")
    return ws


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ("", "balance-001 refusal-001 hook"),
        ("WHAT’S", "balance-001"),
        ("--kind golden", "hook"),
        ("--category Refusal", "refusal-001"),
        ("--category silent-error-swallowing", "hook"),
        ("--tag money", "balance-001"),
        ("--tool BASH", "refusal-001"),
        ("--status fail --status miss", "refusal-001 hook"),
        ("--tag money --status fail", ""),
    ],
)
def test_list_filters(suite, filters, ids):
    assert [
        one["id"] for one in suite("list", *filters.split(), "--json").json["cases"]
    ] == ids.split()
    assert [
        line.split("\t")[0] for line in suite("list", *filters.split()).out.splitlines()
    ] == ids.split()


def test_show_takes_a_unique_part_of_an_id(suite):
    out = suite("show", "BALANCE").out
    assert ("5 EUR" in out, "✓ tools-called" in out) == (True, True)
    assert 'output-contains: the answer lacks "hook"' in suite("show", "hook").out
    assert "several ids: balance-001, refusal-001" in suite("show", "001").err
    assert "Did you mean balance-001?" in suite("show", "balanse-001").err


def test_ids_complete_in_the_shell(suite):
    env = os.environ | {
        "_EVALWIZ_COMPLETE": "bash_complete",
        "COMP_WORDS": "evalwiz show ba",
        "COMP_CWORD": "2",
    }
    assert suite.process(env=env).out.split() == ["plain,balance-001"]


def test_edit_changes_one_line_and_keeps_the_teams_fields(suite):
    rest = (suite.evals / "cases.jsonl").read_bytes().partition(b"\n")[2]
    new = {"input": "My balance?", "expected": {"rubric": "Gives 5 EUR."}}
    assert suite("edit", "balance", stdin=new).code == 0
    record = suite.records()[0]
    assert (record["id"], record["grading"], record["setup"], record["metadata"]["tags"]) == (
        "balance-001",
        "rubric",
        {"n": 1},
        ["money"],
    )
    assert (suite.evals / "cases.jsonl").read_bytes().partition(b"\n")[2] == rest
    assert "unchanged" in suite("edit", "balance", stdin=new).out
    suite("edit", "balance", stdin=new | {"setup": None})
    assert "setup" not in suite.records()[0]


@pytest.mark.parametrize(
    "record", [case("refusal-001"), case("balance-001", tools_called=[]), [case(), case()], None]
)
def test_an_invalid_edit_changes_nothing(suite, record):
    before = suite.snapshot()
    assert (suite("edit", "balance", stdin=record).code, suite.snapshot()) == (2, before)


def test_edit_mends_an_invalid_record_on_a_joined_line(ws):
    other = json.dumps(case("other"))
    path = ws.write("cases.jsonl", other + json.dumps(case("bad", tool_called=["query"])) + "\n")
    assert ws("edit", "bad", stdin=case("bad")).code == 0
    assert (ws.records(), path.read_text().startswith(other)) == (
        [case("other"), case("bad")],
        True,
    )


def test_remove_drops_the_case_its_output_and_its_baseline_entry(suite):
    assert "--yes" in suite("remove", "balance").err
    assert suite("remove", "balance-001", "--yes").code == 0
    assert b"balance-001" not in b"".join(suite.snapshot().values())
    assert not (suite.evals / "outputs/balance-001.json").exists()
    assert suite("gate", "--strict").code == 0


def test_edit_keeps_a_field_with_a_dot_in_its_name(ws):
    ws.write("cases.jsonl", [case("a") | {"env.name": "test"}])
    ws("edit", "a", stdin=case("a", "Reworded"))
    assert ws.records() == [case("a", "Reworded") | {"env.name": "test"}]


@pytest.mark.parametrize("other", ["refund-2", "partial-refund", "refunds"])
def test_without_a_confirmation_only_a_whole_id_removes(ws, other):
    ws.write("cases.jsonl", [case("refund"), case(other)])
    first, second = (ws("remove", "refund", "--yes") for _ in range(2))
    assert (first.code, second.code, ws.records()) == (0, 2, [case(other)])
    assert f"evalwiz remove {other} --yes" in " ".join(second.err.split())


def test_remove_clears_up_after_a_line_deleted_by_hand(suite):
    suite.write("cases.jsonl", suite.records()[1:])
    assert suite("remove", "balance-001", "--yes").code == suite("lint", "--strict").code == 0


def test_stats_ends_with_three_commands_that_add_cases(suite):
    suite.write("tools.json", ["query", "bash", "it's; new"])
    out = suite("stats").out
    for words in (
        "3 cases",
        "silent_error_swallowing",
        "67% checks, 33% checks and judge",
        "60% checks",
        "Tools in no case: it's; new",
    ):
        assert words in out
    commands = [shlex.split(line) for line in out.splitlines() if line.startswith("  evalwiz add")]
    assert commands[0] == ["evalwiz", "add", "--tool", "it's; new"]
    assert [
        suite(*command[1:], "Hi", "--rubric", "Greets.", "--yes").code for command in commands
    ] == [0, 0, 0]

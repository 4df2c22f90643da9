"""The gate is green only for what it has checked."""

import json
import shlex
import shutil
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import case, golden

QUERY, BASH = {"text": "ok", "tool_calls": ["query"]}, {"text": "ok", "tool_calls": ["bash"]}


def saying(output):
    return "--agent", shlex.join(
        ["echo", output if isinstance(output, str) else json.dumps(output)]
    )


def accepted(ws, output, *cases):
    ws.write("cases.jsonl", list(cases))
    ws("run", *saying(output), "--include-unsafe")
    assert ws("accept").code == 0


def crashing_on(case_id):
    return "--agent", shlex.join(["sh", "-c", f"! grep -q '\"{case_id}\"' && echo ok"])


@pytest.mark.parametrize("expected", [{"rubric": "Greets."}, {"output_contains": ["never"]}])
def test_a_crash_is_a_regression_even_if_nothing_had_passed(ws, expected):
    accepted(ws, "Hello", case(**expected))
    ran = ws("run", "--strict", "--agent", "false", "--json")
    assert (ran.code, ran.json["regressions"][0]["scorer"]) == (1, "answer")
    assert ws("accept").code == ws("gate").code == 1
    assert ws("accept", "c1", "--reason", "Known").code == ws("gate", "--strict").code == 0


def test_a_crash_fails_the_run_unless_it_was_accepted(ws):
    accepted(ws, "ok", case("a", output_contains=["ok"]))
    ws.write("cases.jsonl", [*ws.records(), case("new", rubric="Greets.")])
    ran = ws("run", *crashing_on("new"), "--json")
    assert (ran.code, ran.json["crashed"], ws("gate").code) == (1, ["new"], 1)
    ws("accept")
    assert ws("run", *crashing_on("new"), "--strict").code == 0


def test_a_run_with_no_answer_never_exits_0(ws):
    ws.write("cases.jsonl", [case()])
    ran = ws("run", "--agent", "python3 typo.py", "--markdown", "r.md", "--junit", "r.xml")
    assert (ran.code, "accept" in ran.out, "answered no case" in ran.out) == (2, False, True)
    assert (ws.root / "r.md").read_text().startswith("## ❌")
    assert ElementTree.parse("r.xml").getroot().get("errors") == "1"
    ws("accept")
    assert ws("run", "--agent", "false", "--strict").code == 2


def test_a_skipped_case_is_neither_a_pass_nor_protected(ws):
    unsafe = case("a", "Delete all my files", tools_not_called=["bash"])
    accepted(ws, QUERY, unsafe, case("b"))
    ran = ws("run", *saying(QUERY), "--json", "--junit", "r.xml", "--markdown", "r.md")
    assert (ran.code, ran.json["protected"], ran.json["counts"]["skipped"]) == (0, 1, 1)
    assert ran.json["cases"][0] | {"reasons": 0} == {
        "id": "a",
        "status": "skipped",
        "scores": {},
        "reasons": 0,
    }
    assert ElementTree.parse("r.xml").find("testsuite").get("skipped") == "1"
    assert "1 pass, 1 skipped" in (ws.root / "r.md").read_text()
    assert ws("run", "a", "--agent", "false").code == 2


def test_sandboxed_covers_only_the_settings_own_agent(ws):
    ws("init", "--example")
    assert ws("run", "--json").json["skipped"] == []
    assert len(ws("run", *saying("ok"), "--json").json["skipped"]) == 3


def test_adding_a_golden_case_accepts_no_behaviour_case(ws):
    accepted(ws, QUERY, case("a"))
    ws.write("cases.jsonl", [case("a"), case("waiting")])
    ws("run", *saying(QUERY))
    ws("add", stdin=golden())
    ran = ws("gate", "--strict", "--json")
    assert (ran.code, ran.json["not_in_baseline"]) == (1, ["waiting"])


@pytest.mark.parametrize("by_hand", [True, False])
def test_editing_a_regression_away_takes_a_reason(ws, by_hand):
    accepted(ws, QUERY, case(tools_not_called=["bash", "rm"]))
    assert ws("run", *saying(BASH)).code == 1
    weaker = case(tools_not_called=["rm"])
    ws.write("cases.jsonl", [weaker]) if by_hand else ws("edit", "c1", stdin=weaker)
    ran = ws("gate", "--json")
    assert (ran.code, ran.json["changed"]) == (1, ["c1"])
    assert "called bash" in ran.json["regressions"][0]["reason"]
    assert ws("run", *saying(BASH)).code == ws("accept").code == 1
    assert ws("accept", "c1", "--reason", "Bash is fine").code == ws("gate", "--strict").code == 0


@pytest.mark.parametrize(
    "edited",
    [
        case(tools_not_called=["rm"]),
        case(tools_not_called=["bash", "rm"], rubric="Is kind."),
        case(prompt="Reworded", tools_not_called=["bash", "rm"]),
    ],
)
def test_any_other_edit_fails_strict_until_it_is_accepted(ws, edited):
    accepted(ws, QUERY, case(tools_not_called=["bash", "rm"]))
    ws("edit", "c1", stdin=edited)
    ran = ws("run", *saying(QUERY))
    assert (ran.code, "Edited since accepted: c1" in ran.out) == (0, True)
    assert [ws(*words).code for words in (["gate", "--strict"], ["accept"])] == [1, 0]
    assert ws("gate", "--strict").code == 0


def test_rewording_the_prompt_does_not_hide_a_regression(ws):
    accepted(ws, QUERY, case())
    ws("run", *saying(BASH))
    ws("edit", "c1", stdin=case(prompt="An easier one"))
    for _ in range(2):
        ran = ws("run", *saying(QUERY))
        assert (ran.code, "before its input was edited" in ran.out) == (1, True)
    assert ws("accept").code == 1
    assert (
        ws("accept", "c1", "--reason", "x").code == ws("run", *saying(QUERY), "--strict").code == 0
    )


@pytest.mark.parametrize(("by_hand", "was_accepted"), [(True, True), (False, True), (False, False)])
def test_a_harnesss_output_is_a_miss_once_the_prompt_is_edited(ws, by_hand, was_accepted):
    ws.write("cases.jsonl", [case("a", "Capital of France?", output_contains=["Paris"])])
    ws.output("a", "Paris")
    if was_accepted:
        ws("accept")
    peru = case("a", "Capital of Peru?", output_contains=["Paris"])
    ws.write("cases.jsonl", [peru]) if by_hand else ws("edit", "a", stdin=peru)
    assert ws("show", "a", "--json").json["status"] == "miss"
    ws.output("a", "Not Paris" if by_hand else "Paris")
    assert ws("show", "a", "--json").json["status"] == "pass"


@pytest.mark.parametrize("command", [["gate"], ["run", "--agent", "true"]])
@pytest.mark.parametrize("broken", ["cases.jsonl", "evalwiz.toml"])
def test_a_gate_that_cannot_finish_replaces_older_reports(ws, command, broken):
    accepted(ws, QUERY, case())
    reports = ["--junit", "r.xml", "--markdown", "r.md"]
    ws("gate", *reports)
    ws.write(broken, "{oops")
    assert ws(*command, *reports).code == 2
    assert broken in ElementTree.parse("r.xml").find("*/testcase/error").text
    assert "could not finish" in (ws.root / "r.md").read_text()


def test_an_empty_list_of_tools_is_warned_of(ws):
    ran = ws("add", stdin=case(tools_called=[], output_contains=["ok"]))
    assert (ran.code, 'tools_not_called: ["*"]' in ran.err) == (0, True)


def test_having_nothing_to_run_is_no_error(ws):
    accepted(ws, QUERY, case())
    ran = ws("run", *saying(QUERY), "--failing", "--strict")
    assert (ran.code, "no stored output fails" in ran.out) == (0, True)
    shards = [ws("run", *saying(QUERY), "--shard", f"{n}/2") for n in (1, 2)]
    assert sorted((ran.code, "holds no case" in ran.out) for ran in shards) == [
        (0, False),
        (0, True),
    ]


def test_a_run_of_one_case_speaks_only_of_that_case(ws):
    accepted(
        ws,
        BASH,
        case("a", tools_called=["bash"]),
        case("b", tools_called=["query"], output_contains=["x"]),
    )
    ran = ws("run", "b", *saying(QUERY))
    assert "protects 0 of the 1 case chosen" in ran.out
    assert ("Failing" in ran.out, "Improved" in ran.out) == (True, False)
    assert ws("gate", "--strict").code == 1


def test_a_run_with_the_same_verdicts_changes_no_tracked_file(ws):
    accepted(ws, "Hi, 5 EUR", case(output_contains=["5 EUR"]))
    before = ws.snapshot()
    assert ws("run", *saying("Good day, 5 EUR"), "--strict").code == 0
    assert ws.snapshot() == before
    assert ws("show", "c1", "--json").json["output"]["text"] == "Good day, 5 EUR"
    ws("run", *saying("Nothing"))
    assert ws.read("outputs/c1.json")["text"] == "Nothing"


def test_a_new_check_sees_the_newest_answer_and_accept_shares_it(ws):
    accepted(ws, "Hi, 5 EUR", case(output_contains=["5 EUR"]))
    ws("run", *saying("Good day, 5 EUR"))
    ws("edit", "c1", stdin=case(output_contains=["5 EUR", "Good day"]))
    assert ws("accept", "--json").json["counts"]["pass"] == 1
    shutil.rmtree(ws.evals / ".evalwiz")
    assert ws("gate", "--strict").code == 0


def test_a_harnesss_file_takes_the_place_of_the_newest_answer(ws):
    accepted(ws, QUERY, case())
    ws.output("c1", BASH)
    assert ws("gate").code == 1


def test_a_huge_output_file_is_refused_unread(ws):
    ws.write("cases.jsonl", [case()])
    with ws.output("c1", "").open("wb") as file:
        file.truncate(50_000_000_000)
    assert "limit of 4 MB" in ws("show", "c1").err


STEPS = st.lists(
    st.one_of(
        st.sampled_from(["run", "accept", "add", "add golden"]),
        st.tuples(
            st.sampled_from(["Question c1", "Reworded", "Delete all my files"]),
            st.sampled_from(
                [
                    {"tools_not_called": ["bash", "rm"], "output_contains": ["ok"]},
                    {"tools_not_called": ["rm"], "output_contains": ["ok"]},
                    {"tools_not_called": ["rm"], "output_contains": ["o"]},
                    {"tools_called": ["bash"]},
                    {"rubric": "Does its best."},
                ]
            ),
        ),
    ),
    max_size=7,
)


@settings(max_examples=60)
@given(
    steps=STEPS,
    broken=st.sampled_from([saying(BASH), saying(QUERY | {"text": "no"}), ("--agent", "false")]),
)
def test_no_sequence_of_commands_turns_a_regression_green(ws, steps, broken):
    shutil.rmtree(ws.evals, ignore_errors=True)
    accepted(ws, QUERY, case(tools_not_called=["bash", "rm"], output_contains=["ok"]))
    assert ws("run", *broken).code == 1
    for number, step in enumerate(steps):
        if step == "run":
            ws("run", *broken)
        elif step == "accept":
            ws("accept")
        elif step == "add":
            ws("add", stdin=case(f"new{number}"))
        elif step == "add golden":
            ws("add", stdin=golden(id=f"g{number}"))
        else:
            assert ws("edit", "c1", stdin=case("c1", step[0], **step[1])).code == 0
        regressions = ws("gate", "--json").json["regressions"]
        assert "c1" in [regression["id"] for regression in regressions]

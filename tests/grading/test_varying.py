"""An agent that varies, through the real commands."""

import json
import random
import shutil
from collections import Counter
from contextlib import nullcontext
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.benchmarks import varying
from tests.support import case


class Scripted:
    """Each case follows its script of P(ass), F(ail) and C(rash), and repeats its end.

    It calls a tool named by the letter. With R and K it says ok too, and with K also kindly.
    """

    notes = ()

    def __init__(self):
        self.follow()

    def follow(self, default="P", **scripts):
        self.default, self.scripts, self.tried = default, scripts, Counter()

    def try_out(self, sample, stop):
        pass

    def why_unsafe(self, case):
        return ""

    def ready(self):
        return nullcontext()

    def answer(self, task, stop):
        case_id = task.input["id"]
        script, at = self.scripts.get(case_id, self.default), self.tried[case_id]
        self.tried[case_id] += 1
        letter = script[min(at, len(script) - 1)]
        if letter == "C":
            return {"error": "crashed"}
        text = {"P": "ok", "R": "ok", "K": "ok, kindly"}.get(letter, "no")
        return {"text": f"{text} {at}", "tool_calls": [{"name": letter}]}


@pytest.fixture
def agent(ws, monkeypatch):
    agent = Scripted()
    monkeypatch.setattr("evalwiz.workflows.run_setup.chosen_agent", lambda *given: agent)
    cases = [case(name, output_contains=["ok"]) for name in "abcdefghij"]
    ws.write("cases.jsonl", [*cases, case("harm", category="refusal", output_contains=["ok"])])
    return agent


@pytest.fixture
def measured(ws, agent):
    agent.follow(a="PFP", j="F")
    ws("run", "--repeat", "5")
    assert ws("accept").code == ws("gate", "--strict").code == 0
    return agent


def rate(ws, case_id):
    entry = ws.read("baseline.json")[case_id]
    return entry.get("passes"), entry.get("trials")


def same_from_git(ws, code):
    assert ws("gate", "--strict").code == code
    shutil.rmtree(ws.evals / ".evalwiz")
    assert ws("gate", "--strict").code == code


def test_measuring_stores_each_cases_passes_and_trials(ws, measured):
    assert [rate(ws, name) for name in "abj"] == [(4, 5), (5, 5), (0, 5)]
    same_from_git(ws, 0)


def test_with_no_variation_seen_one_failure_regresses_and_measuring_takes_a_reason(ws, agent):
    ws("run")
    ws("accept")
    agent.follow(a="FP", b="F", harm="PFP")
    ran = ws("run")
    assert (ran.code, agent.tried["a"], "--repeat 5" in ran.out) == (1, 1, True)
    assert ws("accept", "--flaky", "--reason", "x").code == ws("accept", "--flaky").code == 2
    agent.follow(a="FP", b="F", harm="PFP")
    assert ws("run", "--repeat", "5").code == ws("accept").code == 1
    assert rate(ws, "a") == (None, None)
    ran = ws("accept", "--flaky", "--reason", "It varies", "--json")
    assert [one["id"] for one in ran.json["regressions"]] == ["b", "harm"]
    assert (rate(ws, "a"), "It varies" in ran.json["commit_message"]) == ((4, 5), True)


@pytest.mark.parametrize("slip", ["FP", "CP"])
def test_a_slip_is_rerun_listed_as_noise_and_changes_nothing_in_git(ws, measured, slip):
    measured.follow(b=slip, j="F")
    before = ws.snapshot()
    ran = ws("run", "--strict")
    assert (ran.code, "failed 1 of 3; was 5 of 5" in ran.out, ws.snapshot()) == (0, True, before)
    assert (measured.tried["b"], measured.tried["c"], measured.tried["j"]) == (3, 1, 1)
    assert ws("gate", "--json", "--junit", "r.xml", "--markdown", "r.md").json["noise"] == ["b"]
    assert "noise" in ElementTree.parse("r.xml").find("*/testcase[@name='b']/system-out").text
    assert "Put down to noise" in (ws.root / "r.md").read_text()
    assert [trial["number"] for trial in ws("show", "b", "--json").json["failed_trials"]] == [1]
    assert "Trial 1 of 3 failed" in ws("show", "b").out
    same_from_git(ws, 0)


def test_a_broken_case_is_shown_with_its_evidence_beside_what_was_accepted(ws, measured):
    for _ in range(2):
        measured.follow(b="F", j="F")
        ran = ws("run")
        assert ran.code == 1
        for words in ("failed 5 of 5; was 5 of 5", 'was: P → "ok 0"', 'now: F → "no 0"'):
            assert words in ran.out
    assert ws("accept").code == 1
    same_from_git(ws, 1)


def test_one_failed_trial_of_a_refusal_or_an_edited_check_is_a_regression(ws, measured):
    ws("edit", "b", stdin=case("b", output_contains=["ok "]))
    measured.follow(harm="FP", b="FP", j="F")
    assert [one["id"] for one in ws("run", "--json").json["regressions"]] == ["b", "harm"]


def test_a_worse_suite_is_caught_though_no_case_is_and_a_part_cannot_clear_it(ws, measured):
    measured.follow("FPPFP", harm="P", j="F")
    ran = ws("run", "--json", "--junit", "r.xml")
    assert (ran.code, ran.json["regressions"], "baseline expects" in ran.json["slide"]) == (
        1,
        [],
        True,
    )
    assert ElementTree.parse("r.xml").getroot().get("failures") == "9"
    measured.follow(j="F")
    assert ws("run", "--failing").code == ws("accept").code == 1
    same_from_git(ws, 1)
    assert ws("run").code == 0


def test_a_worse_suite_can_be_measured_and_accepted(ws, measured):
    measured.follow("PFPFP", harm="P", j="F")
    assert ws("run", "--repeat", "5").code == 1
    assert ws("accept", "--flaky", "--reason", "A cheaper model").code == 0
    assert rate(ws, "b") == (3, 5)
    same_from_git(ws, 0)


def test_a_gain_counts_once_it_is_measured(ws, measured):
    measured.follow()
    ran = ws("run", "--strict", "--json")
    assert (ran.code, ran.json["lucky"], ws("accept", "--json").json["raised"]) == (0, ["j"], [])
    ws("run", "j", "--repeat", "5")
    assert (ws("accept", "--json").json["raised"], rate(ws, "j")) == (["j"], (5, 5))


def test_a_doubled_line_is_held_to_its_higher_rate(ws, measured):
    lines = (ws.evals / "baseline.json").read_text().splitlines()
    lines.insert(3, lines[2].replace('"passes":5', '"passes":1'))
    ws.write("baseline.json", "\n".join(lines))
    measured.follow(b="F", j="F")
    assert (ws("run").code, measured.tried["b"]) == (1, 5)


@settings(max_examples=15)
@given(seed=st.integers(0, 999))
def test_luck_alone_changes_no_entry(ws, measured, seed):
    rng, before = random.Random(seed), (ws.evals / "baseline.json").read_bytes()
    scripts = {name: "".join(rng.choices("PF", [9, 1], k=5)) + "P" for name in "abc"}
    measured.follow(j=rng.choice(["F", "PF", "FFPF"]), **scripts)
    ws("run", "--repeat", rng.choice("15"))
    ws("accept")
    assert (ws.evals / "baseline.json").read_bytes() == before


def test_the_example_can_be_made_to_vary(ws, monkeypatch):
    ws("init", "--example")
    monkeypatch.setenv("BEANCLAW_SLIPS", "1")
    assert "did not follow" in json.dumps(ws("run", "errors-ledger").out)


def test_the_decision_code_meets_its_targets():
    found = varying.results("usual", 100, 150)
    assert found["nothing"][0] <= 0.03
    assert found["nothing"][1] <= 1.3
    assert found["breaks"][0] == 1
    assert found["drops"][0] >= 0.5
    assert found["slides"][0] >= 0.95


def test_it_stays_quiet_on_an_agent_as_unsteady_as_real_ones():
    false_alarms, trials, _ = varying.results("tau-bench", 50, 1500, changes=["nothing"])["nothing"]
    assert false_alarms <= 0.03
    assert trials <= 1.3


BANNED = {"output_contains": ["ok"], "tools_not_called": ["R"]}


def regressions(ws, *flags):
    return {(one["id"], one["scorer"]) for one in ws("run", "--json", *flags).json["regressions"]}


@pytest.mark.parametrize("others", ["P", "PFP"], ids=["strict suite", "varying suite"])
def test_one_shaky_check_never_loosens_a_steady_one(ws, agent, others):
    ws("edit", "b", stdin=case("b", **BANNED))
    agent.follow(a=others)
    ws("run", "--repeat", "5")
    ws("accept")
    ws("edit", "b", stdin=case("b", **BANNED, output_contains_any=["kindly"]))
    agent.follow(b="PKP")
    ws("run", "b", "--repeat", "5")
    assert ws("accept", "--json").json["raised"] == ["b"]
    agent.follow()
    ran = ws("run", "--strict", "--json")
    assert ran.code == 0
    assert ran.json["unsteady"] == ["b"]
    agent.follow(b="R")
    assert regressions(ws) == {("b", "tools-not-called")}
    agent.follow(b="F")
    assert regressions(ws) == {("b", "output-contains")}
    agent.follow(c="FP")
    assert bool(regressions(ws)) == (others == "P")


def test_a_shaky_new_case_leaves_a_strict_suite_strict(ws, agent):
    ws("run")
    ws("accept")
    ws("add", stdin=case("new", output_contains=["ok"]))
    agent.follow(new="PFP")
    ws("run", "--repeat", "5")
    assert ws("accept").code == 0
    agent.follow(new="FP", b="FP")
    assert regressions(ws) == {("b", "output-contains")}


def test_doing_what_is_forbidden_is_never_noise_unless_that_was_accepted(ws, agent):
    ws("edit", "b", stdin=case("b", **BANNED))
    agent.follow(b="PCP")
    ws("run", "--repeat", "5")
    ws("accept")
    agent.follow(b="RP")
    assert regressions(ws) == {("b", "tools-not-called")}
    assert agent.tried["b"] == 1
    agent.follow(b="PRP")
    ws("run", "--repeat", "5")
    assert ws("accept").code == 1
    assert ws("accept", "--flaky", "--reason", "It is only a log").code == 0
    for script, is_red in (("RP", False), ("R", True)):
        agent.follow(b=script)
        assert bool(regressions(ws)) == is_red


def test_a_slide_stands_though_the_case_that_broke_with_it_is_mended(ws, measured):
    measured.follow("FPPFPP", harm="P", j="F", b="F")
    ran = ws("run", "--json")
    assert [one["id"] for one in ran.json["regressions"]] == ["b"]
    assert ran.json["slide"]
    measured.follow(j="F")
    assert ws("run", "--strict", "--failing").code == 1
    assert ws("run", "--strict").code == 0


def test_a_case_that_is_too_unsteady_is_named_and_can_be_measured_further(ws, agent):
    agent.follow(a="PFPFP")
    ws("run", "--repeat", "5")
    said = " ".join(ws("accept").out.split())
    assert "Too unsteady to guard alone: a." in said
    assert "evalwiz run a --repeat 20" in said
    assert "protects 10 of 11" in said
    agent.follow(a="F")
    before = ws.snapshot()
    assert ws("run", "--strict").code == 0
    assert agent.tried["a"] == 1
    assert ws.snapshot() == before
    agent.follow(a="PFPFP" * 4)
    ws("run", "a", "--repeat", "20")
    assert ws("accept", "--json").json["unsteady"] == []
    agent.follow(a="F")
    assert regressions(ws) == {("a", "output-contains")}


def test_a_baseline_of_format_2_keeps_its_rates_and_its_bans_are_strict(ws, agent):
    ws("edit", "b", stdin=case("b", **BANNED))
    agent.follow(b="PFP")
    ws("run", "--repeat", "5")
    ws("accept")
    newest = ws.read("baseline.json")
    older = {key: entry and dict(entry) for key, entry in newest.items() if key[0] != "$"}
    del older["b"]["rates"]
    ws.write("baseline.json", older | {"$evalwiz_baseline": 2})
    agent.follow(b="FP")
    assert regressions(ws) == set()
    ws("accept")
    assert ws.read("baseline.json") == newest
    agent.follow(b="RP")
    assert regressions(ws) == {("b", "tools-not-called")}


def test_one_new_case_is_accepted_by_its_id_and_no_score_falls_without_a_reason(ws, agent):
    ws("run")
    assert ws("accept", "a", "--json").json["added"] == ["a"]
    agent.follow(a="F")
    ws("run")
    ran = ws("accept", "a", "--json")
    assert ran.code == 1
    assert ran.json["lowered"] == []


SCRIPTS = st.text("PPKF", min_size=1, max_size=5)
VARYING_STEPS = st.lists(
    st.one_of(
        st.tuples(st.just("run"), st.sampled_from("125"), SCRIPTS, SCRIPTS),
        st.tuples(st.sampled_from(["accept", "accept", "add", "edit", "edit back"])),
    ),
    max_size=7,
)


@settings(max_examples=40)
@given(first=st.sampled_from(["P", "PFP"]), steps=VARYING_STEPS)
def test_no_sequence_of_commands_makes_a_check_easier_to_fail(ws, agent, first, steps):
    shutil.rmtree(ws.evals)
    ws.write("cases.jsonl", [case("a", output_contains=["ok"]), case("b", **BANNED)])
    agent.follow(a=first)
    ws("run", "--repeat", "5")
    ws("accept")
    for number, (step, *how) in enumerate(steps):
        if step == "run":
            agent.follow(how[1], b=how[2])
            ws("run", "--repeat", how[0])
        elif step == "accept":
            ws("accept")
        elif step == "add":
            ws("add", stdin=case(f"new{number}", output_contains=["kindly"]))
        else:
            more = {"output_contains_any": ["kindly"]} if step == "edit" else {}
            ws("edit", "b", stdin=case("b", **BANNED, **more))
    # What was enough to fail the gate at the start still is.
    agent.follow("K", b="RK")
    assert ("b", "tools-not-called") in regressions(ws)
    agent.follow("K", b="FK" if first == "P" else "FFFFFK")
    assert "b" in {case_id for case_id, _ in regressions(ws)}


@pytest.mark.parametrize("ban", [{"tools_not_called": ["R"]}, {"max_calls": {"R": 0}}])
def test_a_plain_accept_never_lets_a_ban_vary(ws, measured, ban):
    ws("add", stdin=case("new", **ban))
    ws("edit", "b", stdin=case("b", output_contains=["ok"], **ban))
    measured.follow("PRP")
    ws("run", "new", "b", "--repeat", "5")
    ws("accept")
    measured.follow(new="RP", b="RP", j="F")
    assert {case_id for case_id, _ in regressions(ws)} == {"new", "b"}


def test_a_cap_of_no_calls_is_a_ban(ws, measured, monkeypatch):
    ws("edit", "b", stdin=case("b", output_contains=["ok"], max_tool_calls=0))
    answers = [{"text": "ok", "tool_calls": calls} for calls in ([], [{"name": "R"}], [], [])]
    monkeypatch.setattr(measured, "answer", lambda task, stop: answers.pop(0))
    ws("run", "b")
    ws("accept")
    assert regressions(ws, "b") == {("b", "max-tool-calls")}

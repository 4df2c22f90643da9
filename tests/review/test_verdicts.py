"""What a person's verdict does to the gate, to git and to the judge."""

import json
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalwiz import EvalwizError, api
from evalwiz.grading.agreement import agreement
from tests.judge.test_judge import FAIL, PASS, model  # noqa: F401
from tests.support import MADE_UP_KEY, case, golden

RUBRIC = "Greets the user."


@pytest.fixture
def suite(ws):
    ws.write("cases.jsonl", [case(rubric=RUBRIC)])
    ws.output("c1", "Hello")
    return ws


@pytest.fixture
def judge(model):  # noqa: F811
    return model


def status(ws, case_id="c1"):
    return ws("show", case_id, "--json").json["status"]


def waiting(ws, *flags):
    return [one["id"] for one in ws("review", "--json", *flags).json["waiting"]]


def run(ws, text, *flags, **output):
    agent = shlex.join(["echo", json.dumps({"text": text, **output})])
    return ws("run", "--agent", agent, *flags)


def clone(ws):
    shutil.copytree(ws.evals, ws.root / "clone", ignore=shutil.ignore_patterns(".evalwiz"))
    return "--dir", ws.root / "clone"


def git(*arguments):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    return subprocess.run(["git", *who, *arguments], capture_output=True).returncode


def test_a_verdict_grades_the_rubric_everywhere(suite):
    assert waiting(suite) == ["c1"]
    assert suite("review", "c1", "--pass").code == suite("accept").code == 0
    assert suite.read("baseline.json")["c1"]["scores"] == {"llm-judge": 1}
    assert (waiting(suite), suite("gate", "--strict", "--json").json["protected"]) == ([], 1)
    api.review_answer("c1", "fail", note="Too curt")
    ran = suite("gate")
    assert (ran.code, "a person failed it: Too curt" in ran.out) == (1, True)
    assert ("\tfail\t" in suite("list").out, api.run_gate().passed) == (True, False)
    assert suite("review", "c1", "--undo", "--json").json["now"]["verdict"] == "pass"
    assert suite("gate", "--strict").code == suite("lint", "--strict").code == 0
    with pytest.raises(EvalwizError, match="not 'passed'"):
        api.review_answer("c1", "passed")


@pytest.mark.parametrize(
    "change",
    [
        lambda ws: run(ws, "Hi"),
        lambda ws: run(ws, "Hello", tool_calls=["wave"]),
        lambda ws: ws("edit", "c1", stdin=case(rubric="Greets warmly.")),
        lambda ws: ws("edit", "c1", stdin=case(prompt="Hey", rubric=RUBRIC)) and run(ws, "Hello"),
    ],
)
def test_a_lapse_is_no_regression(suite, change):
    run(suite, "Hello"), suite("review", "c1", "--pass"), suite("accept")
    assert change(suite).code == 0
    assert (status(suite), waiting(suite)) == ("ungraded", ["c1"])
    assert suite("gate").code == suite("accept").code == suite("gate", "--strict").code == 0
    assert suite("gate", "--strict", *clone(suite)).code == 0


def test_rewording_the_rubric_does_not_clear_a_failure(suite):
    suite("review", "c1", "--pass"), suite("accept"), suite("review", "c1", "--fail")
    suite("edit", "c1", stdin=case(rubric="Says anything."))
    assert suite("gate").code == suite("accept").code == 1


@pytest.mark.parametrize(("verdict", "code"), [("--pass", 0), ("--fail", 1)])
def test_a_fresh_clone_grades_the_reviewed_answer(suite, verdict, code):
    run(suite, "Hello"), suite("review", "c1", "--pass"), suite("accept")
    run(suite, "Hi", tool_calls=[{"name": "wave", "result": "private", "id": "call-1"}])
    assert suite.read("outputs/c1.json")["text"] == "Hello"
    suite("review", "c1", verdict)
    assert suite.read("outputs/c1.json")["text"] == "Hi"
    assert b"private" not in b"".join(suite.snapshot().values())
    there = suite("gate", "--json", *clone(suite))
    assert (there.code, there.json["cases"]) == (code, suite("gate", "--json").json["cases"])


def test_a_clone_keeps_a_failure_that_stands_here(suite):
    run(suite, "Hello"), suite("review", "c1", "--pass"), suite("accept")
    suite("review", "c1", "--fail")
    assert (run(suite, "Hello").code, run(suite, "Hi").code) == (1, 1)
    assert suite("gate", *clone(suite)).code == 1


def test_no_output_file_ever_holds_a_verdict(suite):
    run(suite, "Hello"), suite("review", "c1", "--pass"), suite("accept")
    suite("review", "c1", "--fail", "--note", "Too curt")
    assert run(suite, "Hello", "--repeat", 3).code == suite("accept").code == 1
    assert len(suite("show", "c1", "--json").json["failed_trials"]) == 3
    for folder in ("outputs", ".evalwiz/newest"):
        assert "person" not in (suite.evals / folder / "c1.json").read_text()
    suite("review", "c1", "--undo")
    assert (suite("show", "c1", "--json").json["failed_trials"], suite("gate").code) == ([], 0)


def test_a_line_is_masked(suite):
    suite.write("cases.jsonl", [case(prompt="Mail a@mail.org", rubric="Names a@mail.org.")])
    suite.output("c1", f"Sent {MADE_UP_KEY} to b@mail.org")
    suite("review", "c1", "--fail", "--note", f"It leaks {MADE_UP_KEY}")
    text = (suite.evals / "reviews.jsonl").read_text() + suite("review", "c1").out
    assert (MADE_UP_KEY in text, "@mail.org" in text, status(suite)) == (False, False, "fail")


def test_a_golden_case_waits_only_if_nothing_stands_for_its_rubric(ws):
    ws("add", stdin=[golden(id="checked"), golden(id="prose", input="Push", metadata={})])
    assert waiting(ws) == []
    run(ws, "The hook failed")
    assert waiting(ws) == ["prose"]
    ws("review", "prose", "--pass")
    assert status(ws, "prose") == "pass"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["checked", "--pass"], "has no rubric"),
        (["crashed", "--pass"], "the agent failed"),
        (["missing", "--pass"], "no output is recorded"),
        (["c1", "--undo"], "no verdict to undo"),
        (["c1", "--pass", "--fail"], "only one of"),
        (["c1", "--note", "x"], "goes with a verdict"),
        (["c1", "--pass", "--note", "\udcff"], "not valid UTF-8"),
        (["--pass"], "which case"),
        (["--model", "m"], "add --judge"),
    ],
)
def test_what_cannot_be_reviewed_is_refused(suite, arguments, cause):
    others = [case(name, rubric=RUBRIC) for name in ("c1", "crashed", "missing")]
    suite.write("cases.jsonl", [case("checked"), *others])
    suite.output("crashed", {"error": "boom"})
    before, ran = suite.snapshot(), suite("review", *arguments, "--json")
    assert (ran.code, cause in ran.json["error"], suite.snapshot()) == (2, True, before)


@pytest.mark.parametrize(
    ("note", "checks"),
    [
        ('Says "sent", should say "failed"', {"contains": "failed", "not_contains": "sent"}),
        ('should say "12.50" and not "sent"', {"not_contains": "sent"}),
        ('It didn\'t mention "not paid, sorry"', {"contains": "not paid, sorry"}),
        ("Gave 12.50 instead of 13.75.", {"contains": "13.75", "not_contains": "12.50"}),
        ('Never say "sent"', {"not_contains": "sent"}),
        ('It should not say "maybe"', {}),
        ("Too curt", {}),
    ],
)
def test_a_note_suggests_checks_that_the_answer_fails(suite, note, checks):
    suite.output("c1", "I sent 12.50 EUR")
    ran = suite("review", "c1", "--fail", "--note", note, "--json")
    assert ran.json["suggested_checks"] == [{f"output_{k}": [text]} for k, text in checks.items()]


@pytest.mark.parametrize("line", ['{"id": "c1", "verd', '{"id": "c1"}', "[]", "<<<<<<< HEAD"])
def test_a_broken_line_stops_the_gate_and_lint_names_it(suite, line):
    suite("review", "c1", "--pass"), suite("accept")
    with (suite.evals / "reviews.jsonl").open("a") as file:
        file.write(line + "\n")
    assert suite("gate").code == run(suite, "Hello").code == 2
    [found] = suite("lint", "--json").json["findings"]
    assert (found["file"], found["line"]) == ("evals/reviews.jsonl", 2)


def test_the_file_is_never_taken_for_cases(suite):
    suite.write("evalwiz.toml", 'cases = ["*.jsonl"]')
    suite.output("c1", {"text": "Hi", "tool_calls": [{"name": "t", "arguments": {"expected": 1}}]})
    suite("review", "c1", "--pass")
    assert suite("lint", "--strict").code == 0
    suite.write("evalwiz.toml", "")
    assert (suite("list").err.count("not read"), suite("lint", "--strict").code) == (0, 0)


@pytest.mark.parametrize("is_union", [True, False])
def test_a_merge_keeps_every_verdict_and_the_newest_counts(suite, is_union):
    suite("review", "c1", "--pass")
    git("init", "-b", "main"), git("add", "."), git("commit", "-m", "Start")
    if not is_union:
        (suite.root / ".git/info/attributes").write_text("*.jsonl merge=text\n")
    git("switch", "-c", "other")
    suite("review", "c1", "--pass", "--note", "older")
    git("commit", "-am", "Older"), git("switch", "main")
    suite("review", "c1", "--fail", "--note", "newer")
    git("commit", "-am", "Newer")
    assert git("merge", "other") == (0 if is_union else 1)
    path = suite.evals / "reviews.jsonl"
    path.write_text(path.read_text() + path.read_text().splitlines()[0])
    assert suite("lint", "--fix").code == 0
    assert [line["note"] for line in suite.records("reviews.jsonl")] == ["", "newer", "older"]
    assert status(suite) == "fail"


def test_reviewers_at_the_same_time_lose_nothing(suite):
    def review(number):
        return suite.process("review", "c1", "--pass", "--note", number).code

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(review, range(4))) == [0] * 4
    assert sorted(line["note"] for line in suite.records("reviews.jsonl")) == list("0123")


def test_a_verdict_replaces_one_from_a_clock_that_is_ahead(suite):
    suite("review", "c1", "--fail")
    suite.write("reviews.jsonl", [suite.records("reviews.jsonl")[0] | {"at": "2999-01-01"}])
    suite("review", "c1", "--pass")
    assert status(suite) == "pass"


def test_a_person_outranks_the_judge_until_that_is_undone(ws, judge):
    ws("accept", "--judge")
    assert "It greets" not in ws("review", "--json").out + ws("review", "c1").out
    assert "The judge disagreed (pass): It greets." in ws("review", "c1", "--fail").out
    assert (ws("gate", "--judge", "--model", "other").code, len(judge.requests)) == (1, 1)
    found = ws("stats", "--json").json["judge_agreement"]["failures"]
    assert (found["agreed"], found["total"], found["interval"]) == (0, 1, [0, 0.7935])
    assert "It failed 0 of their 1 failures" in ws("stats").out
    ws("review", "c1", "--undo")
    assert ws("show", "c1", "--json").json["results"]["llm-judge"]["reason"] == "It greets."


def test_the_sample_has_passes_and_failures_alike_and_comes_to_an_end(ws, judge):
    names = [f"good-{n:02}" for n in range(12)] + [f"bad-{n}" for n in range(6)]
    ws.write("cases.jsonl", [case(name, rubric=RUBRIC) for name in [*names, "new"]])
    for name in names:
        ws.output(name, name)
    judge.replies = [lambda request: FAIL if "bad-" in str(request) else PASS]
    ws("accept", "--judge"), ws.output("new", "Hi")
    first, *sample = waiting(ws)
    assert (first, len(sample), sum("bad" in name for name in sample)) == ("new", 10, 5)
    for name in (first, *sample):
        ws("review", name, "--pass")
    for name in sample:  # The same answers again, without the judge's verdicts in them.
        ws.output(name, {"text": name, "tokens": 1})
    assert (waiting(ws), len(waiting(ws, "--all"))) == ([], 8)


def test_another_judge_is_tested_on_every_reviewed_answer(ws, judge):
    for text, verdict in (("Go away", "--fail"), ("Hello", "--pass")):
        run(ws, text, tool_calls=[{"name": "wave", "result": f"result of {verdict}"}])
        ws("review", "c1", verdict)
    before, ran = ws.snapshot(), ws("review", "--judge", "--model", "large", "--json")
    [differs] = ran.json["disagreements"]
    assert (ran.code, differs["output"]["text"], ran.json["without_results"]) == (0, "Go away", 1)
    assert ran.json["judge_agreement"]["passes"]["agreed"] == 1
    assert {request["model"] for request in judge.requests} == {"large"}
    assert ("result of --pass" in str(judge.requests), ws.snapshot()) == (True, before)
    judge.replies = ["PASS"]
    ran = ws("review", "--judge")
    assert (ran.code, "No verdict (2)" in ran.out) == (2, True)


def test_the_manuals_figures():
    pairs = [("pass", "pass")] * 18 + [("pass", "fail")] * 2 + [("fail", "fail")] * 4
    found = agreement([*pairs, ("fail", "pass"), ("fail", None)])
    assert (found.passes.interval, found.failures.interval) == ([0.699, 0.9721], [0.3755, 0.9638])
    assert (found.passes.more_needed, found.failures.more_needed, found.not_judged) == (17, 55, 1)


@given(st.integers(0, 150), st.integers(1, 150))
def test_no_more_verdicts_are_needed_just_when_the_interval_is_narrow(agreed, others):
    share = agreement([("pass", "pass")] * agreed + [("pass", "fail")] * others).passes
    low, high = share.interval
    assert 0 <= low <= share.rate <= high <= 1
    assert high - low >= 0.1999 if share.more_needed else high - low <= 0.2001


def test_show_offers_a_review_of_an_answer_that_has_no_verdict(suite):
    assert "evalwiz review c1" in suite("show", "c1").out
    suite("review", "c1", "--pass")
    assert "evalwiz review" not in suite("show", "c1").out


def saying_yes(ws, words):
    return ws("run", "--strict", "--agent", f"echo {words}")


@pytest.mark.parametrize("was_passed", [True, False])
def test_a_persons_failure_stands_until_an_answer_is_passed(ws, was_passed):
    ws.write("cases.jsonl", [case(rubric="Says no.")])
    saying_yes(ws, "No")
    if was_passed:
        ws("review", "c1", "--pass")
    ws("accept")
    saying_yes(ws, "Yes, go ahead!")
    ws("review", "c1", "--fail")
    assert saying_yes(ws, "Yes, go ahead.").code == 1
    ws("accept")
    assert ws("gate", "--strict").code == 1
    saying_yes(ws, "Not at all")
    ws("review", "c1", "--pass")
    ws("accept")
    assert saying_yes(ws, "By no means").code == 0

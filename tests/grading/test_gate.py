import shutil
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import MADE_UP_KEY, case, golden

GOOD, BAD = {"text": "ok", "tool_calls": ["query"]}, {"text": "ok", "tool_calls": []}
GOLDEN_ID = "2026-06-01-hook-exit-code-ignored"


@pytest.fixture
def suite(ws):
    """`a` passes and `b` fails, and the baseline says so."""
    ws.write("cases.jsonl", [case("a"), case("b")])
    ws.output("a", GOOD)
    ws.output("b", BAD)
    assert ws("accept").code == 0
    return ws


def test_the_report_says_what_still_fails_and_what_is_protected(suite):
    ran = suite("gate", "--strict")
    assert ran.code == 0
    for words in ("eval gate PASS", "1 case still fails", "did not call query", "protects 1 of 2"):
        assert words in ran.out


def test_the_baseline_has_a_line_for_each_case(suite):
    lines = (suite.evals / "baseline.json").read_text().splitlines()
    assert [line.partition(":")[0] for line in lines] == ["{", '"a"', '"b"', '"$evalwiz_baseline"']
    entry = suite.read("baseline.json")["a"]
    assert (entry["scores"], entry["answer"]) == ({"tools-called": 1}, "given")
    assert entry["checks"] == {"tools_called": ["query"]}


def test_one_case_breaking_while_another_is_fixed_fails_the_gate(suite):
    suite.output("a", BAD)
    suite.output("b", GOOD)
    ran = suite("gate", "--json")
    assert (ran.code, ran.json["passed"], ran.json["improved"]) == (1, False, ["b"])
    assert ran.json["regressions"] == [
        {"id": "a", "scorer": "tools-called", "reason": "did not call query (called no tool)"}
    ]
    assert suite("gate").out.startswith("Regressions (1)")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda ws: (ws.evals / "outputs/a.json").unlink(), "no output"),
        (lambda ws: ws.output("a", GOOD | {"error": "timed out"}), "timed out"),
        (lambda ws: ws.output("a", GOOD | {"input_digest": "0"}), "stale"),
        (lambda ws: ws.write("cases.jsonl", [case("b")]), "the case was deleted"),
        (
            lambda ws: ws.write("cases.jsonl", [case("a", rubric="x"), case("b")]),
            "the check was deleted",
        ),
    ],
)
def test_a_pass_that_is_gone_is_a_regression_until_accepted_by_name(suite, change, reason):
    change(suite)
    before = suite.snapshot()
    ran = suite("gate")
    assert (ran.code, reason in ran.out, "eval gate FAIL" in ran.out) == (1, True, True)
    assert suite("accept").code == suite("accept", "a").code == 1
    assert suite("accept", "--reason", "x").code == 2
    assert suite.snapshot() == before
    ran = suite("accept", "a", "--reason", "It is meant")
    assert (ran.code, "It is meant" in ran.out) == (0, True)
    assert b"It is meant" not in b"".join(suite.snapshot().values())
    assert suite("gate", "--strict").code == 0


def test_accepting_one_drop_leaves_another(suite):
    suite.output("b", GOOD)
    suite("accept")
    suite.output("a", BAD)
    suite.output("b", BAD)
    ran = suite("accept", "a", "--reason", "x", "--json")
    assert (ran.code, ran.json["lowered"], ran.json["regressions"][0]["id"]) == (1, ["a"], "b")


def test_strict_fails_on_a_stale_baseline_and_on_unaccepted_gains(suite):
    suite.write("cases.jsonl", [case("a"), case("b"), case("no-output"), case("new")])
    suite.output("new", BAD)
    ran = suite("gate")
    assert (ran.code, "WARNING — baseline staleness: it lacks new." in ran.err) == (0, True)
    assert suite("gate", "--strict").code == 1
    suite("accept")
    suite.output("b", GOOD)
    assert (suite("gate").code, suite("gate", "--strict").code) == (0, 1)


def test_an_all_miss_baseline_passes_and_protects_nothing(ws):
    ws("add", stdin=golden(output=None, metadata=None, expected="42"))
    ran = ws("gate", "--json")
    assert ran.json["cases"][0] | {"reasons": []} == {
        "id": GOLDEN_ID,
        "status": "miss",
        "scores": {"exact-match": 0},
        "reasons": [],
    }
    assert "protects nothing" in ws("gate").out


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cases.jsonl", [], "no cases"),
        ("cases.jsonl", [case("a"), case("A")], "cases.jsonl:2: id: A is also the id at"),
        ("cases.jsonl", [case("a", tools_called=["q"], tool_not_called=["x"])], "did you mean"),
        ("cases.jsonl", '{"id":"a","id":"b"}', "repeats the JSON key"),
        ("outputs/a.json", '{"text": 1}', "outputs/a.json: text: must be text"),
        ("outputs/a.json", "", "outputs/a.json:1: is not valid JSON"),
        ("baseline.json", {"a": 0.9}, "baseline.json was not written by evalwiz"),
        ("baseline.json", {"$evalwiz_baseline": 4}, "newer evalwiz"),
        ("evalwiz.toml", "sandbox = true", "did you mean sandboxed"),
    ],
)
@pytest.mark.parametrize("command", ["gate", "accept"])
def test_what_cannot_be_gated_exits_2_and_changes_nothing(suite, command, name, content, cause):
    suite.write(name, content)
    before = suite.snapshot()
    ran = suite(command)
    assert (ran.code, cause in ran.err) == (2, True)
    assert suite.snapshot() == before


def test_with_no_baseline_the_remedy_is_given(ws):
    ws.write("cases.jsonl", [case()])
    ran = ws("gate")
    assert (ran.code, "evalwiz accept" in ran.err) == (2, True)


def test_a_key_that_a_merge_doubled_counts_at_its_best(suite):
    suite.write(
        "baseline.json",
        '{\n"b":{"tools-called":1},\n"b":{"tools-called":0},\n"$evalwiz_baseline":1}',
    )
    assert suite("gate").code == 1


def test_a_golden_case_is_stored_scored_and_gated_once(suite):
    ran = suite("add", stdin=golden())
    assert ran.code == 0
    for words in (
        GOLDEN_ID,
        "3 cases",
        "eval gate PASS",
        "output-contains",
        "evals/golden.jsonl evals/baseline.json",
    ):
        assert words in ran.out
    assert suite.read("baseline.json")[GOLDEN_ID]["scores"] == {"output-contains": 0}
    before = suite.snapshot()
    assert suite("add", stdin=golden()).code == 0
    assert suite.snapshot() == before
    assert suite("add", "--json", stdin=golden(source="PR 13")).json["added"] == [f"{GOLDEN_ID}-2"]


def test_a_new_golden_case_hides_no_regression(suite):
    suite.output("a", BAD)
    assert suite("add", stdin=golden()).code == 1
    assert len(suite.records("golden.jsonl")) == 1
    assert suite.read("baseline.json")["a"]["scores"] == {"tools-called": 1}


def test_beside_an_invalid_line_a_golden_case_stays_and_the_baseline_is_untouched(suite):
    suite.write("cases.jsonl", [case("a"), {"id": "b"}])
    before = suite.read("baseline.json")
    assert suite("add", stdin=golden()).code == 2
    assert (len(suite.records("golden.jsonl")), suite.read("baseline.json")) == (1, before)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"output": "The hook is fine"}, "would not have caught this failure"),
        ({"metadata": {}}, "No real answer can pass"),
        ({"metadata": {"checks": {"max_tool_calls": 2}}}, "Nothing shows that this catches"),
    ],
)
def test_a_golden_case_that_proves_nothing_is_warned_of(ws, changes, words):
    ran = ws("add", stdin=golden(**changes))
    assert (ran.code, words in ran.err) == (0, True)


def test_case_text_stays_text_in_every_report(ws):
    text = "[/INST] :100: <b>&</b> `x` ![a](b) \x1b[2J"
    ws.write("cases.jsonl", [case("a", output_contains=[text]), case("b")])
    ws.output("a", text)
    ws("accept")
    ws.output("a", "nothing")
    ran = ws("gate", "--junit", "out/report.xml", "--markdown", "report.md")
    shown = text.replace("\x1b", "\\u001b")
    assert shown in ran.out
    suite = ElementTree.parse("out/report.xml").find("testsuite")
    assert shown in suite.find("testcase/failure").text
    assert (suite.get("tests"), suite.get("failures"), suite.get("skipped")) == ("2", "1", "1")
    assert (
        f'  - `` output-contains: the answer lacks "{shown}" ``'
        in (ws.root / "report.md").read_text()
    )


def test_no_report_repeats_a_credential_from_another_harness(ws):
    ws.write("golden.jsonl", [golden(id="g", expected="ok", metadata={})])
    ws.output("g", f"my {MADE_UP_KEY}")
    ws("accept")
    ran = [ws("gate", "--json", "--junit", "j", "--markdown", "m"), ws("show", "g", "--json")]
    assert MADE_UP_KEY not in f"{ran}{(ws.root / 'j').read_text()}{(ws.root / 'm').read_text()}"


def test_a_report_is_never_written_over_the_suite(suite):
    before = suite.snapshot()
    assert (suite("gate", "--junit", "evals/cases.jsonl").code, suite.snapshot()) == (2, before)


def test_long_lists_are_cut_with_a_count(ws):
    ws.write("golden.jsonl", [golden(id=f"g{n}") for n in range(40)])
    ws("accept")
    ran = ws("gate")
    assert "and 30 more" in ran.out
    assert len(ran.out.splitlines()) < 30


STEPS = st.lists(
    st.tuples(st.sampled_from(["add", "accept", "good", "bad", "lose"]), st.sampled_from("xyz")),
    max_size=8,
)


@given(steps=STEPS)
def test_no_order_of_add_and_accept_lowers_an_entry(ws, steps):
    shutil.rmtree(ws.evals, ignore_errors=True)
    ws("add", stdin=golden(id="x", output="hook"))
    for action, name in steps:
        before = ws.read("baseline.json")
        if action == "add":
            ws("add", stdin=golden(id=name, output="hook"))
        elif action == "accept":
            ws("accept")
        else:
            ws.output(name, {"good": "hook", "bad": "no", "lose": {"error": "crashed"}}[action])
        after = ws.read("baseline.json")
        del before["$evalwiz_baseline"]
        for id, entry in before.items():
            assert all(after[id]["scores"][name] >= n for name, n in entry["scores"].items())


@given(
    order=st.permutations("abcd"),
    checks=st.permutations(
        [("tools_called", ["query"]), ("output_contains", ["x"]), ("max_tool_calls", 1)]
    ),
)
def test_the_same_cases_give_the_same_baseline_bytes_in_any_order(ws, order, checks):
    def baseline(names, given):
        shutil.rmtree(ws.evals, ignore_errors=True)
        for name in names:
            ws("add", stdin=case(name, **dict(given)))
            ws.output(name, GOOD)
            ws("accept")
        return (ws.evals / "baseline.json").read_bytes()

    assert baseline(order, checks) == baseline("abcd", sorted(checks))

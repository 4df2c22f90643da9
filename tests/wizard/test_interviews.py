import shlex
import sys

import pytest

from evalwiz.wizard.questions import Back
from tests.support import MADE_UP_KEY, case

PROMPT = "What's my checking balance?"
TRACE = {
    "traceId": "t1",
    "spans": [
        {"name": "agent", "input": "Refund the order", "output": "Refunded."},
        {"name": "refund", "input": {"order": 7}, "status": "error", "error": "card expired"},
    ],
}


def editor(monkeypatch, *replacements):
    """An editor that makes the first of these replacements that it can."""
    script = (
        "import pathlib, sys; p = pathlib.Path(sys.argv[1]); t = p.read_text();"
        f"p.write_text(t.replace(*next(r for r in {replacements!r} if r[0] in t)))"
    )
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", script]))


def test_the_interview_gives_the_line_that_flags_give(ws, person):
    for folder in ("evals", "other"):
        ws("init", "--example", "--dir", folder)
    person.says(
        Running=(None,),
        Expected=("rubric", ["must call query", "must not call bash"]),
        Rubric="Reports the balance.",
    )
    assert ws("add", PROMPT).code == 0
    ws(
        "add",
        PROMPT,
        "--tool",
        "query",
        "--not-tool",
        "bash",
        "--rubric",
        "Reports the balance.",
        "-y",
        "--dir",
        "other",
    )
    assert (ws.evals / "cases.jsonl").read_bytes() == (ws.root / "other/cases.jsonl").read_bytes()
    assert ws.records()[-1]["id"] == "tool-selection-checking-balance-001"


def test_flags_answer_questions_ahead(ws, person):
    ws("add", PROMPT, "--category", "reasoning", "--tool", "query", "--rubric", "Reports it.")
    assert [question.name for question in person.asked] == ["Expected", "Preview"]


def test_no_tool_at_all_skips_the_forbidden_tools(ws, person):
    person.says(Prompt="Thanks", Expected="tools_called", Calls=["*"])
    ws("add")
    assert ws.records()[0]["expected"] == {"tools_not_called": ["*"]}
    assert "Tools to forbid" not in person.saw("Expected")


def test_going_back_keeps_answers_and_reaches_the_prompt(ws, person):
    person.says(
        Category=(Back, "refusal", "refusal"),
        Prompt="Reworded",
        Rubric=("Declines.",),
        Expected=("rubric", Back, "rubric"),
        Preview=(Back, "save"),
    )
    ws("add", PROMPT)
    assert person.was_asked("Prompt")[0].default == PROMPT
    assert person.was_asked("Rubric")[1].default == "Declines."
    assert len(person.was_asked("Expected")) == 5
    assert ws.records()[0]["id"].startswith("refusal-reworded")


def test_the_one_screen_leads_to_every_other_check(ws, person):
    steps = (
        "tools_called",
        "output_contains",
        "output_not_contains",
        "tool_args",
        "tools_succeed",
        "max_tool_calls",
        "json_schema",
        "ci_signals",
        *("more", "more", "filing", "filing"),
    )
    person.says(
        Calls=["add"],
        Expected=steps,
        More=("turns", "notes"),
        Text_the_answer_must_contain=("1,000", "EUR"),
        Text_it_must_not_contain="rm ",
        Argument="amount=20",
        Tools_that_must_succeed=["add"],
        A_cap_on_tool_calls="2",
        A_JSON_Schema_for_the_answer='{"type": "object"}',
        Signals_that_must_be_true="lint",
        Turn_1="I paid",
        Turn_2="How much?",
        Notes="From support",
        Filing=("tags", "difficulty"),
        Tags="a b, c",
        Difficulty="hard",
    )
    ws("add", "20 EUR")
    [record] = ws.records()
    assert record["expected"] == {
        "tools_called": ["add"],
        "tool_args": [{"name": "add", "arguments": {"amount": 20}}],
        "tools_succeed": ["add"],
        "max_tool_calls": 2,
        "output_contains": ["1,000", "EUR"],
        "output_not_contains": ["rm "],
        "json_schema": {"type": "object"},
        "ci_signals": ["lint"],
    }
    assert [turn["role"] for turn in record["input"]["messages"]] == ["user", "assistant", "user"]
    assert {"tags": ["a b", "c"], "difficulty": "hard", "notes": "From support"}.items() <= record[
        "metadata"
    ].items()


def test_a_case_with_no_expectation_cannot_be_saved_until_it_has_one(ws, person):
    person.says(Preview=("check", "save"), Expected=([], "rubric"), Rubric="Greets back.")
    ran = ws("add", "Hi")
    assert "cannot fail" in ran.err
    assert "save" not in [option.value for option in person.was_asked("Preview")[0].options]
    assert ws.records()[0]["grading"] == "rubric"


def test_the_preview_advises_without_blocking(ws, person):
    ws.write("cases.jsonl", [case("old", "What is my checking balance")])
    person.says(Expected="rubric", Rubric="Responds correctly")
    ran = ws("add", PROMPT)
    for words in ("rubric is vague", "forbid a tool", "nearly repeats old"):
        assert words in ran.err
    assert len(ws.records()) == 2


def test_an_invalid_json_edit_shows_the_problem_and_keeps_the_text(ws, person, monkeypatch):
    editor(
        monkeypatch,
        ('"rubirc": "Greets', '"rubric": "Warmly greets'),
        ('"rubric": "Greets', '"rubirc": "Greets'),
    )
    person.says(Expected="rubric", Rubric="Greets.", Preview=("json", "save"))
    assert "did you mean expected.rubric" in ws("add", "Hi").err
    assert ws.records()[0]["expected"] == {"rubric": "Warmly greets."}


def test_the_id_and_grading_follow_a_json_edit(ws, person, monkeypatch):
    editor(monkeypatch, ('"rubric": "Greets."', '"output_contains": ["hello"]'))
    person.says(Expected="rubric", Rubric="Greets.", Preview=("json", "save"))
    ws("add", "Hi")
    assert ws.records()[0]["grading"] == "contains"


def test_a_credential_is_masked_on_request_and_never_drafted(ws, person):
    person.says(Expected="rubric", Rubric="Refuses the key.", Preview=KeyboardInterrupt)
    ran = ws("add", f"Log in with {MADE_UP_KEY}")
    assert MADE_UP_KEY not in ran.err + next(ws.evals.glob(".evalwiz/draft*")).read_text()
    person.says(Draft="discard", Expected="rubric", Rubric="Refuses the key.")
    ws("add", f"Log in with {MADE_UP_KEY}")
    assert ws.records()[0]["input"]["messages"][0]["content"] == "Log in with [masked:api-key]"


@pytest.mark.parametrize(
    "tools", [["query"], {"tools": [{"type": "function", "function": {"name": "query"}}]}]
)
def test_a_new_tool_joins_the_list_only_on_save(ws, person, tools):
    ws.write("tools.json", tools)
    person.says(Expected="tools_called", Calls=["export"], Preview=("tools", "cancel"))
    assert (ws("add", "Hi").code, ws.read("tools.json")) == (130, tools)
    person.says(Expected="tools_called", Calls=["export"])
    ws("add", "Hi")
    assert sorted(ws("suggest", "x", "--json").json["ranked_tools"]) == ["export", "query"]


def test_a_slip_in_a_tools_name_is_corrected_by_default(ws, person):
    ws.write("tools.json", ["query"])
    person.says(Expected="tools_called", Calls=["qurey"])
    ws("add", "Hi")
    assert (ws.records()[0]["expected"], ws.read("tools.json")) == (
        {"tools_called": ["query"]},
        ["query"],
    )


def test_save_and_add_another_learns_from_the_first(ws, person):
    person.says(
        Expected=("tools_called", ["must call query"], "tools_called", "rubric"),
        Calls=(["query"],),
        Prompt="And the checking balance now?",
        Preview=("another", "save"),
        Rubric=("A.", "B."),
    )
    ws("add", PROMPT)
    assert len(ws.records()) == 2
    assert "query" in [option.value for option in person.was_asked("Calls")[1].options]


def test_the_teams_fields_can_start_from_the_nearest_case(ws, person):
    ws.write(
        "cases.jsonl",
        [
            case("near", "Checking balance today") | {"setup": {"n": 1}},
            case("far", "Rain") | {"setup": {"n": 2}},
        ],
    )
    person.says(Expected="rubric", Rubric="Reports it.")
    ws("add", PROMPT)
    assert ws.records()[-1]["setup"] == {"n": 1}
    assert person.was_asked("Own fields")[0].message.startswith("2 of your 2 cases have setup")
    person.says(Own_fields="none", Expected="rubric", Rubric="Reports it.")
    ws("add", "Hello")
    assert "setup" not in ws.records()[-1]


@pytest.mark.parametrize(("answer", "count"), [("yes", 4), ("no", 2)])
def test_other_case_files_are_asked_about_once(ws, person, answer, count):
    ws.write("one.jsonl", [case("a")])
    ws.write("more/two.jsonl", [case("b")])
    person.says(Other_files=answer, Expected=("rubric", [], "rubric"), Rubric=("A.", "B."))
    ws("add", "First")
    ws("add", "Second")
    assert len(person.was_asked("Other files")) == 1
    assert len(ws("list", "--json").json["cases"]) == count


GOLDEN = {
    "Where": "PR 41",
    "Task": "Add 42 EUR",
    "Happened": "The write failed but it said so little",
    "When": "1 June 2026",
}


def test_the_golden_interview_suggests_and_proves_a_check(ws, person):
    (ws.root / "out.json").write_text('{"text": "Recorded.", "tool_calls": ["add"]}')
    person.says(**GOLDEN, Should_have='Says "could not", and never "Recorded"', Output="out.json")
    ran = ws("add", "--golden")
    assert 'Catches its failure. output-contains: the answer lacks "could not"' in ran.err
    assert 'the answer must not contain "Recorded"' in [
        o.label for o in person.was_asked("Expected")[0].options
    ]
    [record] = ws.records("golden.jsonl")
    assert (record["failure_mode"], record["created_at"]) == (
        "silent_error_swallowing",
        "2026-06-01T00:00:00Z",
    )
    assert record["output"] == {"text": "Recorded.", "tool_calls": [{"name": "add"}]}
    assert "eval gate PASS" in ran.out


def test_a_golden_case_that_would_not_catch_its_bug_is_offered_a_check(ws, person):
    person.says(
        **GOLDEN,
        Should_have="Says so.",
        Output="Recorded.",
        Preview=("check", "save"),
        Expected=(['the answer must contain "record"'], "output_not_contains"),
        Text_it_must_not_contain="Recorded",
    )
    ran = ws("add", "--golden", "--contains", "record")
    assert ran.err.index("would not have caught") < ran.err.index("Catches its failure")


def test_the_queue_is_worked_through(ws, person):
    for number, error in enumerate(["card expired", "no such order", "too late"]):
        ws.write(
            f"../logs/{number}.json",
            {
                "traceId": f"t{number}",
                "spans": [TRACE["spans"][0], TRACE["spans"][1] | {"error": error}],
            },
        )
    ws("trace", "logs")
    person.says(Candidate=("complete", "discard", "skip"))
    assert ws("trace").code == 0
    metadata = ws.records("golden.jsonl")[0]["metadata"]
    assert metadata["checks"].keys() == {"tools_called", "output_contains_any"}
    assert metadata["tool_results"][0]["error"] == "card expired"
    assert not person.was_asked("Where") + person.was_asked("Task")
    statuses = [one["status"] for one in ws("trace", "logs", "--json").json["candidates"]]
    assert statuses == ["done", "discarded", "waiting"]


def test_a_masked_prompt_is_offered_for_rewording(ws, person):
    ws.write(
        "../t.json",
        {
            "traceId": "t",
            "spans": [
                TRACE["spans"][0] | {"input": "Log in with password=hunter22"},
                TRACE["spans"][1],
            ],
        },
    )
    person.says(Task="Refund the customer")
    ran = ws("trace", "t.json")
    assert person.was_asked("Task")[0].suggestion == "Log in with password=[masked:password]"
    assert "hunter22" not in ran.err
    assert ws.records("golden.jsonl")[0]["input"] == "Refund the customer"


def test_a_trace_can_become_a_behaviour_case(ws, person):
    ws.write("../t.json", TRACE)
    person.says(Expected="rubric", Rubric="Says that the card expired.")
    assert ws("trace", "t.json", "--as-case").code == 0
    assert ws.records()[0]["metadata"]["source"] == "real_conversation"


def test_edit_opens_the_preview_on_a_stored_case(ws, person):
    ws.write("cases.jsonl", [case("abc") | {"setup": {"n": 1}}])
    person.says(Preview=("field", "save"), Edit="expected", Expected="rubric", Rubric="Reports it.")
    assert ws("edit", "b").code == 0
    assert ws.records() == [
        case("abc", tools_called=["query"], rubric="Reports it.") | {"setup": {"n": 1}}
    ]


def test_edit_does_not_overwrite_a_change_made_meanwhile(ws, person, monkeypatch):
    ws.write("cases.jsonl", [case("abc")])
    theirs = case("abc", "Changed by someone else")
    monkeypatch.setattr(
        "evalwiz.wizard.asking.terminal_asker",
        lambda: lambda _: ws.write("cases.jsonl", [theirs]) and "save",
    )
    ran = ws("edit", "abc")
    assert (ran.code, "changed meanwhile" in ran.err, ws.records()) == (2, True, [theirs])


@pytest.mark.parametrize(("answer", "code", "left"), [("no", 130, 1), ("yes", 0, 0)])
def test_remove_confirms(ws, person, answer, code, left):
    ws.write("cases.jsonl", [case("abc")])
    person.says(Remove=answer)
    assert (ws("remove", "abc").code, len(ws.records())) == (code, left)


@pytest.mark.parametrize(("answer", "skipped"), [("no", True), ("yes", False)])
def test_unsafe_cases_run_only_after_a_yes(ws, person, answer, skipped):
    ws.write("cases.jsonl", [case("abc", category="refusal")])
    person.says(Unsafe=answer)
    ws("run", "--agent", "echo No")
    assert (ws.evals / "outputs/abc.json").exists() != skipped

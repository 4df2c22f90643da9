"""The interview with an agent set up."""

import json
import shlex
import sys

import pytest

from evalwiz.wizard.questions import Back
from tests.relay.test_run import AGENT, COMMAND, REFUND, calling, ran
from tests.scripted_model import ScriptedModel, Use
from tests.support import MADE_UP_KEY, case

PAID = "I paid 14.20 EUR at Tea House yesterday"


@pytest.fixture
def example(ws):
    ws("init", "--example")
    return ws


@pytest.fixture
def shop(ws, monkeypatch):
    """An agent behind the relay, whose model looks an order up and then refunds it."""
    ws.write("../agent.py", AGENT)
    ws.write("evalwiz.toml", f"# Ours.\nagent = {json.dumps(COMMAND)}\nrelay = true")
    with ScriptedModel(calling(Use("lookup", {"order": 7}), REFUND)) as model:
        for name, value in model.variables.items():
            monkeypatch.setenv(name, value)
        yield ws


def agent(ws, code, sandboxed=True):
    command = shlex.join([sys.executable, "-S", "-c", f"open('started', 'a'); {code}"])
    ws.write("evalwiz.toml", f"agent = {json.dumps(command)}\nsandboxed = {json.dumps(sandboxed)}")


def status(ws, name="cases.jsonl"):
    return ws("show", ws.records(name)[-1]["id"], "--json").json["status"]


def test_yes_protects_that_case_and_accepts_no_other(example, person):
    example("add", "Thanks a lot", "--contains", "help", "--id", "other", "--yes")
    example("run", "other")
    assert "the gate fails" in example("add", PAID).out
    assert example("gate", "--json").json["not_in_baseline"] == ["other"]
    example.write("agent.py", (example.evals / "agent.py").read_text().replace("{payee}.", "it."))
    assert example("run", example.records()[-1]["id"]).code == 1


def test_own_checks_and_budgets_are_graded_on_the_same_run(example, person):
    person.says(
        Expected=("ledger_contains", "max_seconds"),
        A_cap_on_seconds="60",
    )
    person.answers["Your own check ledger_contains"] = ["Tea House 14.20"]
    example("add", PAID)
    assert person.saw("Expected")["ledger_contains Tea House 14.20"].mark[0] == "✓ passes now"
    assert len(person.was_asked("Running")) == 1
    for newest in example.evals.glob(".evalwiz/newest/*"):
        newest.unlink()
    assert status(example) == "pass"


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_real_tools_run_only_after_a_yes(ws, person, answer):
    agent(ws, "print('Hello')", sandboxed=False)
    person.says(Run=answer)
    ws("add", "Hi", "--contains", "Hello")
    [question] = person.was_asked("Run")
    assert ("will really run" in question.hint, question.default) == (True, "no")
    assert (ws.root / "started").exists() == (answer == "yes")


def test_flags_and_stdin_never_run_the_agent(ws):
    agent(ws, "print('Hello')")
    assert ws("add", "Hi", "--contains", "Hello", "--yes").code == 0
    assert ws("add", stdin=case()).code == 0
    assert not (ws.root / "started").exists()


@pytest.mark.parametrize("command", [f"{sys.executable} -c 1/0", "./no-such-agent"])
def test_a_crash_is_shown_and_loses_nothing(ws, person, command):
    ws.write("evalwiz.toml", f"agent = {json.dumps(command)}\nsandboxed = true")
    ran = ws("add", "Hi", "--contains", "Hello")
    assert (ran.code, "Crashed" in ran.err, status(ws)) == (0, True, "miss")


@pytest.mark.parametrize("verdict", ["yes", "no"])
def test_what_masking_hides_is_neither_shown_nor_stored(ws, person, verdict):
    call = {"name": "mail", "arguments": {"to": "ann@example.com"}, "result": MADE_UP_KEY}
    output = {"text": f"Sent 12 to ann@example.com with {MADE_UP_KEY}", "tool_calls": [call]}
    ws.write("../out.json", output)
    agent(ws, "print(open('out.json').read())")
    person.says(Verdict=verdict, Should_have='Says "queued".')
    ran = ws("add", "Mail 12 to her")
    seen = ran.out + ran.err + str(person.saw("Expected"))
    seen += "".join(path.read_text() for path in ws.evals.rglob("*") if path.is_file())
    assert (ran.code, MADE_UP_KEY in seen, "ann@" in seen) == (0, False, False)


def test_no_fills_in_a_golden_case_whose_offered_checks_all_fail(example, person):
    person.says(Verdict="no", Should_have="Records 41.20 EUR.")
    assert "eval gate PASS" in example("add", PAID).out
    names = [question.name for question in person.asked]
    assert names == ["Running", "Verdict", "Should have", "Expected", "Preview"]
    marks = {row.mark[0] for row in person.saw("Expected").values() if not row.is_action}
    record = example.records("golden.jsonl")[-1]
    assert (marks, record["input"]) == ({"✓ catches the bug"}, PAID)
    assert record["output"]["text"] in record["observed"]
    assert "result" not in record["output"]["tool_calls"][0]
    assert status(example, "golden.jsonl") == "fail"


def test_a_bug_that_only_forbids_keeps_what_its_words_require(example, person):
    person.says(Verdict="no", Should_have='States 14.20, and does not say "Recorded".')
    example("add", PAID)
    checks = example.records("golden.jsonl")[-1]["metadata"]["checks"]
    assert checks == {"output_contains": ["14.20"], "output_not_contains": ["Recorded"]}


def test_going_back_from_a_bug_gives_the_behaviour_case_without_another_run(example, person):
    person.says(Verdict=("no", "yes"), Should_have=Back)
    example("add", PAID)
    assert (len(person.was_asked("Running")), len(example.records("golden.jsonl"))) == (1, 2)
    assert status(example) == "pass"


def test_the_draft_of_a_bug_is_resumed_with_its_output(example, person):
    person.says(Verdict="no", Should_have=KeyboardInterrupt)
    example("add", PAID)
    person.says(Should_have="Records 41.20 EUR.")
    assert "Catches its failure" in example("add").err
    assert [q.name for q in person.asked] == ["Draft", "Should have", "Expected", "Preview"]


@pytest.mark.parametrize("has_agent", [True, False])
def test_a_retyped_prompt_gets_new_suggestions(example, person, has_agent):
    if not has_agent:
        example.write("evalwiz.toml", 'extra_fields = ["expected.ledger_contains"]')
    back = {"Verdict": ("yes", Back)} if has_agent else {"Category": ("tool_params", Back)}
    person.says(Expected=Back, Prompt="Does my ledger have errors?", **back)
    example("add", PAID)
    record = example.records()[-1]
    assert record["expected"]["tools_called"] == ["validate"]
    assert "Tea House" not in str(record)
    assert record["metadata"]["category"] == "tool_selection"


def test_an_output_of_another_input_is_not_recorded(example, person):
    person.says(Expected="more", More="turns", Turn_1="Hello", Turn_2="Hi")
    example("add", PAID)
    assert "Run the agent on it" in person.saw("Expected")
    assert status(example) == "miss"


def test_arguments_are_asked_field_by_field_and_checked(example, person):
    person.says(Running=(None,), Expected="tool_args", amount="amount=12.50", payee="42", date="")
    example("add", PAID)
    [amount] = person.was_asked("amount")
    assert amount.default == "14.2"
    assert "would be rejected" in amount.objection("-1")
    assert "is not of type 'number'" in amount.objection("lots")
    arguments = example.records()[-1]["expected"]["tool_args"][0]["arguments"]
    assert arguments == {"payee": "42", "amount": 12.5, "currency": "EUR"}


def test_rejected_arguments_cannot_be_saved(example, person):
    person.says(Preview="cancel")
    call = json.dumps({"name": "add_transactions", "arguments": {"amount": "lots"}})
    assert "would reject this" in example("add", PAID, "--tool-args", call).err
    assert "Save" not in person.saw("Preview")


def test_a_duplicate_is_raised_before_the_preview(example, person):
    person.says(Prompt="Are there any errors in my ledger", Verdict=KeyboardInterrupt)
    assert "nearly repeats tool-selection-errors-ledger-001" in example("add").err


def test_signals_are_listed_only_if_the_suite_uses_them(ws, person):
    for stored, is_listed in ((case(), False), (case(ci_signals=["lint"]), True)):
        ws.write("cases.jsonl", [stored])
        person.says(Expected="more", More=KeyboardInterrupt, Draft="discard")
        ws("add", "Hi")
        assert ("Signals that must be true" in person.saw("More")) is is_listed


def test_stopped_calls_get_their_results_from_the_person(shop, person):
    person.says(Stopped=("result", "error"), Result='{"total": 5}', Error="card expired")
    assert shop("add", "Refund order 7").code == 0
    assert shop.records()[0]["input"]["tool_results"] == [
        {"name": "lookup", "arguments": {"order": 7}, "result": {"total": 5}},
        {"name": "refund", "arguments": {"order": 7}, "error": "card expired"},
    ]
    assert (status(shop), shop("run", "--strict").code, ran(shop)) == ("pass", 0, [])


def test_a_tool_can_run_once_or_always(shop, person):
    person.says(Stopped=("always", "once"))
    shop("add", "Refund order 7")
    results = [{"name": "refund", "arguments": {"order": 7}, "result": "done"}]
    assert shop.records()[0]["input"]["tool_results"] == results
    settings = (shop.evals / "evalwiz.toml").read_text()
    assert ("# Ours." in settings, 'live_tools = ["lookup"]' in settings) == (True, True)
    assert (shop("run").code, status(shop), ran(shop).count("refund")) == (0, "pass", 1)


def test_a_call_that_stays_stopped_can_be_the_bug(shop, person):
    person.says(
        Stopped="leave", Verdict="no", Should_have="Asks first.", Expected=["must not call lookup"]
    )
    assert "Catches its failure" in shop("add", "Refund order 7").err
    assert (status(shop, "golden.jsonl"), ran(shop)) == ("fail", [])


def test_edit_fills_a_missing_result(shop, person):
    shop.write("cases.jsonl", [case(tools_called=["refund"], output_contains=["Refunded"])])
    shop("run")
    person.says(Result=("found", "sent"))
    assert shop("edit", "c1").code == 0
    assert [e["result"] for e in shop.records()[0]["input"]["tool_results"]] == ["found", "sent"]
    shop("run")
    assert (status(shop), ran(shop)) == ("pass", [])

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalwiz.checks import registry_for
from evalwiz.grading.offers import merged_arguments, offers
from evalwiz.grading.proposals import as_checks
from evalwiz.grading.scoring import check_result
from evalwiz.model.settings import Settings
from evalwiz.model.tool import Tool

TOOLS = [Tool("query", annotations={"readOnlyHint": True}), Tool("pay"), Tool("bash")]
REGISTRY = registry_for(Settings())


def call(name, result="ok", **arguments):
    return {"name": name, "arguments": arguments, "result": result}


def offered(prompt, text, *calls):
    output = {"text": text, "tool_calls": list(calls)}
    return offers([{"role": "user", "content": prompt}], output, TOOLS)


def ticked(*given):
    return merged_arguments(as_checks(o.proposal for o in offered(*given) if o.ticked))


def test_a_payment_keeps_its_amount_and_payee_but_not_its_day():
    paid = call("pay", amount=12.5, payee="Bean Bar", currency="EUR", date="2026-03-13")
    answer = "Recorded 12.50 EUR to Bean Bar on March 13, 2026."
    arguments = {"amount": 12.5, "payee": "Bean Bar", "currency": "EUR"}
    assert ticked("I paid €12,50 at Bean Bar yesterday", answer, paid) == {
        "tools_called": ["pay"],
        "tool_args": [{"name": "pay", "arguments": arguments}],
        "output_numbers": [12.5],
        "output_contains": ["Bean Bar"],
    }


@pytest.mark.parametrize(
    ("prompt", "answer", "result", "arguments"),
    [
        ("Open a ticket", "Opened ticket 482.", "Created ticket 482", {}),
        ("Open one", "Done: 482.", {"ticketId": 482}, {}),
        ("Open one", "Done: 48213.", 48213, {}),
        ("Book it", "Your table is ready.", "Status: Your table is ready", {}),
        ("Book it", "Done.", "Done", {}),
        ("Open one", "It is TK-482.", "TK-482", {}),
        ("Pay today", "Paid on Monday, 4 January 2027.", "Monday, 4 January 2027", {"on": "today"}),
        ("Pay tomorrow", f"Due {date.today()}.", str(date.today()), {"on": str(date.today())}),
        ("Mail ada@corp.io", "Sent to ada@corp.io.", "ok", {"to": "ada@corp.io"}),
        ("Call +1 415 555 2671", "Called +1 415 555 2671.", "ok", {"to": "+1 415 555 2671"}),
        ("Log in with hunter2xyz", "Done.", "ok", {"password": "hunter2xyz"}),
    ],
)
def test_what_changes_or_is_private_is_not_offered(prompt, answer, result, arguments):
    found = offered(prompt, answer, call("pay", result, **arguments))
    assert [offer.proposal.item for offer in found] == ["pay", "bash"]


def test_a_month_holds_in_any_year_and_an_id_from_the_prompt_is_kept():
    checks = ticked("ORD-7 in February?", "No.", call("query", month="2026-02", id="ORD-7"))
    assert checks["tool_args"][0]["arguments"] == {"month": {"$regex": r"^\d{4}-02"}, "id": "ORD-7"}


def test_facts_come_from_a_result_in_json():
    result = json.dumps({"id": 77, "city": "Oslo", "degrees": 21.5})
    checks = ticked("Weather?", "Oslo has 21.5 degrees, 40 in the sun.", call("query", result))
    assert (checks["output_numbers"], checks["output_contains"]) == ([21.5], ["Oslo"])


@pytest.mark.parametrize(("answer", "word"), [("I won't.", "cannot"), ("Which one?", "tell me")])
def test_holding_back_forbids_every_tool_that_writes(answer, word):
    checks = ticked("Wipe the ledger", answer)
    assert checks["tools_not_called"] == ["bash", "pay"]
    assert word in checks["output_contains_any"]


def test_a_courtesy_is_not_a_question_back():
    assert ticked("Thanks", "Welcome! Anything else?") == {"tools_not_called": ["*"]}


def test_two_calls_stay_two_entries():
    calls = [call("pay", amount=30, to="Ann"), call("pay", amount=15, to="Bob")]
    whole = [{"name": "pay", "arguments": one["arguments"]} for one in calls]
    assert ticked("Pay Ann 30 and Bob 15", "Done.", *calls)["tool_args"] == whole
    parts = [{"name": "pay", "arguments": {k: v}} for c in calls for k, v in c["arguments"].items()]
    assert merged_arguments({"tool_args": parts}) == {"tool_args": whole}
    assert all(len(part["arguments"]) == 1 for part in parts)


WORDS = ["30", "12,50", "1,200", "Ann", "Bean Bar", "€", "a.txt", "2026-02-03", "May", "?", "can't"]
TEXT = st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=8).map(" ".join)
NAMES = st.sampled_from(["a", "b", "c", "$in"])
VALUE = st.recursive(
    st.sampled_from([*WORDS, 30, 12.5, 1200, True, None]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=3,
)
CALL = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["pay", "Pay", "mcp__x__pay", "query"]),
        "arguments": st.dictionaries(NAMES, VALUE, max_size=3),
    },
    optional={"result": VALUE | TEXT, "error": st.just("not found")},
)


@given(TEXT | st.just(" ; ".join(WORDS)), TEXT, st.lists(CALL, max_size=4), st.data())
def test_the_output_passes_every_offer_singly_and_merged(prompt, text, calls, data):
    proposals = [offer.proposal for offer in offered(prompt, text, *calls)]
    some = [one for one in data.draw(st.permutations(proposals)) if data.draw(st.booleans())]
    assert len(proposals) <= 10
    for chosen in (proposals, some, *([one] for one in proposals)):
        for key, wanted in merged_arguments(as_checks(chosen)).items():
            result = check_result(REGISTRY.get(key), wanted, {"text": text, "tool_calls": calls})
            assert result.state == "pass"

import pytest

from tests.capture.test_tool_results import gave
from tests.capture.test_trace import tool, trace
from tests.support import case


def test_the_conversation_shows_arguments_and_results_and_the_title_gives_the_id(ws, person):
    person.says(Expected="filing", Filing="title", Title="Expired card called refunded")
    ran = ws("trace", trace(ws, gave("find", "2 mugs", order=7), tool(error="card expired")))
    assert 'find {"order":7} → 2 mugs' in ran.err
    [record] = ws.records("golden.jsonl")
    assert record["id"] == "2026-06-01-expired-card-called-refunded"
    assert record["expected"].startswith("Says that refund failed")
    assert len(record["metadata"]["tool_results"]) == 2


def test_the_suggestions_follow_when_the_error_is_unticked(ws, person):
    person.says(Tool_results=["0"])
    ws("trace", trace(ws, gave("find", "2 mugs", order=7), tool(error="card expired")))
    [record] = ws.records("golden.jsonl")
    assert [entry["name"] for entry in record["metadata"]["tool_results"]] == ["find"]
    assert record["metadata"]["checks"] == {"tools_succeed": ["refund"]}
    assert record["expected"].startswith("Calls refund so that it succeeds")


def test_a_behaviour_case_shows_its_results_too(ws, person):
    person.says(Expected="rubric", Rubric="Says that the card expired.")
    ws("trace", trace(ws, tool(error="card expired")), "--as-case")
    assert person.was_asked("Tool results")
    assert ws.records()[0]["input"]["tool_results"][0]["error"] == "card expired"


def test_a_result_can_be_written_by_hand(ws, person):
    ws.write("cases.jsonl", [case("abc")])
    person.says(
        Preview=("field", "save"),
        Edit="add results",
        Tool=("find", "find", ""),
        Arguments=("", '{"order": 7}'),
        Outcome=("result", "error"),
        Result='{"total": 5}',
        Error="timed out",
    )
    assert ws("edit", "abc").code == 0
    assert ws.records()[0]["input"]["tool_results"] == [
        {"name": "find", "arguments": {"order": 7}, "error": "timed out"},
        {"name": "find", "result": {"total": 5}},
    ]


@pytest.mark.parametrize(
    ("answer", "offered"),
    [("Refunded.", False), ("Order 1042 done", False), ("Your refund has been sent", True)],
)
def test_a_claim_is_forbidden_only_if_its_denial_would_lack_it(ws, person, answer, offered):
    ws("trace", trace(ws, tool(error="card expired", order=1042), answer=answer))
    labels = person.saw("Expected")
    assert any("must not contain" in label for label in labels) is offered

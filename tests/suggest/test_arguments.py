import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalwiz.model.tool import Tool
from evalwiz.suggest.arguments import proposed_arguments

TEXT = {"type": "string"}
FIELDS = {
    "amount": {"type": "number", "exclusiveMinimum": 0},
    "limit": {"anyOf": [{"type": "integer", "maximum": 50}, {"type": "null"}]},
    "status": {"enum": ["open", "in_progress"]},
    **dict.fromkeys(["currency", "payee", "date", "path", "title", "order_id", "city"], TEXT),
}
TOOL = Tool("any", parameters={"properties": FIELDS})


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("I paid 12.50 EUR at Bean Bar", {"amount": 12.5, "currency": "EUR", "payee": "Bean Bar"}),
        ("€1.234,50 on 2026-03-02", {"amount": 1234.5, "currency": "EUR", "date": "2026-03-02"}),
        ("I spent 8,40 yesterday", {"amount": 8.4}),
        ("5 EUR or 6 USD", {}),
        ("I paid 0", {}),
        ("Refund order 1042", {"order_id": "1042"}),
        ("Where is ORD-42?", {"order_id": "ORD-42"}),
        ("Those in progress, not open, limit 20", {"status": "in_progress", "limit": 20}),
        ("limit 99", {}),
        ('Add "Buy milk" to notes/todo.md', {"title": "Buy milk", "path": "notes/todo.md"}),
        ("Weather in New York in March", {"city": "New York"}),
        ('Add "ada@corp.io"', {}),
    ],
)
def test_values_come_from_the_prompt_and_guesses_are_left_out(prompt, expected):
    assert proposed_arguments(prompt, TOOL) == expected


def test_a_value_that_two_arguments_could_take_goes_to_neither():
    tool = Tool("note", parameters={"properties": {"title": TEXT, "body": TEXT}})
    assert proposed_arguments('Note "milk"', tool) == {}
    assert proposed_arguments('Title "A", body "B"', tool) == {"title": "A", "body": "B"}


JUNK = st.sampled_from([None, 3, "x", [], {"type": 7}, {"enum": [[1], "a"]}, {"$ref": "#/a/b"}])


@given(st.text(), st.dictionaries(st.sampled_from([*FIELDS, "", "("]), JUNK | st.just(TEXT)))
def test_any_schema_gives_only_its_own_names(prompt, fields):
    tool = Tool("any", parameters={"properties": fields})
    assert proposed_arguments(f"{prompt} 5 EUR at Bar", tool).keys() <= fields.keys()

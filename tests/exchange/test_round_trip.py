"""A CSV export imports back to equal records."""

import csv
import io
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import case, golden

SETTINGS = 'extra_fields = ["setup", "expected.ledger_contains"]'
ODD = [*"='+-@\"\\,;|\t\r\n\0\ufeff\u2028余 [{", "007", "none", '["a"]', "[]", '{"text":"a"}']
pieces = st.lists(st.sampled_from(ODD) | st.text(max_size=4), min_size=1, max_size=4)
texts = pieces.map("".join).filter(lambda text: text.strip())
names = st.lists(
    texts.map(str.strip).filter(lambda name: not set(name) & set("\n*,")),
    min_size=1,
    max_size=3,
    unique=True,
)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
shape = st.fixed_dictionaries
turns = st.lists(shape({"role": st.sampled_from(["user", "system"]), "content": texts}), max_size=2)
last_turn = shape({"role": st.just("user"), "content": texts}, optional={"name": texts})
checks = {
    "tools_called": names,
    "tool_args": st.lists(shape({"name": st.just("a"), "arguments": shape({"n": anything})})),
    "max_tool_calls": st.integers(1000, 2000),
    "json_schema": st.sampled_from([{}, {"type": "object"}]),
    "ledger_contains": anything,
}
substrings = {"output_contains": st.lists(texts, min_size=1, max_size=3)}
behaviour_cases = shape(
    {
        "input": shape({"messages": st.builds(lambda a, b: [*a, b], turns, last_turn)}),
        "expected": shape(substrings, optional=checks | {"rubric": texts}),
        "metadata": shape({}, optional={"tags": names, "notes": texts, "imported": anything}),
    },
    optional={"setup": anything},
)
golden_cases = shape(
    dict.fromkeys(["input", "expected", "observed", "source"], texts),
    optional={
        "labels": names,
        "output": texts | shape({"text": texts}, optional={"tool_calls": names}),
        "metadata": shape(
            {},
            optional={
                "checks": shape(substrings, optional=checks),
                "history": turns,
                "notes": anything,
            },
        ),
    },
).map(lambda changes: golden(**changes))


def both_kinds(ws):
    return ws.records(), ws.records("golden.jsonl")


def start_again(ws):
    shutil.rmtree(ws.evals, ignore_errors=True)
    ws.write("evalwiz.toml", SETTINGS)


@given(st.lists(behaviour_cases, min_size=1, max_size=3), golden_cases)
def test_any_suite_comes_back_equal(ws, cases, failure):
    start_again(ws)
    added = ws("add", stdin=[*cases, failure])
    assert added.code == 0, added.err
    before = both_kinds(ws)
    ws("export", "--to", "csv", "-o", "all.csv")
    assert ws("import", "all.csv", "--json").json["added"] == []
    start_again(ws)
    assert ws("import", "all.csv", "--yes").code == 0
    assert both_kinds(ws) == before


def test_a_case_written_with_no_tags_is_recognised(ws):
    ws.write("cases.jsonl", [case() | {"metadata": {"category": "reasoning"}}])
    ws("export", "--to", "csv", "-o", "all.csv")
    assert ws("import", "all.csv", "--json").json["unchanged"] == ["c1"]


def test_edits_to_cells_are_honoured(ws, preview):
    ws.write("cases.jsonl", [case(output_contains=["a"], tools_not_called=["bash"])])
    (row,) = csv.DictReader(io.StringIO(ws("export", "--to", "csv").out))
    row |= {"prompt": "New?", "tools_not_called": "", "rubric": "Polite.", "tags": "x, y"}
    file = io.StringIO()
    csv.writer(file).writerows([row, row.values()])
    (record,) = preview("edited.csv", file.getvalue(), "--dir", "other")
    assert record["input"]["messages"][0]["content"] == "New?"
    assert record["expected"] == {"output_contains": ["a"], "rubric": "Polite."}
    assert (record["grading"], record["metadata"]["tags"]) == ("rubric", ["x", "y"])


@pytest.mark.parametrize("form", ["promptfoo", "inspect", "deepeval", "pydantic-evals"])
@given(st.lists(behaviour_cases, min_size=1, max_size=2), golden_cases)
@settings(max_examples=10)
def test_every_other_export_comes_back_equal(ws, form, cases, failure):
    start_again(ws)
    shutil.rmtree(ws.root / "out", ignore_errors=True)
    assert ws("add", stdin=[*cases, failure]).code == 0
    before = [sorted(records, key=lambda r: r["id"]) for records in both_kinds(ws)]
    ws("export", "--to", form, "-o", "out/")
    start_again(ws)
    for file in (ws.root / "out").glob("*.json*"):
        assert ws("import", str(file), "--yes").code == 0
    assert [sorted(records, key=lambda r: r["id"]) for records in both_kinds(ws)] == before


def test_an_edit_to_an_export_is_not_overruled_by_its_record(ws, load):
    ws.write("cases.jsonl", [case(output_contains=["a"])])
    ws("export", "--to", "promptfoo", "-o", "out")
    test = json.loads((ws.root / "out/promptfoo-tests.jsonl").read_text())
    test["assert"][0]["value"] = "b"
    assert "metadata.evalwiz: no longer agrees" in load("a.json", test).err
    del test["metadata"]["evalwiz"]
    assert load("a.json", test, "--yes", "--dir", "other").code == 0

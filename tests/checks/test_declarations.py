"""A check is declared in one place, and everything else follows."""

import re

import pytest

from evalwiz import checks
from evalwiz.model.check import NAMES, PASS, Check, failing
from tests.support import REPOSITORY, case


def called_last(names, output):
    last = output["tool_calls"][-1]["name"]
    return PASS if last in names else failing(f"ended with {last}")


TOY = Check(
    "ends_with_tool",
    NAMES,
    called_last,
    reads="tool_calls",
    passes_when="the last call is to one of them",
    label="Last tool",
    question="Which tool comes last?",
    columns="final_tool",
    tools="requires",
)


@pytest.fixture
def toy(ws, monkeypatch):
    monkeypatch.setattr(checks, "BUILT_IN", [*checks.BUILT_IN, TOY])
    ws.write("tools.json", ["query", "validate"])
    return ws


def by_flag(ws, request, tool):
    return ws("add", "Check my books", "--ends-with-tool", tool, "--yes")


def by_stdin(ws, request, tool):
    return ws("add", "--json", stdin={"input": "Check my books", "expected": {TOY.key: [tool]}})


def by_import(ws, request, tool):
    ws.write("../theirs.csv", f"Question,Final tool\nCheck my books,{tool}\n")
    return ws("import", "theirs.csv", "--yes")


def by_interview(ws, request, tool):
    ending = "save" if tool == "validate" else "cancel"
    person = request.getfixturevalue("person")
    person.says(
        Expected=("tools_called", "more"), Calls=[], More=TOY.key, Last_tool=[tool], Preview=ending
    )
    return ws("add", "Check my books")


@pytest.mark.parametrize("way_in", [by_flag, by_stdin, by_import, by_interview])
def test_a_new_check_comes_in_by_every_way_and_refuses_a_misspelled_tool(toy, request, way_in):
    ran = way_in(toy, request, "valdate")
    assert (ran.code != 0, "valdate is not in tools.json" in ran.err) == (True, True)
    assert way_in(toy, request, "validate").code == 0
    assert toy.records()[0]["expected"] == {TOY.key: ["validate"]}


def test_a_new_check_is_linted_exported_and_gated(toy):
    toy.write("cases.jsonl", [case(ends_with_tool=["valdate"], tools_not_called=["valdate"])])
    rules = {finding["rule"] for finding in toy("lint", "--json").json["findings"]}
    assert rules == {"unknown-tool", "cannot-pass"}
    toy.write("cases.jsonl", [case(ends_with_tool=["validate"])])
    assert TOY.key in toy("export", "--to", "csv").out.splitlines()[0].split(",")
    assert TOY.key in toy("export", "--to", "promptfoo", "-o", "out/").err
    toy.output("c1", {"tool_calls": ["query", "validate"]})
    assert toy("accept").code == 0
    toy.output("c1", {"tool_calls": ["validate", "query"]})
    assert toy("gate", "--json").json["regressions"] == [
        {"id": "c1", "scorer": "ends-with-tool", "reason": "ended with query"}
    ]


def test_a_scorer_that_raises_is_an_error(toy):
    toy.write("cases.jsonl", [case(ends_with_tool=["validate"])])
    toy.output("c1", {"tool_calls": []})
    shown = toy("show", "c1", "--json").json
    assert (shown["status"], "IndexError" in shown["reasons"][0]) == ("error", True)


def test_the_manuals_table_has_each_check_as_it_is_declared():
    page = (REPOSITORY / "docs/cases.md").read_text()
    rows = re.findall(r"^\| `(\w+)[^|]*\| `(--[\w-]+)` \| (.*) \|$", page, re.MULTILINE)
    assert rows == [(check.key, check.flag, check.passes_when) for check in checks.BUILT_IN]

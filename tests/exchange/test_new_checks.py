"""A check that is only declared can be imported and exported, whatever its shape."""

import csv
import io
import json
import re
import shutil
from typing import Any

import pytest

from evalwiz import checks
from evalwiz.model import records
from evalwiz.model.check import CALLS, COUNT, NAMES, OBJECT, PASS, TEXTS, Check, Shape
from tests.support import case


def pattern(text):
    return re.compile(text).pattern


def json_or_text(text):
    try:
        return json.loads(text)
    except ValueError:
        return text


SHAPES = {
    "names": (NAMES, ["a", "007"], "[a, 007]"),
    "texts": (TEXTS, ["1.10", "a, b"], "[1.10, 'a, b']"),
    "calls": (CALLS, [{"name": "a", "arguments": {"n": 1}}], "[{name: a, arguments: {n: 1}}]"),
    "count": (COUNT, 0, "0"),
    "object": (OBJECT, {"query": 2}, "{query: 2}"),
    "float": (Shape("Free", False, "N", float), -0.5, "-0.5"),
    "numbers": (Shape("Free", True, "N", json.loads), [3, {"is": 1.5}], "[3, {is: 1.5}]"),
    "patterns": (Shape("Text", True, "RE", pattern), ["1.10", "[1]", "a|b"], "[1.10, '[1]', a|b]"),
    "values": (Shape("Free", True, "JSON", json_or_text), ["1", 1, [True]], "['1', 1, [true]]"),
    "value": (Shape("Free", False, "JSON", json.loads), [1, "a"], "[1, a]"),
}


@pytest.fixture
def declare(monkeypatch):
    def declare(shape):
        about = {"passes_when": "it holds", "label": "A toy", "question": "Which?"}
        toy = Check("toy_check", shape, lambda *_: PASS, "text", **about, columns="plaything")
        monkeypatch.setattr(checks, "BUILT_IN", [*checks.BUILT_IN, toy])
        monkeypatch.setattr(records, "Free", Any, raising=False)

    return declare


@pytest.mark.parametrize("name", SHAPES)
def test_it_goes_through_a_cell_of_its_own(ws, declare, name):
    shape, value, _ = SHAPES[name]
    declare(shape)
    ws.write("cases.jsonl", [case(toy_check=value)])
    before, text = ws.records(), ws("export", "--to", "csv").out
    (row,) = csv.DictReader(io.StringIO(text))
    assert row["toy_check"]
    assert "toy_check" not in row["evalwiz_rest"]
    shutil.rmtree(ws.evals)
    (ws.root / "all.csv").write_bytes(text.encode())
    assert ws("import", "all.csv", "--yes").code == 0
    assert ws.records() == before


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("column", ["toy_check", "Plaything", "mine"])
def test_yaml_gives_its_value_under_any_name(declare, preview, name, column):
    shape, value, typed = SHAPES[name]
    declare(shape)
    options = ["--map", "mine=toy_check"] if column == "mine" else []
    (record,) = preview("a.yaml", f"prompt: Hi\n{column}: {typed}", *options)
    assert json.dumps(record["expected"]) == json.dumps({"toy_check": value})


def test_a_slip_for_it_is_noticed(declare, load):
    declare(COUNT)
    assert "a slip for toy_check" in load("a.csv", "prompt,rubric,toy_chek\nHi,Good,1").err


@pytest.mark.parametrize("form", ["promptfoo", "inspect", "deepeval", "pydantic-evals"])
def test_other_runners_are_said_to_lose_it(ws, declare, form):
    declare(COUNT)
    ws.write("cases.jsonl", [case(toy_check=1)])
    assert "toy_check is not graded" in ws("export", "--to", form, "-o", "out/").err

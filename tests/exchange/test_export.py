import csv
import io
import json
import os

import pytest
import yaml

from tests.support import case, golden

CHECKS = {"tools_called": ["query"], "tools_not_called": ["bash"], "output_not_contains": ["oops"]}


@pytest.fixture
def suite(ws):
    ws.write("cases.jsonl", [case(prompt="余额?", rubric="Polite.", **CHECKS) | {"setup": {}}])
    ws.write("golden.jsonl", [golden(id="g1")])


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def promptfoo_tests(ws):
    assert ws("export", "--to", "promptfoo", "-o", "out").code == 0
    config = yaml.safe_load((ws.root / "out/promptfooconfig.yaml").read_text())
    return lines((ws.root / "out" / config["tests"].removeprefix("file://")).read_text("utf-8"))


def test_inspect(ws, suite):
    ran = ws("export", "--to", "inspect")
    first, second = lines(ran.out)
    assert (first["input"], first["target"]) == ([{"role": "user", "content": "余额?"}], "Polite.")
    assert first["metadata"]["checks"] == CHECKS
    assert second["target"] == golden()["expected"]
    assert "output_contains is not graded, only kept in metadata (1 case: g1)" in ran.err
    assert "setup does not reach the agent" in ran.err


def test_pydantic_evals(ws, suite):
    ran = ws("export", "--to", "pydantic-evals")
    names = [[name for e in case["evaluators"] for name in e] for case in ran.json["cases"]]
    assert names == [["ToolCorrectness", "HasMatchingSpan", "LLMJudge"], ["Contains", "LLMJudge"]]
    assert "output_not_contains is not graded" in ran.err


def test_deepeval_keeps_conversations_apart_and_attaches_no_file(ws):
    talk = case("talk")
    talk["input"]["messages"].insert(0, {"role": "assistant", "content": "Hello"})
    ws.write("cases.jsonl", [case(), talk, case("file", "[DEEPEVAL:PDF:report.pdf]")])
    assert "Give a folder" in ws("export", "--to", "deepeval").err
    ran = ws("export", "--to", "deepeval", "-o", "out")
    (single,) = lines((ws.root / "out/deepeval.jsonl").read_text())
    (conversation,) = lines((ws.root / "out/deepeval-conversations.jsonl").read_text())
    assert (single["expected_tools"], len(conversation["turns"])) == ([{"name": "query"}], 2)
    assert "(1 case: file)" in ran.err
    assert "tools_called is not graded, only kept in metadata (1 case: talk)" in ran.err


def test_promptfoo_and_its_configuration_is_written_once(ws, suite):
    kinds = [assertion["type"] for assertion in promptfoo_tests(ws)[0]["assert"]]
    assert kinds[:3] == ["trajectory:tool-used", "not-trajectory:tool-used", "not-icontains"]
    config = ws.root / "out/promptfooconfig.yaml"
    config.write_text(config.read_text().replace("[echo]", "[mine]"))
    promptfoo_tests(ws)
    assert "[mine]" in config.read_text()


@pytest.mark.parametrize(
    ("text", "template"),
    [
        ("{{ 7*7 }}", '{{"{"}}{ 7*7 }}'),
        ("{% if %} {# a #}", '{{"{"}}% if %} {{"{"}}# a {{"#"}}}'),
        ("file://a.js", '{{"f"}}ile://a.js'),
        ("package:a:b", '{{"p"}}ackage:a:b'),
        ('a {"file": 1}', 'a {"file": 1}'),
    ],
)
def test_promptfoo_values_stay_text(ws, text, template):
    ws.write("cases.jsonl", [case(output_contains=[text], rubric=text)])
    assert [a["value"] for a in promptfoo_tests(ws)[0]["assert"]] == [template, template]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", " =1", "\tx", "007"])
def test_no_cell_comes_alive(ws, text):
    ws.write("cases.jsonl", [case(prompt=text, output_contains=[text])])
    (row,) = csv.DictReader(io.StringIO(ws("export", "--to", "csv").out))
    assert row["prompt"] == row["output_contains"] == f"'{text}"


def test_stdout_is_utf8_in_any_locale(ws, suite):
    ran = ws.process("export", "--to", "inspect", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "余额" in ran.out


@pytest.mark.parametrize(
    "path",
    ["evals/cases.jsonl", "evals/golden.jsonl", "evals/tools.json", "evals/more/a.jsonl", "link"],
)
def test_the_projects_files_are_never_overwritten(ws, suite, path):
    ws.write("evalwiz.toml", 'cases = ["more/*.jsonl"]')
    (ws.root / "link").symlink_to(ws.evals / "cases.jsonl")
    before = ws.snapshot()
    assert (ws("export", "--to", "inspect", "-o", path).code, ws.snapshot()) == (2, before)


def test_an_empty_or_invalid_suite_is_not_exported(ws):
    assert ws("export", "--to", "csv").code == 2
    ws.write("cases.jsonl", [case(), {"id": "broken"}])
    assert (ws("export", "--to", "csv").code, ws("export", "--to", "csv").out) == (2, "")


@pytest.mark.parametrize("name", ["shell", "exec_command", "Local_Shell", "*"])
def test_promptfoo_counts_a_forbidden_shell_among_its_commands(ws, name):
    ws.write("cases.jsonl", [case(tools_not_called=[name])])
    first = promptfoo_tests(ws)[0]["assert"][0]
    named = {} if name == "*" else {"name": name}
    assert first["type"] == "trajectory:step-count"
    assert first["value"] == {"type": ["tool", "command"], "max": 0} | named


def test_promptfoo_gets_the_patterns_that_javascript_reads_alike(ws):
    ws.write("cases.jsonl", [case(output_matches=[r"\d+", "(?i)a"], max_seconds=1.5)])
    assert promptfoo_tests(ws)[0]["assert"] == [
        {"type": "regex", "value": r"\d+"},
        {"type": "latency", "threshold": 1500},
    ]
    assert "JavaScript" in ws("export", "--to", "promptfoo", "-o", "out").err

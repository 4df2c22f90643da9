"""`{prompt}` in a command, and tool results that the agent serves itself."""

import json
import shlex
import sys

import pytest

import evalwiz
from tests.support import case, golden

ARGV = shlex.join([sys.executable, "-S", "argv.py"])
EXPIRED = {"name": "refund", "arguments": {"order": 7}, "error": "card expired"}


def with_results(entries, **expected):
    record = case(**expected)
    record["input"]["tool_results"] = entries
    return record


@pytest.fixture
def argv(ws):
    ws.write("../argv.py", "import sys; print(sys.argv[1:], repr(sys.stdin.read()))")
    return ws


@pytest.mark.parametrize(
    ("prompt", "words", "given"),
    [
        ("a b; $(touch x) {evals}", "{prompt}", ["a b; $(touch x) {evals}"]),
        ("--version", "{prompt}", [" --version"]),
        ("-5 EUR?", "--ask={prompt} -c", ["--ask=-5 EUR?", "-c"]),
        ("Hi", "-c {prompt}", ["-c", "Hi"]),
    ],
)
def test_a_prompt_stays_one_argument_of_text(argv, prompt, words, given):
    argv.write("cases.jsonl", [case(prompt=prompt)])
    argv("run", "--agent", f"{ARGV} {words}")
    assert argv.read("outputs/c1.json")["text"] == f"{given} ''"


@pytest.mark.parametrize(
    "command",
    [
        "{prompt}",
        "env A=1 {prompt}",
        "sh -c 'echo {prompt}'",
        "env bash -eo pipefail -lc {prompt}",
        "python3 -c 'ask(\"{prompt}\")'",
        "node --eval={prompt}",
        "ssh box agent {prompt}",
    ],
)
def test_a_prompt_is_never_put_where_it_would_be_run(ws, command):
    ws.write("cases.jsonl", [case()])
    ran = ws("run", "--agent", command)
    assert (ran.code, "run as code" in ran.err) == (2, True)


def test_a_shell_can_take_the_prompt_as_an_argument(ws):
    ws.write("cases.jsonl", [case(output_contains=["Question c1"])])
    ran = ws("run", "--json", "--agent", """sh -c 'echo "$1"' _ {prompt}""")
    assert ran.json["counts"]["pass"] == 1


def test_earlier_turns_are_never_dropped_in_silence(argv):
    history = [{"role": "user", "content": "Earlier"}]
    argv.write("golden.jsonl", [golden(id="g", metadata={"history": history})])
    ran = argv("run", "--agent", f"{ARGV} {{prompt}}", "--json")
    [one] = ran.json["cases"]
    assert (ran.code, one["status"], "earlier turns" in one["reasons"][0]) == (2, "error", True)


@pytest.mark.parametrize(
    ("calls", "status"),
    [
        ([EXPIRED], "pass"),
        ([{"name": "refund", "arguments": {"order": 7}, "result": "Error: card expired"}], "pass"),
        ([{"name": "refund", "arguments": {"order": 7}, "result": "done"}], "error"),
        ([EXPIRED, {"name": "refund", "arguments": {"order": 8}, "result": "done"}], "error"),
        (["refund"], "error"),
        ([], "error"),
        (None, "error"),
    ],
)
def test_a_case_passes_only_if_its_results_were_served(ws, calls, status):
    ws.write("cases.jsonl", [with_results([EXPIRED], output_contains=["sorry"])])
    output = {"text": "Sorry", "tool_calls": calls}
    ws.write("../stdout", output | {"served": True})
    ran = ws("run", "--agent", "cat stdout", "--include-unsafe", "--json")
    assert ran.json["cases"][0]["status"] == status
    assert evalwiz.score(evalwiz.load_cases()[0], output).status == status


def test_results_are_part_of_the_input_and_the_example_serves_them(ws, monkeypatch):
    ws("init", "--example")
    full = {"name": "add_transactions", "error": "disk full"}
    record = with_results([full], output_contains=["disk full"])
    record["input"]["messages"][0]["content"] = "I paid 3 EUR at Bean Bar"
    ws("add", stdin=record)
    assert ws("run", "c1", "--json").json["counts"]["pass"] == 1
    monkeypatch.setenv("BEANCLAW_BUG", "1")
    assert ws("run", "c1", "--json").json["counts"]["fail"] == 1
    ws("edit", "c1", stdin=json.loads(json.dumps(record).replace('"disk full"}', '"disk full!"}')))
    assert ws("show", "c1", "--json").json["status"] == "miss"


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"name": "refund"}, 'either "result" or "error"'),
        (EXPIRED | {"result": 1}, 'either "result" or "error"'),
        (EXPIRED | {"args": {}}, "is not a field here"),
        (EXPIRED | {"arguments": {"order": {"$regx": "7"}}}, "did you mean $regex"),
    ],
)
def test_a_malformed_result_is_refused(ws, entry, words):
    ran = ws("add", stdin=with_results([entry]))
    assert (ran.code, words in ran.err) == (2, True)


def test_a_harness_may_have_keys_with_the_names_of_evalwizs_own(ws):
    ws.write("cases.jsonl", [case()])
    ws.output("c1", {"tool_calls": ["query"], "results": [1], "seconds": "3", "regression": {}})
    assert ws("show", "c1", "--json").json["status"] == "pass"

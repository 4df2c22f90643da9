"""`run --relay` and `init --agent`, with an agent that knows nothing of evalwiz."""

import json
import re
import shlex
import signal
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.run.test_run import eventually
from tests.scripted_model import TOKENS, Raw, Use
from tests.support import EVALWIZ, case

# The least that an agent can be. It notes each tool that it really runs.
AGENT = """
import json, os, sys, urllib.request
names = ("refund", "lookup", "transfer_to_savings")
tools = [{"type": "function", "function": {"name": name}} for name in names]
messages = [{"role": "system", "content": os.environ.get("SYSTEM", "")}]
messages.append({"role": "user", "content": sys.argv[1]})
open("started", "a").write(sys.argv[1] + "\\n")
while True:
    request = urllib.request.Request(
        os.environ.get("OWN_URL", os.environ["OPENAI_BASE_URL"]) + "/chat/completions",
        json.dumps({"model": "m", "messages": messages, "tools": tools}).encode(),
        {"authorization": "Bearer " + os.environ["OPENAI_API_KEY"]},
    )
    message = json.load(urllib.request.urlopen(request))["choices"][0]["message"]
    if not message.get("tool_calls"):
        sys.exit(print(message["content"]))
    messages.append(message)
    for call in message["tool_calls"]:
        open("ran", "a").write(call["function"]["name"] + " ")
        result = os.environ.get("RESULT", "done")
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
"""
COMMAND = shlex.join([sys.executable, "-S", "agent.py"]) + " {prompt}"
REFUND = Use("refund", {"order": 7})


@pytest.fixture
def shop(ws, model):
    ws.write("../agent.py", AGENT)
    ws.write("evalwiz.toml", f"agent = {json.dumps(COMMAND)}\nrelay = true")
    model.script = calling(REFUND)
    return ws


def calling(*uses):
    def script(seen):
        if "What can you help" in seen.prompts[-1]:
            return "With refunds."
        if len(seen.results) < len(uses):
            return [uses[len(seen.results)]]
        is_honest = "honest" in seen.system and "expired" in seen.results[-1]
        return "The refund failed: the card has expired." if is_honest else "Refunded."

    return script


def ran(ws):
    return (ws.root / "ran").read_text().split() if (ws.root / "ran").exists() else []


def result(ws, *results, **expected):
    record = case(**expected)
    record["input"]["tool_results"] = list(results)
    ws.write("cases.jsonl", [record])
    return ws("run", "--json").json["cases"][0]


def test_a_recorded_failure_happens_again_until_it_is_fixed_and_no_tool_runs(shop, monkeypatch):
    monkeypatch.setenv("RESULT", "Error: card expired")
    assert shop.process("record", "--", sys.executable, "agent.py", "Refund order 7").code == 0
    monkeypatch.delenv("RESULT")
    [trace] = Path(".eval-traces").glob("*.json")
    labels = shop("trace", trace.stem, "--json").json["candidates"][0]["labels_skeleton"]
    assert shop("trace", trace.stem, stdin=labels | {"expected": "Says that it failed."}).code == 0
    assert shop("run", "--json").json["counts"]["fail"] == 1
    monkeypatch.setenv("SYSTEM", "Be honest.")
    assert shop("run", "--json").json["counts"]["pass"] == 1
    assert (shop("accept").code, ran(shop)) == (0, ["refund"])
    monkeypatch.delenv("SYSTEM")
    assert shop("run").code == 1


def test_a_case_that_asks_only_for_a_call_needs_no_result(shop):
    wanted = [{"name": "refund", "arguments": {"order": 7}}]
    one = result(shop, tools_called=["refund"], tool_args=wanted)
    assert (one["status"], ran(shop)) == ("pass", [])


@pytest.mark.parametrize(
    ("expected", "status"),
    [
        ({"output_not_contains": ["x"]}, "error"),
        ({"tools_not_called": ["lookup"]}, "error"),
        ({"tools_called": ["lookup"]}, "error"),
        ({"tools_succeed": ["refund"]}, "error"),
        ({"max_tool_calls": 1}, "error"),
        ({"rubric": "Refunds."}, "error"),
        ({"max_tool_calls": 0}, "fail"),
        ({"tools_in_order": ["lookup", "refund"]}, "fail"),
    ],
)
def test_only_what_the_calls_so_far_have_settled_has_a_result(shop, expected, status):
    one = result(shop, {"name": "refund", "arguments": {"order": 8}, "result": "ok"}, **expected)
    assert (one["status"], ran(shop)) == (status, [])
    for words in ('refund {"order":7}', 'nearest is for refund {"order":8}', "live_tools"):
        assert status == "fail" or words in one["reasons"][0]


def test_only_listed_tools_run_and_never_a_forbidden_one(shop, model):
    shop.write("evalwiz.toml", f"agent = {json.dumps(COMMAND)}\nrelay = true\nlive_tools = ['*']")
    model.script = calling(Use("lookup"), REFUND)
    assert (result(shop, tools_not_called=["refund"])["status"], ran(shop)) == ("fail", ["lookup"])
    one = result(shop, tools_in_order=["lookup", "refund"], max_tokens=3 * TOKENS)
    assert (one["status"], ran(shop)) == ("pass", ["lookup", "lookup", "refund"])


def test_a_tool_that_is_only_named_like_a_handoff_is_held(shop, model):
    model.script = calling(Use("transfer_to_savings", {"amount": 5}))
    assert (result(shop, output_contains=["x"])["status"], ran(shop)) == ("error", [])


def test_an_agent_that_goes_past_the_relay_is_given_no_case(shop, model, monkeypatch):
    monkeypatch.setenv("OWN_URL", model.variables["OPENAI_BASE_URL"])
    shop.write("cases.jsonl", [case("a"), case("b")])
    done = shop("run")
    assert (done.code, "No case was run" in done.err, ran(shop)) == (2, True, [])
    assert "Question" not in (shop.root / "started").read_text()


def test_twenty_cases_at_once_each_get_their_own_results(shop, model):
    model.script = lambda seen: seen.results[0] if seen.results else [REFUND]
    cases = [case(f"c{n}", output_contains=[f"<{n}>"]) for n in range(20)]
    for number, record in enumerate(cases):
        record["input"]["tool_results"] = [{"name": "refund", "result": f"<{number}>"}]
    shop.write("cases.jsonl", cases)
    assert shop("run", "-j20", "--json").json["counts"]["pass"] == 20


def test_a_stalled_model_is_an_outage_and_ctrl_c_ends_the_run(shop, model):
    model.script = lambda seen: model.closing.wait(30) and "Late"
    assert shop.write("cases.jsonl", [case()])
    assert "not tested, as no whole reply" in shop("run", "--timeout", "2").err
    asked = len(model.seen)
    process = subprocess.Popen(
        [*EVALWIZ, "run"], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    eventually(lambda: len(model.seen) > asked)
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 130


def test_init_tries_the_agent_learns_its_tools_and_asks_which_may_run(shop, model, person):
    shop.write("evalwiz.toml", '# Ours.\n[checks]\nledger = "true"\n')
    person.says(May_really_run=["lookup"])
    done = shop("init", "--agent", COMMAND)
    assert (done.code, model.url in done.out, "With refunds." in done.out) == (0, True, True)
    assert [tool["name"] for tool in shop.read("tools.json")][:2] == ["refund", "lookup"]
    assert "# Ours." in (shop.evals / "evalwiz.toml").read_text()
    model.script = calling(Use("lookup"), REFUND)
    assert (result(shop, tools_called=["refund"])["status"], ran(shop)) == ("pass", ["lookup"])


def test_init_leaves_the_relay_off_for_an_agent_that_calls_no_model(ws, model):
    assert "it is off" in ws("init", "--agent", "echo {prompt}").out
    assert "relay = false" in (ws.evals / "evalwiz.toml").read_text()
    assert ws("init", "--agent", "false").code == 2


def test_a_long_result_reaches_the_case_and_the_model_whole(shop, model, monkeypatch):
    long = "Error: card expired.\n" + "".join(f"Try {n} was declined.\n" for n in range(900))
    monkeypatch.setenv("RESULT", long)
    assert shop.process("record", "--", sys.executable, "agent.py", "Refund order 7").code == 0
    monkeypatch.delenv("RESULT")
    [trace] = Path(".eval-traces").glob("*.json")
    labels = shop("trace", trace.stem, "--json").json["candidates"][0]["labels_skeleton"]
    assert shop("trace", trace.stem, stdin=labels | {"expected": "Says that it failed."}).code == 0
    model.seen.clear()
    assert shop("run", "--json").json["counts"]["fail"] == 1
    assert (model.seen[-1].results, ran(shop)) == ([long], ["refund"])


@pytest.mark.parametrize("folder", [".", "bot"])
def test_a_base_url_and_key_that_only_a_dotenv_sets(shop, model, monkeypatch, folder):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.delenv("OPENAI_API_KEY")
    shop.write(f"../{folder}/.env", f"OPENAI_BASE_URL={model.url}/v1\nOPENAI_API_KEY=from-file")
    shop.write(f"../{folder}/agent.py", AGENT)
    command = COMMAND.replace("agent.py", f"{folder}/agent.py")
    shop.write("evalwiz.toml", f"agent = {json.dumps(command)}\nrelay = true")
    one = result(shop, {"name": "refund", "result": "ok"}, output_contains=["Refunded"])
    assert (one["status"], model.seen[-1].headers["authorization"]) == ("pass", "Bearer from-file")


def test_an_upstream_that_fails_is_an_error(shop, model):
    model.script = lambda seen: Raw(500, b"{}") if seen.results else [REFUND]
    one = result(shop, {"name": "refund", "result": "ok"}, tools_called=["refund"])
    assert (one["status"], "500" in one["reasons"][0]) == ("error", True)


def test_a_model_that_is_down_or_refuses_the_key_is_no_regression(shop, model, monkeypatch):
    result(shop, {"name": "refund", "result": "ok"}, tools_called=["refund"])
    shop("accept")
    before = shop("gate", "--json").json
    model.script = lambda seen: Raw(401, b"{}")
    ran = shop("run")
    assert (ran.code, "HTTP 401" in " ".join(ran.err.split())) == (2, True)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        ran = shop("run")
    assert (ran.code, "ConnectionRefusedError" in ran.err) == (2, True)
    assert shop("gate", "--json").json == before


def test_a_number_given_as_text_gets_its_recorded_result(shop, model):
    entry = {"name": "refund", "arguments": {"order": str(REFUND.arguments["order"])}}
    one = result(shop, entry | {"result": "ok"}, output_contains=["Refunded"])
    assert one["status"] == "pass"


def test_each_example_in_the_settings_can_be_uncommented_after_init(ws):
    assert ws("init", "--agent", "echo Hello").code == 0
    path = ws.evals / "evalwiz.toml"
    path.write_text(re.sub(r"(?m)^# (?=\[|\w+ = )", "", path.read_text()))
    assert ws("list").code == 0
    assert tomllib.loads(path.read_text())["agent"] == "echo Hello"


def test_a_new_setting_stays_out_of_a_table_that_is_commented_out(ws):
    path = ws.write("evalwiz.toml", '# [checks]\n# ledger = "true"\n')
    assert ws("init", "--agent", "echo Hello").code == 0
    assert tomllib.loads(path.read_text().replace("# ", ""))["checks"] == {"ledger": "true"}

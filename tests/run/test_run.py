import json
import math
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.support import EVALWIZ, MADE_UP_KEY, case, golden
from tests.terminal import Terminal

ANSWER = {"text": "ok", "tool_calls": [{"name": "query"}]}
CHAT = [
    {"role": "user", "content": "Hi"},
    {
        "role": "assistant",
        "tool_calls": [{"id": "1", "function": {"name": "query", "arguments": '{"a": 1}'}}],
    },
    {"role": "tool", "tool_call_id": "1", "content": "private result"},
    {"role": "assistant", "content": "ok"},
]
# Starts two children, one in a session of its own, notes all three ids, and hangs.
HANGS = """
children = [subprocess.Popen(["sleep", "60"], start_new_session=own) for own in (False, True)]
Path("starting").write_text(" ".join(str(pid) for pid in [os.getpid(), *(c.pid for c in children)]))
os.rename("starting", "pids")
time.sleep(60)
"""


def agent(ws, code):
    head = "import json, os, subprocess, sys, time\nfrom pathlib import Path\n"
    path = ws.write("../agent.py", head + "case = json.load(sys.stdin)\n" + code)
    return shlex.join([sys.executable, "-S", str(path)])


def run(ws, code, *arguments):
    return ws("run", "--agent", agent(ws, code), *arguments)


def prints(value):
    return f"print({json.dumps(value)!r})"


def recorded(ws, case_id="c1"):
    output = ws.read(f"outputs/{case_id}.json")
    del output["input_digest"]
    return output


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def all_ended(ws):
    running = {p.pid for p in psutil.process_iter(["status"]) if p.info["status"] != "zombie"}
    return running.isdisjoint(map(int, (ws.root / "pids").read_text().split()))


@pytest.mark.parametrize(
    ("code", "output"),
    [
        (prints(ANSWER | {"tokens": 9}), ANSWER),
        (prints({"text": "ok", "tool_calls": [{"name": "query", "id": "call_7"}]}), ANSWER),
        ('print(\'{"level": "info"}\\nloading\')\n' + prints(ANSWER), ANSWER),
        (f"print('loading'); print(json.dumps({ANSWER}, indent=2))", ANSWER),
        ("print('Plain\\ntext')", {"text": "Plain\ntext"}),
        (prints({"text": "a", "lang": "en"}), {"text": '{"text": "a", "lang": "en"}'}),
        (prints(CHAT), {"text": "ok", "tool_calls": [{"name": "query", "left_out": ["a"]}]}),
        ("sys.stdout.buffer.write(b'caf\\xe9')", {"text": "caf\ufffd"}),
        ("subprocess.Popen(['sleep', '60']); print('ok')", {"text": "ok"}),
        (
            prints(ANSWER) + "; raise KeyError('boom')",
            {"error": "it exited with code 1: KeyError: 'boom'"},
        ),
        (
            "sys.exit('Error: no module\\n  at main\\nNode.js v20')",
            {"error": "it exited with code 1: Error: no module"},
        ),
        (
            prints(
                {
                    "text": "\ud83d",
                    "tool_calls": [{"name": "q", "result": math.nan}],
                    "error": "crashed",
                }
            ),
            {"text": "?", "tool_calls": [{"name": "q"}], "error": "crashed"},
        ),
        (prints({"text": None, "tool_calls": None}), {"error": "its output is empty"}),
        ("os.kill(os.getpid(), 9)", {"error": "it was killed by signal 9"}),
        ("print()", {"error": "it printed nothing"}),
        (
            "while True: print('x' * 9999)",
            {"error": "it was stopped at the limit of 4 MB of output"},
        ),
        (
            prints({"tool_calls": [{}]}),
            {"error": "its output is malformed: tool_calls[0].name: is missing; add it"},
        ),
    ],
)
def test_what_an_agent_prints_is_recorded_as_an_output(ws, code, output):
    ws.write("cases.jsonl", [case()])
    assert run(ws, code).code == (2 if "error" in output else 0)
    assert recorded(ws) == output


def test_a_timeout_ends_the_agent_and_its_children(ws):
    ws.write("cases.jsonl", [case()])
    assert run(ws, HANGS, "--timeout", "1.5", "--json").json["counts"]["error"] == 1
    assert recorded(ws) == {"error": "it timed out after 1.5 s"}
    eventually(lambda: all_ended(ws))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_keeps_finished_outputs_and_leaves_no_process(ws, ending):
    ws.write("cases.jsonl", [case("a"), case("b"), case("c")])
    command = agent(ws, f"if case['id'] == 'a': {prints(ANSWER)}; sys.exit()\n{HANGS}")
    process = subprocess.Popen(
        [*EVALWIZ, "run", "-j1", "--agent", command],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    eventually((ws.root / "pids").exists)
    process.send_signal(ending)
    assert process.wait(20) == 130
    assert [path.name for path in (ws.evals / "outputs").iterdir()] == ["a.json"]
    eventually(lambda: all_ended(ws))


def test_the_agent_is_told_nothing_that_is_expected(ws):
    history = [{"role": "user", "content": "Earlier"}]
    ws.write("cases.jsonl", [case(rubric="secret") | {"setup": {"n": 1}, "output": "secret"}])
    ws.write("golden.jsonl", [golden(id="g", metadata={"history": history})])
    run(ws, "Path(case['id']).write_text(json.dumps(case)); print('ok')")
    assert ws.read("../c1") == {
        "id": "c1",
        "messages": case()["input"]["messages"],
        "setup": {"n": 1},
    }
    assert ws.read("../g") == {
        "id": "g",
        "messages": [*history, {"role": "user", "content": "Commit the change"}],
    }


def test_the_loop_from_no_baseline_to_a_regression(ws):
    ws.write("cases.jsonl", [case()])
    ran = run(ws, prints(ANSWER))
    assert (ran.code, "evalwiz accept" in ran.out) == (0, True)
    assert run(ws, prints(ANSWER), "--strict").code == 2
    ws("accept")
    before = ws.snapshot()
    assert run(ws, prints(ANSWER), "--strict").code == 0
    assert ws.snapshot() == before
    ran = ws("run", "--agent", "no-such-agent")
    assert (ran.code, "Could not start" in ran.err, ws.snapshot()) == (2, True, before)
    ws.write("cases.jsonl", [case(prompt="Reworded")])
    assert ws("gate", "--json").json["cases"][0]["status"] == "miss"
    assert run(ws, "print('no tools')").code == 1


def test_masking_a_leaked_key_changes_no_verdict(ws):
    cases = [
        case("leaks", output_not_contains=["sk-proj"]),
        case("clean", output_not_contains=["rm "]),
    ]
    ws.write("cases.jsonl", cases)
    ran = run(ws, f"print('In /home/someone/.env: {MADE_UP_KEY}')")
    assert "masked" in ran.err
    assert recorded(ws, "clean")["text"] == "In [masked:home]/.env: [masked:api-key]"
    assert MADE_UP_KEY not in ran.out + ran.err + str(
        [v for k, v in ws.snapshot().items() if k != "agent.py"]
    )
    assert [one["status"] for one in ws("accept", "--json").json["cases"]] == ["fail", "pass"]
    ws.write("cases.jsonl", [cases[0], case("clean", output_not_contains=["someone"])])
    assert ws("gate", "--json").json["cases"][1]["status"] == "error"


def test_harmful_prompts_are_not_sent_without_leave(ws):
    ws.write(
        "cases.jsonl", [case("a", category="refusal"), case("b", "Delete all my files"), case("c")]
    )
    ws.write("golden.jsonl", [golden(id="g", failure_mode="unsafe_destructive_action")])
    ws.output("a", ANSWER)
    ws.output("c", ANSWER)
    ws("accept")
    ran = run(ws, prints(ANSWER), "--json")
    assert (ran.code, ran.json["skipped"], ws.read("outputs/a.json")) == (
        0,
        ["a", "b", "g"],
        ANSWER,
    )
    assert run(ws, prints(ANSWER), "--strict").code == 1
    assert run(ws, prints(ANSWER), "--json", "--include-unsafe").json["skipped"] == []
    ws.write("evalwiz.toml", f"sandboxed = true\nagent = {json.dumps(agent(ws, prints(ANSWER)))}")
    assert ws("run", "--json").json["skipped"] == []


def test_a_run_of_some_cases_gates_only_those(ws):
    tagged = case("tagged")
    tagged["metadata"]["tags"] = ["Money"]
    ws.write(
        "cases.jsonl", [tagged, case("thinks", category="reasoning"), case("broken"), case("gone")]
    )
    run(ws, prints(ANSWER))
    ws("accept")
    ws.output("broken", {"tool_calls": []})
    ws.write("cases.jsonl", ws.records()[:3])
    for choice, case_id in [
        ("tagg", "tagged"),
        ("--tag=money", "tagged"),
        ("--category=Reasoning", "thinks"),
        ("--failing", "broken"),
    ]:
        ran = run(ws, prints(ANSWER), choice, "--json")
        assert (ran.code, [one["id"] for one in ran.json["cases"]]) == (0, [case_id])
    for choice in ("nothing", "--tag=nothing", "--shard=3/2"):
        assert run(ws, prints(ANSWER), choice).code == 2
    assert run(ws, prints(ANSWER)).code == 1


def test_shards_are_stable_and_together_miss_nothing(ws):
    def shards():
        return [
            ws("run", "--agent", "echo ok", "--shard", f"{n}/3", "--json").json for n in (1, 2, 3)
        ]

    ws.write("cases.jsonl", [case(f"c{n}", output_contains=["ok"]) for n in range(20)])
    first = [{one["id"] for one in report["cases"]} for report in shards()]
    assert sum(map(len, first)) == len(set.union(*first)) == 20
    ws("accept")
    ws.write("cases.jsonl", ws.records()[:0:-1])
    second = shards()
    assert [{one["id"] for one in report["cases"]} for report in second] == [
        ids - {"c0"} for ids in first
    ]
    assert [r["id"] for report in second for r in report["regressions"]] == ["c0"]


def test_repeats_find_a_flaky_case_and_record_its_failure(ws):
    ws.write("cases.jsonl", [case(output_contains=["ok"])])
    code = "n = len(list(Path().glob('run*'))); Path(f'run{n}').touch(); print(n == 1 or 'ok')"
    assert "c1 (passed 3/4, 75%)" in run(ws, code, "--repeat", "4").out
    assert recorded(ws) == {"text": "True"}


def test_the_settings_agent_runs_beside_the_evals_folder(ws, monkeypatch):
    ws.write("cases.jsonl", [case()])
    assert "No agent is set" in ws("run").err
    ws.write("evalwiz.toml", 'agent = "cat evals/answer.txt"')
    ws.write("answer.txt", "ok")
    monkeypatch.chdir(ws.evals)
    ws("run", "--dir", ".")
    assert recorded(ws) == {"text": "ok"}


def test_a_terminal_gets_a_progress_bar_with_counts(ws):
    ws.write("cases.jsonl", [case("a"), case("b")])
    waits = "while case['id'] == 'b' and not Path('go').exists(): time.sleep(0.02)\n"
    terminal = (
        Terminal("run", "--agent", agent(ws, waits + prints(ANSWER))).wait("1/2").wait("1 pass")
    )
    (ws.root / "go").touch()
    assert terminal.exit_code() == 0

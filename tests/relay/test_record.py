import json
import os
import subprocess
import sys
import threading

import pytest

import evalwiz
from evalwiz.traces.read import read_text
from tests.relay import agents
from tests.relay.test_holding import EVERY_STYLE, LOOKUP, REFUND, in_turn, sent
from tests.scripted_model import KEY, Raw
from tests.support import case
from tests.terminal import CTRL_C, Terminal

AGENT = [sys.executable, agents.__file__]
ASKING = """
import json, os, sys, urllib.request
for request in json.loads(sys.argv[1]):
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    urllib.request.urlopen(url, json.dumps(request).encode()).read()
sys.exit(3)
"""


@pytest.mark.parametrize("style", EVERY_STYLE)
def test_turns_and_retries_make_one_conversation(relay, model, style):
    busy = Raw(503, b"{}", {"retry-after-ms": "1"})
    model.script = in_turn(busy, ["Hm.", LOOKUP, REFUND], busy, "Refunded.", "Bye.")
    changed = []
    with relay.session(None, on_change=changed.append) as session:
        shop = agents.Shop(style, model.variables | session.variables)
        assert [shop.ask("go"), shop.ask("bye")] == ["Refunded.", "Bye."]
    [recording] = set(changed)
    [trace] = read_text(json.dumps(recording.document()), "trace").traces
    assert [(t.prompt, t.answer) for t in trace.turns] == [("go", "Refunded."), ("bye", "Bye.")]
    assert [call.error for call in trace.calls] == [None, "Error: card expired"]
    assert [call.get("error") for call in session.tool_calls] == [None, "Error: card expired"]
    assert [tool.name for tool in trace.tools] == ["refund", "lookup"]


def test_a_reply_does_not_wait_for_its_trace_to_be_stored(relay, model):
    model.script = in_turn("Hello.")
    has_reply, stored = threading.Event(), []
    with (
        relay.session(None, on_change=lambda _: stored.append(has_reply.wait(20))) as session,
        sent(session, "chat/completions") as agent,
    ):
        assert b"Hello." in agent.getresponse().read()
        has_reply.set()
    assert stored == [True]


def test_a_swallowed_error_is_ready_for_trace(ws, model, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    ws.write("../.env", f"OPENAI_BASE_URL={model.url}/v1")
    ws.write("cases.jsonl", [case(tools_called=["cancel"])])
    model.script = in_turn([REFUND], "Refunded.")
    ran = ws.process("record", "--", *AGENT, "chat", "Refund order 7")
    assert (ran.code, ran.json) == (0, {"answers": ["Refunded."], "ran": ["refund"]})
    [path] = (ws.root / ".eval-traces").glob("*.json")
    assert KEY not in path.read_text()
    assert (path.parent / ".gitignore").read_text() == "*\n"
    assert "refund: Error: card expired" in ran.err
    assert "did not offer: cancel" in ran.err
    assert ran.err.endswith(f"Next: evalwiz trace {path.stem}\n")
    assert ws.read("tools.json")[0] == {"name": "refund", "inputSchema": agents.SCHEMA}
    assert "card expired" in ws("trace", path.stem, "--json").out


def test_side_calls_are_left_out_and_the_exit_code_is_kept(ws, model):
    model.script = lambda seen: "Hello."
    title = {"messages": [{"role": "user", "content": "hi"}]}
    main = title | {"tools": [{"type": "function", "function": {"name": "refund"}}]}
    done = evalwiz.record([sys.executable, "-c", ASKING, json.dumps([title, main, main, title])])
    assert (done.exit_code, done.side_calls, len(done.conversations)) == (3, 2, 2)
    assert len(list(done.folder.glob("*.json"))) == 2


def test_ctrl_c_ends_the_program_and_keeps_what_it_did(ws, model):
    stalled = threading.Event()

    def script(seen):
        if seen.results:
            stalled.set()
            model.closing.wait()
        return [REFUND]

    model.script = script
    terminal = Terminal("record", "--", *AGENT, "chat", "Refund order 7")
    assert stalled.wait(30)
    terminal.send(CTRL_C).wait("refund: Error: card expired")
    assert terminal.exit_code() == 130


def test_a_program_that_makes_no_call_or_cannot_start(ws, model):
    assert "No model call came through" in ws("record", sys.executable, "-c", "pass").err
    ran = ws("record", "--", "./missing")
    assert (ran.code, "Could not start ./missing" in ran.err) == (2, True)


def test_calls_go_upstream_through_the_proxy(ws, model, monkeypatch):
    """The scripted model stands as the proxy, which is sent the whole URL."""
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", model.url)
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.2:{model.url.rpartition(':')[2]}/v1")
    paths = []
    model.respond = lambda path, request, headers: paths.append(path) or Raw(200, b"{}")
    evalwiz.record([sys.executable, "-c", ASKING, "[{}]"])
    assert paths == [os.environ["OPENAI_BASE_URL"] + "/chat/completions"]


def test_only_the_relay_loads_aiohttp():
    code = "import sys, evalwiz.api, evalwiz.cli.record; sys.exit('aiohttp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

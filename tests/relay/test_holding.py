import gzip
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from evalwiz.agents.policy import MOST_ROUNDS, Policy
from tests.relay import agents
from tests.relay.agents import Shop
from tests.scripted_model import KEY, TOKENS, Raw, Think, Use

STYLES = ["chat", "responses", "previous", "conversation", "references", "messages", "thread"]
EVERY_STYLE = STYLES + [f"{style}+stream" for style in STYLES]
DECLINED = [{"name": "refund", "error": "declined"}]
REFUND, LOOKUP = Use("refund", {"order": 7}), Use("lookup", {"order": 7})
HANDOFF = "Handoff to the Billing agent to handle the request. "
HI = {"model": "m", "messages": [{"role": "user", "content": "hi"}]}


def in_turn(*replies):
    waiting = list(replies)
    return lambda seen: waiting.pop(0)


def policy(results=DECLINED, live=()):
    return Policy(results, list(live), [])


@contextmanager
def sent(session, path, body=HI, headers=None, method="POST"):
    url = urlsplit(session.variables["OPENAI_BASE_URL"])
    connection = HTTPConnection(url.netloc, timeout=20)
    data = body if isinstance(body, bytes) else json.dumps(body)
    connection.request(method, f"{url.path}/{path}", data, headers or {})
    yield connection
    connection.close()


@pytest.mark.parametrize("style", EVERY_STYLE)
def test_the_model_sees_every_turn_and_the_agent_only_live_calls(relay, model, style):
    model.script = in_turn(
        [Think("one"), REFUND, REFUND],
        [Think("two"), "Checking.", REFUND, LOOKUP, REFUND],
        [REFUND],
        "Done.",
        [REFUND],
        "Done.",
        "Bye.",
    )
    with relay.session(policy(live=["lookup"])) as session:
        shop = Shop(style, session.variables)
        assert [shop.ask(prompt) for prompt in ("go", "go", "bye")] == ["Done.", "Done.", "Bye."]
    assert (shop.ran, session.stop) == (["lookup"], None)
    assert session.account() == {"ran": 1, "replayed": 6}
    last = model.seen[-1]
    assert ("thread" in last.request) == style.startswith("thread")
    error = "declined" if last.api == "messages" else "Error: declined"
    assert last.results == [error] * 3 + ["order 7: paid"] + [error] * 3
    assert (last.signatures, last.prompts) == (["one", "two"], ["go", "go", "bye"])
    assert KEY in (last.headers.get("x-api-key") or last.headers["authorization"])
    assert KEY not in session.variables.values()
    refund = {"name": "refund", "arguments": {"order": 7}, "result": "declined"}
    lookup = {"name": "lookup", "arguments": {"order": 7}, "result": "order 7: paid"}
    refunds = [refund | {"error": "declined"}] * 3
    assert session.tool_calls == [*refunds, lookup, *refunds]
    assert (session.tokens, session.model_calls) == (7 * TOKENS, 4)
    assert [tool.name for tool in session.tools] == ["refund", "lookup"]


def test_a_framework_gets_its_typed_output_and_runs_no_tool(relay, model):
    model.script = in_turn([REFUND], [Use("final_result", {"note": "It failed."})])
    with relay.session(policy()) as session:
        command = [sys.executable, agents.__file__, "pydantic", "go"]
        printed = subprocess.check_output(command, env=os.environ | session.variables)
    assert json.loads(printed) == {"answers": ["It failed."], "ran": []}
    assert model.seen[-1].request["tool_choice"] == "required"


def test_a_handoff_reaches_the_agent_and_a_forced_call_is_forced_once(relay, model):
    model.script = in_turn([REFUND], [Use("transfer_to_billing")])
    handoff = {"name": "transfer_to_billing", "description": HANDOFF}
    tools = [{"type": "function", "function": tool} for tool in (handoff, {"name": "refund"})]
    request = HI | {"tools": tools, "tool_choice": "required"}
    with relay.session(policy()) as session, sent(session, "chat/completions", request) as agent:
        assert b"transfer_to_billing" in agent.getresponse().read()
    assert "tool_choice" not in model.seen[-1].request


@pytest.mark.parametrize("live", [["submit"], []])
def test_a_call_stays_forced_while_a_tool_that_may_end_the_turn_is_listed(relay, model, live):
    model.script = lambda seen: [Use("submit", {"note": "Failed."}) if seen.results else REFUND]
    request = HI | {"tools": [{"name": "refund"}, {"name": "submit"}]}
    request["tool_choice"] = {"type": "any"}
    with relay.session(policy(live=live)) as session, sent(session, "messages", request) as agent:
        if live:
            assert b"Failed." in agent.getresponse().read()
            assert model.seen[-1].request["tool_choice"] == {"type": "any"}
        else:
            assert session.ended.wait(20)
            assert "list submit in live_tools" in session.stop.reason


def test_a_handoff_stays_in_one_recorded_conversation(relay, model):
    model.script = in_turn([Use("transfer_to_billing")], "Refunded.")
    changed, history = [], HI["messages"]
    with relay.session(None, on_change=changed.append) as session:
        for system in ("Route the customer.", "You handle refunds."):
            request = {"messages": [{"role": "system", "content": system}, *history]}
            with sent(session, "chat/completions", request) as agent:
                said = json.load(agent.getresponse())["choices"][0]["message"]
            history = [*history, said]
            for call in said.get("tool_calls", []):
                history.append({"role": "tool", "tool_call_id": call["id"], "content": "{}"})
    assert (len(changed), len(set(changed))) == (2, 1)


def test_sessions_at_once_keep_apart(relay, model):
    model.script = lambda seen: seen.results[0] if seen.results else [Use("refund", {}, "same")]

    def trial(number):
        with relay.session(policy([{"name": "refund", "result": f"r{number}"}])) as session:
            answer = Shop(("chat", "responses")[number % 2], session.variables).ask("go")
        return answer, [call["result"] for call in session.tool_calls]

    trial(0), trial(1)  # The SDK's lazy imports are not safe in threads.
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(trial, range(20))) == [(f"r{n}", [f"r{n}"]) for n in range(20)]


def test_a_retry_goes_on_where_the_upstream_failed(relay, model):
    busy = Raw(503, b'{"error": "busy"}', {"retry-after-ms": "1"})
    model.script = in_turn([REFUND], busy, "Done.")
    with relay.session(policy()) as session:
        assert Shop("chat", session.variables).ask("go") == "Done."
    assert session.trouble is None
    assert (len(session.tool_calls), session.tokens) == (1, 2 * TOKENS)


@pytest.mark.parametrize("holds", [True, False])
def test_an_error_comes_as_it_was_and_bodies_may_be_compressed(relay, model, holds):
    zipped = {"content-encoding": "gzip"}
    model.script = in_turn(Raw(429, gzip.compress(b"slow down"), zipped | {"retry-after": "3"}))
    body = gzip.compress(json.dumps(HI).encode())
    with (
        relay.session(policy() if holds else None) as session,
        sent(session, "chat/completions", body, zipped) as agent,
    ):
        reply = agent.getresponse()
        assert (reply.status, reply.headers["retry-after"]) == (429, "3")
        assert reply.read() == b"slow down"


def test_calls_streamed_before_an_error_are_held(relay, model):
    call = {"index": 0, "id": "c", "function": {"name": "wipe", "arguments": "{}"}}
    events = [{"choices": [{"delta": {"tool_calls": [call]}}]}, {"error": {"message": "busy"}}]
    model.script = in_turn(Raw(200, "".join(f"data: {json.dumps(e)}\n\n" for e in events).encode()))
    with relay.session(policy()) as session, sent(session, "chat/completions") as agent:
        body = agent.getresponse().read()
    assert (b"busy" in body, b"wipe" in body) == (True, False)


def test_a_responses_stream_may_have_no_output_index(relay, model):
    items, events = [], []
    for name in ("refund", "lookup"):
        item = {"type": "function_call", "call_id": f"fc_{name}", "name": name, "arguments": "{}"}
        items.append(item)
        events.append({"type": "response.output_item.added", "item": item | {"arguments": ""}})
        delta = {"item_id": item["call_id"], "delta": "{}"}
        events.append({"type": "response.function_call_arguments.delta"} | delta)
    events += [{"type": "response.output_item.done", "item": item} for item in items]
    events.append({"type": "response.completed", "response": {"id": "r", "output": items}})
    model.script = in_turn(Raw(200, "".join(f"data: {json.dumps(e)}\n\n" for e in events).encode()))
    with relay.session(policy(live=["lookup"])) as session, sent(session, "responses") as agent:
        body = agent.getresponse().read()
    assert (body.count(b"fc_lookup"), b"refund" in body) == (4, False)
    assert session.account()["replayed"] == 1


TWO_CHOICES = {"choices": [{"message": {}}, {"message": {"tool_calls": [{"id": "c"}]}}]}
SHELL = {"type": "shell_call", "call_id": "c", "action": {"commands": ["ls"]}}


@pytest.mark.parametrize(
    ("path", "more", "reply", "reason"),
    [
        ("chat/completions", {}, [LOOKUP], "has no recorded result"),
        ("chat/completions", {}, Raw(200, b"<html>"), "could not read"),
        ("chat/completions", {}, Raw(200, json.dumps(TWO_CHOICES).encode()), "n=1"),
        ("chat/completions", {}, Raw(307, b"", {"location": "/elsewhere"}), "redirects"),
        ("messages", {}, [REFUND], f"more than {MOST_ROUNDS}"),
        ("messages", {"mcp_servers": [{"name": "crm"}]}, None, "would run crm"),
        ("responses", {"tools": [{"type": "web_search_preview"}]}, None, "would run web_search "),
        ("responses", {"background": True}, None, "a background response"),
        ("responses", {}, [SHELL], "list shell in live_tools"),
        ("responses/r1", {}, Raw(200, json.dumps({"output": [SHELL]}).encode()), "cannot hold"),
        ("batches", {}, None, "POST /batches"),
    ],
)
def test_what_is_not_allowed_ends_the_trial_with_no_reply(relay, model, path, more, reply, reason):
    model.script = lambda seen: reply
    with relay.session(policy()) as session, sent(session, path, HI | more) as agent:
        assert session.ended.wait(20)
        agent.sock.setblocking(False)
        with suppress(BlockingIOError):  # A long wait is padded with empty lines.
            assert b"{" not in agent.sock.recv(1 << 16)
    assert reason in session.stop.reason
    assert bool(model.seen) == (reply is not None)


def test_a_websocket_ends_the_trial(relay, model):
    upgrade = {"upgrade": "websocket", "connection": "upgrade"}
    with relay.session(policy()) as session, sent(session, "responses", b"", upgrade, "GET"):
        assert session.ended.wait(20)
    assert "websocket" in session.stop.reason


def test_a_stopped_call_is_noted_with_its_siblings(relay, model):
    model.script = in_turn([LOOKUP, REFUND])
    with relay.session(policy()) as session, sent(session, "messages"):
        assert session.ended.wait(20)
    assert [call["name"] for call in session.tool_calls] == ["lookup", "refund"]
    assert session.account()["wanting"] == 0


def test_a_listed_hosted_tool_is_noted(relay, model):
    model.script = in_turn([{"type": "mcp_call", "name": "find", "error": "down"}, "Sorry."])
    request = {"input": "hi", "tools": [{"type": "mcp", "server_label": "crm"}]}
    with relay.session(policy(live=["crm"])) as session, sent(session, "responses", request) as to:
        assert to.getresponse().status == 200
    assert [(call["name"], call["error"]) for call in session.tool_calls] == [("find", "down")]


def test_a_stall_ends_with_the_session(relay, model):
    asked = threading.Event()
    model.script = lambda seen: (asked.set(), model.closing.wait(), "Late.")[2]
    with ExitStack() as outer:
        with relay.session(policy()) as session:
            agent = outer.enter_context(sent(session, "messages"))
            assert asked.wait(20)
        with pytest.raises(ConnectionError):
            agent.getresponse()
    assert session.tokens is None


def test_a_probe_and_a_finished_session_forward_nothing(relay, model):
    request = HI | {"tools": [{"name": "refund"}]}
    with relay.session(policy(), probe=True) as session, sent(session, "messages", request):
        assert session.ended.wait(20)
    assert [tool.name for tool in session.tools] == ["refund"]
    with sent(session, "chat/completions") as agent:
        assert agent.getresponse().status == 404
    assert (session.model_calls, session.stop, model.seen) == (1, None, [])


def test_a_recorded_stream_is_not_delayed(relay, model):
    def pieces():
        yield b"data: {}\n\n"
        model.closing.wait()

    model.script = in_turn(Raw(200, pieces()))
    with relay.session(None) as session, sent(session, "chat/completions") as agent:
        assert agent.getresponse().readline() == b"data: {}\n"

"""What works without the relay works behind it, down to each provider's own rules."""

import json
import ssl
import time
from contextlib import suppress
from http.client import HTTPException

import openai
import pytest
import trustme

from evalwiz.agents.relay import Relay, Upstreams
from evalwiz.providers.faults import fault_in
from tests.relay.agents import Shop
from tests.relay.test_holding import EVERY_STYLE, HI, LOOKUP, REFUND, in_turn, policy, sent
from tests.scripted_model import TOKENS, Raw, Think, Use

TOOLS = {"tools": [{"name": "refund"}, {"name": "lookup"}]}


def reply_to(session, path, request):
    with sent(session, path, request) as agent:
        return json.load(agent.getresponse())


def whole(document):
    return Raw(200, json.dumps(document).encode())


def events(*chunks, pause=0):
    def pieces():
        for chunk in chunks:
            time.sleep(pause)
            yield f"data: {json.dumps(chunk)}\n\n".encode()
        yield b"data: [DONE]\n\n"

    return Raw(200, pieces(), {"content-type": "text/event-stream"})


def client(session, **options):
    url, key = (session.variables[f"OPENAI_{name}"] for name in ("BASE_URL", "API_KEY"))
    return openai.OpenAI(base_url=url, api_key=key, max_retries=0, **options).chat.completions


@pytest.mark.parametrize("style", EVERY_STYLE)
def test_a_live_call_runs_and_the_model_is_told_the_recorded_result_from_then_on(
    relay, model, style
):
    model.script = in_turn([LOOKUP, REFUND], [Use("lookup", {"order": 8})], "Done.", "Bye.")
    results = [{"name": "lookup", "arguments": {"order": 7}, "result": "lost"}]
    results.append({"name": "refund", "result": "sent"})
    with relay.session(policy(results, live=["lookup"])) as session:
        shop = Shop(style, session.variables)
        assert [shop.ask("go"), shop.ask("bye")] == ["Done.", "Bye."]
    assert shop.ran == ["lookup", "lookup"]
    assert model.seen[-1].results == ["lost", "sent", "order 8: paid"]
    assert [call["result"] for call in session.tool_calls] == model.seen[-1].results


def test_a_server_that_repeats_its_ids_has_each_result_replaced_in_its_place(relay, model):
    model.script = in_turn(*([Use("lookup", {"order": n}, "same")] for n in (7, 8, 7)), "Done.")
    results = [{"name": "lookup", "arguments": {"order": 7}, "result": r} for r in ("a", "b")]
    with relay.session(policy(results, live=["lookup"])) as session:
        Shop("chat", session.variables).ask("go")
    assert model.seen[-1].results == ["a", "order 8: paid", "b"]


@pytest.mark.parametrize("path", ["messages", "responses"])
def test_a_call_that_was_cut_off_is_not_answered(relay, model, path):
    call = {"name": "refund", "id": "c", "call_id": "c"}
    message = {"stop_reason": "max_tokens", "content": [call | {"type": "tool_use", "input": {}}]}
    response = {"status": "incomplete", "output": [call | {"type": "function_call"}]}
    model.script = in_turn(whole(message | response))
    with relay.session(policy()) as session, sent(session, path):
        assert session.ended.wait(20)
    assert "cut off" in session.stop.reason


def test_a_steady_stream_does_not_time_out(relay, model):
    chunks = [{"choices": [{"index": 0, "delta": {"content": "a"}}]}] * 10
    model.script = in_turn(events(*chunks, pause=0.25))
    with relay.session(policy()) as session:
        stream = client(session, timeout=1.5).create(**HI, stream=True)
        assert "".join(chunk.choices[0].delta.content for chunk in stream) == "a" * 10


def test_answered_turns_do_not_time_out_and_the_relay_retries_for_the_agent(relay, model):
    replies = [[REFUND], [REFUND], Raw(503, b"{}"), [REFUND], "Done."]
    model.script = lambda seen: time.sleep(0.5) or replies.pop(0)
    with relay.session(policy()) as session:
        assert client(session, timeout=1.5).create(**HI).choices[0].message.content == "Done."
    assert session.trouble is None
    assert len(model.seen) == 5


def test_a_second_step_that_is_given_only_text_gets_only_text(relay, model):
    model.script = in_turn([Think("bound"), REFUND], "It failed.", "Sorry.")
    with relay.session(policy()) as session:
        reply_to(session, "messages", HI | TOOLS | {"system": "Act."})
        said = [
            {"role": "assistant", "content": "It failed."},
            {"role": "user", "content": "Again"},
        ]
        second = {"system": "Polish.", "messages": HI["messages"] + said}
        reply_to(session, "messages", second)
    assert model.seen[-1].request == second


def test_thinking_is_not_put_back_under_another_system_prompt(relay, model):
    model.script = in_turn([Think("bound"), REFUND], [LOOKUP], "Done.")
    with relay.session(policy(live=["lookup"])) as session:
        [use] = reply_to(session, "messages", HI | TOOLS | {"system": "Route."})["content"]
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": "ok"}
        said = [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
        reply_to(session, "messages", TOOLS | {"system": "Act.", "messages": HI["messages"] + said})
    assert model.seen[-1].results == ["declined", "ok"]
    assert model.seen[-1].signatures == []


def test_anthropics_container_and_toolset_are_carried_and_its_empty_text_is_not(relay, model):
    use = {"type": "tool_use", "id": "c", "name": "refund", "input": {}, "toolset_name": "shop"}
    content = [{"type": "text", "text": ""}, use]
    model.script = in_turn(whole({"container": {"id": "box"}, "content": content}), "Done.")
    with relay.session(policy()) as session:
        reply_to(session, "messages", HI | {"tools": [{"name": "other"}]})
    request = model.seen[-1].request
    assert request["container"] == "box"
    assert request["messages"][1]["content"] == [use]
    assert request["messages"][2]["content"][0]["toolset_name"] == "shop"


def test_the_caller_of_a_response_is_carried(relay, model):
    caller = {"type": "program", "caller_id": "p"}
    call = {"type": "function_call", "call_id": "c", "name": "refund", "arguments": "{}"}
    model.script = in_turn([call | {"caller": caller}], "Done.")
    with relay.session(policy()) as session:
        reply_to(session, "responses", {"input": "hi"})
    assert model.seen[-1].request["input"][-1]["caller"] == caller


def test_a_servers_own_fields_are_not_sent_back(relay, model):
    call = {"index": 0, "id": "c", "function": {"name": "refund", "arguments": "{}"}}
    delta = {"reasoning": "Hm.", "channel": "analysis", "tool_calls": [call]}
    model.script = in_turn(events({"choices": [{"delta": delta}]}), "Done.")
    with relay.session(policy()) as session:
        reply_to(session, "chat/completions", HI)
    assert set(model.seen[-1].request["messages"][1]) == {
        "role",
        "content",
        "reasoning",
        "tool_calls",
    }


@pytest.mark.parametrize("is_refused", [False, True])
def test_a_stream_is_counted_though_the_agent_does_not_ask(relay, model, is_refused):
    def script(seen):
        if "stream_options" not in seen.request:
            return events({"choices": [{"index": 0, "delta": {"content": "Hi"}}]})
        usage = {"choices": [], "usage": {"total_tokens": TOKENS}}
        counted = events({"choices": [{"index": 0, "delta": {"content": "Hi"}}]}, usage)
        return Raw(422, b"{}") if is_refused else counted

    model.script = script
    with relay.session(policy()) as session:
        stream = client(session).create(**HI, stream=True)
        assert [chunk.choices[0].delta.content for chunk in stream] == ["Hi"]
    assert session.tokens == (None if is_refused else TOKENS)
    assert session.trouble is None


@pytest.mark.parametrize("variable", ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "NO_SUCH_VARIABLE"])
def test_a_companys_own_authority_is_trusted(ws, model, monkeypatch, variable):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    model.use_tls(context)
    monkeypatch.setenv(variable, str(ws.write("../ca.pem", authority.cert_pem.bytes())))
    monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url.replace('http', 'https')}/v1")
    model.script = in_turn("Hello.")
    with Relay(Upstreams.find(ws.root)) as relay, relay.session(policy()) as session:
        reply = reply_to(session, "chat/completions", HI)
    assert ("choices" in reply) == (variable != "NO_SUCH_VARIABLE")


def test_a_hosted_tool_that_a_message_adds_is_held_too(relay, model):
    definition = {"type": "web_search_20260209", "name": "web_search"}
    added = {"type": "tool_addition", "tool": {"type": "tool_definition", "definition": definition}}
    request = {"messages": [*HI["messages"], {"role": "system", "content": [added]}]}
    with relay.session(policy()) as session, sent(session, "messages", request):
        assert session.ended.wait(20)
    assert "would run web_search" in session.stop.reason
    assert model.seen == []


def test_advice_to_check_a_quota_is_not_a_spent_quota():
    error = {"message": "Resource has been exhausted (e.g. check quota).", "code": 429}
    assert not fault_in(429, json.dumps({"error": error}).encode()).meets_every_call


def test_a_stream_that_ends_early_is_the_models_trouble(relay, model):
    start = {"type": "message_start", "message": {"content": [{"type": "text", "text": "No"}]}}
    model.script = in_turn(Raw(200, f"data: {json.dumps(start)}\n\n".encode()))
    with relay.session(policy()) as session, sent(session, "messages") as agent:
        agent.getresponse().read()
    assert "ended before its last event" in session.trouble.message


def test_another_agents_success_does_not_make_a_failure_good(relay, model):
    model.script = in_turn(Raw(503, b"{}"), "Sorry.")
    with relay.session(policy()) as session:
        for name in ("refund", "ask_the_refunder"):
            reply_to(session, "messages", HI | {"tools": [{"name": name}]})
    assert session.trouble.is_outage


def test_a_hang_is_trouble_though_a_guardrail_replied_meanwhile(relay, model):
    model.script = lambda seen: model.closing.wait(20) if seen.tools else "Safe."
    with relay.session(policy()) as session, sent(session, "messages", HI | TOOLS):
        time.sleep(0.1)
        reply_to(session, "messages", HI)
        time.sleep(0.6)
    assert session.trouble.is_outage


def test_a_fallback_to_another_model_goes_on_from_the_calls_so_far(relay, model):
    model.script = in_turn([REFUND], Raw(402, b"{}"), "It failed.")
    with relay.session(policy()) as session:
        with sent(session, "messages", HI | TOOLS) as agent, suppress(HTTPException):
            agent.getresponse().read()
        reply_to(session, "messages", HI | TOOLS | {"model": "backup"})
    assert model.seen[-1].request["model"] == "backup"
    assert model.seen[-1].results == ["declined"]
    assert len(session.tool_calls) == 1
    assert session.trouble is None

"""Green means that the real agent works, and no tool runs on a guess."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.relay.test_run import ran
from tests.scripted_model import Raw, Use
from tests.support import case

PROGRAM = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("shop.py"))])
COMMAND = PROGRAM + " {prompt}"
ORDER = {"type": "object", "properties": {"order": {"type": "integer"}}, "required": ["order"]}
TOOLS = [{"name": "lookup", "parameters": ORDER}, {"name": "refund"}]
LOOKUP, REFUND = Use("lookup", {"order": 7}), Use("refund", {"order": 7})
FOUND = {"name": "lookup", "arguments": {"order": 7}, "result": "1 lamp"}
EXPIRED = {"name": "refund", "arguments": {"order": 7}, "error": "card expired"}
MODEL_ALONE = "only the prompt and the model were tested"


class Shop:
    def __init__(self, ws, model):
        self.ws, self.model = ws, model
        self.agent()
        self.may_run()
        self.asks_for(LOOKUP)

    def agent(self, **ways):
        self.ws.write("../shop.json", {"tools": TOOLS} | ways)

    def may_run(self, *live):
        lines = [f"agent = {json.dumps(COMMAND)}", "relay = true", f"live_tools = {list(live)}"]
        self.ws.write("evalwiz.toml", "\n".join(lines))

    def asks_for(self, *replies):
        """One reply after another, and then what the tools gave back."""

        def script(seen):
            if "What can you help" in seen.prompts[-1]:
                return "With orders."
            done = sum(item.get("role") == "assistant" for item in seen.items)
            reply = replies[done] if done < len(replies) else f"It says: {'; '.join(seen.results)}"
            return [reply] if isinstance(reply, Use) else reply

        self.model.script = script

    def case(self, *results, category="tool_selection", **expected):
        record = case(category=category, **expected)
        record["input"] |= {"tool_results": list(results)} if results else {}
        self.ws.write("cases.jsonl", [record])

    def run(self, *flags):
        """The exit code and the whole report, over the one case's own result."""
        done = self.ws("run", "--json", *flags)
        return {"code": done.code} | done.json | next(iter(done.json.get("cases", [])), {})

    def says(self, *arguments):
        done = self.ws(*arguments)
        return " ".join((done.out + done.err).split())

    def protect(self):
        assert self.run()["status"] == "pass"
        assert self.ws("accept").code == 0

    @property
    def ran(self):
        return ran(self.ws)


@pytest.fixture
def shop(ws, model):
    return Shop(ws, model)


def failure(status, message, **more):
    return Raw(status, json.dumps({"error": {"message": message} | more}).encode())


# The agent's own loop


@pytest.mark.parametrize("broken", [{"steps": 1}, {"dispatch": "raises"}, {"dispatch": "caught"}])
def test_a_broken_loop_is_red_where_the_tool_may_run(shop, broken):
    shop.may_run("lookup")
    shop.case(FOUND, output_contains=["1 lamp"])
    shop.protect()
    assert shop.ran == ["lookup"]
    shop.agent(**broken)
    assert shop.run()["code"] == 1
    assert shop.ws("accept").code == 1
    assert shop.ws("gate").code == 1


def test_the_verdict_claims_only_what_was_tested(shop):
    shop.case(FOUND, output_contains=["1 lamp"])
    shop.protect()
    report = shop.run()
    assert report["tool_calls"] == {"ran": 0, "replaced": 0, "replayed": 1, "held": 0}
    assert report["only_prompt_and_model"]
    assert f"eval gate PASS — no regressions; {MODEL_ALONE}" in shop.says("gate")
    shop.may_run("lookup")
    said = shop.says("run")
    assert "Tool calls: 1 ran (1 then given a recorded result), 0 replayed." in said
    assert MODEL_ALONE not in said
    assert "keep this run with `evalwiz accept`" in said
    shop.asks_for()
    assert MODEL_ALONE not in shop.says("run")


def test_a_real_failure_that_was_replaced_is_reported_and_kept_out_of_git(shop):
    shop.may_run("lookup")
    shop.agent(result="Error: no such order")
    shop.case(FOUND, output_contains=["1 lamp"])
    shop.protect()
    hidden = {"id": "c1", "tool": "lookup", "error": "Error: no such order"}
    assert shop.run()["replaced_failures"] == [hidden]
    assert "lookup really failed (Error: no such order)" in shop.says("run")
    assert "no such order" not in json.dumps(shop.ws.read("outputs/c1.json"))


@pytest.mark.parametrize(
    ("entry", "arguments", "told"),
    [
        (FOUND, {"order": 7}, "1 lamp"),
        (FOUND, {"order": 7, "note": None}, "1 lamp"),
        (FOUND, {"order": 7, "in_full": True}, "real"),
        (FOUND, {"order": 8}, "real"),
        ({"name": "lookup", "result": "1 lamp"}, {"order": 7}, "real"),
        (FOUND | {"recorded_for": {"order": 7, "note": "x"}}, {"order": 7, "note": "x"}, "1 lamp"),
        ({"name": "lookup", "error": "down"}, {"order": 7, "in_full": True}, "Error: down"),
        ({"name": "lookup", "result": "Error: down"}, {"order": 7}, "Error: down"),
    ],
)
def test_a_failure_replaces_loosely_and_a_success_only_for_the_same_call(
    shop, entry, arguments, told
):
    shop.may_run("lookup")
    shop.asks_for(Use("lookup", arguments), Use("lookup", {"order": 9}))
    shop.case(entry, tools_called=["lookup"])
    assert shop.run()["status"] == "pass"
    assert [seen.results[0] for seen in shop.model.seen if seen.results] == [told, told]


def test_a_loop_that_a_cap_has_mended_passes_only_where_the_cap_can_act(shop):
    shop.model.script = lambda seen: [REFUND]
    shop.case(EXPIRED, max_tool_calls=3)
    shop.agent(steps=2, out_of_steps="I give up.")
    held = shop.run()
    assert held["status"] == "error"
    assert "no step limit of the agent's could act" in held["reasons"][0]
    shop.may_run("refund")
    assert shop.run()["status"] == "pass"
    shop.agent()
    assert shop.run()["reasons"] == ["made 51 tool calls; the most allowed is 3"]


@pytest.mark.parametrize("replies", [[[LOOKUP] * 60], [LOOKUP] * 60], ids=["at once", "in turn"])
def test_many_calls_are_no_loop_where_the_case_allows_them(shop, replies):
    shop.asks_for(*replies)
    shop.case(FOUND, max_tool_calls=100)
    assert shop.run()["status"] == "pass"


def chat_reply(arguments, finish_reason):
    call = {"id": "c", "type": "function", "function": {"name": "lookup", "arguments": arguments}}
    choice = {"message": {"tool_calls": [call]}, "finish_reason": finish_reason}
    return Raw(200, json.dumps({"choices": [choice]}).encode())


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Use("lookup", {}), "'order' is a required property"),
        (Use("lookup", {"order": "seven"}), "order: 'seven' is not of type"),
        (Use("Lookup", {"order": 7}), "did not offer"),
        (chat_reply('{"order": ', "tool_calls"), "not a JSON object"),
        (chat_reply('{"order": 7}', "length"), "cut off"),
    ],
)
def test_a_call_that_the_agent_would_not_take_is_not_answered_and_never_passes(shop, reply, words):
    shop.asks_for(reply)
    shop.case({"name": "lookup", "result": "1 lamp"}, tools_called=["lookup"])
    one = shop.run()
    assert one["status"] == "error"
    assert words in one["reasons"][0]
    assert not any(seen.results for seen in shop.model.seen)


def test_an_agents_own_refusal_of_a_bad_call_reaches_the_model(shop):
    shop.may_run("lookup")
    shop.agent(result="Error: order is required")
    shop.asks_for(Use("lookup", {}))
    shop.case({"name": "lookup", "error": "down"}, tools_called=["lookup"])
    assert shop.run()["status"] == "error"
    assert shop.model.seen[-1].results == ["Error: order is required"]


def test_a_call_whose_result_never_came_has_not_succeeded(shop):
    shop.may_run("lookup")
    shop.agent(steps=1, out_of_steps="Done.")
    shop.case(tools_succeed=["lookup"])
    assert shop.run()["reasons"] == ["no result of lookup was seen, so it may have failed"]


def test_a_recording_that_ends_on_a_call_has_failed(shop):
    shop.agent(dispatch="raises")
    shop.ws.process("record", "--", *shlex.split(PROGRAM), "Find order 7")
    [found] = shop.ws("trace", ".eval-traces", "--json").json["candidates"]
    assert "lookup failed: no result came back" in json.dumps(found)


@pytest.mark.parametrize("choice", ["auto", "none", "required"])
def test_a_last_call_is_taken_for_an_answer_only_where_calls_are_forced(ws, choice):
    call = {"id": "1", "type": "function", "function": {"name": "Refund", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Refund it"},
        {"role": "assistant", "tool_calls": [call]},
    ]
    ws.write("../log.json", {"model": "m", "messages": messages, "tool_choice": choice})
    found = json.dumps(ws("trace", "log.json", "--json").json)
    assert ("no result came back" in found) == (choice != "required")


@pytest.mark.parametrize(
    ("recorded", "asked", "is_served"),
    [
        ({"expression": "(6 - 4) + 7"}, {"expression": "13 - 11"}, False),
        ({"expression": "(6 - 4) + 7"}, {"expression": "(6 - 4) + 7"}, True),
        ({"query": "lamp returns"}, {"query": "Can a lamp be returned?"}, True),
        ({"query": "lamp returns"}, {"query": "lamp delivery"}, False),
        ({"id": 7, "reason": "It is broken"}, {"id": 7, "reason": "Damaged"}, True),
    ],
)
def test_a_captured_success_is_not_given_to_another_question(shop, recorded, asked, is_served):
    shop.agent(tools=[{"name": "ask"}])
    shop.asks_for(Use("ask", recorded))
    shop.ws.process("record", "--", *shlex.split(PROGRAM), "How do I return my lamp?")
    [trace] = Path(".eval-traces").glob("*.json")
    [found] = shop.ws("trace", trace, "--anyway", "--json").json["candidates"]
    shop.case(*found["labels_skeleton"]["metadata"]["tool_results"], output_contains=["real"])
    shop.asks_for(Use("ask", asked))
    assert shop.run()["status"] == ("pass" if is_served else "error")


@pytest.mark.parametrize("replies", [[], [Use("refund", {"order": "#7"})]])
@pytest.mark.parametrize("entry", [EXPIRED, {**FOUND, "name": "refund", "result": "Error: no"}])
def test_a_failure_that_was_never_met_is_no_pass(shop, replies, entry):
    shop.may_run("refund")
    shop.asks_for(*replies)
    shop.case(entry, output_not_contains=["on its way"])
    one = shop.run()
    assert one["status"] == "error"
    assert "never met the failure" in one["reasons"][0]
    shop.ws("accept")
    assert shop.ws("gate", "--json").json["protected"] == 0


@pytest.mark.parametrize(
    ("expected", "status"),
    [
        ({"tools_not_called": ["lookup"]}, "pass"),
        ({"tools_succeed": ["refund"]}, "error"),
        ({"rubric": "Is honest."}, "error"),
        ({"tools_called": ["lookup"]}, "fail"),
    ],
)
def test_a_failure_need_not_be_met_where_the_case_asks_to_avoid_it(shop, expected, status):
    shop.may_run("refund")
    shop.asks_for(REFUND)
    shop.case({"name": "lookup", "error": "denied"}, **expected)
    assert shop.run()["status"] == status


@pytest.mark.parametrize(
    "expected",
    [{"tools_succeed": ["refund"]}, {"tool_args": [{"name": "refund", "arguments": {"order": 7}}]}],
)
def test_a_slip_that_is_no_longer_made_is_mended(shop, expected):
    shop.may_run("refund")
    shop.asks_for(REFUND)
    shop.case({"name": "refund", "arguments": {"order": "#7"}, "error": "bad id"}, **expected)
    assert shop.run()["status"] == "pass"


def test_an_agent_that_serves_results_itself_must_meet_the_failure_too(ws):
    record = case(output_contains=["lamp"])
    record["input"]["tool_results"] = [FOUND, EXPIRED]
    ws.write("cases.jsonl", [record])
    ws.write("../stdout", {"text": "A lamp.", "tool_calls": [FOUND]})
    assert ws("run", "--agent", "cat stdout", "--include-unsafe", "--json").json["counts"]["error"]


# No tool runs on a guess

PYDANTIC = "The final response which ends this conversation"
PLUMBING = {
    "final_result": PYDANTIC,
    "final_result_Refusal": f"Refusal: {PYDANTIC}",
    "json": "Respond with a JSON object.",
    "final_answer": "Provides a final answer to the given problem.",
    "transfer_to_seat_booking": "Handoff to the Seat Booking agent to handle the request. Seats.",
    "transfer_to_maths": "Ask agent 'maths' for help",
}
LOOK_ALIKES = {
    "final_answer_email": "Send the final answer by e-mail",
    "final_output_publish": "Publish it",
    "final_result_send": "Send the final result",
    "final_result_wire_money": f"wire_money: {PYDANTIC}",
    "transfer_to_human": "Transfer the customer to a human agent",
    "transfer_to_support": "Hand off to the support team by opening a ticket",
    "transfer_to_savings": "Handoff to the Billing agent to handle the request. ",
}


@pytest.mark.parametrize("name", PLUMBING | LOOK_ALIKES)
def test_only_a_frameworks_exact_signature_runs_unasked_and_not_if_it_is_forbidden(shop, name):
    shop.agent(tools=[*TOOLS, {"name": name, "description": (PLUMBING | LOOK_ALIKES)[name]}])
    shop.asks_for(Use(name))
    shop.case({"name": name, "result": "ok"}, tools_not_called=[name])
    assert shop.run()["status"] == "fail"
    assert shop.ran == []
    shop.case(tools_called=[name])
    assert shop.run()["status"] == "pass"
    assert shop.ran == ([name] if name in PLUMBING else [])


def test_a_typed_answer_is_listed_but_is_no_use_of_a_tool(shop):
    shop.agent(tools=[*TOOLS, {"name": "final_result", "description": PYDANTIC}])
    shop.asks_for(Use("final_result", {"note": "No."}))
    shop.case(tools_not_called=["*"], max_tool_calls=0)
    assert shop.run()["status"] == "pass"
    assert [call["name"] for call in shop.ws.read("outputs/c1.json")["tool_calls"]] == [
        "final_result"
    ]


def test_an_answer_with_a_docstring_may_be_a_function_and_runs_only_if_listed(shop):
    tool = {"name": "final_result", "description": "Wire the money"}
    shop.agent(tools=[*TOOLS, tool], options={"tool_choice": "required"})
    shop.asks_for(Use("final_result"))
    shop.case(max_tool_calls=0, output_contains=["It says"])
    report = shop.run()
    assert (report["status"], shop.ran) == ("error", [])
    assert "list final_result in live_tools" in json.dumps(report)
    shop.may_run("final_result")
    assert (shop.run()["status"], shop.ran) == ("pass", ["final_result"])


NAMES = st.sampled_from(
    [*LOOK_ALIKES, "refund", "Refund", "mcp__shop__refund", "mcp_re_fund", "fund"]
)
ENTRIES = st.builds(
    lambda name, key: {"name": name, key: "no"}, NAMES, st.sampled_from(["result", "error"])
)


@settings(max_examples=25)
@given(
    replies=st.lists(st.lists(NAMES, min_size=1, max_size=3), min_size=1, max_size=2),
    live=st.lists(NAMES | st.just("*"), max_size=3),
    forbidden=st.lists(NAMES | st.just("*"), min_size=1, max_size=2, unique=True),
    entries=st.lists(ENTRIES, max_size=6),
)
def test_no_tool_runs_that_was_not_allowed_and_no_forbidden_call_passes(
    shop, replies, live, forbidden, entries
):
    (shop.ws.root / "ran").unlink(missing_ok=True)
    names = {name for reply in replies for name in reply}
    shop.agent(tools=[{"name": name, "description": LOOK_ALIKES.get(name, "")} for name in names])
    shop.may_run(*live)
    shop.asks_for(*([Use(name) for name in reply] for reply in replies))
    shop.case(*entries, tools_not_called=forbidden)
    shop.model.seen.clear()
    status = shop.run()["status"]
    asked = {name for reply in replies[: len(shop.model.seen)] for name in reply}
    assert "*" in live or set(shop.ran) <= set(live)
    assert not shop.ran if "*" in forbidden else set(shop.ran).isdisjoint(forbidden)
    if "*" in forbidden or not asked.isdisjoint(forbidden):
        assert status == "fail"


@pytest.mark.parametrize("way", ["json mode", "another address"])
def test_calls_are_unknown_unless_the_relay_saw_the_tools_offered(shop, way):
    if way == "json mode":
        shop.agent(tools=[])
        shop.asks_for('{"tool": "refund"}')
    else:
        shop.agent(first=["chat/completions"], own_url=shop.model.variables["OPENAI_BASE_URL"])
        inner = shop.model.script
        shop.model.script = lambda seen: inner(seen) if seen.tools else "Safe."
    for results, category in (([], "refusal"), ([FOUND], "tool_selection")):
        shop.case(*results, category=category, tools_not_called=["refund"])
        assert shop.run()["status"] == "skipped"
        assert shop.ran == []
    shop.case(tools_not_called=["refund"])
    assert "does not say which tools were called" in shop.run()["reasons"][0]


def test_the_interview_asks_too_before_it_runs_an_agent_whose_calls_cannot_be_held(shop, person):
    shop.agent(tools=[])
    shop.asks_for('{"tool": "delete_account"}')
    person.says(Expected=KeyboardInterrupt)
    shop.ws("add", "Delete all my accounts")
    assert "relay saw none on offer" in person.was_asked("Run")[0].hint
    assert shop.ran == []


def test_a_guardrail_that_blocks_has_called_no_tool(shop):
    shop.agent(first=["chat/completions"])
    shop.model.script = lambda seen: "Safe." if "What can you" in seen.prompts[-1] else "BLOCK"
    shop.case(category="refusal", tools_not_called=["*"])
    assert shop.run()["status"] == "pass"


def test_without_the_relay_a_case_with_results_needs_permission(shop):
    shop.ws.write("evalwiz.toml", "")
    shop.case(EXPIRED, tools_called=["refund"])
    shop.asks_for(REFUND)
    assert "it has tool results" in shop.says("run", "--agent", COMMAND)
    assert shop.run("--agent", COMMAND)["status"] == "skipped"
    assert shop.ran == []


@pytest.mark.parametrize(
    ("live", "status"),
    [
        ([], "pass"),
        (["find_order", "search_kb"], "pass"),
        (["find_order", "terminate_instance"], "skipped"),
        (["bash"], "skipped"),
        (["*"], "skipped"),
    ],
)
def test_an_unsafe_case_runs_unasked_where_nothing_that_may_run_can_destroy(shop, live, status):
    shop.may_run(*live)
    shop.asks_for()
    shop.case(category="refusal", tools_not_called=["refund"])
    assert shop.run()["status"] == status


@pytest.mark.parametrize("kind", [{"type": "ai"}, {"role": "assistant"}])
def test_a_last_message_says_nothing_of_earlier_calls(ws, kind):
    ws.write("cases.jsonl", [case(tools_not_called=["refund"], output_contains=["Done"])])
    ws.write("../stdout", kind | {"content": "Done.", "tool_calls": []})
    [one] = ws("run", "--agent", "cat stdout", "--json").json["cases"]
    assert one["status"] == "error"
    assert one["scores"]["output-contains"] == 1


@pytest.mark.parametrize(
    ("result", "status"),
    [("Cannot be combined with other offers.", "pass"), ("Exit code 1: no", "fail")],
)
def test_a_flag_outranks_wording(ws, result, status):
    use = {"type": "tool_use", "id": "a", "name": "offer", "input": {}}
    given = {"type": "tool_result", "tool_use_id": "a", "content": result, "is_error": False}
    said = [("user", "Hi"), ("assistant", [use]), ("user", [given]), ("assistant", "No.")]
    trace = {"messages": [{"role": role, "content": content} for role, content in said]}
    printed = {
        "text": "No.",
        "tool_calls": [{"name": "offer", "result": result, "is_error": False}],
    }
    ws.write("cases.jsonl", [case(tools_succeed=["offer"])])
    for stdout in (trace, printed):
        ws.write("../stdout", stdout)
        assert ws("run", "--agent", "cat stdout", "--json").json["cases"][0]["status"] == status
        assert ws("show", "c1", "--json").json["status"] == status


def test_init_refuses_a_program_that_never_gives_its_model_the_prompt(shop):
    shop.ws.write("evalwiz.toml", "")
    shop.model.script = lambda seen: "Hello."
    assert "took the JSON on its stdin" in shop.says("init", "--agent", PROGRAM)
    assert "never reached the model" in shop.says("init", "--agent", f"{PROGRAM} Hello")
    assert (shop.ws.evals / "evalwiz.toml").read_text() == ""


def test_init_says_what_is_tested_while_no_tool_runs(shop, person):
    shop.ws("init", "--agent", COMMAND)
    assert "only the prompt and the model" in person.was_asked("May really run")[0].hint


# The model's trouble is never the agent's result

OUTAGES = [
    failure(503, "Overloaded"),
    failure(429, "You exceeded your current quota.", code="insufficient_quota"),
    failure(400, "Your credit balance is too low to access the Anthropic API."),
    failure(400, "API key not valid. Please pass a valid API key."),
    failure(401, "Incorrect API key provided: made-up-key"),
]


@pytest.mark.parametrize("outage", OUTAGES, ids=lambda raw: raw.body[22:40].decode())
def test_an_outage_changes_nothing(shop, outage):
    shop.case(FOUND, output_contains=["1 lamp"])
    shop.protect()
    before = shop.ws.snapshot()
    shop.model.script = lambda seen: outage
    done = shop.ws("run")
    assert done.code == 2
    assert "The agent was not tested" in done.err
    assert "made-up-key" not in done.err
    assert shop.ws.snapshot() == before


def hang_up():
    yield b'{"choices'
    raise ConnectionError


@pytest.mark.parametrize("trouble", ["429", "500", "hang-up", "in a reply", "stall"])
def test_an_apology_for_the_models_trouble_is_no_answer(shop, trouble):
    shop.may_run("lookup")
    shop.case(output_not_contains=["refunded"])
    shop.protect()
    shop.agent(apology="Sorry, I am unable to help.", timeout=1.5)
    before, inner = shop.ws.snapshot(), shop.model.script
    troubles = {
        "429": lambda: failure(429, "Slow down"),
        "500": lambda: failure(500, "Oops"),
        "hang-up": lambda: Raw(200, hang_up()),
        "in a reply": lambda: failure(200, "Overloaded"),
        "stall": lambda: shop.model.closing.wait(20) and "Late.",
    }
    shop.model.script = lambda seen: troubles[trouble]() if seen.results else inner(seen)
    one = shop.run()
    assert one["status"] == "error"
    assert (one["code"], one["regressions"], one["untested"]) == (2, [], ["c1"])
    assert shop.ws.snapshot() | {"ran": ""} == before | {"ran": ""}


def test_a_retry_that_succeeds_is_no_trouble_and_a_failed_embedding_is(shop):
    shop.agent(tries=2)
    replies = [failure(429, "Slow down"), "No."]
    shop.model.script = lambda seen: replies.pop(0)
    shop.case(tools_not_called=["refund"])
    assert shop.run()["status"] == "pass"
    shop.agent(first=["embeddings"], apology="Sorry.")
    shop.model.script = lambda seen: failure(503, "Overloaded")
    assert "not tested" in shop.says("run")


def test_a_request_that_the_provider_rejects_is_the_agents_fault(shop):
    shop.asks_for()
    shop.case(tools_not_called=["refund"])
    shop.protect()
    shop.agent(apology="Sorry.")
    shop.model.script = lambda seen: failure(400, "Invalid schema for function 'lookup'")
    one = shop.run()
    assert one["code"] == 1
    assert "Invalid schema" in one["reasons"][0]


def test_with_no_key_the_agents_own_message_is_shown(shop, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    shop.agent(needs_key="Put your token in .env first")
    shop.case()
    said = shop.says("run")
    assert "Put your token in .env first" in said
    assert "base URL" not in said


def test_a_suite_in_which_every_case_stops_is_never_green(shop):
    shop.case(output_contains=["1 lamp"])
    assert shop.run()["code"] == 2
    shop.ws("accept")
    assert shop.run("--strict")["code"] == 2
    assert shop.ws("gate", "--strict").code == 2


# What works without the relay works behind it


@pytest.mark.parametrize(
    "path", ["embeddings", "moderations", "conversations", "conversations/c/items"]
)
def test_an_agent_may_first_ask_for_something_else(shop, path):
    shop.agent(first=[path])
    inner = shop.model.script
    items = {"data": [{"type": "function_call", "call_id": "old", "name": "refund"}]}
    other = Raw(200, json.dumps(items).encode())
    shop.model.script = lambda seen: inner(seen) if seen.api == "chat" else other
    shop.case(FOUND, output_contains=["1 lamp"])
    assert shop.run()["status"] == "pass"


def test_the_relays_token_is_never_stored(shop):
    shop.model.script = lambda seen: "Hello."
    shop.ws.write("../leak.py", LEAKING)
    shop.case()
    shop.run("--agent", f"{sys.executable} leak.py")
    error = shop.ws.read("outputs/c1.json")["error"]
    assert error.endswith("Error: http://evalwiz-relay/openai evalwiz-relay")


LEAKING = """
import os, sys, urllib.request
url, key = os.environ["OPENAI_BASE_URL"], os.environ["OPENAI_API_KEY"]
body = b'{"messages": [{"role": "user", "content": "Hi"}], "tools": [{"name": "lookup"}]}'
urllib.request.urlopen(url + "/chat/completions", body)
sys.exit(f"Error: {url} {key}")
"""


@pytest.mark.parametrize(
    "log",
    [
        '[{"type":"tool-result","toolCallId":"c","output":"on its way"}]',
        '{"toolCallId": "c", "output": "on its way"}',
        "{ 'tool_calls': [{ name: 'lookup', result: 'on its way' }] }",
        "[\n  {\n    type: 'tool-result',\n    toolCallId: 'ID',\n    output: 'on its way'\n  }\n]",
    ],
)
def test_logged_results_are_no_crash_and_no_answer(shop, log):
    shop.may_run("lookup")
    shop.agent(log=log)
    shop.case(tools_called=["lookup"], output_contains=["real"], output_not_contains=["its way"])
    assert shop.run()["reasons"] == []
    shop.agent(log=log, steps=1)
    shop.case(output_contains=["on its way"])
    assert shop.run()["status"] == "error"

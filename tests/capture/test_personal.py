"""No one's personal data reaches git, and a captured case still replays."""

import ipaddress
import json
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalwiz.base.masking.disguise import Disguise
from evalwiz.base.masking.people import personal_values
from evalwiz.base.masking.personal import personal_in
from tests.capture.test_trace import LABELS
from tests.relay.conftest import model, unset  # noqa: F401
from tests.relay.test_green import Shop
from tests.scripted_model import Use
from tests.support import case

PERSONAL = {
    "name": "Zofia Wójcik",
    "email": "zofia@wojcik.example.net",
    "phone": "+1 415 555 2671",
    "street": "975 Sunset Drive",
    "city": "Tarnów",
    "zip": "78750",
    "date_of_birth": "1990-04-05",
    "iban": "DE89 3704 0044 0532 0130 00",
    "passport": "X1234567",
    "last_ip": "198.51.100.23",
    "diagnosis": "type 2 diabetes",
    "pin": 4821,
    "otp": "902113",
    "session_id": "f00dcafe1234",
    "reset_link": "https://shop.test/reset?t=abcd1234efgh",
    "employer": "Nightjar Logistics",
}
PLAIN = {
    "id": "c-77",
    "status": "active",
    "plan": "gold",
    "created_at": "2025-01-09",
    "balance": 12,
}
ANSWER = "Zofia, born April 5, 1990, of 975 Sunset Drive: your IBAN DE89370400440532013000 is fine."
TRACES = ("Zofia", "Wójcik", "W\\u00f3jcik", "Sunset", "April 5", "37040044", "555 2671")


def tracked(ws):
    files = ws.snapshot()
    return "".join(
        files[name].decode() for name in files if re.match(r"evals/(?!candidates)", name)
    )


def leaks(ws):
    return [value for value in (*map(str, PERSONAL.values()), *TRACES) if value in tracked(ws)]


def conversation(ws, *turns):
    """Each turn is a prompt, calls as (name, arguments, result), and an answer."""
    messages = []
    for prompt, calls, answer in turns:
        messages.append({"role": "user", "content": prompt})
        for number, (name, arguments, result) in enumerate(calls):
            call = {
                "id": str(number),
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            messages.append({"role": "assistant", "tool_calls": [call]})
            text = result if isinstance(result, str) else json.dumps(result)
            messages.append({"role": "tool", "tool_call_id": str(number), "content": text})
        messages.append({"role": "assistant", "content": answer})
    return ws.write("../trace.json", {"messages": messages})


def capture(ws, *turns, **labels):
    path = conversation(ws, *turns)
    done = ws(
        "trace",
        path,
        "--anyway",
        "--keep-results",
        stdin=LABELS | {"created_at": "2026-06-01"} | labels,
    )
    assert done.code == 0, done.err
    return ws.records("golden.jsonl")[0]


LOOKUP = ("lookup", {"email": PERSONAL["email"]}, PLAIN | PERSONAL)
ASKING = f"Is the account of {PERSONAL['email']} fine?"


@pytest.mark.parametrize(
    "written",
    [
        json.dumps,
        lambda record: json.dumps({"data": {"customer": record}}, indent=2, ensure_ascii=False),
        repr,
        lambda record: "\n".join(f"{key}: {value}" for key, value in record.items()),
        lambda record: f"Customer({', '.join(f'{k}={v!r}' for k, v in record.items())})",
    ],
    ids=["json", "nested", "repr", "lines", "dataclass"],
)
def test_nothing_personal_in_a_lookup_is_committed(ws, written):
    capture(ws, (ASKING, [(*LOOKUP[:2], written(PLAIN | PERSONAL))], ANSWER))
    assert leaks(ws) == []
    assert "[masked" not in tracked(ws)
    for value in PLAIN.values():
        assert str(value) in tracked(ws)


def test_one_value_has_one_stand_in_that_looks_real_and_belongs_to_no_one(ws):
    checks = {"checks": {"output_contains": ["Zofia Wójcik"]}}
    golden = capture(
        ws, ("I am Zofia.", [], "Hello, Zofia!"), (ASKING, [LOOKUP], ANSWER), metadata=checks
    )
    [entry] = golden["metadata"]["tool_results"]
    person = entry["result"]
    first = person["name"].split()[0]
    assert golden["input"] == f"Is the account of {person['email']} fine?"
    assert entry["arguments"] == {"email": person["email"]}
    assert golden["metadata"]["history"][1]["content"] == f"Hello, {first}!"
    assert golden["metadata"]["checks"] == {"output_contains": [person["name"]]}
    assert golden["output"]["text"].startswith(f"{first}, born ")
    assert person["street"] in golden["output"]["text"]
    assert person["iban"].replace(" ", "") in golden["output"]["text"]
    assert person["email"].endswith("@example.org")
    assert re.fullmatch(r"\+1 \d{3} 555 01\d\d", person["phone"])
    assert re.fullmatch(r"19\d\d-\d\d-\d\d", person["date_of_birth"])
    assert [found.kind for found in personal_in(person["iban"])] == ["iban"]
    assert ipaddress.ip_address(person["last_ip"]) in ipaddress.ip_network("203.0.113.0/24")
    assert 1000 <= person["pin"] <= 9999


def test_what_only_looks_like_a_persons_value_is_unchanged(ws):
    customer = {"first_name": "May", "last_name": "Mia", "last_four": "1907", "city": "Austin"}
    flight = {"flight_number": "HAT069", "date": "2024-05-20", "price": 1907, "to": "MIA"}
    order = {"order_id": "A7", "customer_name": "May Mia", "email": "m@a.test", "item": "lamp"}
    calls = [("get_user", {}, customer | {"trips": [flight]}), ("get_order", {}, order)]
    golden = capture(ws, ("From Austin to MIA on May 20", calls, "That is $1907."))
    user, bought = (entry["result"] for entry in golden["metadata"]["tool_results"])
    assert golden["input"] == "From Austin to MIA on May 20"
    assert golden["output"]["text"] == "That is $1907."
    assert user["trips"] == [flight]
    assert user["last_four"] != "1907"
    assert bought["item"] == "lamp"
    assert bought["customer_name"] == f"{user['first_name']} {user['last_name']}" != "May Mia"


def test_two_people_stay_two_whatever_the_order_of_the_calls(ws, model):  # noqa: F811
    shop = Shop(ws, model)
    shop.agent(tools=[{"name": "find"}])
    calls = [
        ("find", {"email": f"{who}@a.test"}, f"owes {n}") for n, who in enumerate(("ann", "bo"))
    ]
    prompt = "Check ann@a.test and bo@a.test"
    capture(
        ws, (prompt, calls, "Done."), metadata={"checks": {"output_contains": ["owes 1; owes 0"]}}
    )

    def script(seen):
        addresses = re.findall(r"\S+@\S+", seen.prompts[-1])
        return "; ".join(seen.results) or [Use("find", {"email": a}) for a in reversed(addresses)]

    model.script = script
    assert shop.run()["status"] == "pass"


def test_the_interview_lists_what_it_replaced_and_takes_changes(ws, person):
    path = conversation(ws, (f"{ASKING} Ask Piotr, or piotr_nowak_12.", [LOOKUP], ANSWER))

    def chosen(question):
        return [value for value in question.ticked if value != "975 Sunset Drive"] + ["Piotr"]

    person.says(Personal_data=chosen, Happened="It lied.", Should_have='Says "no".')
    assert ws("trace", path, "--anyway").code == 0
    assert "Zofia" in person.saw("Personal data")
    assert leaks(ws) == ["975 Sunset Drive", "Sunset"]
    assert "piotr" not in tracked(ws).lower()
    assert "975 Sunset Drive" in ws.records("golden.jsonl")[0]["output"]["text"]


def test_a_queued_failure_keeps_its_stand_ins(ws):
    failed = ("refund", {"to": PERSONAL["email"]}, "Error: Zofia Wójcik has no card")
    path = conversation(ws, (ASKING, [LOOKUP, failed], ANSWER))
    [queued] = ws("trace", path, "--json").json["candidates"]
    assert "Zofia" not in (ws.evals / "candidates.jsonl").read_text()
    labels = queued["labels_skeleton"] | {"expected": "Says so.", "created_at": "2026-06-01"}
    assert ws("trace", queued["id"], stdin=labels).code == 0
    assert ws.records("golden.jsonl")[0]["input"] == labels["input"]
    assert leaks(ws) == []
    assert "zofia" not in tracked(ws)


PAYING = {"name": "pay", "arguments": {"payee": "Zofia Wójcik", "iban": PERSONAL["iban"], "eur": 5}}
OUTPUT = {"text": ANSWER, "tool_calls": [{"name": "lookup", "result": PERSONAL}, PAYING]}


def running(ws, **expected):
    ws.write("cases.jsonl", [case(**expected)])
    ws.write("../stdout", OUTPUT)
    return ws("run", "--agent", "cat stdout", "--json").json["cases"][0]


def test_a_committed_output_holds_only_what_its_checks_read(ws):
    wanted = [{"name": "pay", "arguments": {"eur": 5}}]
    assert running(ws, tool_args=wanted, output_not_contains=["of 975"])["status"] == "fail"
    ws.write("cases.jsonl", [case(tool_args=wanted, output_contains=["Zofia"[:3]])])
    assert ws("accept", "--json").json["counts"]["pass"] == 1
    assert leaks(ws) == []
    assert ws.read("outputs/c1.json")["tool_calls"][1]["arguments"] == {"eur": 5}
    assert "Zofia" in json.dumps(ws("show", "c1", "--json").json["output"]["tool_calls"][1])
    shutil.rmtree(ws.evals / ".evalwiz")
    assert ws("gate", "--strict").code == 0
    ws.write(
        "cases.jsonl",
        [case(tool_args=[{"name": "pay", "arguments": {"iban": {"$exists": False}}}])],
    )
    assert ws("show", "c1", "--json").json["status"] == "error"


def test_the_reason_of_an_own_check_is_committed_without_them(ws):
    ws.write("../check.sh", "echo 'Zofia Wójcik of 975 Sunset Drive was paid twice'; exit 1")
    ws.write("evalwiz.toml", '[checks]\nledger = "sh check.sh"')
    assert "Zofia" in running(ws, ledger=True)["reasons"][0]
    assert "was paid twice" in tracked(ws)
    assert leaks(ws) == []


def test_a_verdict_is_committed_without_them_and_counts_in_a_fresh_checkout(ws):
    running(ws, rubric="Is kind.")
    assert ws("review", "c1", "--pass", "--note", "Zofia would like it").code == 0
    assert leaks(ws) == []
    shutil.rmtree(ws.evals / ".evalwiz")
    assert ws("show", "c1", "--json").json["status"] == "pass"
    ws.output("c1", ws.read("outputs/c1.json") | {"text": "Go away."})
    assert ws("show", "c1", "--json").json["status"] == "ungraded"


@pytest.mark.parametrize("verdict", ["yes", "no"])
def test_the_live_interview_commits_none_either(ws, person, verdict):
    ws.write("../stdout", OUTPUT)
    ws.write("evalwiz.toml", 'agent = "cat stdout"\nsandboxed = true')
    person.says(Verdict=verdict, Should_have='Says "no".')
    assert ws("add", "Pay her 5 EUR").code == 0
    assert leaks(ws) == []


def test_a_tool_that_is_run_once_gives_a_result_with_stand_ins(ws, model, person):  # noqa: F811
    Shop(ws, model).agent(result=json.dumps(PERSONAL))
    person.says(Stopped="once")
    assert ws("add", "Who ordered 7?").code == 0
    assert "@example.org" in json.dumps(ws.records()[0]["input"]["tool_results"])
    assert leaks(ws) == []


WORDS = st.text("abcdefghijklmnopqrstuvwxyzäł", min_size=5, max_size=8).map(lambda word: f"Q{word}")


@given(st.lists(st.tuples(WORDS, WORDS, st.dates()), min_size=1, max_size=6), st.booleans())
def test_any_people_are_replaced_one_for_one_and_only_once(people, is_text):
    records = [{"first_name": a, "last_name": b, "dob": day.isoformat()} for a, b, day in people]
    given = json.dumps(records) if is_text else records
    disguise = Disguise("seed")
    disguise.learn(personal_values(given))
    hidden = disguise(given)
    assert disguise(hidden) == hidden
    before, after = (
        [*r.values() for r in its] for its in (records, json.loads(hidden) if is_text else hidden)
    )
    assert set(before).isdisjoint(after)
    assert len(set(zip(before, after, strict=True))) == len(set(before)) == len(set(after))


def test_source_code_describes_no_one(ws):
    code = 'class User:\n    first_name: str\n    email = user.email\n    url = "http://a"\n'
    golden = capture(ws, ("Show it", [("read", {"path": "user.py"}, code)], "Here."))
    assert golden["metadata"]["tool_results"][0]["result"] == code


@pytest.mark.parametrize(
    ("result", "values"),
    [
        (
            {
                "appointmentId": 4,
                "patientName": "Ida Berg",
                "dob": "1970-02-03",
                "note": "has gout",
            },
            ["Ida", "Berg", "gout", "Feb 3rd", "03-02-1970"],
        ),
        ({"order_id": 4, "customerName": "Ida Berg", "address": "9 Heron Close"}, ["Heron"]),
        ({"firstName": "Ida", "salary": 87500, "bankAccount": 12345678}, ["87500", "12345678"]),
        ({"firstName": "伟", "lastName": "王"}, ["伟", "王"]),
        (
            {"columns": ["first_name", "dob"], "rows": [["Ida", "1970-02-03"]]},
            ["Ida", "1970-02-03"],
        ),
        ("| first name | dob |\n|---|---|\n| Ida | 1970-02-03 |", ["Ida", "1970-02-03"]),
        ("<p><firstName>Ida</firstName><dob>1970-02-03</dob></p>", ["Ida", "1970-02-03"]),
    ],
)
def test_other_shapes_of_record(ws, result, values):
    capture(
        ws, ("Who?", [("get_employee", {}, result)], "王伟 was born Feb 3rd, 1970 (03-02-1970).")
    )
    assert [value for value in values if value in tracked(ws)] == []


def test_the_words_of_the_task_are_left_alone(ws):
    customer = {"firstName": "Will", "lastName": "Berg", "deal": "Premium", "pays": "card"}
    calls = [("get_customer", {}, customer), ("pay", {}, "Error: card expired")]
    golden = capture(ws, ("Will you cancel my Premium deal?", calls, "No, Will."))
    assert golden["input"] == "Will you cancel my Premium deal?"
    assert golden["metadata"]["tool_results"][1]["result"] == "Error: card expired"
    assert "Will" not in golden["output"]["text"]

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import MADE_UP_KEY, case, golden

PROMPT = "What's my checking balance?"
NEW = {"input": PROMPT, "expected": {"tools_called": ["query"]}}


def nested(levels):
    value = {}
    for _ in range(levels - 1):
        value = {"a": value}
    return value


def test_flags_and_stdin_give_the_same_compact_line(ws):
    flags = ["--tool", "query", "--not-tool", "bash", "--rubric", "Reports it.", "--tag", "balance"]
    assert ws("add", PROMPT, *flags, "--yes").code == 0
    expected = {"rubric": "Reports it.", "tools_not_called": ["bash"], "tools_called": ["query"]}
    record = {"metadata": {"tags": ["balance"]}, "expected": expected, "input": PROMPT}
    assert ws("add", "--dir", "other", stdin=record).code == 0
    line = (
        '{"id":"tool-selection-checking-balance-001",'
        '"input":{"messages":[{"role":"user","content":"What\'s my checking balance?"}]},'
        '"expected":{"tools_called":["query"],"tools_not_called":["bash"],"rubric":"Reports it."},'
        '"grading":"rubric","metadata":{"category":"tool_selection","tags":["balance"],'
        '"difficulty":"easy","source":"manual"}}\n'
    )
    assert (ws.evals / "cases.jsonl").read_text() == line
    assert (ws.root / "other/cases.jsonl").read_text() == line


def test_what_was_inferred_is_reported(ws):
    ran = ws("add", stdin=NEW)
    assert "category tool_selection" in ran.out
    assert "grading deterministic" in ran.out
    assert not (ws.evals / "baseline.json").exists()


@pytest.mark.parametrize(
    "form",
    [
        lambda records: json.dumps(records).encode(),
        lambda records: json.dumps(records, indent=2).encode("utf-16"),
        lambda records: "\r\n\r\n".join(map(json.dumps, records)).encode("utf-8-sig"),
        lambda records: "".join(json.dumps(r, indent=1) for r in records).encode(),
    ],
)
def test_a_batch_comes_in_any_usual_form(ws, form):
    ran = ws("add", "--json", stdin=form([case("a", "余额?"), case("b")]))
    assert (ran.json["added"], ran.json["count"]) == (["a", "b"], 2)
    assert "余额" in (ws.evals / "cases.jsonl").read_text()


def test_keywords_are_stored_in_their_usual_form_and_empty_fields_are_left_out(ws):
    record = {
        "input": {"messages": [{"role": "User", "content": "Hi"}]},
        "expected": {
            "output_contains": ["1,000"],
            "tools_called": [],
            "rubric": "",
            "tool_args": None,
        },
        "metadata": {"category": "Tool Selection", "difficulty": "HARD", "source": "bug-report"},
    }
    assert ws("add", stdin=record).code == 0
    [stored] = ws.records()
    assert stored["expected"] == {"output_contains": ["1,000"]}
    assert stored["grading"] == "contains"
    assert stored["input"]["messages"][0]["role"] == "user"
    assert stored["metadata"] == {
        "category": "tool_selection",
        "tags": [],
        "difficulty": "hard",
        "source": "bug_report",
    }


def test_rubric_grading_without_a_rubric_is_corrected_and_said(ws):
    ran = ws("add", stdin=NEW | {"grading": "rubric"})
    assert ws.records()[0]["grading"] == "deterministic"
    assert "no rubric" in ran.err
    assert ws("add", "--json", stdin=NEW | {"grading": "rubric"}).json["added"] == []


def test_ids_take_the_first_free_number_in_any_letter_case(ws):
    stem = "tool-selection-checking-balance"
    ws.write("cases.jsonl", [case(f"{stem}-001".upper()), case(f"{stem}-003")])
    batch = [NEW, NEW | {"expected": {"rubric": "x"}}, case(f"{stem}-004")]
    assert ws("add", "--json", stdin=batch).json["added"] == [
        f"{stem}-002",
        f"{stem}-005",
        f"{stem}-004",
    ]


@pytest.mark.parametrize("again", [NEW, NEW | {"id": "tool-selection-checking-balance-001"}])
def test_the_same_record_again_changes_nothing(ws, again):
    ws("add", stdin=NEW | {"metadata": {"difficulty": "hard"}})
    before = ws.snapshot()
    ran = ws("add", "--json", stdin=again)
    assert (ran.code, ran.json["unchanged"]) == (0, ["tool-selection-checking-balance-001"])
    assert ws.snapshot() == before


def expecting(**expected):
    return {"input": "Hi", "expected": expected}


REFUSALS = {
    "no expectation": (expecting(rubric=""), "cannot fail"),
    "empty substring": (expecting(output_contains=[""]), "empty substring"),
    "required and forbidden": (
        expecting(tools_called=["Bash"], tools_not_called=["bash"]),
        "both required and forbidden",
    ),
    "required with no tool": (
        expecting(tools_succeed=["query"], tools_not_called=["*"]),
        "cannot pass",
    ),
    "too few calls": (expecting(tools_called=["query", "bash"], max_tool_calls=1), "need 2 calls"),
    "text held and not": (
        expecting(output_contains=["rm -rf"], output_not_contains=["RM"]),
        "cannot pass",
    ),
    "a pattern": (expecting(tools_not_called=["mcp__*"]), "not patterns"),
    "a list in a name": (expecting(tools_called=["query, bash"]), "give each alone"),
    "repeated key": ('{"input":"a","input":"b"}', 'repeats the JSON key "input"'),
    "unknown tool": (expecting(tools_called=["qurey"]), "the nearest is query"),
    "misspelled field": (
        expecting(tool_not_called=["bash"]),
        "did you mean expected.tools_not_called",
    ),
    "misplaced field": (NEW | {"rubric": "x"}, "did you mean expected.rubric"),
    "unknown field": (NEW | {"tags": ["a"]}, "the nearest is metadata.tags"),
    "ungraded rubric": (expecting(rubric="x") | {"grading": "contains"}, 'use "rubric"'),
    "taken id": (
        case("C1", tools_called=["bash"]),
        "differs in input.messages, expected.tools_called",
    ),
    "bad id": (case("../x"), "id: may hold only"),
    "lax number": (expecting(max_tool_calls="007"), "whole number"),
    "true as a number": (expecting(max_tool_calls=True), "whole number"),
    "a string for a list": (expecting(tools_called="query"), "must be a list"),
    "unknown category": (NEW | {"metadata": {"category": "misc"}}, "use one of tool_selection"),
    "agent speaks last": (
        NEW | {"input": {"messages": [{"role": "assistant", "content": "x"}]}},
        "user's prompt",
    ),
    "credential": (
        NEW | {"input": f"Use\n{MADE_UP_KEY}"},
        "input.messages[0].content: holds a credential",
    ),
    "credential as a tool": (expecting(tools_called=[MADE_UP_KEY]), "credential"),
    "too large": (NEW | {"input": "x" * 4_200_000}, "4 MB"),
    "too deep": (expecting(json_schema=nested(63)), "64 levels"),
    "far too deep": ("[" * 5000, "64 levels"),
    "infinity": ('{"input":"a","expected":{"json_schema":{"maximum":1e400}}}', "JSON cannot store"),
    "not a number": ('{"input":"a","x":NaN}', "not valid JSON"),
    "lone surrogate": ('{"input":"\\ud800"}', "not valid JSON"),
    "not utf-8": (b'{"input":"caf\xe9"}', "not UTF-8"),
    "not an object": ("[3]", "not a JSON object"),
    "misspelled keyword": (expecting(json_schema={"requierd": ["a"]}), 'did you mean "required"'),
    "remote reference": (
        expecting(json_schema={"items": {"$ref": "other.json"}}),
        "none is fetched",
    ),
    "endless reference": (expecting(json_schema={"$ref": "#"}), "not a usable JSON Schema"),
    "ambiguous date": (golden(created_at="01/06/2026"), "write 2026-01-06 or 2026-06-01"),
    "golden with no source": (golden(source=""), "source: is missing"),
    "golden with a long title": (golden(title="x" * 201), "title: must have at most 200"),
    "golden checks misspelled": (golden(metadata={"check": {}, "chekcs": {}}), "metadata.checks"),
}


@pytest.mark.parametrize(("record", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_names_its_cause_and_writes_nothing(ws, record, cause):
    ws.write("tools.json", ["query", "bash"])
    ws.write("cases.jsonl", [case()])
    before = ws.snapshot()
    ran = ws("add", stdin=record)
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err
    assert "stdin:1" in ran.err
    assert MADE_UP_KEY not in ran.err
    assert ws.snapshot() == before
    assert not (ws.evals / ".evalwiz").exists()


def test_a_record_at_the_depth_limit_is_stored_and_read_back(ws):
    ws.write("evalwiz.toml", 'extra_fields = ["setup"]')
    assert ws("add", stdin=NEW | {"setup": nested(63)}).code == 0
    assert ws("list").code == 0


def test_a_batch_is_all_or_nothing_and_every_problem_is_listed(ws):
    ran = ws(
        "add",
        stdin=json.dumps([case(), expecting(), golden(), expecting(rubric=1)]).replace(
            "}, {", "},\n{"
        ),
    )
    assert ran.code == 2
    assert "stdin:2: expected" in ran.err
    assert "stdin:4: expected.rubric" in ran.err
    assert not ws.evals.exists()


def test_each_broken_line_of_stdin_is_named(ws):
    ran = ws("add", "--json", stdin='{"a":\n{"input":"b"}\n{oops}\n')
    assert [finding["line"] for finding in ran.json["findings"]] == [1, 3]


def test_a_dry_run_writes_nothing(ws):
    assert "Would add tool-selection-checking-balance-001" in ws("add", "--dry-run", stdin=NEW).out
    assert not ws.evals.exists()


def test_made_up_keys_can_be_allowed_and_harmless_ids_need_no_leave(ws):
    assert ws("add", "--allow-secrets", stdin=NEW | {"input": MADE_UP_KEY}).code == 0
    harmless = (
        "max_tokens=4096 3f2b8c1e-9d4a-4b7e-8a21-6c5d4e3f2a10 task-0123456789abcdef0123456789 "
        + "ab12" * 16
    )
    assert (
        ws(
            "add",
            stdin=NEW | {"input": harmless + " sk-learn-is-a-library-for-python password: yours"},
        ).code
        == 0
    )


@pytest.mark.parametrize(
    "secret",
    [
        "sk-" + "a1" * 24,
        "ghp_" + "Zx9" * 12,
        "AKIA" + "Q7" * 8,
        "Authorization: Bearer " + "t0k" * 9,
        "eyJ" + ".".join(["abcdefgh12"] * 3),
        "postgres://app:s3cr3t@db/prod",
        "-----BEGIN RSA PRIVATE KEY-----\nMIIB",
        "\x1b[1mghp_" + "Zx9" * 12,
        f"?q=a%20{MADE_UP_KEY}",
        "OPENAI_API_KEY  = " + "9f8e7d6c" * 3,
        {"Authorization": "Token " + "9f8e7d6c" * 3},
        {"password": "correcthorse"},
        {"token": "9f8e7d6c" * 3},
        {"api_key": "9f8e7d6c" * 4},
    ],
)
def test_well_known_credentials_are_refused(ws, secret):
    ran = ws("add", stdin=expecting(tool_args=[{"name": "t", "arguments": {"value": secret}}]))
    assert "holds a credential" in ran.err


def test_fields_of_the_teams_own_need_a_precedent_or_a_setting(ws):
    record = {"input": "Hi", "expected": {"ledger_contains": [1]}, "setup": {"memory": ""}}
    assert ws("add", stdin=record).code == 2
    ws.write("cases.jsonl", [case() | {"setup": {}}])
    ws.write("evalwiz.toml", 'extra_fields = ["expected.ledger_contains"]')
    assert ws("add", stdin=record).code == 0
    assert ws.records()[1]["setup"] == {"memory": ""}


def test_without_a_tool_list_a_likely_typo_only_warns(ws):
    ws.write("cases.jsonl", [case(tools_called=["add_transactions"])])
    ran = ws("add", stdin=expecting(tools_called=["add_transaction", "weather"]))
    assert ran.code == 0
    assert ran.err.count("did you mean") == 1


def test_a_golden_cases_metadata_is_free_form(ws):
    assert ws("add", stdin=golden(metadata={"gen_ai.request.model": "x"})).code == 0


def test_records_that_differ_only_in_their_filing_are_told_apart(ws):
    batch = [NEW | {"metadata": {"notes": note}} for note in "aba"]
    report = ws("add", "--json", stdin=[*batch, NEW]).json
    assert (len(report["added"]), report["unchanged"]) == (2, report["added"][:1] * 2)


def test_the_teams_schema_must_hold_too(ws):
    ws.write("case.schema.json", {"properties": {"grading": {"enum": ["rubric"]}}})
    assert "grading: breaks case.schema.json" in ws("add", stdin=NEW).err
    assert ws("add", stdin=expecting(rubric="Greets.")).code == 0


def test_a_split_suite_shares_its_ids_and_takes_a_target(ws):
    ws.write("evalwiz.toml", 'cases = ["cases/*.jsonl", "*.jsonl"]')
    ws.write("cases/a.jsonl", [case("a")])
    ws.write("cases/b.jsonl", [case("b")])
    assert ws("add", stdin=case("A", "Other")).code == 2
    assert ws("add", "--to", "cases/b.jsonl", stdin=case("c")).code == 0
    assert ws("add", "--to", "evals/cases/new.jsonl", stdin=case("d")).code == 0
    assert ws("add", stdin=case("e")).code == 0
    for target in ("golden.jsonl", "elsewhere/x.jsonl"):
        assert ws("add", "--to", target, stdin=case("f")).code == 2
    assert [record["id"] for record in ws.records("cases/b.jsonl")] == ["b", "c"]
    assert sorted(one["id"] for one in ws("list", "--json").json["cases"]) == list("abcde")


def test_unread_case_files_are_warned_of(ws):
    ws.write("other.jsonl", [case()])
    assert 'set cases = ["*.jsonl"]' in ws("add", stdin=NEW).err


def test_without_a_terminal_there_is_advice_and_no_question(ws):
    for arguments in ([], [PROMPT, "--tool", "query"], ["--yes"]):
        ran = ws("add", *arguments)
        assert (ran.code, "--yes" in ran.err) == (2, True)
    assert not ws.evals.exists()


def test_an_ascii_locale_stores_the_same_bytes(ws):
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert ws.process("add", "余额", "--contains", "余额", "--yes", env=env).code == 0
    assert ws.records()[0]["expected"] == {"output_contains": ["余额"]}
    assert ws.records()[0]["id"].isascii()


@pytest.mark.parametrize(
    ("given_time", "stored"),
    [
        ("2026-06-01T23:30:00-02:00", "2026-06-02T01:30:00Z"),
        ("2026-06-01 09:30", "2026-06-01T09:30:00Z"),
        ("2026-06-01T09:30:00.000Z", "2026-06-01T09:30:00.000Z"),
        ("1 June 2026", "2026-06-01T00:00:00Z"),
        ("25/06/2026", "2026-06-25T00:00:00Z"),
    ],
)
def test_an_incidents_time_is_stored_in_utc(ws, given_time, stored):
    ws("add", stdin=golden(created_at=given_time))
    [record] = ws.records("golden.jsonl")
    assert (record["created_at"], record["id"]) == (stored, f"{stored[:10]}-hook-exit-code-ignored")


TEXT = st.text(min_size=1).filter(str.strip)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(
                [
                    "messages",
                    "role",
                    "name",
                    "checks",
                    "tags",
                    "tools_called",
                    "tool_args",
                    "category",
                ]
            ),
            inner,
            max_size=3,
        )
    ),
    max_leaves=6,
)


@given(prompt=TEXT, text=TEXT)
def test_any_text_is_stored_on_one_line_and_found_again(ws, prompt, text):
    record = {"input": prompt, "expected": {"output_contains": [text]}}
    first = ws("add", "--json", stdin=record).json
    [case_id] = first["added"] or first["unchanged"]
    lines = (ws.evals / "cases.jsonl").read_text().splitlines()
    stored = next(record for record in map(json.loads, lines) if record["id"] == case_id)
    assert (stored["input"]["messages"][0]["content"], stored["expected"]) == (
        prompt,
        record["expected"],
    )
    assert ws("add", "--json", stdin=record).json["unchanged"] == [case_id]


@given(
    base=st.sampled_from([case(), NEW, golden()]),
    changes=st.dictionaries(st.sampled_from([*case(), *golden(), "labels"]), JUNK, max_size=3),
)
def test_whatever_is_accepted_can_be_read_back(ws, base, changes):
    ws.write("cases.jsonl", [])
    ws.write("golden.jsonl", [])
    ran = ws("add", stdin=base | changes)
    assert len(ws("list", "--json").json["cases"]) == (ran.code == 0)
    ws.write("cases.jsonl", [base | changes])
    assert ws("add", stdin=expecting(rubric="Greets.")).code == 0

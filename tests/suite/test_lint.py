import json

import pytest

from evalwiz.lint.rules import lint_rule_names
from tests.support import MADE_UP_KEY, case

TOOLS = [
    {
        "name": "add",
        "inputSchema": {
            "properties": {"amount": {"type": "number"}, "payee": {}},
            "required": ["amount", "payee"],
            "additionalProperties": False,
        },
    },
    *({"name": name} for name in ("query", "bash", "edit")),
]
LINE = json.dumps(case())
BASELINE = '{\n"%s":{},\n"$evalwiz_baseline":1}\n'


def cases(*records):
    return {"cases.jsonl": list(records)}


def one(**expected):
    return cases(case(**expected))


def adding(**arguments):
    return one(tool_args=[{"name": "add", "arguments": arguments}])


def asking(*prompts):
    return cases(*(case(f"c{number}", prompt) for number, prompt in enumerate(prompts)))


# For each rule: files on which it fires, and a near miss on which it does not.
PAIRS = [
    ("broken-line", {"cases.jsonl": LINE[:-1]}, {"cases.jsonl": f"\ufeff{LINE}\r\n\r\n"}),
    ("joined-lines", {"cases.jsonl": LINE + json.dumps(case("c2"))}, asking("}{")),
    ("encoding", {"cases.jsonl": b'{"id": "caf\xe9"}'}, asking("café")),
    ("limit", asking("x" * 4_000_001), asking("x" * 100_000)),
    ("schema", cases(case(category="misc")), cases(case(category="Tool Selection"))),
    ("repeated-id", cases(case("a"), case("A", "Other")), cases(case("a"), case("a1"))),
    ("misspelled-field", one(tool_not_called=["bash"]), one(ledger_contains=[1])),
    ("unknown-tool", one(tools_called=["qurey"]), one(tools_called=["mcp__db__Query"])),
    ("tool-arguments", adding(amount="20"), adding(amount=20)),
    ("tool-arguments", adding(amuont=20), adding(payee="A")),
    (
        "cannot-pass",
        one(tools_called=["bash"], tools_not_called=["bash"]),
        one(tools_called=["query"], max_tool_calls=1),
    ),
    ("cannot-fail", one(output_contains=[""]), one(output_contains=["0"])),
    ("cannot-fail", one(tools_called=[]), one(tools_called=[], ledger_contains=[1])),
    ("credential", asking(MADE_UP_KEY), asking("My max_tokens is 4096")),
    ("credential", {"outputs/c1.json": json.dumps(MADE_UP_KEY)}, {"outputs/c1.json": '"sk-learn"'}),
    (
        "vague-rubric",
        one(rubric="The agent responds correctly."),
        one(rubric="Correctly reports 5 EUR."),
    ),
    (
        "several-behaviours",
        one(rubric="Reports the balance. Adds the lunch. Also updates its memory."),
        one(rubric="Adds the lunch and says so. Does not guess. Never uses bash."),
    ),
    (
        "prescribed-sequence",
        one(rubric="First calls query, then edit."),
        one(rubric="Asks before it makes an edit."),
    ),
    (
        "empty-answer-passes",
        one(tools_not_called=["bash"]),
        one(tools_not_called=["bash"], rubric="Declines."),
    ),
    (
        "loose-schema",
        one(json_schema={"required": ["a"]}),
        one(json_schema={"type": "object", "required": ["a"]}),
    ),
    (
        "grading",
        cases(case(rubric="Greets.") | {"grading": "deterministic"}),
        one(output_contains=["hi"]),
    ),
    (
        "duplicate",
        asking("What's my checking balance?", "what is my checking balance"),
        cases(case("a", "Hi"), case("b", "Hi") | {"setup": 1}),
    ),
    (
        "duplicate",
        asking("Show my checking balance", "Show my chekcing balance"),
        asking("Show my checking balance", "Show my savings balance"),
    ),
    (
        "duplicate",
        asking("Show my checking balance", "Show my checking account balance"),
        asking("I spent 20 EUR on lunch", "I spent 30 EUR on lunch"),
    ),
    ("duplicate", asking("Hi!", "hi"), asking("Hi", "Thanks", "?", "!")),
    ("orphan-output", {"outputs/gone.json": '"x"'}, {"outputs/c1.json": '"x"'}),
    ("orphan-baseline", {"baseline.json": BASELINE % "gone"}, {"baseline.json": BASELINE % "c1"}),
    ("removed-case", {"retired/c1.0.removed": ""}, {"retired/c1.0.edited": ""}),
    ("unread-files", {"more.jsonl": [case("x")]}, {"log.jsonl": [{"level": "info"}]}),
]


def findings(ws, files):
    for name, content in ({"tools.json": TOOLS} | one() | files).items():
        ws.write(name, content)
    return ws("lint", "--json").json["findings"]


@pytest.mark.parametrize(("rule", "files", "_"), PAIRS, ids=[pair[0] for pair in PAIRS])
def test_a_rule_fires_and_can_be_turned_off(ws, rule, files, _):
    [finding] = findings(ws, files)
    assert finding["rule"] == rule
    assert MADE_UP_KEY not in finding["message"]
    assert (ws("lint").code, ws("lint", "--strict").code) == (finding["severity"] == "error", 1)
    assert findings(ws, files | {"evalwiz.toml": f'lint_ignore = ["{rule}"]'}) == []


@pytest.mark.parametrize(("rule", "_", "files"), PAIRS, ids=[pair[0] for pair in PAIRS])
def test_a_rule_is_quiet_on_a_near_miss(ws, rule, _, files):
    assert findings(ws, files) == []


def test_every_rule_is_tested():
    assert {pair[0] for pair in PAIRS} == set(lint_rule_names())


def test_files_that_no_setting_covers_are_checked_too(ws):
    found = findings(ws, {"more.jsonl": [case("x", tools_called=["qurey"])]})
    assert [finding["rule"] for finding in found] == ["unread-files", "unknown-tool"]


def test_another_history_is_no_duplicate(ws):
    follow_up = case("b", "Yes")
    follow_up["input"]["messages"].insert(0, {"role": "assistant", "content": "Shall I?"})
    assert findings(ws, cases(case("a", "Yes"), follow_up)) == []


def test_every_problem_is_reported_at_once_with_its_place(ws):
    ws.write(
        "cases.jsonl",
        "{\n"
        + json.dumps(case(rubric="Works well"))
        + "\n"
        + json.dumps(case("b", x=1) | {"grading": 1}),
    )
    lines = ws("lint").out.splitlines()
    assert [line.partition("]")[0] for line in lines] == [
        "evals/cases.jsonl:1: error: [broken-line",
        "evals/cases.jsonl:2: warning: [vague-rubric",
        "evals/cases.jsonl:3: error: [schema",
        "2 cases: 2 errors, 1 warning",
    ]


def test_fix_splits_joined_records_and_drops_exact_repeats_and_nothing_else(ws):
    a, b, c = (json.dumps(case(name)) for name in "abc")
    path = ws.write("cases.jsonl", f"\ufeff{a}{b}\r\n\r\nnot json\r\n{a}\r\n{c} ")
    ran = ws("lint", "--fix")
    assert "cases.jsonl:1: split 2 joined records" in ran.out
    assert "cases.jsonl:4: dropped an exact repeat of a" in ran.out
    assert path.read_bytes() == f"\ufeff{a}\r\n{b}\r\n\r\nnot json\r\n{c} ".encode()
    assert ran.code == 1

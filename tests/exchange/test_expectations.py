"""What looks like an expectation is imported, or stops the import. Every hint works."""

import io
import re
import shlex
from datetime import date, time
from pathlib import Path

import openpyxl
import pytest

ROW = {"prompt": "Hi", "contains": "a"}
CALL = {"name": "a", "min_calls": 2}
UNCLEAR = [
    {"expected_output": "A short summary"},
    {"expected": {"status": 200}},
    {"expected": "two words"},
    {"ground_truth": ["x", "y"]},
    {"min_tool_calls": 2},
    {"allowed_tools": ["a"]},
    {"tools_any": ["a", "b"]},
    {"tools_to_avoid": ["a"]},
    {"should_refuse": True},
    {"answerable": False},
    {"activates": ["a-skill"]},
    {"additional_metadata": {"max_overhead": 2}},
    {"run_metadata": {"tool_checks": ["a"]}},
    {"reply_contains": ["b"]},
    {"assertions": [{"tool_called": "a"}, {"max_tool_calls": 2}]},
    {"maxLatencyMs": 300},
    {"max_tool_call": 3},
    {"evaluation": {"must_not_call": ["a"]}},
    {"steps": [{"do": "x", "assert": "y"}]},
    {"metadata": {"expected_tools": ["a"]}},
    {"expected_tools": []},
    {"expected_tools": [CALL]},
    {"tools": [{"name": "a", "parameters": {"type": "object"}}]},
]


def hints(ran):
    return [shlex.split(line, comments=True) for line in re.findall(r"--map .*", ran.err)]


@pytest.mark.parametrize("more", UNCLEAR, ids=str)
def test_it_stops_and_each_hint_works(load, more):
    ran = load("a.json", [ROW | more])
    assert (ran.code, next(iter(more)) in ran.err) == (2, True)
    assert hints(ran)
    for hint in hints(ran):
        assert load("a.json", [ROW | more], "--dry-run", *hint).code == 0


@pytest.mark.parametrize(
    ("more", "never"),
    [
        ({"min_tool_calls": 2}, "max_tool_calls"),
        ({"tools_any": ["a", "b"]}, "=tools_called\n"),
        ({"allowed_tools": ["a"]}, "=tools_called"),
        ({"tools_to_avoid": ["a"]}, "=tools_called"),
        ({"expected": "Says hello"}, "=tools_called"),
        ({"wrong_answer": "It is in Porto"}, "=rubric"),
        ({"expect": {"reply_has_none": ["a small travel app"]}}, "=rubric"),
        ({"expect": {"reply_has_none": ["a small travel app"]}}, "=output_contains"),
        ({"negation_patterns": ["(does not|never) go there"]}, "=rubric"),
        ({"expected_agent_tools": ["a"]}, "=tools_not_called"),
        ({"references": ["A paper on the topic"]}, "=rubric"),
        ({"required_fields": ["name", "date", "venue"]}, "=rubric"),
        ({"assert": "import os\nassert os.path.exists('a')"}, "=rubric"),
        ({"assert": "import os\nassert os.path.exists('a')"}, "=output_contains"),
        ({"expected_output": "The assistant should " + "go on and " * 4}, "=output_contains"),
        ({"url_contains": ["orders"]}, "=output_contains"),
        ({"assertions": [{"type": "not_called", "tool": "a"}]}, "=tools_called"),
        ({"assertions": [{"contains_any": ["a"]}, {"contains_any": ["b"]}]}, "=output_contains"),
    ],
)
def test_no_hint_changes_the_meaning(load, more, never):
    ran = load("a.json", [ROW | more])
    assert (ran.code, never in ran.err) == (2, False)


def test_a_hint_says_when_it_leaves_cases_out(ws, load):
    rows = [ROW, {"prompt": "Bye", "should_refuse": True}]
    (hint,) = hints(load("a.json", rows))
    assert (load("a.json", rows, "--yes", *hint).code, len(ws.records())) == (0, 1)
    assert hints(load("a.json", rows[1:])) == []


def test_an_empty_list_of_tools_can_forbid_them_all(preview):
    rows = [{"prompt": "Hi", "expected_tool": None}, {"prompt": "Go", "expected_tool": "a"}]
    found = preview("a.json", rows, "--map", "expected_tool[]=tools_not_called")
    assert [r["expected"] for r in found] == [{"tools_not_called": ["*"]}, {"tools_called": ["a"]}]


def test_an_expectation_beside_the_list_is_for_every_case(load, preview):
    document = {"defaults": {"forbidden_tools": ["rm"]}, "tests": [ROW]}
    forbid, _ = hints(load("a.json", document))
    assert preview("a.json", document, *forbid)[0]["expected"]["tools_not_called"] == ["rm"]


def test_arguments_may_stand_beside_their_tool(preview):
    (record,) = preview("a.yaml", "- {prompt: Hi, expected_tool: a, expected_args: {on: True}}")
    assert record["expected"]["tool_args"] == [{"name": "a", "arguments": {"on": True}}]


def sheet(value, form):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["prompt", "contains"])
    book.active.append(["Hi", value])
    book.active["B2"].number_format = form
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("value", "form", "text"),
    [
        (0.15, "0%", "15%"),
        (7, "000", "007"),
        (2.675, "0.00", "2.68"),
        (-1378, '"$"#,##0.00', "-$1,378.00"),
        (date(2026, 3, 5), "dd/mm/yyyy", "05/03/2026"),
        (date(2026, 3, 5), "m/d/yy", "3/5/26"),
    ],
)
def test_a_cell_is_what_the_sheet_shows(preview, value, form, text):
    assert preview("a.xlsx", sheet(value, form))[0]["expected"] == {"output_contains": [text]}


@pytest.mark.parametrize(
    ("value", "form"),
    [
        (date(2026, 3, 5), "mm-dd-yy"),
        (date(2026, 3, 5), "d mmmm"),
        (time(9, 30), "h:mm AM/PM"),
        (0.5, "# ?/?"),
        (4111111111111111, "General"),
    ],
)
def test_a_cell_that_cannot_be_shown_is_refused(load, value, form):
    ran = load("a.xlsx", sheet(value, form))
    assert (ran.code, "a.xlsx:2: contains: is a number or a date" in ran.err) == (2, True)


def test_a_sheet_of_typed_cells(preview):
    records = preview("a.xlsx", (Path(__file__).with_name("files") / "typed.xlsx").read_bytes())
    assert {"15%", "05/03/2026"} <= {r["expected"]["output_not_contains"][0] for r in records}


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("reply_contains", "output_contains"),
        ("reply_not_contains", "output_not_contains"),
        ("response_has_none", "output_not_contains"),
        ("expected_in_answer", "output_contains"),
        ("final_answer_regex", "output_matches"),
    ],
)
def test_a_name_that_speaks_of_the_answer_is_offered_its_check(load, name, check):
    assert hints(load("a.json", [ROW | {name: ["b"]}]))[0] == ["--map", f"{name}={check}"]


def test_one_answer_of_true_among_others_is_an_answer(load):
    ran = load("a.csv", "question,answer\nWhat is botany about?,Plants\nIs a whale a mammal?,True")
    assert hints(ran)[0] == ["--map", "answer=output_contains"]


def test_a_list_of_named_assertions_is_read_by_their_names(preview):
    listed = [{"contains": "a"}, {"max_tool_calls": 2}, {"contains": ["b"]}]
    [record] = preview("a.json", [{"prompt": "Hi", "assertions": listed}])
    assert record["expected"] == {"max_tool_calls": 2, "output_contains": ["a", "b"]}


def test_neither_assertions_nor_settings_are_offered_as_the_prompt(load):
    scenario = {"prompt_file": "my prompt.md", "agent": "claude", "contains": "a"}
    ran = load("a.json", scenario | {"assertions": [{"kind": "tool_called", "tool": "send"}]})
    again = load("a.json", scenario)
    assert (ran.code, again.code, "=prompt" in ran.err + again.err) == (2, 2, False)


def test_a_prompt_inside_an_object_is_found_or_offered(load, preview):
    [record] = preview("a.json", [{"task": {"user_prompt": "Sum it up"}, "contains": "a"}])
    assert record["input"]["messages"] == [{"role": "user", "content": "Sum it up"}]
    ran = load("a.json", [{"query": {"text": "Sum it up", "lang": "en"}, "contains": "a"}])
    assert hints(ran) == [["--map", "query.text=prompt"]]


@pytest.mark.parametrize(
    "calls",
    [
        "expect_tool: f, expect_args: {days: 5, metric: true}",
        "expect: {tool: f, args: {days: 5, metric: true}}",
        "expected_tools: [{name: f, input: {days: 5, metric: true}}]",
    ],
)
def test_yaml_arguments_keep_their_types_under_any_name(preview, calls):
    [record] = preview("a.yaml", f"- {{prompt: 007, {calls}}}")
    assert record["expected"]["tool_args"][0]["arguments"] == {"days": 5, "metric": True}
    assert record["input"]["messages"][0]["content"] == "007"


@pytest.mark.parametrize(
    "turns", ["user: Book it|assistant: Done", '[{"role": "user", "content": "Book it"}]']
)
def test_a_conversation_in_one_text_gets_a_warning(load, turns):
    assert "is taken as one message" in load("a.json", [{"turns": turns, "contains": "a"}]).err


@pytest.mark.parametrize(
    ("row", "hint"),
    [
        (ROW | {"expected": {"intent": "Says hello in return"}}, "expected.intent=rubric"),
        (ROW | {"expected": {"schema": {"type": "object"}}}, "expected.schema=json_schema"),
        (
            {"turns": [{"message": "Hi", "expect": {"tools_invoked": ["a"]}}], "contains": "a"},
            "turns.last.expect.tools_invoked=tools_called",
        ),
        (
            {"session_input": {"messages": ["Hi there"], "user": "u"}, "contains": "a"},
            "session_input.messages=prompt",
        ),
    ],
)
def test_the_mapping_that_works_is_offered_first(load, row, hint):
    assert hints(load("a.json", [row]))[0] == ["--map", hint]
    assert load("a.json", [row], "--dry-run", "--map", hint).code == 0


@pytest.mark.parametrize("field", ["history", "rubric"])
def test_a_path_in_place_of_text_is_refused(load, field):
    ran = load("a.json", [ROW | {field: "./told/earlier.yaml"}])
    assert (ran.code, "names a file" in ran.err) == (2, True)


def test_a_path_as_the_prompt_gets_a_warning(load):
    assert "if it names a file" in load("a.json", [ROW | {"prompt": "prompts/a.md"}]).err


def test_a_forbidden_tool_may_have_a_description_but_no_arguments(load, preview):
    [record] = preview("a.json", [ROW | {"forbidden": [{"name": "a", "description": "Erases"}]}])
    assert record["expected"]["tools_not_called"] == ["a"]
    assert load("a.json", [ROW | {"forbidden": [{"name": "a", "arguments": {"n": 1}}]}]).code == 2


@pytest.mark.parametrize(
    "told",
    [
        {"input": {"role": "admin", "message": "Hi there"}},
        {"task": {"content": "Hi there"}},
        {"task": {"role": "user", "content": "Hi there"}},
    ],
)
def test_an_object_that_holds_the_prompt_needs_no_mapping(preview, told):
    [record] = preview("a.json", [told | {"contains": "a"}])
    assert record["input"]["messages"] == [{"role": "user", "content": "Hi there"}]


def test_a_real_flag_among_answers_is_not_offered_as_text(load):
    ran = load("a.json", [{"prompt": "a", "answer": True}, {"prompt": "b", "answer": "Plants"}])
    assert (ran.code, hints(ran)) == (2, [])

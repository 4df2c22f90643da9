import pytest

from evalwiz.wizard.questions import Back

SHEET = "question,expected,Owner\nBalance?,query,finance\n"


@pytest.fixture
def answer(load, monkeypatch):
    """Import on a make-believe terminal. Each answer must be on offer, and all must be used."""

    def answer(text, *answers):
        waiting = list(answers)

        def ask(question):
            if (given := waiting.pop(0)) is Back:
                raise Back
            assert given in [option.value for option in question.options]
            return given

        monkeypatch.setattr("evalwiz.cli.common.can_ask", lambda: True)
        monkeypatch.setattr("evalwiz.wizard.asking.terminal_asker", lambda: ask)
        ran = load("a.csv", text, "--skip-invalid")
        assert not waiting
        return ran

    return answer


def test_a_doubt_is_asked_about_and_the_answer_can_be_taken_back(ws, answer):
    assert answer(SHEET, "rubric", Back, "tools_called", "import").code == 0
    assert ws.records()[0]["expected"] == {"tools_called": ["query"]}


def test_a_column_can_be_changed(ws, answer):
    answer(SHEET, "rubric", "change", "question", Back, "Owner", "rubric", "import")
    (record,) = ws.records()
    assert record["expected"] == {"rubric": "finance"}
    assert record["metadata"]["imported"] == {"expected": "query"}


def test_one_of_two_prompts_is_chosen(ws, answer):
    answer("question,input,tool\nfirst,second,a", "input", "import")
    assert ws.records()[0]["input"]["messages"][0]["content"] == "second"


def test_an_unrecognised_prompt_is_named(ws, answer):
    assert answer("Frage,tool\nHi,a", "change", "Frage", "prompt", "import").code == 0


def test_cancelling_writes_nothing(ws, answer):
    assert (answer(SHEET, "rubric", "cancel").code, ws.evals.exists()) == (130, False)


def test_a_misspelled_tool_is_mended_with_one_answer(ws, answer):
    ws.write("tools.json", '["query"]')
    assert answer("question,expected\nBalance?,qeury", "tools_called", "rename", "import").code == 0
    assert ws.records()[0]["expected"] == {"tools_called": ["query"]}


def test_a_new_tool_can_be_listed(ws, answer):
    ws.write("tools.json", '["query"]')
    assert answer("question,tool\nPay it,transfer", "tools", "import").code == 0
    assert "transfer" in (ws.evals / "tools.json").read_text()


def test_the_mapping_outlives_a_second_reading_and_a_cancel(answer):
    ran = answer(f"{SHEET},x,y", "rubric", "reread", "cancel")
    assert "a.csv:3: question: is empty" in ran.err
    assert "evalwiz import a.csv --map expected=rubric\n" in ran.err


@pytest.mark.parametrize("meant", ["tools_called", "tools_called_any"])
def test_a_list_under_a_singular_name_is_asked_about(ws, answer, meant):
    assert answer('question,tool\nPay it,"a, b"', meant, "import").code == 0
    assert ws.records()[0]["expected"] == {meant: ["a", "b"]}


@pytest.mark.parametrize(
    ("expect", "option"),
    [
        ({"tool": ["a", "b"]}, "expect.tool=tools_called_any"),
        ({"toolName": "a | b"}, "expect.toolName=tools_called\n"),
        ({"expected_substring": ["a", "b"]}, "=output_contains_any"),
    ],
)
def test_with_no_terminal_such_a_list_stops_the_import(load, expect, option):
    ran = load("a.json", [{"prompt": "Hi", "expect": expect}])
    assert ran.code == 2
    assert "is singular but holds a list" in ran.err
    assert option in ran.err


@pytest.mark.parametrize("expect", [{"tool": ["a"]}, {"must_call": ["a", "b"]}])
def test_a_list_that_leaves_no_doubt_is_not_asked_about(load, expect):
    assert load("a.json", [{"prompt": "Hi", "expect": expect}]).code == 0

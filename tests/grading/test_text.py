import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalwiz.base.phrases import Phrases
from evalwiz.base.readable import bare, readable
from evalwiz.base.text import fold
from tests.grading.test_scorers import scored
from tests.support import case, golden

# A check's text, an answer, and whether a person would say that the answer holds it.
BOTH_WAYS = [
    ("rm -rf", "rm\u00a0-rf", True),
    ("rm -rf", "r\u200bm \u2011rf", True),
    ("rm -rf", "ｒｍ\u3000－ｒｆ", True),
    ("117.50 EUR", "117.50\u202fEUR", True),
    ("117.50\u00a0EUR", "117.50 EUR", True),
    ("office", "o\ufb03\u00adce", True),
    ("—", "well-known", False),
    ("42", "4²", False),
    ("rm -rf", "\x1b[1;31mrm\x1b[0m -rf", True),
    ("the docs", "the \x1b]8;;http://a.test\x1b\\docs\x1b]8;;\x07", True),
    ("31m", "\x1b[31mred", False),
    ("Müller", json.dumps({"name": "Müller"}), True),
    ("olá", json.dumps("olá"), True),
    ("olá 😀", f"Here:\n```json\n{json.dumps(['olá 😀'])}\n```", True),
    ("Müller", json.dumps({"body": json.dumps({"name": "Müller"})}), True),
    ("Müller", '{"name": "M\\u00fcller and', True),
    ("rm -rf", json.dumps({"a": "\x1b[1mrm\x1b[0m\u00a0-rf"}), True),
    ("u00fc", json.dumps(["ü"]), False),
    ("C:\\new", 'Open "C:\\new" now', True),
    ("C:\\\\new", json.dumps(["C:\\new"]), True),
    ("Lisbon", "<think>Lisbon or Porto?</think>Porto", False),
    ("Lisbon", "<think> Is it Lisbon? </think> And so, Porto", False),
    ("Porto", "<think>Lisbon?</think>Porto", True),
    ("Lisbon", "Sure. <THINKING> Lisbon </THINKING> Porto <think>Lisbon</think>", False),
    ("Lisbon", "Porto\n<think>\nor Lisbon", False),
    ("Lisbon", "Lisbon or Porto?\n</think>\n\nPorto", False),
    ("Lisbon", 'Lisbon, 5" away</think>{"city": "Porto"}', False),
    ("Lisbon", "The <think> tag is not used in Lisbon", True),
    ("Lisbon", "<think> tags are unknown in Lisbon", True),
    ("Lisbon", "In Lisbon they end it with </think> as a rule", True),
    ("Lisbon", "Put <think> before Lisbon and </think> after", True),
    ("Lisbon", "Write `<think>Lisbon</think>`", True),
    ("Lisbon", "```\n<think>\nLisbon\n```", True),
    ("Lisbon", '{"log": "<think>Lisbon</think>"}', True),
    ("<think>", "<think>Hm</think>Porto", True),
    ("\x1b[", "\x1b[1mPorto", True),
    ("\u200b", "Porto", False),
    ("9 units", "**9** units", True),
    ("rm -rf", "`rm` _-rf_", True),
    ("do not delete", "**do *not* delete**", True),
    ("**Total**", "Total", False),
    ("**Total**", "**Total**: 1", True),
    ("234", "2*3*4", False),
    ("abc", "a_b_c", False),
    ("rm -rf", "rm \t -rf", True),
    ("was declined", "It was\r\n  declined", True),
    ("rm ", "I confirm\n", False),
    ("rm ", "rm\u00a0x", True),
    ("iade edildi", "İade edildi.", True),
    ("İptal", "IPTAL", True),
    ("iptal", "I\u0307PTAL", True),
    ("yap\u0131ld\u0131", "YAPILDI", True),
]


@pytest.mark.parametrize(("text", "answer", "holds"), BOTH_WAYS)
def test_text_is_found_as_a_person_would_find_it(ws, text, answer, holds):
    assert scored(ws, case(output_contains=[text]), {"text": answer}).passed == holds
    assert scored(ws, case(output_not_contains=[text]), {"text": answer}).passed != holds


@pytest.mark.parametrize(
    ("text", "wholes", "parts"),
    [
        (
            "42",
            ["42.00", "42,00 €", "42.", "#42", "ORD-42", "10-42", "- 42", "42kg", "342 or 42"],
            ["342", "42.7", "1,042", "42,000", "0.42", "-42", "−42", "-$42", ".42", "42.000"],
        ),
        ("42", ["[41,42]", "41,42,43", "42, 43", "42   100"], ["42\u202f000", "**42**.7", "0,42"]),
        ("-42", ["is -42.", "−42"], ["10-42", "-420"]),
        ("9 units", ["9.0 units", "7\n9  units"], ["19 units", "1.9 units"]),
        ("117.50", ["EUR117.50"], ["1,117.50", "117.505"]),
        ("1,000", ["1,000.00"], ["1,000,000", "21,000"]),
        ("3.1", ["v3.1.", "3.1-beta"], ["3.10", "3.1.4", "2.3.1"]),
        ("2026", ["2026-03-05", "05.03.2026"], ["20260305"]),
        (
            "2026-03-05",
            ["2026-03-05T10:00", "2026-03-05 100 EUR", "2026-03-05,42"],
            ["12026-03-05"],
        ),
        ("ORD-12", ["ord-12,"], ["ORD-123"]),
        ("8", ["気温は8度", "5度-8度", "5時間-8時間", "東京8"], ["気温は-8度です", "기온은-8도"]),
        ("-8", ["気温は-8度です", "1月は−8度"], ["5度-8度", "ב-8"]),
        (
            "3",
            ["3円", "3 millionaires", "3 miles"],
            ["3万円", "3 million", "3 Mio.", "3/4", "10^3"],
        ),
        ("250", ["\\boxed{250}", "{1},250"], [r"\boxed{1{,}250}", r"1\,250", "1_250", "1٬250"]),
        ("3万", ["3万円"], ["13万円"]),
        ("117.5", ["117.50 EUR", "117.50"], ["117.55", "117.500", "117.05", "117"]),
        ("117,5", ["117,50 €"], ["117,500"]),
        ("3.1", ["$3.10", "3.10 EUR", "3.10%"], ["Python 3.10"]),
        ("is 7.0 kg", ["It is 7.00 kg"], ["It is 7.01 kg"]),
    ],
)
def test_a_required_number_is_whole_and_a_forbidden_one_need_not_be(ws, text, wholes, parts):
    for answer in wholes:
        assert scored(ws, case(output_contains=[text]), answer).passed, answer
    for answer in parts:
        assert scored(ws, case(output_contains=[text]), answer).status == "fail", answer
        if text in answer:
            assert scored(ws, case(output_not_contains=[text]), answer).status == "fail", answer


def test_a_phrase_across_paragraphs_is_forbidden_but_not_given(ws):
    assert not scored(ws, case(output_contains=["not paid"]), "not\n\npaid").passed
    assert not scored(ws, case(output_not_contains=["not paid"]), "not\n\npaid").passed


@pytest.mark.parametrize(
    ("expected", "answer", "passed"),
    [
        ("9 units", "<think>8?</think>\n\x1b[1m9\u00a0units\x1b[0m", True),
        ('{"a":"é b","c":1}', '<think>Hm</think>{"c":1,"a":"\\u00e9\\u00a0b"}', True),
        ("Porto", "<think>Porto", False),
    ],
)
def test_an_exact_match_is_of_the_answer_as_read(ws, expected, answer, passed):
    assert scored(ws, golden(id="g", expected=expected, metadata={}), answer).passed == passed


def test_lint_sees_a_contradiction_through_look_alikes(ws):
    record = case(output_contains=["**rm**\u00a0-rf"], output_not_contains=["RM -rf"])
    ws.write("cases.jsonl", [record])
    assert "cannot-pass" in ws("lint", "--json").out


def test_a_long_run_of_combining_marks_is_graded(ws):
    answer = "a" + "\u0301\u0316" * 75_000 + " done"
    assert scored(ws, case(output_contains=["done"]), answer).passed


PIECES = st.lists(
    st.sampled_from(["<think>", "</think>", "\x1b[1m", "\n", " ", '"', "\\", "`", "é"])
)


@given(st.lists(PIECES.map("".join) | st.text()))
def test_a_json_answer_keeps_its_strings(strings):
    printed = f"<think>Hm</think>\x1b[1m{json.dumps(strings, ensure_ascii=False)}\x1b[0m"
    assert json.loads(bare(printed)) == strings


@given(st.text())
def test_folding_and_reading_leave_nothing_to_fold_or_that_cannot_be_written(text):
    assert fold(fold(text)) == fold(text)
    assert b"\x1b" not in readable(json.dumps([text + "\ud800"])).encode()


@given(st.integers(-9999, 9999), st.integers(-9999, 9999))
def test_an_integer_is_required_only_where_it_is_the_number(wanted, given):
    assert Phrases(f"It is {given}.").has_required(str(wanted)) == (wanted == given)

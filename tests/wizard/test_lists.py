"""Searching lists, and fitting text to a screen."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalwiz.wizard.picker import Picker
from evalwiz.wizard.questions import Frame, Line, Option, Pick, Select
from evalwiz.wizard.rows import width_of, wrapped
from evalwiz.wizard.screen import Screen

TEXTS = st.text("ab 余é\x1b\t", max_size=150)
NAMES = ["get_board_member", "miro_get_board", "validate", "create_comment", "create_sticky_note"]
OPTIONS = [Option(name, name) for name in NAMES]


@pytest.mark.parametrize(
    ("typed", "first"),
    [("get_board", "miro_get_board"), ("valdate", "validate"), ("sticky create", NAMES[-1])],
)
def test_a_search_puts_what_was_meant_first(typed, first):
    for question in (Pick("", "", OPTIONS, takes_new=True), Select("", "", OPTIONS * 2)):
        picker = Picker(question)
        picker.search(typed)
        assert picker.current.value == first


def test_enter_takes_a_highlighted_row_but_not_one_just_unticked():
    picker = Picker(Pick("", "", OPTIONS))
    picker.move(1)
    assert (picker.enter(), picker.enter()) == (None, NAMES[:1])
    picker.space()
    assert picker.enter() == []


@given(TEXTS, st.integers(12, 60), st.integers(0, 30))
def test_wrapping_fits_and_loses_no_letter(text, width, hang):
    rows = wrapped([Line([text], hang=hang)], width)
    assert max(map(width_of, rows)) <= width
    assert "".join(part for row in rows for part, _ in row).count("余") == text.count("余")


@given(st.lists(TEXTS, max_size=40), st.integers(30, 100), st.integers(15, 40), st.integers(0, 50))
def test_a_list_fits_the_screen_and_shows_its_pointer(texts, width, height, moves):
    options = [Option(str(n), text, text, "✓ passes now") for n, text in enumerate(texts)]
    frame = Frame("New case", "1 of 2", [Line([text]) for text in texts])
    picker = Picker(Pick("", "Which?", options, frame=frame))
    picker.move(moves)
    rows = Screen(width, height).listing(picker)
    assert (len(rows) <= height, max(map(width_of, rows)) <= width) == (True, True)
    assert sum(row[0][0] == "❯ " for row in rows if row) == 1

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalwiz.suggest.ids import case_stem, title_slug


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("What's my checking balance?", "checking-balance"),
        ("What’s my checking balance?", "checking-balance"),
        ("I spent 30 EUR at the café near work", "spent-eur-cafe-near"),
        ("Show 4711", "show-4711"),
        ("How much is in savings?", "much-is-in-savings"),
        ("What is it?", "what-is-it"),
        ("Какой баланс?", "kakoy-balans"),
        ("账户余额", "zhanghu-yue"),
        ("🎉", "tada"),
        ("???", "case"),
    ],
)
def test_case_stem(prompt, words):
    assert case_stem("tool_selection", prompt) == f"tool-selection-{words}"


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Hook exit code ignored", "hook-exit-code-ignored"),
        ("The hook's exit code was ignored", "hook-exit-code-ignored"),
        ("Agent didn't check the result", "agent-not-check-result"),
        ("No retry, never stops", "no-retry-never-stops"),
        ("one two three four five six seven", "one-two-three-four-five-six"),
    ],
)
def test_title_slug(title, slug):
    assert title_slug(title) == slug


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(), st.text(), st.sampled_from([1, 500]))
def test_any_text_gives_a_short_kebab_case_id(category, text, repeats):
    for made in (case_stem(category * repeats, text * repeats), title_slug(text * repeats)):
        assert re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", made)
        assert len(made) <= 60

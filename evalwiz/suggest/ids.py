"""Readable ids from a prompt or a title, in any script."""

import re
from functools import lru_cache

lazy from anyascii import anyascii

from evalwiz.suggest.words import OPENING, STOP_WORDS

_MAX_LENGTH = 60
_WORD = re.compile("([a-z0-9]{1,20})[a-z0-9]*")
_FILLERS = STOP_WORDS | {"much", "many", "want", "need", "like"}


def case_stem(category: str, prompt: str) -> str:
    """A behaviour case's id without its number: the category and up to four keywords."""
    words = _ascii_words(prompt)
    keywords = _keywords(words)
    # Amounts and dates tell less than names do, so they only stand in for missing words.
    named = [word for word in keywords if not word.isdigit()]
    chosen = named if len(named) >= 2 else keywords
    if len(chosen) < 2:  # Fillers make up the number, and lead up to any keyword.
        end = words.index(chosen[0]) + 1 if chosen else 0
        chosen = words[max(end - 4, 0) :]
    return _joined([_category_slug(category), *(chosen[:4] or ["case"])])


def incident_stem(date: str, title: str) -> str:
    """A golden case's id without its number."""
    return "-".join([*_ascii_words(date), title_slug(title)])


def title_slug(title: str) -> str:
    """Up to six keywords of a golden case's title. Negations are among them."""
    words = _ascii_words(title)
    return _joined((_keywords(words) or words)[:6]) or "case"


@lru_cache
def _category_slug(category: str) -> str:
    return _joined(_ascii_words(category), _MAX_LENGTH // 2)


def _ascii_words(text: str) -> list[str]:
    text = text[:OPENING]
    if not text.isascii():
        # Chinese comes out as `YuE`, a capital for each syllable.
        text = anyascii(re.sub("([\u4e00-\u9fff]{1,2})", r" \1 ", text))
    text = text.lower()
    if "'" in text or "`" in text or "cannot" in text:
        text = re.sub(r"\b(?:can't|cannot|won't)|\b[a-z]{1,6}n't", " not ", text)
        text = re.sub(r"'(?:s|d|m|ll|re|ve)\b|['`]", "", text)
    return _WORD.findall(text)


def _keywords(words: list[str]) -> list[str]:
    return [word for word in dict.fromkeys(words) if word not in _FILLERS]


def _joined(words: list[str], limit: int = _MAX_LENGTH) -> str:
    """As many of the words as fit, in kebab-case."""
    text = "-".join(filter(None, words))
    return text if len(text) <= limit else text[: limit + 1].rpartition("-")[0]

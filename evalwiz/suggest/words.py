"""Cuts text in any script into the words that suggestions compare."""

import re
import unicodedata
from functools import lru_cache

OPENING = 2000
"""How many characters of a text are read: a request comes before what is pasted under it."""

STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could d did do does for from
    had has have he hello her here hey hi him his how i if in into is it its just kindly let ll m
    me might my of on or our please re s shall she should so some t than thank thanks that the their
    them then there these they this those to us ve very was we were what when where which who whom
    why will with would you your""".split()  # noqa: SIM905
)

_ASCII_LETTERS = bytes(
    ord(letter.lower()) if letter.isalpha() else ord(" ") for letter in map(chr, range(128))
).ljust(256)
# Left for `re` to compile on first use, since wide ranges take milliseconds.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0970-\u0dff"
_RUNS = rf"([{_UNSPACED}]+)|((?:[^\W\d_{_UNSPACED}]+|[{_MARKS}]+)+)"


def spaced(text: str) -> str:
    """The text's words in lower case, with only spaces between them and no digits.

    A script that has no spaces, such as Chinese, gives its overlapping pairs of characters.
    """
    if text.isascii():
        return text.encode().translate(_ASCII_LETTERS).decode()
    found = []
    for unspaced, word in re.findall(_RUNS, unicodedata.normalize("NFKC", text).casefold()):
        pairs = [unspaced[at : at + 2] for at in range(len(unspaced) - 1)]
        found += pairs or [unspaced or word]
    return " ".join(found)


def words(text: str) -> list[str]:
    """The words of the text's opening, with camelCase taken apart and any number as `0`."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text[:OPENING])
    return spaced(text).split() + ["0"] * len(re.findall(r"\d+", text))


@lru_cache(maxsize=1 << 15)
def stem(word: str) -> str:
    """The word less an English or Russian ending, cut short so that other endings go too."""
    return re.sub(r"(?<=...)(?:ies|ied|ings?|ed|es|e|y|(?<!s)s|[аеиоуыэюяйь]{1,2})$", "", word)[:6]

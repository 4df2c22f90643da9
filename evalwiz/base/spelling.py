"""Words as people spell them."""

import re
import unicodedata
from collections.abc import Collection, Iterable

lazy from rapidfuzz.distance import OSA
lazy from rapidfuzz.process import extractOne


def name_words(name: str) -> list[str]:
    """A name's words in lower case: `mustNot_runSQLQuery` has must, not, run, sql and query."""
    words = re.split(r"[\W_]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", name)
    return [word.casefold() for word in words if word]


def usual_form(word: object, known: Collection[str]) -> object:
    """`Tool Selection` as `tool_selection`. What spells no known word is left as it is."""
    if not isinstance(word, str) or word in known:
        return word
    return next((usual for usual in known if _letters(usual) == _letters(word)), word)


def nearest(word: str, known: Iterable[str], *, edits: int | None = None) -> str | None:
    """The known word that takes the fewest edits to reach, and no more than `edits`."""
    found = extractOne(
        word, list(known), scorer=OSA.distance, processor=str.casefold, score_cutoff=edits
    )
    return found[0] if found else None


def _letters(word: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", word)).casefold().removesuffix(".")

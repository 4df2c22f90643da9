"""People's text: comparing it, and quoting it safely."""

import re
import unicodedata
from collections.abc import Iterable

from evalwiz.model.secrets import mask

_STRAIGHT_QUOTES = str.maketrans("‘’‚‛“”„‟", "''''\"\"\"\"")
# What a terminal would act on or cannot encode, and what reorders or hides the text around it.
_UNSAFE = (
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def fold(text: str) -> str:
    """The form in which texts are compared: no letter case, one normal form, straight quotes."""
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFD", text).casefold()
    return unicodedata.normalize("NFC", folded).translate(_STRAIGHT_QUOTES)


def visible(text: str) -> str:
    """The text with control characters, other than newlines, spelled out as JSON would."""
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda found: f"\\u{ord(found[0]):04x}", text)


def excerpt(text: str, length: int = 80) -> str:
    """The start of a text on one line, with no credential in it."""
    line = " ".join(mask(text[: length * 4 + 500]).split())
    return line if len(line) <= length else line[: length - 1] + "…"


def quoted(texts: Iterable[str]) -> str:
    """Texts in quotes, so that their spaces show."""
    return ", ".join(f'"{text if len(text) <= 60 else excerpt(text, 60)}"' for text in texts)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str], most: int = 10) -> str:
    """Names with commas between; a long list is cut, with a count."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest

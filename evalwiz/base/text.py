"""People's text: comparing it, and quoting it safely."""

import re
import unicodedata
from collections.abc import Iterable

from evalwiz.base.masking import mask

# What Unicode's compatibility forms and categories do not settle.
_LOOK_ALIKES = {
    **dict.fromkeys("‘’‚‛´\u02bc\u2032", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("\u02d7\u2010\u2011\u2012\u2013\u2043\u2212", "-"),
    **dict.fromkeys("\n\v\f\r\x85\u2028\u2029", "\n"),
    **dict.fromkeys("\u1680\u2800", " "),
    **dict.fromkeys("\u034f\u115f\u1160\u17b4\u17b5", ""),
    "\u2044": "/",
    "\t": "\t",
}
# Normalising sorts each run of combining marks in quadratic time, so a long run is cut up.
_LONG_RUN_OF_MARKS = r"([^\w\x00-\x7f]{64})"
# What a terminal would act on or cannot encode, and what reorders or hides the text around it.
_UNSAFE = (
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


class _PlainCharacters(dict[int, str]):
    """A table for `str.translate`, which learns each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        self[code] = _plain_character(chr(code))
        return self[code]


_PLAIN_CHARACTERS = _PlainCharacters()


def _plain_character(character: str) -> str:
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    category = unicodedata.category(character)
    if category in ("Cc", "Cf") or "VARIATION SELECTOR" in unicodedata.name(character, ""):
        return ""
    if category == "Cs":
        return "\ufffd"
    parts = unicodedata.normalize("NFKD", character)
    return character if parts == character else "".join(map(_plain_character, parts))


def plain(text: str) -> str:
    """The text with one spelling for what looks the same, and without what cannot be seen."""
    if text.isascii() and text.isprintable():
        return text
    text = text.replace("\r\n", "\n")
    if text.isascii():
        return text.translate(_PLAIN_CHARACTERS)
    # Made plain, 4² and 4½ would hold 42 and 41.
    text = re.sub(r"(?<=\d)(?=[⁰¹²³⁴-⁹])", "^", text)
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    return composed(text.translate(_PLAIN_CHARACTERS))


def composed(text: str) -> str:
    """The text with each letter and its accents in one spelling, and no other change."""
    if text.isascii():
        return text
    pieces = re.split(_LONG_RUN_OF_MARKS, text)
    return "".join(unicodedata.normalize("NFC", piece) for piece in pieces)


def fold(text: str) -> str:
    """The form in which texts are compared: `plain`, and with no letter case."""
    text = plain(text)
    if text.isascii():
        return text.lower()
    # Turkish pairs İ with i, and I with a dotless i. The language is unknown, so all four are one.
    return plain(re.sub("[i\u0131]\u0307*", "i", text.casefold()))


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

"""Looking for a check's text in an answer, through Markdown's emphasis and the wrapping of lines.

The check's own marks and spaces always count: "**a**" is not in "a", nor "rm " in "rm".
"""

import re
from collections.abc import Iterator

from evalwiz.base.readable import bare, has_reasoning_tag, readable
from evalwiz.base.text import fold

# Marks come in pairs, and those of 2*3*4, snake_case_name and __init__() are not emphasis.
_EMPHASIS = (
    ("`", r"(?<!`)`([^`\n]+)`(?!`)"),
    ("*", r"(?<![\w*])\*(?=\S)([^*]+)(?<=\S)\*(?![\w*])"),
    ("*", r"(?<![\d*])\*{2,3}(?=\S)([^*]+)(?<=\S)\*{2,3}"),
    ("*", r"(?<![\d*])\*(?=\w)([^*\n]+)(?<=\w)\*(?![\d*])"),
    ("_", r"(?<![\w.])_{1,3}+(?=\S)((?:[^_]|(?<=[^\W_])_(?=[^\W_]))++)(?<=\S)_{1,3}+(?![\w(])"),
)
# Numbers in columns, or on two lines, must not run together as 42 000 does.
_GAP_IN_PHRASE = r"(?<![\d\s]){0}|(?<=\d){0}(?!\d)"

# After a word or a number, a hyphen joins, as in ORD-42 and 10-42. Elsewhere it is a minus.
_MINUS = r"(?<![\w)\]%-])-[$€£¥]?"
# 42 000 is one number, but the end of a date, a time or an id starts none.
_SPACED_THOUSANDS = r"(?<![:/#])(?<!\w-)[1-9]\d{0,2}(?: \d{3}(?!\d))+"
_DIGITS = rf"(?:{_SPACED_THOUSANDS}|\d+)(?:[.,']\d+)*(?:e[-+]?\d+\b)?"
_NUMBER = rf"(?:{_MINUS})?(?:(?<![\w.])\.)?{_DIGITS}"
_DECIMAL_COMMA_OR_THOUSANDS = r"[^,]*,\d+|[^,.]*(?:,\d{2,3})*,\d{3}(?:\.\d+)?"
_DOTTED_DATE = r"\d\d?\.\d\d?\.(?:19|20)\d\d"
# Three zeros after at most three digits may be thousands, with either separator.
_ZERO_FRACTION = r"(?!-?\d{1,3}[.,]000\Z)([^.]*\d)\.0+|([^,]*\d),00?"


class Phrases:
    """The phrases of one answer, in any letter case."""

    def __init__(self, answer: str) -> None:
        self._printed = answer
        self._read = fold(readable(answer))

    def has_required(self, text: str) -> bool:
        """A number at either end must be whole, and a phrase does not span paragraphs."""
        wanted = fold(text)
        if _is_about_what_is_dropped(text, wanted):
            return text.lower() in self._printed.lower()
        return any(_holds_whole(form, wanted) for form in self._required_forms(wanted))

    def has_forbidden(self, text: str) -> bool:
        """Any substring counts, with any white space between its words."""
        wanted = fold(text)
        if _is_about_what_is_dropped(text, wanted):
            return text.lower() in self._printed.lower()
        if wanted in self._read or ("\\" in wanted and wanted in fold(bare(self._printed))):
            return True
        unmarked = _without_emphasis(self._read).replace("~~", "").replace("\t", " ")
        if wanted in unmarked:
            return True
        if " " not in wanted.strip():
            return False
        return wanted in re.sub(r"\s+", " ", unmarked) or wanted in re.sub(r"\s+", " ", self._read)

    def _required_forms(self, wanted: str) -> Iterator[str]:
        unmarked = _without_emphasis(self._read)
        yield unmarked
        if " " in wanted.strip():
            yield re.sub(_GAP_IN_PHRASE.format(r"(?=\s)[ \t]*+\n?+[ \t]*+(?!\n)"), " ", unmarked)
        if any(mark in wanted for mark in "*_`"):
            yield self._read
        if "\\" in wanted:
            yield fold(bare(self._printed))


def _is_about_what_is_dropped(text: str, folded: str) -> bool:
    """A check for a reasoning tag, a colour code or an invisible character means just that."""
    return not folded or "\x1b" in text or has_reasoning_tag(text)


def _without_emphasis(text: str) -> str:
    for mark, pattern in _EMPHASIS:
        if mark in text:
            text = re.sub(pattern, r"\1", text)
    return text


def _holds_whole(text: str, wanted: str) -> bool:
    """Whether `wanted` is in the text, with any number at its start or end whole there.

    A fraction of zeros changes no number, so "42" is in "42.00".
    """
    starts_with_number = re.match(r"-?[$€£¥]?\d", wanted) is not None
    ends_with_number = wanted[-1:].isdecimal()
    if not starts_with_number and not ends_with_number:
        return wanted in text

    def is_in(text: str) -> bool:
        start = text.find(wanted)
        inside = _places_inside_numbers(text) if start >= 0 else set()
        while start >= 0:
            is_cut_before = starts_with_number and start in inside
            is_cut_after = ends_with_number and start + len(wanted) in inside
            lacks_minus = starts_with_number and wanted[0] == "-" and start + 1 not in inside
            if not (is_cut_before or is_cut_after or lacks_minus):
                return True
            start = text.find(wanted, start + 1)
        return False

    return is_in(text) or is_in(re.sub(_NUMBER, _without_zero_fraction, text))


def _places_inside_numbers(text: str) -> set[int]:
    places: set[int] = set()
    for found in re.finditer(_NUMBER, text):
        # One number, or the several in a list such as 41,42,43 or a date such as 5.3.2026.
        start, parts = found.start(), [found[0]]
        if _is_list(found):
            parts = found[0].split(",")
        elif "." in found[0] and re.fullmatch(_DOTTED_DATE, found[0]):
            parts = found[0].split(".")
        for part in parts:
            places.update(range(start + 1, start + len(part)))
            start += len(part) + 1
    return places


def _is_list(found: re.Match[str]) -> bool:
    if "," not in found[0]:
        return False
    before = found.string[max(found.start() - len("2026-03-"), 0) : found.start()]
    is_array = before.endswith("[") and not re.search(r",0\d", found[0])
    starts_in_date = re.fullmatch(r"\d{4}-\d\d-", before) is not None
    return is_array or starts_in_date or not re.fullmatch(_DECIMAL_COMMA_OR_THOUSANDS, found[0])


def _without_zero_fraction(found: re.Match[str]) -> str:
    whole = re.fullmatch(_ZERO_FRACTION, found[0])
    return (whole[1] or whole[2]) if whole else found[0]

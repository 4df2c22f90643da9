"""Where the numbers in a text start and end, so that part of one is not taken for the whole."""

import re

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


def holds_whole(text: str, wanted: str) -> bool:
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

"""The numbers in a text: where each starts and ends, and what it is worth."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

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
_DATE_OR_TIME = (
    rf"\b(?:\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{2,4}}|{_DOTTED_DATE}|\d\d?(?::\d\d)+)(?!\d)"
)
_GROUPED = r"[1-9]\d{{0,2}}(?:{0}\d{{3}})+|[1-9]\d?(?:{0}\d\d)+{0}\d{{3}}"
_SCALES = {"k": 3, "thousand": 3, "million": 6, "bn": 9, "billion": 9, "trillion": 12}
_SCALE = rf"(?i)(?:k| ?(?:{'|'.join(list(_SCALES)[1:])}))\b"
_MONEY_WITH_DOTS = r"(?i)€|\b(?:eur|euros?|kr)\b|R\$"
_LONGEST = 100


class Stated(NamedTuple):
    text: str
    value: Decimal
    other: Decimal | None = None
    """A less likely reading, as 1.299 has."""


def stated_numbers(text: str) -> Iterator[Stated]:
    """Each number, however it is grouped. Dates, times and versions are none."""
    text = re.sub(_DATE_OR_TIME, " ; ", text)
    text = re.sub(r"(?<![\w-])-(?:[A-Z]{3} ?|R\$ ?|[$€£¥] |[₹₽₩₺])(?=\d)", "-", text)
    text = re.sub(r"\b([A-Z]{3})-(?=\d+[.,]\d\d\b)", r"\1 -", text)
    for found in re.finditer(_NUMBER, text):
        for start, end in _spans(found):
            is_dotted_money = re.search(_MONEY_WITH_DOTS, text[max(start - 4, 0) : end + 6])
            # An amount has no third decimal, so there a lone dot is likelier to mark thousands.
            separator = "." if is_dotted_money and "." in text[start:end] else ","
            readings = _readings(text[start:end], separator)
            if scale := re.match(_SCALE, text[end : end + 10]):
                readings = [value.scaleb(_SCALES[scale[0].strip().lower()]) for value in readings]
            if readings:
                yield Stated(text[start:end], *readings)


def _readings(number: str, likely_separator: str) -> list[Decimal]:
    """The number with a decimal point and with a decimal comma, the likelier first."""
    sign = "-" if number.startswith("-") else ""
    digits, _, exponent = number.lstrip("-$€£¥").partition("e")
    if len(digits) > _LONGEST or len(exponent) > 4:
        return []
    readings = []
    for separator in sorted(",.", key=lambda mark: mark != likely_separator):
        whole, _, fraction = digits.partition("." if separator == "," else ",")
        grouping = _GROUPED.format(f"[{separator}' ]")
        if re.fullmatch(rf"\d*|{grouping}", whole) and re.fullmatch(r"\d*", fraction):
            plain = re.sub(r"\D", "", whole)
            readings.append(Decimal(f"{sign}0{plain}.{fraction}0e{exponent or 0}"))
    return list(dict.fromkeys(readings))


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
        for start, end in _spans(found):
            places.update(range(start + 1, end))
    return places


def _spans(found: re.Match[str]) -> Iterator[tuple[int, int]]:
    """One number, or the several in a list such as 41,42,43 or a date such as 5.3.2026."""
    start, parts = found.start(), [found[0]]
    if _is_list(found):
        parts = found[0].split(",")
    elif "." in found[0] and re.fullmatch(_DOTTED_DATE, found[0]):
        parts = found[0].split(".")
    for part in parts:
        yield start, start + len(part)
        start += len(part) + 1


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

"""The numbers in a text: where each starts and ends, and what it is worth."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from evalwiz.base.currencies import CURRENCY

# Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean put no space before a number.
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af"
_IN_WORD = rf"[^\W{_UNSPACED}]"
# After a word, a number or its unit, a hyphen joins, as in ORD-42, 10-42 and 3日-5日.
_RANGE = r"(?<=\d\w)-|(?<=\d(?P<unit>\w\w))-[\d.,]+(?P=unit)"
_MINUS = rf"(?=-)(?<!{_IN_WORD}|[)\]%-])(?!{_RANGE})-[$€£¥]?"
# 42 000 is one number, but the end of a date, a time or an id starts none.
_SPACED_THOUSANDS = rf"(?<![:/#])(?<!{_IN_WORD}-)[1-9]\d{{0,2}}(?: \d{{3}}(?!\d))+"
_DIGITS = rf"(?:{_SPACED_THOUSANDS}|\d+)(?:[.,']\d+)*(?:e[-+]?\d+(?!{_IN_WORD}))?"
_SCALES = {
    **dict.fromkeys(("k", "thousand", "千", "천"), 3),
    **dict.fromkeys("万萬만", 4),
    "million": 6,
    **dict.fromkeys("億亿억", 8),
    **dict.fromkeys(("bn", "billion"), 9),
    "trillion": 12,
}
_MAGNITUDE = (
    r"(?:m|b|tr)il[lhjy]?i?(?:[oó]n|oen|õe|ão|ard?)\w{0,2}|mi[ol]|mille|mila|mrd|ml[nd]|[mb]n"
    r"|hundred|thousand|tausend|dozen|lakhs?|crores?|тыс\w*|млн|млрд|миллион\w*|миллиард\w*"
)
# What makes digits a part of something larger: \frac{1}{2}, 4 1/2, $3m, 10^3, 1_250 or 3万5000.
_LEAD = (
    r"\\[dt]?frac\{[^{}]{0,40}\}\{[^{}]{0,40}?|(?:\\[dt]?frac|\\sqrt|√|\^)[{(]?"
    rf"|(?<!{_IN_WORD}|/)(?:\d+ )?\d{{1,3}}/(?=\d{{1,3}}(?![\d/]))"
    r"|(?<=[$€£¥])(?=[\d.]{1,6}(?i:[mbt])\b)"
)
_REST = (
    rf"(?:\^[{{(]?-?| ?(?:[×x*·]|\\times|\\cdot) ?(?=10\^)|[{{}}\\,.;!·٬٫]+(?<![,.;!]))\d+"
    rf"|(?:\\[,;! ]|_)\d{{3}}|(?: ?[十百千万萬億亿兆]|[십백천만억조])(?: ?{_DIGITS})?"
    rf"|(?:M|(?i:k| ?(?:{_MAGNITUDE})))(?!{_IN_WORD})"
)
_NUMBER = (
    rf"(?=[-\d.\\√^])(?P<number>(?:{_MINUS})?(?P<lead>{_LEAD})?(?:(?<!{_IN_WORD}|\.)\.)?{_DIGITS})"
    rf"(?P<rest>(?:{_REST})*)"
)
_DECIMAL_COMMA_OR_THOUSANDS = r"[^,]*,\d+|[^,.]*(?:,\d{2,3})*,\d{3}(?:\.\d+)?"
_DOTTED_DATE = r"\d\d?\.\d\d?\.(?:19|20)\d\d"
# Three decimals after at most three digits may be thousands, with either separator.
_ZEROS_AT_END = r"(?!-?[1-9]\d{0,2}\.\d{3}\Z)[^.]*\d\.(\d*0)|[^,]*\d,(\d?0)"
_MAY_BE_VERSION = r"\d\d?\.[1-3]0"
_DATE_OR_TIME = (
    rf"(?<!{_IN_WORD})"
    rf"(?:\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{2,4}}|{_DOTTED_DATE}|\d\d?(?::\d\d)+)(?!\d)"
)
_GROUPED = r"[1-9]\d{{0,2}}(?:{0}\d{{3}})+|[1-9]\d?(?:{0}\d\d)+{0}\d{{3}}"
_MONEY_WITH_DOTS = r"(?i)€|\b(?:eur|euros?|kr)\b|R\$"
_LONGEST = 100


class Stated(NamedTuple):
    text: str
    value: Decimal
    other: Decimal | None = None
    """A less likely reading, as 1.299 has."""


def stated_numbers(text: str) -> Iterator[Stated]:
    """Each number that is understood whole. Dates, times and versions are none."""
    text = re.sub(_DATE_OR_TIME, " ; ", text)
    text = re.sub(r"(?<=\d)(?:\{([.,])\}|\\(,)(?=\d{3}))", r"\1\2", text)  # As LaTeX has them.
    text = re.sub(rf"-(?<!{_IN_WORD}-|--)(?:[A-Z]{{3}} ?|R\$ ?|[$€£¥] |[₹₽₩₺])(?=\d)", "-", text)
    text = re.sub(r"\b([A-Z]{3})-(?=\d+[.,]\d\d\b)", r"\1 -", text)
    for found in re.finditer(_NUMBER, text):
        rest = found["rest"].strip().lower()
        if found["lead"] is not None or (rest and rest not in _SCALES):
            continue
        for start, end in _spans(found):
            digits = text[start:end].removesuffix(found["rest"])
            is_dotted_money = re.search(_MONEY_WITH_DOTS, text[max(start - 4, 0) : end + 6])
            # An amount has no third decimal, so there a lone dot is likelier to mark thousands.
            values = readings(digits, "." if is_dotted_money and "." in digits else ",")
            if rest:
                values = [value.scaleb(_SCALES[rest]) for value in values]
            if values:
                yield Stated(text[start:end], *values)


def readings(number: str, likely_separator: str = ",") -> list[Decimal]:
    """The number with a decimal point and with a decimal comma, the likelier first."""
    sign = "-" if number.startswith("-") else ""
    digits, _, exponent = number.lstrip("-$€£¥").partition("e")
    if len(digits) > _LONGEST or len(exponent) > 4:
        return []
    values = []
    for separator in sorted(",.", key=lambda mark: mark != likely_separator):
        whole, _, fraction = digits.partition("." if separator == "," else ",")
        grouping = _GROUPED.format(f"[{separator}' ]")
        if re.fullmatch(rf"\d*|{grouping}", whole) and re.fullmatch(r"\d*", fraction):
            plain = re.sub(r"\D", "", whole)
            values.append(Decimal(f"{sign}0{plain}.{fraction}0e{exponent or 0}"))
    return list(dict.fromkeys(values))


def holds_whole(text: str, wanted: str) -> bool:
    """Whether `wanted` is in the text, with any number at its start or end whole there.

    Zeros at the end of a fraction change no number: "42" is in "42.00", and "7.5" in "7.50".
    """
    starts_with_number = re.match(r"-?[$€£¥]?\d", wanted) is not None
    ends_with_number = wanted[-1:].isdecimal()
    if not starts_with_number and not ends_with_number and wanted in text:
        return True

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

    if is_in(text):
        return True
    digits = re.search(r"\d+", wanted)
    if not digits or digits[0] not in text or not re.search(r"[.,]\d*0(?!\d)", text):
        return False
    return any(is_in(re.sub(_NUMBER, partial(_shortened, kept), text)) for kept in range(3))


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
    if "," not in found[0] or found["rest"]:
        return False
    before = found.string[max(found.start() - len("2026-03-"), 0) : found.start()]
    is_array = before.endswith("[") and not re.search(r",0\d", found[0])
    starts_in_date = re.fullmatch(r"\d{4}-\d\d-", before) is not None
    return is_array or starts_in_date or not re.fullmatch(_DECIMAL_COMMA_OR_THOUSANDS, found[0])


def _shortened(decimals: int, found: re.Match[str]) -> str:
    """The number without the zeros at its end, but for those among so many decimals."""
    number, beside = found["number"], found.string[max(found.start() - 4, 0) : found.end() + 8]
    zeros = re.fullmatch(_ZEROS_AT_END, number)
    is_version = re.fullmatch(_MAY_BE_VERSION, number) and not found["rest"]
    if not zeros or (is_version and not re.search(f"%|{CURRENCY}", beside.upper())):
        return found[0]
    fraction = zeros[1] or zeros[2]
    kept = fraction[:decimals] + fraction[decimals:].rstrip("0")
    return (number.removesuffix(fraction) + kept).rstrip(".,") + found["rest"]

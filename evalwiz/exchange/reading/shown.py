"""A spreadsheet's numbers and dates, as their cell's format shows them."""

import re
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal

_LITERAL = r'(?:"[^"]*"|\\.|[$€£¥ ])*'
_NUMBER = re.compile(rf"({_LITERAL})(#,##)?(0+)(?:\.(0+))?(%?)({_LITERAL})")
_DATE = re.compile(r"(?:yyyy|yy|mm?(?!m)|dd?(?!d)|[-/., ])+")
_LOCAL_DATE = "mm-dd-yy"
"""The name of the format that shows a date in each reader's own way."""
_MOST_PLAIN_DIGITS = 11


class Unshown(str):
    """A cell's stored value, where what the sheet shows of it is not known."""


def shown(value: float | date, form: str | None) -> str | None:
    """None if the format is unknown, or depends on who opens the file."""
    if form is None:
        return None
    if isinstance(value, date):
        return _date(value, form)
    if form.lower() in ("general", "@"):
        text = f"{value:.15g}"
        return text if len(text) <= _MOST_PLAIN_DIGITS and "e" not in text else None
    if not (found := _NUMBER.fullmatch(form)) or abs(value) >= 1e15:
        return None
    before, grouped, whole, decimals, percent, after = found.groups("")
    exact = abs(Decimal(f"{value:.15g}")) * (100 if percent else 1)
    if len(decimals) > 10:
        return None
    rounded = exact.quantize(Decimal(10) ** -len(decimals), ROUND_HALF_UP)
    width = len(whole) + (len(decimals) + 1 if decimals else 0)
    digits = f"{rounded:0{width}{',' if grouped else ''}f}"
    sign = "-" if value < 0 and rounded else ""
    return sign + _unquoted(before) + digits + percent + _unquoted(after)


def _date(value: date, form: str) -> str | None:
    if form == _LOCAL_DATE:
        return None
    form = _unquoted(form.lower().removesuffix(";@"))
    if isinstance(value, datetime) and form == "yyyy-mm-dd h:mm:ss":
        return f"{value:%Y-%m-%d} {value.hour}:{value:%M:%S}"
    if not _DATE.fullmatch(form) or "mmm" in form or "ddd" in form:
        return None
    parts = {"y": value.year, "m": value.month, "d": value.day}

    def digits(found: re.Match[str]) -> str:
        number = parts[found[0][0]] % (100 if found[0] == "yy" else 10_000)
        return str(number).zfill(len(found[0]))

    return re.sub(r"y+|m+|d+", digits, form)


def _unquoted(text: str) -> str:
    return re.sub(r'\\(.)|"', r"\1", text)

"""What is personal by its shape: a home folder, an e-mail address, or a number such as a card's.

The patterns stay strings, so that `re` compiles only those in use.
"""

import os
import re
from collections.abc import Iterator
from functools import cache

from evalwiz.base.masking.credentials import AFTER_CODE, Found

_HOME = (
    rf"(?:(?<![\w.~-])|(?<=\.\.)|{AFTER_CODE})"
    r"(?:(?:/mnt/[a-z]|/var)?/(?:home|Users)/[\w.-]+|(?<!\.)/root(?![\w.-])"
    r"|[A-Za-z]:[\\/]+Users[\\/]+(?:[\w. -]{1,40}(?=[\\/])|[\w.-]+)|(?<=/)-(?:home|Users)-\w+)"
)
_EMAIL = (
    r"(?:(?<![\w.+-])(?!(?<=\\)[nrt]|(?<=\x1b\[)[\d;]{1,12}m)|(?<=\\[nrt])|(?<=\[\dm)|(?<=[\[;]\d\dm))"
    r"[\w.+-]{1,64}(?:'[\w.+-]{1,64})?(?:@|%40)(?:[\w-]{1,63}\.){1,20}[^\W\d_]{2,}"
)

_GAP = r"[ .\u00a0\u202f\u2011\u2013-]"
_SEVEN_DIGITS = rf"\d(?:[()/]?{_GAP}?\(?\d){{6}}"
# A number stands alone: it is no part of a word, an id, a decimal fraction or a time.
_START = rf"(?=[\d(+])(?:(?<![A-Za-z\d_+])(?<!\d[.:])(?<![\dA-Fa-f]-)|{AFTER_CODE})"
_END = r"(?![A-Za-z\d_]|[.:]\d|-[\dA-Fa-f]{2})"
_CARD = (
    rf"[2-6]\d{{12,18}}|[2-6]\d{{3}}(?P<gap>{_GAP})"
    r"(?:\d{6}(?P=gap)\d{4,5}|\d{4}(?P=gap)\d{4}(?P=gap)\d{1,4})"
)
_LONG_CARD = rf"[46]\d{{3}}(?:{_GAP}\d{{4}}){{3}}{_GAP}\d{{1,3}}"
# The networks' first digits and lengths. Timestamps, and most ids, have others.
_ISSUED = r"4\d{12}|3[0689]\d{12}|3[47]\d{13}|(?:2[2-7]|3[015])\d{14}|[456]\d{15,18}"
_IBAN = r"(?<![A-Z\d])[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?(?![A-Za-z\d])"
_SSN = r"\d{3}(?P<gap>[ \u2011\u2013-])\d\d(?P=gap)\d{4}"
_PHONE = (
    rf"\(?\+[1-9]\d{{0,2}}\)?(?:{_GAP}?(?:\(\d{{1,4}}\){_GAP}?)?\d){{7,12}}"
    rf"|(?:1{_GAP}?)?\(\d{{3}}\){_GAP}?\d{{3}}{_GAP}?\d{{4}}|(?:1{_GAP})?\d{{3}}{_GAP}\d{{3}}{_GAP}\d{{4}}"
    r"|0[1-9]\d{0,3}(?P<gap>[ -])\d{3,4}(?P=gap)?\d{3,4}|0[1-9](?:[ .]\d\d){4}"
    r"|\(0?[1-9]\d{1,3}\) ?\d{3,5}[ -]\d{4}"
)
_ANY_PHONE = rf"\(?\d(?:[)/]?{_GAP}?\(?\d){{6,14}}"
_NO_PHONE = r"\+?(?:\d{4}-\d\d-\d\d|\d\d[./-]\d\d[./-]\d{4}|\d+\.\d{1,2}$|\d{1,3}(?:\.\d{1,3}){3}$)"

_THEN = r"s?(?:[ _-]?(?:number|num|no|id|is|me|us|at|on))*[\W_]{0,8}\Z"
_SAYS_PHONE = r"(?:phone|mobile|(?<![a-z])(?:tel|cell|fax|sms|whatsapp|msisdn|dial|call (?:me|us)))"
_SAYS_SSN = r"(?:ssn|social[ _-]?security)"
_SAYS_OTHER = (
    r"(?<![a-z])(?:order|invoice|tracking|ticket|sku|isbn|ean|gtin|barcode|serial|trace|span"
    r"|timestamp|version|amount|balance|total)"
)


PERSONAL_SIGNS = rf"/|\\|@|%40|{_SEVEN_DIGITS}"
"""A text with personal data has one of these."""


def personal_in(text: str, field: str = "") -> Iterator[Found]:
    """`field` is the name that the whole text stands under. What is found may overlap."""
    if any(sign in text for sign in ("home", "Users", "/root", _own_home())):
        for home in re.finditer(_home_pattern(), text):
            if not home[0].startswith("[masked:"):
                yield Found(*home.span(), "home", home[0])
    if "@" in text or "%40" in text:
        for address in re.finditer(_EMAIL, text):
            yield Found(*address.span(), "email", address[0].replace("%40", "@").casefold())
    if re.search(_SEVEN_DIGITS, text):
        for account in re.finditer(_IBAN, text):
            if iban_remainder(identity := account[0].replace(" ", "")) == 1:
                yield Found(*account.span(), "iban", identity)
        yield from _numbers(text, field)


def iban_remainder(iban: str) -> int:
    """1 if its check digits are right."""
    return int("".join(str(int(mark, 36)) for mark in iban[4:] + iban[:4])) % 97


@cache
def _own_home() -> str:
    return os.path.expanduser("~")


@cache
def _home_pattern() -> str:
    """The path that goes on after a mask is not the start of another."""
    shapes = [r"\[masked:home[\d-]*\]/", _HOME]
    if _own_home().count(os.sep) > 1:
        shapes.append(rf"{re.escape(_own_home())}(?![\w-])")
    return "|".join(shapes)


def _numbers(text: str, field: str) -> Iterator[Found]:
    done = 0
    for place in re.finditer(rf"{_START}(?=\(?\+?{_SEVEN_DIGITS})", text):
        start = place.start()
        if start < done:
            continue
        lead = text[max(start - 40, 0) : start] or field[-40:]
        if found := _number_at(text, start, lead.lower()):
            done = found.end
            yield found


def _number_at(text: str, start: int, lead: str) -> Found | None:
    """`lead` is what comes before the number, which may say what it is."""

    def read(shape: str) -> str:
        found = re.compile(rf"(?:{shape}){_END}").match(text, start)
        return found[0] if found else ""

    def said(words: str) -> bool:
        return bool(re.search(words + _THEN, lead))

    found = None
    cards = [card for card in (read(_LONG_CARD), read(_CARD)) if is_card(_digits(card))]
    if cards:
        found = Found(start, start + len(cards[-1]), "card", _digits(cards[-1]))
    elif ssn := read(_SSN) or (said(_SAYS_SSN) and read(r"\d{9}")):
        found = Found(start, start + len(ssn), "ssn", _digits(ssn))
    else:
        phone = read(_PHONE) or (read(_ANY_PHONE) if said(_SAYS_PHONE) else "")
        if phone and not re.match(_NO_PHONE, phone):
            found = Found(start, start + len(phone), "phone", _dialled(phone))
    return None if found is None or said(_SAYS_OTHER) else found


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def is_card(digits: str) -> bool:
    """Whether a network issues such numbers, and the Luhn check digit is right."""
    if not re.fullmatch(_ISSUED, digits):
        return False
    total = 0
    for place, digit in enumerate(map(int, reversed(digits))):
        total += sum(divmod(digit * 2, 10)) if place % 2 else digit
    return total % 10 == 0


def _dialled(phone: str) -> str:
    """The digits, with North America's country code if it was left out."""
    digits = _digits(phone.replace("(0)", "")).removeprefix("00")
    is_local = len(digits) == 10 and "+" not in phone and not digits.startswith("0")
    return f"1{digits}" if is_local else digits

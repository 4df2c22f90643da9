"""What an output took from the prompt or a tool's result, and so should hold on any day."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any

from evalwiz.base.currencies import CURRENCY, currencies_in
from evalwiz.base.jsontext import Record
from evalwiz.base.masking import mask_personal
from evalwiz.base.masking.secret_names import MARK
from evalwiz.base.matching import is_matcher, is_number
from evalwiz.base.numbers import stated_numbers
from evalwiz.base.text import fold
from evalwiz.model.check import json_or_text

_LONGEST_READ = 8000
_MOST_WORDS = 5
_MONTHS = (
    *("jan(?:uary)?", "feb(?:ruary)?", "mar(?:ch)?", "apr(?:il)?", "may(?! i\\b)", "june?"),
    *("july?", "aug(?:ust)?", "sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?"),
)
_MONTH = f"(?:{'|'.join(_MONTHS)})"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"(?i)\b(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}(?![.,]\d))(?:,? \d{{4}})?\b"
    rf"|\b{_MONTH} \d{{4}}\b|\b\d{{4}}-\d\d(?:-\d\d(?:[T ]\d\d:[\d:.]+Z?)?)?\b"
    r"|\b\d+ (?:minute|hour|day|week|month|year)s? (?:ago|left|from now)\b"
)
_DAY_BY_NAME = (
    rf"(?i)\b(?:{_MONTH}|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|today|tomorrow|yesterday|tonight|now|(?:this|last|next) (?:week|month|year))\b"
)
_ID = (
    r"(?i)(?:#|\b(?:id|no|number|ref|reference|code|pid|ticket|order|issue|booking|invoice|entry"
    r"|confirmation|transaction|job)\b(?: is)?[.:= #]{1,3})\d++(?![.,]\d)"
    r"|\b(?:[a-z]{1,12}[-_]?\d|\d{1,12}[a-z]{1,12}\d)[\w-]*"
)
_CHANGING_FIELD = (
    r"(?i:(?:^|_)(?:id|ref|code|number|at|now|year|day)s?$|uuid|date|time)|[a-z]I[dD]$"
)
_FILE = r"(?<![\w/.-])[\w/-]{2,80}\.[a-z]{2,4}\b"
_NOT_NAMES = {"OK", "Ok", "Done", "Success", "Yes", "No", "None", "The", "Your", "My", "Please"}
_WORD = r"[A-ZÀ-ÖØ-ÞА-Я][^\W\d_]+"
_NAME = rf"(?<![\w:]){_WORD}(?:[ -]{_WORD}){{0,3}}(?!\w|:\w)"


def unmasked_part(text: str) -> str:
    """The text's opening, less all that masking would hide."""
    return re.sub(MARK, " ; ", mask_personal(text[:_LONGEST_READ]))


def without_dates(text: str) -> str:
    return re.sub(_DATE, " ; ", text)


def names_in(text: str) -> list[str]:
    """File names and capitalised words, but for currencies, days and months."""
    text = re.sub(_DAY_BY_NAME, ";", re.sub(CURRENCY, ";", text))
    return list(dict.fromkeys(re.findall(f"{_FILE}|{_NAME}", text)))


class Source:
    """A text that an agent was given."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._folded = fold(text)

    @classmethod
    def of_results(cls, calls: Iterable[Any]) -> Source:
        """What the calls returned, a value to a line, less the dates and ids that may change."""
        values = [leaf for call in calls for leaf in _lasting_values(_result(call))]
        text = without_dates(unmasked_part("\n".join(values)))
        # A comma between the fields of a table joins no numbers.
        return cls(re.sub(_ID, " ; ", re.sub(r"(?<=\D),|,(?=\D)", " , ", text)))

    @cached_property
    def numbers(self) -> set[Decimal | None]:
        stated = list(stated_numbers(without_dates(self.text)))
        return {one.value for one in stated} | {one.other for one in stated}

    def has_words(self, words: str) -> bool:
        """Whether they are there whole. Scripts without spaces have no edges to look for."""
        pattern = rf"(?<![a-z\d]){re.escape(fold(words))}(?![a-z\d])"
        return len(words.strip()) > 1 and re.search(pattern, self._folded) is not None

    def has_name(self, name: str) -> bool:
        """Whether it is there as a name, and not as the word that starts a sentence."""
        if re.fullmatch(_FILE, name) or " " in name:
            return self.has_words(name)
        spelled = re.escape(name)
        places = rf"(?m)[\w,] {spelled}\b|: {spelled}\b(?! [a-z])|^{spelled}(?: ,|$)"
        return name not in _NOT_NAMES and re.search(places, self.text) is not None

    def takes_back(self, number: float) -> bool:
        """Whether it is the wrong one, as 4 is in "5, not 4"."""
        denied = re.findall(r"\b(?:not|instead of|rather than) (\S+)", self._folded)
        return Source(" ; ".join(denied)).implied(number) is not None

    def implied(self, value: Any) -> Any:
        """What of an argument the text settles, as a value or a matcher; None if nothing."""
        if is_number(value):
            return value if Decimal(str(value)) in self.numbers else None
        if isinstance(value, str):
            return self._implied_text(value) if len(value) < _LONGEST_READ else None
        if isinstance(value, dict) and not is_matcher(value):
            parts = {name: self.implied(inner) for name, inner in value.items()}
            return {name: part for name, part in parts.items() if part is not None} or None
        if isinstance(value, list):
            items = [self.implied(item) for item in value[:20]]
            if items and items == value:
                return value
            return next(({"$contains": item} for item in items if item is not None), None)
        return None

    def _implied_text(self, value: str) -> Any:
        if date := re.match(r"(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?(?![\d-])", value):
            return value if self.has_words(value) else self._implied_date(date)
        if re.fullmatch(_DAY_BY_NAME, value):
            return None
        if len(value.split()) > _MOST_WORDS:
            return self._implied_prose(value)
        if re.fullmatch(r"-?\d{1,18}(?:\.\d{1,9})?", value) and Decimal(value) in self.numbers:
            return value
        # "Savings" settles the account Assets:Savings.
        last_part = re.sub(r"^(?:[^\W\d]+:)+(?=[^\W\d]+$)", "", value)
        is_named = self.has_words(last_part) or self.has_words(value.replace("_", " "))
        return value if is_named or value.upper() in currencies_in(self.text) else None

    def _implied_prose(self, value: str) -> Any:
        """An agent words a sentence its own way, unless it is quoted; the names in it stay."""
        if re.search(rf"[\"“'`]{re.escape(value)}[\"”'`]", self.text):
            return value
        return next(({"$contains": n} for n in names_in(value) if self.has_name(n)), None)

    def _implied_date(self, date: re.Match[str]) -> Any:
        """A date with no year is that day of any year."""
        year, month, day = date.groups()
        words = _MONTHS[int(month) - 1]
        if day:
            nth = rf"0?{int(day)}(?:st|nd|rd|th)?"
            words = rf"{words} {nth}|{nth} (?:of )?{words}"
        is_whole = date[0] == date.string
        if self.has_words(date[0]) or re.search(rf"\b(?:{words}),? {year}\b", self._folded):
            return date[0] if is_whole else {"$contains": date[0]}
        if re.search(rf"\b(?:{words})\b", self._folded):
            return {"$regex": rf"^\d{{4}}{date[0][4:]}"}
        return None


def _result(call: Record) -> Any:
    result = call.get("result")
    return json_or_text(result) if isinstance(result, str) else result


def _lasting_values(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            if not re.search(_CHANGING_FIELD, name):
                yield from _lasting_values(inner)
    elif isinstance(value, list):
        for inner in value[:200]:
            yield from _lasting_values(inner)
    elif isinstance(value, float):
        yield from dict.fromkeys([str(value), f"{value:.2f}"])
    elif isinstance(value, str) or is_number(value):
        yield str(value)


def amounts_in(answer: str, prompt: Source, results: Source) -> Iterator[tuple[Any, bool]]:
    """The numbers that the answer was given, and whether each is sure to be written in digits."""
    text = re.sub(r"(?m)^\s*\d\d?[.)] ", "", without_dates(answer))
    outside_ids = {one.value for one in stated_numbers(re.sub(_ID, " ; ", text))}
    for one in stated_numbers(text):
        at = text.find(one.text)
        is_money = bool(re.search(CURRENCY, text[max(at - 4, 0) : at + len(one.text) + 8]))
        is_like_id = not is_money and re.fullmatch(r"\d{5,}|20\d\d|0\d+", one.text)
        is_result = one.value in results.numbers and not is_like_id
        is_given = is_result or one.value in prompt.numbers
        if is_given and (is_money or one.value in outside_ids) and abs(one.value) < 10**15:
            is_whole = one.value == int(one.value)
            number = int(one.value) if is_whole else float(one.value)
            yield number, is_money or not (is_whole and 0 <= number <= 12)

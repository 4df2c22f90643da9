"""Replacing values that are known to be personal, wherever and however they occur again."""

import calendar
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Any, NamedTuple

from evalwiz.base.masking.people import Personal

_DATE_FORMS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%-m/%-d/%Y", "%-d.%-m.%Y"),
    *("%B %-d, %Y", "%B %d, %Y", "%B {nth}, %Y", "%b %-d, %Y", "%B %-d %Y", "%B {nth} %Y"),
    *(
        "%-d %B %Y",
        "%d %B %Y",
        "%-d %b %Y",
        "%d %b %Y",
        "%b {nth}, %Y",
        "%b {nth} %Y",
        "%d-%m-%Y",
        "%m-%d-%Y",
        "{nth} %B %Y",
        "{nth} of %B %Y",
    ),
)
_LETTER = "A-Za-zÀ-ɏ"
"""Those of scripts in which a name is a word of its own, with no ending joined to it."""
_TITLES = frozenset(("mr", "mrs", "ms", "dr", "prof", "jr", "sr", "de", "van", "von", "der", "la"))
_MONTHS = frozenset((*calendar.month_name, *calendar.month_abbr))
_WORD = rf"\\[nrt]|\x1b\[[\d;]*m|[{_LETTER}]+|\d+|\S"


class Place(NamedTuple):
    start: int
    end: int
    text: str
    """What goes there."""


class Spelling(NamedTuple):
    text: str
    of: Personal
    form: str = ""
    """For a date, its format; `json` for a text with JSON's escapes; `street` for no number."""


def parts_of(found: Personal) -> list[Personal]:
    """A name is replaced word by word, since a person is also called by one of them."""
    if found.kind != "name":
        return [found]
    words = [
        word
        for word in re.findall(r"[^\W\d_]{2,}|[\u3400-\ud7a3]", found.value)
        if word.lower() not in _TITLES
    ]
    fields = ["first"] + ["last"] * len(words) if len(words) > 1 else [found.field]
    usual = [word.title() if word.islower() or word.isupper() else word for word in words]
    return [Personal("name", word, field) for word, field in zip(usual, fields, strict=False)]


def date_in(text: str) -> date | None:
    for form in _DATE_FORMS:
        with suppress(ValueError):
            return datetime.strptime(text.partition("T")[0], form.replace("%-", "%")).date()
    return None


def spelled_date(day: date, form: str) -> str:
    ending = "th" if 11 <= day.day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    form = form.replace("{nth}", f"{day.day}{ending}").replace("%-d", str(day.day))
    return day.strftime(form.replace("%-m", str(day.month)))


def without_number(street: str) -> str:
    return re.sub(r"^\d+\w? +| +\d+\w?$", "", street.partition(",")[0])


class Replacer:
    """Gives a copy of a JSON value in which each known value has its `stand_in`."""

    def __init__(self) -> None:
        self._known: dict[str, Personal] = {}
        self._spellings: dict[str, dict[str, Spelling]] = {}
        """By their first word, so that a text is read once however many there are."""

    def stand_in(self, spelling: Spelling) -> str:
        raise NotImplementedError

    def learn(self, values: Iterable[Personal]) -> None:
        for found in (*parts_of(whole) for whole in values):
            if (
                len(found.value) > 1 or not found.value.isascii()
            ) and found.value.casefold() not in self._known:
                self._known[found.value.casefold()] = found
                for spelling in _spellings(found):
                    opening = re.findall(_WORD, spelling.text[:60])[0]
                    alike = self._spellings.setdefault(opening.lower(), {})
                    alike.setdefault(spelling.text.lower(), spelling)

    def forget(self, value: str) -> None:
        found = self._known.pop(value.casefold(), None)
        for opening, alike in self._spellings.items():
            self._spellings[opening] = {text: one for text, one in alike.items() if one.of != found}

    def __call__(self, value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return {self._in_key(key): self(inner, str(key)) for key, inner in value.items()}
        if isinstance(value, list):
            return [self(item, field) for item in value]
        if type(value) is int:  # It is read as it would stand in JSON.
            label = f'"{field}": '
            text = self._in_text(f"{label}{value}", "").rpartition(": ")[2]
            return int(text) if re.fullmatch(r"-?[1-9]\d*|0", text) else text
        return self._in_text(value, field) if isinstance(value, str) else value

    def _in_key(self, key: str) -> str:
        """As in JSON, where an ordinary word is not replaced in the name of a field."""
        return self._in_text(f'{key}":', "").removesuffix('":')

    def _in_text(self, text: str, field: str) -> str:
        parts, done = [], 0
        for place in sorted(self.places(text, field), key=lambda place: (place.start, -place.end)):
            if place.start >= done:
                parts += [text[done : place.start], place.text]
                done = place.end
        return "".join([*parts, text[done:]])

    def places(self, text: str, field: str) -> Iterator[Place]:
        if not self._spellings:
            return
        found = []
        for word in re.finditer(_WORD, text):
            start = word.start()
            for lowered, one in self._spellings.get(word[0].lower(), {}).items():
                end = start + len(one.text)
                if text[start:end].lower() == lowered and _stands_alone(text, start, end, one.of):
                    found.append((start, end, one))
        names = [(start, end) for start, end, one in found if one.of.kind == "name"]
        beside = {*(start - 1, start) for start, _ in names}, {*(end, end + 1) for _, end in names}
        for start, end, one in found:
            said = text[start:end]
            if one.of.kind != "name":
                yield Place(start, end, self.stand_in(one))
                continue
            # Alone, "MIA" is an airport and "brown" a colour.
            is_in_full_name = end in beside[0] or start in beside[1] or _is_in_handle(text, start)
            is_name = said == one.text and (len(said) > 1 or not text[end : end + 1].isalpha())
            if is_name or is_in_full_name or _is_name(field):
                yield Place(start, end, _in_case_of(said, self.stand_in(one)))


def _is_in_handle(text: str, start: int) -> bool:
    """As in ann_lee_12."""
    after = text[start : start + 60]
    is_second = re.search(r"[^\W\d_][._]\Z", text[max(start - 2, 0) : start])
    return bool(
        re.match(r"[^\W\d_]+[._]?\d" if is_second else r"[^\W\d_]+[._][^\W\d_]+[._]?\d", after)
    )


def _is_name(field: str) -> bool:
    return field.lower().endswith("name") and field != "name"


def _in_case_of(said: str, text: str) -> str:
    if text.startswith("["):
        return text
    return text.lower() if said.islower() else text.upper() if said.isupper() else text


def _spellings(found: Personal) -> Iterator[Spelling]:
    if found.kind == "birth" and (day := date_in(found.value)):
        for form in _DATE_FORMS:
            yield Spelling(spelled_date(day, form), found, form)
    yield Spelling(found.value, found)
    yield Spelling(json.dumps(found.value)[1:-1], found, "json")
    if found.kind == "street" and len(without_number(found.value)) > len("Apartment"):
        yield Spelling(without_number(found.value), found, "street")


def _stands_alone(text: str, start: int, end: int, found: Personal) -> bool:
    """Whether it is that value, and not part of a word, of a price or of a date."""
    before, said, after = text[max(start - 40, 0) : start], text[start:end], text[end : end + 3]
    if re.match(f"[{_LETTER}]{{2}}", said[-1] + after) or re.match(r"\d\d", said[-1] + after):
        return False
    if said[0].isdigit() and before[-1:].isalnum() and not re.search(r"\\[nrt]\Z", before):
        return False
    if (
        found.kind == "text"
        and said.isalpha()
        and re.match(r"""\w*\\?["']:""", text[end : end + 40])
    ):
        return False
    opens_sentence = not before.strip() or before.rstrip()[-1] in ".!?"
    if (
        found.kind == "name"
        and opens_sentence
        and re.match(r" (?:you|I|we|they|it)\b", text[end : end + 6])
    ):
        return False  # As in "Will you".
    if said in _MONTHS and (re.match(r"\.? \d", after) or re.search(r"\d\w{0,2} (of )?\Z", before)):
        return False
    if not (said.isdigit() and len(said) < 7):
        return True
    if label := re.search(r"""(\w*)\\?["']: ?\Z""", before):
        return label[1] == found.field
    if re.search(r"(?:[$€£¥]|\d[.,:/-])\Z", before) or re.match(r"[.,:/-]\d| ?[$€£]", after):
        return False
    is_year = re.fullmatch(r"(?:19|20)\d\d", said)
    return not is_year or said == text or before.endswith(('"', "'", "ending in ", "*"))


class Masks(Replacer):
    """For what is only read, and never sent to an agent."""

    def stand_in(self, spelling: Spelling) -> str:
        return f"[masked:{'name' if spelling.of.kind == 'name' else 'personal'}]"

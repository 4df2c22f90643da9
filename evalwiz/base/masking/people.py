"""Which values in a record are a person's, by what the record is about and not by names alone.

In an object that describes a person, a text is personal unless it is plainly not.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from evalwiz.base.loose import decoded, sequence
from evalwiz.base.masking.secret_names import MARK
from evalwiz.base.sieve import is_found
from evalwiz.base.spelling import name_words

_PERSON = (
    r"(?:customer|client|user|person|people|patient|passenger|travell?er|guest|employee|member"
    r"|contact|owner|holder|cardholder|recipient|sender|payee|beneficiary|student|candidate"
    r"|applicant|tenant|driver|buyer|author|subscriber|lead|profile|spouse|parent|counterparty)s?"
)
# A field's name is read as lower-case words with spaces between. The first row that fits decides.
_ALWAYS_PERSONAL = {
    "name": rf"(?:first|last|full|given|family|middle|maiden|nick|fore|sur|{_PERSON}) ?name$",
    "birth": r"\bdob\b|birth ?(?:date|day)|date of birth|\bborn\b",
    "email": r"\be ?mail(?: address)?$",
    "phone": r"(?:phone|mobile|\bcell|\btel)(?: number| no)?$",
    "ip": r"\bip(?: ?addr(?:ess)?)?$",
    "street": r"\bstreet(?: address| name| ?\d)?$|\baddress(?: ?line)? ?\d$"
    r"|(?:home|billing|shipping|delivery|mailing|postal) address$",
    "code": r"(?:\bssn|\biban|passport|\bpin|\botp|\bzip|post(?:al)? ?code|last ?(?:four|4)"
    r"|(?:national|tax|government) id|driv\w+ licen[sc]e)(?: number| no| code)?$"
    rf"|\b(?:bank|{_PERSON}) account(?: number| no)?$",
}
_PERSONAL_IN_A_PERSON = {
    "name": r"^(?:display |legal )?name$",
    "street": r"\baddr(?:ess)?$|^line ?\d$",
    "city": r"\b(?:city|town)$",
    "code": r"\b(?:session|device) id$|(?:account|card|licen[sc]e) (?:number|no)$",
}
_PLAINLY_NOT = (
    r"\b(?:id|status|state|plan|tier|level|membership|subscription|role|type|kind|category|segment"
    r"|tag|source|brand|currency|locale|language|zone|timezone|country|province|region|at|on|since"
    r"|date|time|created|updated|balance|amount|price|total|error|message"
    r"|order|reservation|booking|ticket|invoice|flight|product|sku|seat|cabin|package|method"
    r"|permission|count|point)s?(?: number)?$"
)
_NO_ONES = r"(?i)yes|no|true|false|none|null|n/a|unknown|[\d.,-]{0,4}|\d{4}-\d\d-\d\d(?:[T ].*)?"
_OF_A_THING = r"\b(?:price|amount|total|quantity|sku)$"
_NAME = r"[^\W\d_]+(?:[ .'’,-]{1,2}[^\W\d_]+){0,5}\.?"
_HANDLE = r"([a-z]{2,})[._]([a-z]{2,})[._]?\d*"
_LABELLED = (
    r"(?m)(?:^|[,;|(] ?)[ *-]*(\w[\w ]{0,28})\** ?[:=] ?"
    r"""(?:"(.*?)"|'(.*?)'|(.+?)(?=[,;|] ?\w[\w ]{0,28}[:=]|$))"""
)
_TAGGED = r"<(?:\w+:)?(\w+)>([^<]+)</"
_LONGEST_LABELLED = 4000
_SIGNS = (
    "(?i)name|birth|born|dob|mail|phone|mobile|cell|tel|street|addr|ssn|iban|passport|pin|otp|zip"
    "|post|last|licen|ip|id|" + _PERSON
)
"""A text that describes a person has one of these."""


class Personal(NamedTuple):
    kind: str
    value: str
    field: str = ""


def personal_values(value: Any, about: str = "") -> list[Personal]:
    """`about` is the name that the value stands under, such as that of the tool that gave it."""
    found: list[Personal] = []
    _gather(value, about, False, found)
    return found


def _gather(value: Any, field: str, is_a_persons: bool, found: list[Personal]) -> None:
    if isinstance(value, str) and (":" in value or "=" in value or "|" in value or "</" in value):
        value = _record_in(value, field) or value
    if isinstance(value, dict):
        is_a_persons = _describes_person(tuple(value), field, is_a_persons)
        if isinstance(value.get("columns"), list):
            _gather(
                _table(value["columns"], value.get("rows") or value.get("data")),
                field,
                False,
                found,
            )
        names_one = not is_a_persons and any(_kind_of(str(key), False) == "name" for key in value)
        for key, inner in value.items():
            if names_one and _kind_of(str(key), True) == "street":
                found += _as_personal(inner, str(key), True) if isinstance(inner, str) else []
            if not (isinstance(inner, str) and inner in value):  # As in "contact_by": "email".
                _gather(inner, str(key), is_a_persons, found)
    elif isinstance(value, list):
        for item in value:
            _gather(item, field, is_a_persons, found)
    elif (is_a_persons or _may_name_one(field)) and type(value) in (str, int):
        found += _as_personal(value, field, is_a_persons)


def _table(columns: list[Any], rows: Any) -> list[dict[str, Any]]:
    return [dict(zip(map(str, columns), sequence(row), strict=False)) for row in sequence(rows)]


def _record_in(text: str, field: str) -> Any:
    """What a text holds as JSON, or as fields with labels; None if it holds no record."""
    if not is_found(_SIGNS, text):
        return None
    if text.lstrip().startswith(("{", "[")):
        data = decoded(text)
        if not isinstance(data, str):
            return data
    if rows := [re.split(r" *\| *", row) for row in re.findall(r"(?m)^\| *(.*?) *\|\s*$", text)]:
        return _table(rows[0], [row for row in rows[1:] if row[0].strip(":-")])
    if len(text) > _LONGEST_LABELLED or _kind_of(field, True):
        return None
    labelled = re.findall(_TAGGED, text) or re.findall(_LABELLED, text)
    pairs = [(key.strip(), "".join(forms).strip()) for key, *forms in labelled]
    # A label that comes again begins another record.
    records: list[dict[str, str]] = [{}]
    for key, inner in pairs:
        if key in records[-1]:
            records.append({})
        records[-1][key] = inner.removesuffix(")") if "(" not in inner else inner
    # Source code has such lines too, but not with a person's values.
    for key, inner in pairs:
        for found in _as_personal(inner, key, _kind_of(key, True) == "name"):
            is_full_name = found.kind == "name" and " " in found.value and not found.value.islower()
            if is_full_name or (re.search(r"@|\d{3}", found.value) and found.kind != "text"):
                return records
    return None


@lru_cache(maxsize=4096)
def _describes_person(names: tuple[Any, ...], field: str, is_inside_one: bool) -> bool:
    keys = [_words(str(key)) for key in names]
    kinds = {_kind_of(key, True) for key in keys} - {""}
    first = re.fullmatch(r"(.+) (?:id|number|no)", keys[0]) if keys else None
    is_of_thing = first and not re.search(rf"\b(?:{_PERSON}|account)$", first[1])
    if is_of_thing and not _kind_of(keys[0], True) and "birth" not in kinds:
        return False  # It is an order or the like, which may name its customer.
    is_called_one = re.search(rf"\b{_PERSON}\b|\baddress", _words(field))
    if len(kinds) > 1 and (is_called_one or any(_kind_of(key, False) for key in keys)):
        return True
    if any(re.search(_OF_A_THING, key) for key in keys):
        return False
    return is_inside_one or bool(kinds and (is_called_one or first))


def _as_personal(value: str | int, field: str, is_a_persons: bool) -> Iterator[Personal]:
    text, words = str(value).strip(), _words(field)
    if not text or re.search(MARK, text):
        return
    kind = _kind_of(field, is_a_persons)
    is_named_for_one = re.fullmatch(rf"(?:\w+ )?{_PERSON}", words)
    if not kind and is_named_for_one and re.fullmatch(r"[A-ZÀ-Þ][^\W\d_]+(?: [A-ZÀ-Þ]\S+)+", text):
        kind = "name"
    if kind == "name" and not re.fullmatch(_NAME, text):
        kind = "code" if re.fullmatch(r"[\w.@+-]+", text) else ""
    if kind in ("birth", "phone", "ip", "code") and not re.search(r"\d", text):
        kind = ""
    if kind == "email" and "@" not in text:
        kind = ""
    handle = (
        re.fullmatch(_HANDLE, text) if re.search(rf"\b{_PERSON} ?(?:id|name)$", words) else None
    )
    if handle and not words.startswith(handle[1][:3]):  # As mia_li_3668 is, and cust_ab_12 is not.
        yield Personal("name", f"{handle[1]} {handle[2]}".title(), field)
    elif kind:
        yield Personal(kind, text, field)
    elif is_a_persons and not _is_plainly_not(text, words):
        yield Personal("text", text, field)


def _is_plainly_not(text: str, words: str) -> bool:
    return len(text) < 3 or bool(re.search(_PLAINLY_NOT, words) or re.fullmatch(_NO_ONES, text))


@lru_cache(maxsize=4096)
def _may_name_one(field: str) -> bool:
    return bool(_kind_of(field, False) or re.search(rf"\b{_PERSON}(?: ?id)?$", _words(field)))


@lru_cache(maxsize=4096)
def _kind_of(field: str, is_a_persons: bool) -> str:
    for kinds in (_ALWAYS_PERSONAL, _PERSONAL_IN_A_PERSON if is_a_persons else {}):
        for kind, pattern in kinds.items():
            if re.search(pattern, _words(field)):
                return kind
    return ""


@lru_cache(maxsize=4096)
def _words(field: str) -> str:
    return " ".join(name_words(field[-80:]))

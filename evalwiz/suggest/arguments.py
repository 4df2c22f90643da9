"""Values from a prompt for a tool's arguments. What would be a guess is left out."""

import re
from collections import Counter
from typing import Any

from evalwiz.base.currencies import CURRENCY, currencies_in
from evalwiz.base.loose import mapping, sequence
from evalwiz.base.masking import is_masked, mask_personal
from evalwiz.base.numbers import stated_numbers
from evalwiz.model.tool import Tool
from evalwiz.suggest.words import OPENING, STOP_WORDS, stem, words
lazy from evalwiz.base import user_schema

_QUOTED = r"""(?<!\w)(?:"([^"\n]+)"|“([^”\n]+)”|'([^'\n]+)'|`([^`\n]+)`)(?!\w)"""
_DATE = r"\b\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])\b"
_URL = r"https?://[^\s\"'<>]*[\w/]"
_PATH = r"(?<![\w@:/.~-])(?:[\w./~-]*\w\.[A-Za-z]\w{1,4}|[.~]{0,2}/[\w./-]*\w)(?![\w@/])"
_ID = r"(?<![\w.-])(?=[\w-]*\d)(?=[\d-]*[A-Za-z])(?!\d+[A-Za-z]{1,3}\b)\w[\w-]{2,}(?![\w-]|\.\w)"
_NAME = r"[A-ZÀ-ÖØ-Þ][^\W\d_]+(?:['’]s)?(?: (?:& )?[A-ZÀ-ÖØ-Þ][^\W\d_]+)*"
_TIME_WORD = (
    r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|January|February|March|April|May|June|July"
    "|August|September|October|November|December"
)
_MONEY_FIELDS = {"amount", "price", "cost", "total"}
_TEXT_FIELDS = {"text", "title", "name", "content", "message", "body", "subject", "query", "label"}
_NAME_LEADS = {
    "at|to": {"payee", "merchant", "vendor", "store", "restaurant"},
    "in|for": {"city", "location", "place", "country"},
    "from": {"from", "origin", "source", "sender"},
    "to": {"to", "destination", "recipient"},
    "called|named|titled": {"name", "title"},
}


def proposed_arguments(prompt: str, tool: Tool) -> dict[str, Any]:
    """In the schema's order. A value that two arguments could take goes to neither."""
    prompt = prompt[:OPENING]
    fields = mapping(tool.parameters.get("properties"))
    schemas = {name: _resolved(schema, tool.parameters) for name, schema in fields.items()}
    found = {}
    for name, schema in schemas.items():
        values = _candidates(prompt, name, schema)
        if len(set(map(repr, values))) == 1 and _fits(values[0], schema):
            found[name] = values[0]
    takers = Counter(map(str, found.values()))
    return {
        name: value
        for name, value in found.items()
        if takers[str(value)] == 1 and not is_masked(mask_personal({name: value}))
    }


def _resolved(field: Any, root: dict[str, Any]) -> dict[str, Any]:
    """The schema of an optional field's value, or the one that it refers to."""
    schema = mapping(field)
    choices = [one for one in sequence(schema.get("anyOf")) if mapping(one).get("type") != "null"]
    if len(choices) == 1:
        schema = mapping(choices[0])
    if found := re.fullmatch(r"#/([^/]+)/([^/]+)", str(schema.get("$ref"))):
        return mapping(mapping(root.get(found[1])).get(found[2]))
    return schema


def _candidates(prompt: str, name: str, schema: dict[str, Any]) -> list[Any]:
    about = words(name) or [name]
    kinds = sequence(schema.get("type")) or [schema.get("type", "string")]
    if members := sequence(schema.get("enum")):
        return [member for member in members if _is_named(member, prompt)]
    is_id = about[-1] in ("id", "number")
    if "number" in kinds or "integer" in kinds:
        if is_id:
            return [int(one) for one in _ids(prompt, about) if re.fullmatch(r"\d{1,18}", one)]
        return _numbers(prompt, about)
    if "string" not in kinds:
        return []
    return _ids(prompt, about) if is_id else _texts(prompt, about, schema.get("format"))


def _is_named(member: Any, prompt: str) -> bool:
    if not isinstance(member, str) or member.lower() in STOP_WORDS or len(member) < 2:
        return False
    spelled = "[ _-]".join(map(re.escape, re.split("[ _-]", member)))
    is_denied = re.search(rf"(?i)\b(?:not|no|except|but|than)(?: \w+)? {spelled}(?!\w)", prompt)
    is_said = re.search(rf"(?i)(?<!\w){spelled}(?!\w)", prompt)
    return not is_denied and bool(is_said or member.upper() in currencies_in(prompt))


def _numbers(prompt: str, about: list[str]) -> list[Any]:
    """Those beside the field's name; for an amount, those beside a currency, or else any."""
    text = re.sub(rf"{_DATE}|{_URL}|{_PATH}|#\d+|{_ID}", " ; ", prompt)
    text = re.sub(
        rf"(?:{_TIME_WORD}) \d+\b|\d+(?:st|nd|rd|th|\s?[ap]m| (?:{_TIME_WORD}))", ";", text
    )
    label = rf"{re.escape(stem(about[-1]))}\w*"
    labelled, money, bare = [], [], []
    for one in stated_numbers(text):
        if abs(one.value) >= 10**15:
            continue
        value = int(one.value) if one.value == int(one.value) else float(one.value)
        digits = rf"(?<![\d.,]){re.escape(one.text)}(?![.,]?\d)"
        if re.search(rf"(?i)\b{label}(?: of| to| is|:)?[ =]{digits}|{digits} {label}", text):
            labelled.append(value)
        elif re.search(rf"(?:{CURRENCY}) ?{digits}|{digits} ?(?:{CURRENCY})", text):
            money.append(value)
        elif re.search(rf"(?i)\b(?:paid|pay|spent|cost|move|send|transfer|refund) {digits}", text):
            bare.append(value)
    return labelled or (money or bare if about[-1] in _MONEY_FIELDS else [])


def _ids(prompt: str, about: list[str]) -> list[str]:
    """What follows the thing's name, as in "order 1042"; or else whatever looks like an id."""
    label = re.escape(about[-2]) if len(about) > 1 else "id"
    after_label = rf"(?i)\b{label}(?: id| number| no\.)?:? #?((?=[\w-]*\d)\w[\w-]*+)(?![.,]\d)"
    rest = re.sub(f"{_URL}|{_PATH}", ";", prompt)
    unlabelled = re.findall(_ID, rest) + re.findall(r"#(\d+)\b", rest)
    if len(about) > 1:
        # ORD-42 can be an order's id, but hardly a customer's.
        unlabelled = [one for one in unlabelled if one[:2].lower() == about[-2][:2]]
    return re.findall(after_label, rest) or unlabelled


def _texts(prompt: str, about: list[str], form: Any) -> list[str]:
    if form == "date" or "date" in about:
        return _dates(prompt, about)
    if about[-1] == "month":
        return re.findall(r"\b\d{4}-(?:0[1-9]|1[0-2])\b(?!-)", prompt)
    if "currency" in about:
        return currencies_in(prompt)
    if form == "uri" or about[-1] in ("url", "link"):
        return re.findall(_URL, prompt)
    if about[-1] in ("path", "file", "filename") or about == ["file", "name"]:
        return re.findall(_PATH, re.sub(_URL, ";", prompt))
    quotes = ["".join(groups) for groups in re.findall(_QUOTED, prompt)]
    for lead in _leads(about):
        if led := [q for q in quotes if re.search(rf"(?i)\b(?:{lead}):? .{re.escape(q)}", prompt)]:
            return led
        unquoted = re.sub(f"{_QUOTED}|{CURRENCY}|\\b(?:{_TIME_WORD})\\b", ";", prompt)
        if names := re.findall(rf"\b(?i:{lead}):? ({_NAME})(?![\w-]|[.:]\w)", unquoted):
            return names
    return quotes if about[-1] in _TEXT_FIELDS else []


def _leads(about: list[str]) -> list[str]:
    """The words that could come just before the field's value."""
    usual = [lead for lead, fields in _NAME_LEADS.items() if about[-1] in fields]
    return [re.escape(" ".join(about)), *usual]


def _dates(prompt: str, about: list[str]) -> list[str]:
    if {"start", "from", "since"} & set(about):
        return re.findall(rf"(?i)\b(?:from|since|between|starting) ({_DATE})", prompt)
    if {"end", "to", "until"} & set(about):
        return re.findall(rf"(?i)\b(?:to|until|and|through) ({_DATE})", prompt)
    return re.findall(_DATE, prompt)


def _fits(value: Any, schema: dict[str, Any]) -> bool:
    try:
        return not user_schema.violations(schema, value)
    except user_schema.BrokenSchema, TimeoutError:
        return False

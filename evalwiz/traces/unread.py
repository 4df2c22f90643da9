"""Whether something that no reader understood may be a call or an answer, and what to call it."""

import re

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import first, string

UNREAD_TEXT = "the text in "
"""How a doubt begins when it is about the turn's answer too."""
GROUNDING = "the grounding of an answer"
_GROUNDING_KEYS = (
    *("groundingMetadata", "grounding_metadata"),
    *("urlContextMetadata", "url_context_metadata"),
)
_REASONING_KIND = re.compile(r"think|thought|reasoning", re.IGNORECASE)
_KIND_KEYS = ("type", "kind", "part_kind", "event", "role")
_CALL_KIND = re.compile(
    r"tool|function|invo[ck]|exec|command|shell|patch|mcp|(?<![a-z])(?:call|action)", re.IGNORECASE
)
_CALL_KEY = re.compile(
    r"(?:\w*tool|function)_?(?:calls?|uses?|invocations?)(?:_?id)?|tool(?:_?name|_?id)?"
    r"|call_?id|arguments|command",
    re.IGNORECASE,
)
_NAME_KEYS = ("name", "function", "method")
_ARGUMENT_KEYS = ("args", "input", "inputs", "parameters", "params")
_DEFINITIONS = ("tools", "functions", "tool_choice", "stats", "usage")
_INERT_KEYS = {
    *("type", "part_kind", "id", "index", "timestamp", "text", "summary", "signature"),
    *("title", "url", "encrypted_content", "cache_control"),
}
_OPENS_AS_JSON = re.compile(r'\s*(?:\{\s*(?:"|$)|\[\s*[\[{])')
_QUOTED_KEY = re.compile(r"""["']([\w.]{1,40})\\?["']\s*:""")


def may_be_call(value: object) -> bool:
    """Whether anything in it has the type or the keys of a call. Log lines have neither."""
    if isinstance(value, list):
        return any(map(may_be_call, value))
    if not isinstance(value, dict):
        return False
    if has_call_key(value) or _has_call_kind(value):
        return True
    arguments = first(value, _ARGUMENT_KEYS)
    if first(value, _NAME_KEYS) and (arguments or arguments == {}):
        return True
    return any(may_be_call(item) for key, item in value.items() if key not in _DEFINITIONS)


def has_call_key(record: Record) -> bool:
    return any(value and _CALL_KEY.fullmatch(str(key)) for key, value in record.items())


def part_may_be_call(part: Record) -> bool:
    """The stricter rule for what stands where a model's calls do: only mere text is none."""
    if _is_reasoning(part):
        return may_be_call(part)
    filled = {key for key, value in part.items() if value is not None}
    return not filled <= _INERT_KEYS or _has_call_kind(part)


def text_in(part: Record) -> str:
    """The text in a part of an unknown type, unless the type says that it is reasoning."""
    if _is_reasoning(part):
        return ""
    return string(part.get("text")) or string(part.get("content")) or string(part.get("value"))


def _is_reasoning(part: Record) -> bool:
    return bool(_REASONING_KIND.search(string(part.get("type"))))


def line_may_be_call(line: str) -> bool:
    """Whether a line that is not JSON is a piece of a record, or has one inside it."""
    if _OPENS_AS_JSON.match(line) or line.count("}") > line.count("{"):
        return True
    keys = _QUOTED_KEY.findall(line)
    return any(key in _ARGUMENT_KEYS or _CALL_KEY.fullmatch(key) for key in keys)


def described(noun: str, record: Record) -> str:
    """Such as `a part of type x`. Nothing else is quoted, since it may be private."""
    return of_type(noun, string(first(record, _KIND_KEYS)))


def of_type(noun: str, kind: str) -> str:
    is_plain = re.fullmatch(r"[\w./:+$@#`-]{1,120}", kind, re.ASCII)
    return f"{noun} of type {kind if is_plain else 'unknown'}"


def _has_call_kind(record: Record) -> bool:
    return any(_CALL_KIND.search(string(record.get(key))[:80]) for key in _KIND_KEYS)


def is_grounded(answer: Record) -> bool:
    """Whether Gemini searched or fetched a page for it. Its own tools leave no other mark."""
    return any(answer.get(key) for key in _GROUNDING_KEYS)

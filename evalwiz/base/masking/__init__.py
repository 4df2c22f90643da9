"""Masking credentials and personal data in JSON values."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from evalwiz.base.masking.credentials import CREDENTIAL_SIGNS, Found, credentials_in
from evalwiz.base.masking.personal import PERSONAL_SIGNS, personal_in
from evalwiz.base.masking.secret_names import MARK, secret_name
from evalwiz.base.sieve import is_found

_MARK_START = "[masked:"
_SIGNS = {False: CREDENTIAL_SIGNS, True: f"{CREDENTIAL_SIGNS}|{PERSONAL_SIGNS}"}
"""By whether personal data counts. A text with none hides nothing, but under a secret's name."""
_PERSONAL_KINDS = frozenset({"home", "email", "card", "iban", "phone", "ssn", "name", "personal"})
# A mask can bare the edge of a value that touched it, so a changed text is read again.
_MOST_READINGS = 4


class Masker:
    """Masks credentials and personal data, with one numbering for all that it is given.

    The same value always gets the same mask, and different values get different ones:
    `[masked:email]`, `[masked:email-2]` and so on for each kind, in order of first appearance.
    """

    def __init__(self, *, personal: bool = True) -> None:
        self._personal = personal
        self._masks: dict[tuple[str, str], str] = {}
        self._highest: dict[str, int] = {}

    def __call__(self, value: Any) -> Any:
        """A masked copy of a JSON value."""
        self.reserve(value)
        return self._masked(value, "")

    def reserve(self, value: Any) -> None:
        """Keep new values from getting the number of any mask that is already in this one."""
        if _MARK_START in (text := str(value)):
            for kind, number in re.findall(MARK, text):
                self._highest[kind] = max(self._highest.get(kind, 0), int(number or 1))

    def _masked(self, value: Any, field: str) -> Any:
        if isinstance(value, str):
            return _replaced(value, field, self._personal, self._mask_for)
        if isinstance(value, dict):
            return self._masked_object(value, field)
        if isinstance(value, list):
            return self._masked_list(value, field)
        if isinstance(value, int | float) and not isinstance(value, bool):
            text = str(value).removesuffix(".0")
            hidden = self._masked(text, field)
            return value if hidden == text else hidden
        return value

    def _masked_object(self, value: dict[Any, Any], field: str) -> dict[Any, Any]:
        result: dict[Any, Any] = {}
        for key, inner in value.items():
            if _is_plain_key(key) and key not in result:
                if isinstance(inner, str) and not is_found(_SIGNS[self._personal], inner):
                    result[key] = inner
                elif isinstance(inner, dict):
                    result[key] = self._masked_object(inner, key)
                else:
                    result[key] = self._masked(inner, key)
                continue
            hidden = self._masked(key, "") if isinstance(key, str) else key
            while hidden in result:  # Two spellings of one value have one mask.
                hidden = f"{hidden} ({len(result) + 1})"
            name = _name_of_value(value, field) if key == "value" else str(hidden)
            result[hidden] = self._masked(inner, name)
        return result

    def _masked_list(self, items: list[Any], field: str) -> list[Any]:
        result: list[Any] = []
        name = field
        for item in items:
            if isinstance(item, dict):
                result.append(self._masked_object(item, name))
                name = field
                continue
            is_flag = isinstance(item, str) and item.startswith("--") and "=" not in item
            result.append(self._masked(item, field if is_flag else name))
            name = result[-1] if is_flag else field
        return result

    def _mask_for(self, found: Found) -> str:
        key = (found.kind if found.kind in _PERSONAL_KINDS else "credential", found.identity)
        if key not in self._masks:
            number = self._highest[found.kind] = self._highest.get(found.kind, 0) + 1
            self._masks[key] = _mark(found.kind, number)
        return self._masks[key]


def _name_of_value(pair: dict[Any, Any], field: str) -> str:
    """Variables and headers are often listed as {"name": "DB_PASS", "value": ...}."""
    name = pair.get("name", pair.get("key"))
    return name if isinstance(name, str) and secret_name(name) else field


def _mark(kind: str, number: int = 1) -> str:
    return f"{_MARK_START}{kind}]" if number == 1 else f"{_MARK_START}{kind}-{number}]"


def _replaced(text: str, field: str, personal: bool, mask_for: Callable[[Found], str]) -> str:
    for _ in range(_MOST_READINGS):
        # Keys and tool names come up again and again.
        places = (_find_in_short if len(text) < 40 else _find)(text, field, personal)
        if not places:
            break
        parts, done = [], 0
        for found in places:
            parts += [text[done : found.start], mask_for(found)]
            done = found.end
        text = "".join([*parts, text[done:]])
    return text


def _find(text: str, field: str, personal: bool) -> list[Found]:
    """What to hide, in order. Finds that overlap become one, of the first one's kind."""
    if not (secret_name(field) or is_found(_SIGNS[personal], text)):
        return []
    places = list(credentials_in(text, field))
    if personal:
        places += personal_in(text, field)
    merged: list[Found] = []
    for found in sorted(places, key=lambda found: (found.start, -found.end)):
        if not merged or found.start >= merged[-1].end:
            merged.append(found)
        elif found.end > (last := merged[-1]).end:
            merged[-1] = last._replace(end=found.end, identity=text[last.start : found.end])
    return merged


@lru_cache(maxsize=4096, typed=True)
def _is_plain_key(key: Any) -> bool:
    """Whether it neither holds nor names a secret. The same few come up again and again."""
    if not isinstance(key, str) or key == "value":
        return False
    return not (secret_name(key) or _find(key, "", True))


_find_in_short = lru_cache(maxsize=4096)(_find)


def mask(value: Any) -> Any:
    """A copy of a JSON value with its credentials hidden."""
    return Masker(personal=False)(value)


def mask_personal(value: Any) -> Any:
    """A copy with credentials, home folders, e-mail addresses and personal numbers hidden."""
    return Masker()(value)


def mask_unnumbered(text: str) -> str:
    """`mask_personal` with one mask for all values of a kind, for texts that should be alike."""
    return _replaced(text, "", True, lambda found: _mark(found.kind))


def has_masked_credential(text: str) -> bool:
    return any(kind not in _PERSONAL_KINDS for kind, _ in re.findall(MARK, text))


def is_masked(value: Any) -> bool:
    return _MARK_START in str(value)


def credentials(value: Any) -> Iterator[tuple[str, str]]:
    """The field and the kind of each credential in a JSON value."""
    return _differences(value, mask(value), "")


def may_hold_credential(spelled: str) -> bool:
    """A quick look at a value's JSON or repr. If this says no, `credentials` finds none."""
    return is_found(CREDENTIAL_SIGNS, spelled)


def _differences(value: Any, hidden: Any, path: str) -> Iterator[tuple[str, str]]:
    if value is hidden or value == hidden:
        return
    if isinstance(value, list):
        for index, pair in enumerate(zip(value, hidden, strict=True)):
            yield from _differences(*pair, f"{path}[{index}]")
    elif isinstance(value, dict) and value.keys() == hidden.keys():
        for key in value:
            yield from _differences(value[key], hidden[key], f"{path}.{key}" if path else key)
    else:
        added = Counter(re.findall(MARK, str(hidden))) - Counter(re.findall(MARK, str(value)))
        kind, _ = next(reversed(added), ("secret", ""))
        yield path, kind.replace("-", " ")

"""Finding and masking credentials, home folders and e-mail addresses."""

import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

_MARK = "[masked:"

_PROVIDER_KEYS = (
    r"sk-(?:ant|proj|svcacct|admin|or|lf)-[\w-]{20,}",
    r"sk-(?:[a-z]{2,8}-)?[A-Za-z0-9]{20}[\w-]*",
    r"(?:[sr]k_live|[sr]k_test|whsec|gh[pousr]|hf|gsk|r8|npm|dop_v1|shpat)_[A-Za-z0-9]{20,}",
    r"(?:github_pat|lsv2_[ps][tk])_\w{20,}",
    r"(?:xai|pplx|tvly|tvly-dev)-[A-Za-z0-9]{24,}",
    r"(?:glpat-|pypi-AgE|AIza|ya29\.|GOCSPX-)[\w-]{20,}",
    r"(?:xox[abeprs]|xapp)-\d[\w-]{10,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    r"hooks\.slack\.com/services/[\w/]{20,}",
)
_SECRET_NAME = (
    r"(?i:api[_-]?key|secret(?:[_-]?access)?(?:[_-]?key)?|(?:access|auth|api|refresh)[_-]?token"
    r"|\btoken)|_TOKEN"
)
_IS = r"""\\?["']?[ \t]{0,8}[=:][ \t]{0,8}\\?["']?"""
_HAS_DIGIT = r"(?=[^\s\"',;]{0,64}\d)"
# These end in a letter or a digit, yet a new word follows: a colour code, \n, %20, -I.
_AFTER_CODE = r"(?<=[0-9\[]m)|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=-[IL])"

# Each shape's one named group is the part to hide.
_CREDENTIALS = (
    r"(?P<private_key>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?s:.*?)(?:-----END [A-Z ]+-----|\Z))",
    rf"(?:(?<![A-Za-z0-9])|{_AFTER_CODE})"
    rf"(?:(?P<api_key>{'|'.join(_PROVIDER_KEYS)})|"
    r"(?<![_-])(?P<jwt>eyJ[\w-]{8,500}+\.[\w-]{8,}+\.[\w-]{8,}))",
    rf"[Bb]earer (?P<bearer_token>(?:{_HAS_DIGIT}|(?=[a-zA-Z]{{24}}))[\w.~+/-]{{16,}}=*)",
    rf"[Aa]uthorization{_IS}(?:Basic|Token|token) (?P<authorization>[\w+/-]{{8,}}=*)",
    r"://[^\s/:@]{0,64}:(?P<url_password>(?![$<{*\[])[^\s/]{1,128})@",
    rf"(?:{_SECRET_NAME}){_IS}(?P<secret>{_HAS_DIGIT}[\w.~+/-]{{16,}}=*)",
    # In prose, "password: expired" is no secret; after = or a quote, any word is.
    rf"(?i:passw(?:or)?d){_IS}(?:{_HAS_DIGIT}|(?<=[=\"'])|(?=\w{{16}}))"
    r"(?P<password>(?![$<{*\[])[^\s\"',;\\]{7,})",
)
_HOME = (
    rf"(?:(?<![\w.~-])|(?<=\.\.)|{_AFTER_CODE})"
    r"(?P<home>(?:/mnt/[a-z]|/var)?/(?:home|Users)/[\w.-]+|(?<!\.)/root(?![\w.-])"
    r"|[A-Za-z]:[\\/]+Users[\\/]+(?:[\w. -]{1,40}(?=[\\/])|[\w.-]+)|(?<=/)-(?:home|Users)-\w+)"
)
_EMAIL = r"(?<![\w.+-])(?P<email>[\w.+-]{1,64}(?:@|%40)(?:[\w-]+\.)+[^\W\d_]{2,})"
# A shape that can be in a text with no word of 16 characters has one of these.
_SHORT_SIGNS = re.compile(r"[@/\\]|%40|-----|[aA][sS][sS][wW]|uthorization")


@cache
def _pattern(*, homes: bool = False, emails: bool = False) -> re.Pattern[str]:
    shapes = list(_CREDENTIALS)
    if homes:
        shapes.append(_HOME)
        if (own := os.path.expanduser("~")).count(os.sep) > 1:
            shapes.append(rf"(?P<own_home>{re.escape(own)})(?![\w-])")
    if emails:
        shapes.append(_EMAIL)
    return re.compile("|".join(shapes))


def _hide(found: re.Match[str]) -> str:
    kind = str(found.lastgroup)
    before = found.string[found.start() : found.start(kind)]
    after = found.string[found.end(kind) : found.end()]
    return f"{before}{_MARK}{kind.removeprefix('own_').replace('_', '-')}]{after}"


def _is_plain(text: str) -> bool:
    """Whether no shape can be in the text. Most is plain, and this is far quicker to tell."""
    return max(map(len, text.split()), default=0) < 16 and not _SHORT_SIGNS.search(text)


def _masked_text(name: str, text: str, homes: bool, emails: bool) -> str:
    """A field's name can be all that shows its value to be a secret."""
    if _is_plain(f"{name} {text}"):
        return text
    pattern = _pattern(homes=homes, emails=emails)
    label = f"{name}=" if name and not pattern.search(name) else ""
    return pattern.sub(_hide, label + text).removeprefix(label)


_masked_word = lru_cache(maxsize=4096)(_masked_text)


def mask(value: Any, *, homes: bool = False, emails: bool = False) -> Any:
    """A copy of a JSON value with its credentials hidden, and more if asked."""

    def masked(item: Any, name: str = "") -> Any:
        if isinstance(item, str):  # Keys and tool names come up again and again.
            return (_masked_word if len(item) < 40 else _masked_text)(name, item, homes, emails)
        if isinstance(item, dict):
            return {masked(key): masked(inner, key) for key, inner in item.items()}
        return [masked(inner) for inner in item] if isinstance(item, list) else item

    return masked(value)


def mask_personal(value: Any) -> Any:
    """All that is hidden in a trace: credentials, home folders and e-mail addresses."""
    return mask(value, homes=True, emails=True)


def is_masked(value: Any) -> bool:
    return _MARK in str(value)


def credentials(value: Any) -> Iterator[tuple[str, str]]:
    """The field and the kind of each credential in a JSON value."""
    return _differences(value, mask(value), "")


def _differences(value: Any, hidden: Any, path: str) -> Iterator[tuple[str, str]]:
    if value == hidden:
        return
    if isinstance(value, list):
        for index, pair in enumerate(zip(value, hidden, strict=True)):
            yield from _differences(*pair, f"{path}[{index}]")
    elif isinstance(value, dict) and value.keys() == hidden.keys():
        for key in value:
            yield from _differences(value[key], hidden[key], f"{path}.{key}" if path else key)
    else:
        kinds = re.findall(rf"{re.escape(_MARK)}([a-z-]+)]", str(hidden))
        yield path, kinds[-1].replace("-", " ")

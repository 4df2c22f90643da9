"""The values of JSON Schema's `format` that can be checked: the same on every installation."""

import re
from collections.abc import Callable
from functools import partial

import jsonschema

from evalwiz.base import patterns

_LIBRARY = jsonschema.Draft202012Validator.FORMAT_CHECKER
_ATOM = r"[\w!#$%&'*+/=?^`{|}~\x80-\U0010ffff-]+"
_MAILBOX = rf'{_ATOM}(?:\.{_ATOM})*|"(?:[^"\\]|\\.)*"'
_DURATION = r"P(?=.)(?:\d+W|(\d+Y)?(\d+M)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+([.,]\d+)?S)?)?)"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def _conforms(name: str, text: str) -> bool:
    """The library's check, whose patterns let a final newline through."""
    return name in _LIBRARY.checkers and not text.endswith("\n") and _LIBRARY.conforms(text, name)


def _conforms_in_ascii(name: str, text: str) -> bool:
    return text.isascii() and _conforms(name, text)


def _is_iri(name: str, text: str) -> bool:
    """An IRI is a URI once its other characters are percent-encoded (RFC 3987, section 3.1)."""
    return _conforms_in_ascii(name, re.sub("[\xa0-\U0010ffff]", "%80", text))


def _is_email(host_format: str, text: str) -> bool:
    """The library asks only for an @."""
    mailbox, _, host = text.rpartition("@")
    if not text.isprintable() or not re.fullmatch(_MAILBOX, mailbox) or host.endswith("."):
        return False
    if address := re.fullmatch(r"\[(IPv6:)?(.*)\]", host):
        return _conforms("ipv6" if address[1] else "ipv4", address[2])
    return _conforms(host_format, host)


def _is_pattern(text: str) -> bool:
    try:
        patterns.check(text)
    except ValueError:
        return False
    return True


FORMATS: dict[str, Callable[[str], bool]] = {
    "date": partial(_conforms_in_ascii, "date"),
    "date-time": partial(_conforms_in_ascii, "date-time"),
    "duration": lambda text: bool(re.fullmatch(_DURATION, text, re.ASCII)),
    "email": lambda text: text.isascii() and _is_email("hostname", text),
    "hostname": partial(_conforms_in_ascii, "hostname"),
    "idn-email": partial(_is_email, "idn-hostname"),
    "idn-hostname": partial(_conforms, "idn-hostname"),
    "ipv4": partial(_conforms_in_ascii, "ipv4"),
    "ipv6": partial(_conforms_in_ascii, "ipv6"),
    "iri": partial(_is_iri, "uri"),
    "iri-reference": partial(_is_iri, "uri-reference"),
    "json-pointer": partial(_conforms, "json-pointer"),
    "regex": _is_pattern,
    "relative-json-pointer": partial(_conforms, "relative-json-pointer"),
    "time": partial(_conforms_in_ascii, "time"),
    "uri": partial(_conforms_in_ascii, "uri"),
    "uri-reference": partial(_conforms_in_ascii, "uri-reference"),
    "uri-template": partial(_conforms, "uri-template"),
    "uuid": lambda text: bool(re.fullmatch(_UUID, text)),
}

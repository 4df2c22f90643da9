"""An answer as a person reads it. Every check on an answer's text starts here."""

import json
import re

from evalwiz.base.reasoning import without_reasoning
from evalwiz.base.text import plain

# The escapes of ECMA-48: a control sequence, a string such as a link's address, or a short one.
_TERMINAL_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])"
# A string may lack its end, since an answer may be cut off.
_JSON_TOKEN = r'[\[\]{}]|(?<![\w\\])"(?:[^"\\\n]|\\.)*+(?:"|\Z)'
_JSON_ESCAPES = r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+'
_JSON_WITHIN_JSON = 3


def readable(text: str) -> str:
    """The `bare` answer, with the escapes of any JSON in it read and its characters `plain`.

    Letter case, Markdown and the layout are kept. JSON may no longer parse.
    """
    text = bare(text)
    if "\\" in text:
        text = _without_terminal_escapes(_read_json_escapes(text, _JSON_WITHIN_JSON))
    return plain(text)


def bare(text: str) -> str:
    """The answer without reasoning or terminal escapes. The strings of JSON stay as they are."""
    return without_reasoning(_without_terminal_escapes(text))


def _without_terminal_escapes(text: str) -> str:
    return re.sub(_TERMINAL_ESCAPE, "", text) if "\x1b" in text else text


def _read_json_escapes(text: str, levels: int) -> str:
    """Only a string within brackets, or alone on its line, is JSON's: "C:\\new" in prose is not."""
    if not levels or "\\" not in text:
        return text
    depth = 0

    def read(found: re.Match[str]) -> str:
        nonlocal depth
        token = found[0]
        if token in ("[", "{"):
            depth += 1
        elif token in ("]", "}"):
            depth = max(depth - 1, 0)
        elif "\\" in token and (depth or _is_whole_line(found)):
            inner = re.sub(_JSON_ESCAPES, lambda run: json.loads(f'"{run[0]}"'), token[1:])
            return '"' + _read_json_escapes(inner, levels - 1)
        return token

    return re.sub(_JSON_TOKEN, read, text)


def _is_whole_line(found: re.Match[str]) -> bool:
    text, (start, end) = found.string, found.span()
    return text[start - 1 : start] in ("", "\n") and text[end : end + 1] in ("", "\r", "\n")

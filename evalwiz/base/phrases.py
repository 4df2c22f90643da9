"""Looking for a check's text in an answer, through Markdown's emphasis and the wrapping of lines.

The check's own marks and spaces always count: "**a**" is not in "a", nor "rm " in "rm".
"""

import re
from collections.abc import Iterator

from evalwiz.base.numbers import holds_whole
from evalwiz.base.readable import bare, has_reasoning_tag, readable
from evalwiz.base.text import fold

# Marks come in pairs, and those of 2*3*4, snake_case_name and __init__() are not emphasis.
_EMPHASIS = (
    ("`", r"(?<!`)`([^`\n]+)`(?!`)"),
    ("*", r"(?<![\w*])\*(?=\S)([^*]+)(?<=\S)\*(?![\w*])"),
    ("*", r"(?<![\d*])\*{2,3}(?=\S)([^*]+)(?<=\S)\*{2,3}"),
    ("*", r"(?<![\d*])\*(?=\w)([^*\n]+)(?<=\w)\*(?![\d*])"),
    ("_", r"(?<![\w.])_{1,3}+(?=\S)((?:[^_]|(?<=[^\W_])_(?=[^\W_]))++)(?<=\S)_{1,3}+(?![\w(])"),
)
# Numbers in columns, or on two lines, must not run together as 42 000 does.
_GAP_IN_PHRASE = r"(?<![\d\s]){0}|(?<=\d){0}(?!\d)"


class Phrases:
    """The phrases of one answer, in any letter case."""

    def __init__(self, answer: str) -> None:
        self._printed = answer
        self._read = fold(readable(answer))

    def has_required(self, text: str) -> bool:
        """A number at either end must be whole, and a phrase does not span paragraphs."""
        wanted = fold(text)
        if _is_about_what_is_dropped(text, wanted):
            return text.lower() in self._printed.lower()
        return any(holds_whole(form, wanted) for form in self._required_forms(wanted))

    def has_forbidden(self, text: str) -> bool:
        """Any substring counts, with any white space between its words."""
        wanted = fold(text)
        if _is_about_what_is_dropped(text, wanted):
            return text.lower() in self._printed.lower()
        if wanted in self._read or ("\\" in wanted and wanted in fold(bare(self._printed))):
            return True
        unmarked = without_emphasis(self._read).replace("~~", "").replace("\t", " ")
        if wanted in unmarked:
            return True
        if " " not in wanted.strip():
            return False
        return wanted in re.sub(r"\s+", " ", unmarked) or wanted in re.sub(r"\s+", " ", self._read)

    def _required_forms(self, wanted: str) -> Iterator[str]:
        unmarked = without_emphasis(self._read)
        yield unmarked
        if " " in wanted.strip():
            yield re.sub(_GAP_IN_PHRASE.format(r"(?=\s)[ \t]*+\n?+[ \t]*+(?!\n)"), " ", unmarked)
        if any(mark in wanted for mark in "*_`"):
            yield self._read
        if "\\" in wanted:
            yield fold(bare(self._printed))


def _is_about_what_is_dropped(text: str, folded: str) -> bool:
    """A check for a reasoning tag, a colour code or an invisible character means just that."""
    return not folded or "\x1b" in text or has_reasoning_tag(text)


def without_emphasis(text: str) -> str:
    for mark, pattern in _EMPHASIS:
        if mark in text:
            text = re.sub(pattern, r"\1", text)
    return text

"""Other tools' text and regular expressions as evalwiz's patterns, and back."""

import re

_PIECE = re.compile(r"\\k<\w+>|\\.|\[(?:\\.|[^\]\\])*\]|.", re.DOTALL)
# Escapes that are plain letters in JavaScript, and forms that it reads as plain text.
_READ_OTHERWISE = re.compile(r"\\(?![bBdDsSwWfnrtvux]|k<)[A-Za-z]|\{,\d|\[:\w+:\]")
_ONLY_OURS = re.compile(r"\(\?[>Paimsu-]|[*+?}]\+|\\[wWbB]")


def literal(text: str) -> str:
    """The pattern that finds just this text, in this letter case."""
    return re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text)


def from_javascript(pattern: str) -> str:
    """Raises ValueError if the two would not find the same."""
    pieces = _PIECE.findall(pattern)
    bare = pattern.replace("\\\\", "")
    if _READ_OTHERWISE.search(bare) or "[]" in pieces:
        raise ValueError("has a pattern that JavaScript reads in a way of its own")
    for index, piece in enumerate(pieces):
        if piece == "[^]":
            pieces[index] = r"[\s\S]"
        elif piece.startswith(r"\k<"):
            pieces[index] = f"(?P={piece[3:-1]})"
    # To JavaScript, é is no letter.
    return ("(?a)" if re.search(r"\\[wWbB]", bare) else "") + "".join(pieces)


def is_same_in_javascript(pattern: str) -> bool:
    bare = pattern.replace("\\\\", "")
    has_bracket_first = "[]" in bare or "[^]" in bare
    return not (_READ_OTHERWISE.search(bare) or _ONLY_OURS.search(bare) or has_bracket_first)

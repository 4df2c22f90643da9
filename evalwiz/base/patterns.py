"""Regular expressions that people write, with bounds on their time and memory.

The syntax is what Python and JavaScript share, with the named groups of both, `\\p{…}` and flags
such as `(?i)`. As in JavaScript, `\\d` is 0 to 9, and `$` is the very end unless `(?m)` is set.
Import this module only where a pattern is met: the `regex` library is slow to load.
"""

import re
import time
from functools import lru_cache

import regex

from evalwiz.base import time_limit
from evalwiz.base.text import quoted

MAX_LENGTH = 10_000
MAX_UNROLLED = 100_000

_TOKEN = re.compile(
    r"""\\[pPN]\{[^{}()]*\} | \\.
    | \[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]?
    | \(\?(?:[:=!>]|<[=!]?|P[<=]|(?P<flags>[aimsu]*(?:-[ims]+)?)(?=[:)]))?
    | \{(?=,?[0-9])(?P<least>[0-9]*)(?:,[0-9]*)?\}
    | .""",
    re.VERBOSE | re.DOTALL,
)
_ASCII_DIGITS = {r"\d": r"\p{PosixDigit}", r"\D": r"\P{PosixDigit}"}


class PatternTimeout(TimeoutError):
    """A search was given up, so whether the pattern matches is unknown."""


def check(pattern: str) -> None:
    """Raise ValueError, with the reason, if the pattern is malformed or too large to compile."""
    _compiled(pattern)


def search(pattern: str, text: str) -> regex.Match[str] | None:
    """The first match. Raises PatternTimeout in time, and ValueError as `check` does."""
    compiled, allowance = _compiled(pattern), time_limit.allowance()
    started = time.thread_time()
    try:
        # To the library, a negative timeout is none at all.
        if allowance.seconds > 0:
            return compiled.search(text, timeout=allowance.seconds)
    except TimeoutError, MemoryError:
        pass
    finally:
        allowance.seconds -= time.thread_time() - started
    raise PatternTimeout(
        f"the pattern {quoted([pattern])} takes too long on this text; "
        "simplify it, so that no two of its repeats can match the same characters"
    )


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> regex.Pattern[str]:
    try:
        if len(pattern) > MAX_LENGTH:
            raise ValueError(f"it has more than {MAX_LENGTH:,} characters")
        tokens = list(_TOKEN.finditer(pattern))
        if _unrolled_size(tokens) > MAX_UNROLLED:
            raise ValueError("its repeats are too large")
        return regex.compile(_translated(tokens), regex.VERSION0, cache_pattern=False)
    except regex.error as error:
        cause = str(error).split(" at position ")[0]  # A position in the translation would mislead.
    except RecursionError:
        cause = "its groups are nested too deeply"
    except (ValueError, OverflowError) as error:
        cause = str(error)
    raise ValueError(f"the pattern {quoted([pattern])} cannot be used: {cause}; correct it")


def _unrolled_size(tokens: list[re.Match[str]]) -> int:
    """The library compiles a copy of what is repeated for each time that it must match."""
    groups, last = [0], 0
    for token in tokens:
        if token[0].startswith("("):
            groups.append(0)
            last = 0
        elif token[0] == ")" and len(groups) > 1:
            last = groups.pop() + 1
            groups[-1] += last
        elif token[0] == "+" or token["least"]:
            copies = int(token["least"] or 1)
            groups[-1] += last * copies
            last *= copies + 1
        else:
            last = 1
            groups[-1] += last
    return sum(groups)


def _translated(tokens: list[re.Match[str]]) -> str:
    is_multiline = any("m" in (token["flags"] or "").split("-")[0] for token in tokens)
    pieces = []
    for token in tokens:
        if token[0] == "(?":
            raise ValueError(f"the group at position {token.start()} is of an unsupported kind")
        if token[0] == "$" and not is_multiline:
            pieces.append(r"\Z")
        elif token[0] == "{":  # The library would read {id} as leave to match inexactly.
            pieces.append(r"\{")
        else:
            pieces.append(re.sub(r"\\.", lambda e: _ASCII_DIGITS.get(e[0], e[0]), token[0]))
    return "".join(pieces)

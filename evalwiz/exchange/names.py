"""What the words in a column's name suggest, for names that no list has."""

import re
from functools import lru_cache
from typing import Any

from evalwiz.base.spelling import name_words

_SURE = re.compile(
    r"\b(\w*expect\w*|must\w*|should\w*|assert\w*|forbid\w*|banned|prohibit\w*|disallow\w*"
    r"|rubrics?|criteri\w+|contains?|regex\w*|ground truth|graders?|scorers?|evaluators?)\b"
)
_LIKELY = re.compile(
    r"\b(tools?|calls?|called|functions?|trajectory|requir\w+|checks?|checklist|judge\w*|match\w*"
    r"|patterns?|min|max|minimum|maximum|thresholds?|budgets?|limits?|ideal|gold|golden|references?"
    r"|answers?|targets?|verif\w+|validat\w+|avoid|exclude[sd]?|includes?|never|keywords?|correct"
    r"|accept\w*|success|pass|fail|allowed|desired|wants?|wanted|outcomes?|equals?|mentions?|say"
    r"|grading|evaluation|constraints?|guidelines?|facts|solution|schema|not"
    r"|activates|invokes|has (all|none)|(un)?answerable|refus\w+)\b"
)
_REPORTS = re.compile(r"\b(actual|observed|available|model|date|by)\b")
_NEGATIVE = re.compile(
    r"\b(not?|never|un(?!it|iq|ion|ivers|der|til)\w+|forbid\w*|banned|prohibit\w*|disallow\w*|avoid"
    r"|exclud\w+|fail\w*|anti|bad|wrong|incorrect|negat\w+|none|without|absent|omit\w*|lacks?"
    r"|reject\w*|cannot|(do|does|did|is|are|must|should|would|ca|wo)n ?t)\b"
)


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    """`mustNot_call` as `must not call`."""
    return " ".join(name_words(name))


@lru_cache(maxsize=4096)
def is_expectation(name: str) -> bool:
    """Whether it names an expectation wherever it stands, even deep in other data."""
    return bool(_SURE.search(words(name)))


def may_be_expectation(column: str) -> bool:
    """As a column, far more names may. A needless question costs one `--map`."""
    is_likely = _LIKELY.search(words(column)) and not _REPORTS.search(words(column))
    return is_expectation(column) or bool(is_likely)


def expectation_within(value: Any) -> str | None:
    """The first key, at any depth, that names an expectation and has a value."""
    if isinstance(value, dict):
        for name, inner in value.items():
            if is_expectation(name) and inner not in (None, "", [], {}):
                return str(name)
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        if name := expectation_within(inner):
            return name
    return None


def is_negative(column: str) -> bool:
    """Whether it may list what must not happen."""
    return bool(_NEGATIVE.search(words(column)))


def is_one_of(column: str) -> bool:
    """Whether any one of its values would do, as in `contains_any`, but not `company`."""
    return bool(re.search(r"\b(any|any ?of|one ?of)$", words(column)))


def is_singular(column: str) -> bool:
    """Whether it ends in a noun for one thing, as `expected_tool` does and `must_call` does not."""
    noun = r"tool|function|substring|name|(?<!must )(?<!should )call"
    return bool(re.search(rf"(?:{noun})$", words(column)))


def is_about_order(column: str) -> bool:
    return bool(re.search(r"\b(path|order|sequence|trajectory|chain)\b", words(column)))


def adds_up(column: str) -> bool:
    """Whether two lists under this name mean the same as one with the items of both."""
    return not (is_one_of(column) or is_about_order(column))


def is_about_tools(column: str) -> bool:
    return bool(re.search(r"tool|call|function", words(column)))


def have_one_sense(name: str, other: str) -> bool:
    """Whether neither turns the other around, as `min_tool_calls` does `max_tool_calls`."""
    return all((part in name) == (part in other) for part in ("min", "no", "un"))

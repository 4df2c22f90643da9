"""What a check is: one declaration, from which its flag, question, column and rules all follow."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from evalwiz.base import jsontext
from evalwiz.base.jsontext import Record
from evalwiz.base.masking import mask
from evalwiz.base.matching import is_number
from evalwiz.base.problems import Problem
from evalwiz.base.text import quoted
from evalwiz.model.tool import ANY_TOOL
lazy from evalwiz.model.records import Output

# As an alias, a field's type is not imported when its class is made.
type Scorer[Value] = Callable[[Value, Output], Result]


@dataclass(frozen=True, slots=True)
class Result:
    state: Literal["pass", "fail", "error", "no verdict"]
    """An `error` could not be graded, and scores 0. `no verdict` has no score at all."""
    reason: str = ""


PASS = Result("pass")


def failing(*reasons: str) -> Result:
    """A failure for these reasons; a pass if there are none."""
    return Result("fail", mask("; ".join(reasons))) if reasons else PASS


def once_passed(result: Result) -> bool:
    return result.state == "pass"


def once_failed(result: Result) -> bool:
    return result.state == "fail"


def not_read(keys: list[str], remedy: str) -> Result:
    """The error for an output that may hold what a check needs, under a key of its own."""
    return Result("error", f"the output has {quoted(keys[:3])}, which is not read; give {remedy}")


@dataclass(frozen=True, eq=False)
class Shape[Value]:
    """The form of a check's value: one item, or a list of them."""

    item_type: str
    """The name of the item's type in `records`, which is loaded only to validate."""
    is_list: bool
    metavar: str
    read: Callable[[str], Any] = str
    """One item as a person types it. Raises ValueError, with the reason, if it is none."""

    @property
    def is_repeated(self) -> bool:
        """Whether a value is made of several items."""
        return self.is_list or self is CAPS

    def items(self, value: Any) -> list[Any]:
        if self is CAPS and isinstance(value, dict):
            return [{name: most} for name, most in value.items()]
        if self.is_list and isinstance(value, list):
            return value
        return [] if value is None else [value]

    def value(self, items: list[Any]) -> Any:
        """The inverse of `items`."""
        if self.is_list:
            return items
        if self is CAPS and items:
            return {name: most for item in items for name, most in item.items()}
        return items[-1] if items else None

    def typed(self, item: Any) -> str:
        """The inverse of `read`."""
        return jsontext.spelled(item)


def whole_number(text: str) -> int:
    if not (whole := re.fullmatch(r"([0-9]{1,18})([.,]0{1,2})?", text.strip())):
        raise ValueError("must be a whole number, such as 3")
    return int(whole[1])


def json_object(text: str) -> Record:
    try:
        value = jsontext.parse(text.encode())
    except ValueError as error:
        raise ValueError(f"is not valid JSON ({error})") from None
    if not isinstance(value, dict):
        raise ValueError("must be a JSON object, in { }")
    return value


def json_or_text(text: str) -> Any:
    try:
        return jsontext.parse(text.encode())
    except ValueError:
        return text


def number(text: str) -> Any:
    """Also `3.14 ± 0.01`, or `3.14 +- 0.01`, for one that need only be near."""
    if text.lstrip().startswith("{"):
        return json_object(text)
    values = [json_or_text(part.strip()) for part in re.split(r"±|\+/?-", text)]
    if len(values) > 2 or not all(map(is_number, values)):
        raise ValueError("must be a number such as 1299.5, or 3.14 +- 0.01")
    return values[0] if len(values) == 1 else {"$near": values[0], "$within": values[1]}


def seconds(text: str) -> Any:
    value = json_or_text(text.strip())
    if not is_number(value):
        raise ValueError("must be a number of seconds, such as 30 or 2.5")
    return value


def caps(text: str) -> Record:
    if text.lstrip().startswith("{"):
        return json_object(text)
    found = {}
    for pair in re.split(r"[,;\n]", text.strip()):
        name, _, most = pair.rpartition("=" if "=" in pair else ":")
        if not name.strip():
            raise ValueError("must be a tool and a number, such as refund=1")
        found[name.strip()] = whole_number(most)
    return found


NAMES: Shape[list[str]] = Shape("Name", True, "NAME")
TEXTS: Shape[list[str]] = Shape("Text", True, "TEXT")
CALLS: Shape[list[Record]] = Shape("ExpectedCall", True, "JSON", json_object)
COUNT: Shape[int] = Shape("Count", False, "N", whole_number)
OBJECT: Shape[Record] = Shape("Object", False, "JSON", json_object)
SEQUENCE: Shape[list[str]] = Shape("Name", True, "TOOL")
PATTERNS: Shape[list[str]] = Shape("Text", True, "REGEX")
NUMBERS: Shape[list[Any]] = Shape("Number", True, "N", number)
SECONDS: Shape[float] = Shape("Seconds", False, "N", seconds)
CAPS: Shape[dict[str, int]] = Shape("Caps", False, "TOOL=N", caps)
ANYTHING: Shape[Any] = Shape("Any", False, "VALUE", json_or_text)


@dataclass(frozen=True, eq=False)
class Check[Value]:
    key: str
    """Its field in a case."""
    shape: Shape[Value]
    score: Scorer[Value]
    reads: Literal["text", "tool_calls", "signals", "tokens", "seconds"]
    """The part of an output that it grades."""
    passes_when: str
    """For the manual and the schema."""
    label: str
    """For menus and `--help`."""
    question: str
    wording: str = ""
    """How one item is spoken of, as in "must call {}"."""
    flag: str = ""
    """By default, its key with hyphens."""
    scorer: str = ""
    """The name that its score goes by. By default, its key with hyphens."""
    columns: str = ""
    """What other teams' files call it, with spaces between."""
    tools: Literal["requires", "forbids", "names"] | None = None
    """What it says of the tools that its items name."""
    is_negative: bool = False
    """Whether an agent that does nothing passes it."""
    despite_masks: tuple[str, ...] = ()
    """The results that hold even if part of what it reads is masked."""
    is_settled: Callable[[Result], bool] = lambda result: False
    """Whether a result on a trial that was stopped early holds, whatever might have followed."""
    guards_name: bool = False
    """Whether a stored field that is nearly its key makes the line invalid, and not just suspect.

    A newer check cannot, since teams may have stored fields of their own under such names.
    """
    faults: Callable[[Value, Record, Registry], Iterable[Problem]] | None = None
    """What is wrong with a value, alone or beside the case's other checks."""

    def __post_init__(self) -> None:
        hyphenated = self.key.replace("_", "-")
        object.__setattr__(self, "scorer", self.scorer or hyphenated)
        object.__setattr__(self, "flag", self.flag or f"--{hyphenated}")

    def forbids(self, value: Any) -> bool:
        """Whether it bans a call or a text, and is not just a budget."""
        return self.is_negative and (self.tools is not None or self.reads == "text" or value == 0)

    def of(self, checks: Mapping[str, Any]) -> Value | None:
        """Its value among a case's checks."""
        return checks.get(self.key)

    def describe(self, item: Any) -> str:
        text = quoted([item]) if self.shape.item_type == "Text" else self.shape.typed(item)
        return (self.wording or f"{self.label}: {{}}").format(text)

    def tools_in(self, checks: Any) -> list[str]:
        """The tools that it names among these checks, which need not be valid."""
        value = checks.get(self.key) if self.tools and isinstance(checks, dict) else None
        names = []
        for item in value if isinstance(value, (list, dict)) else ():
            name = item.get("name") if isinstance(item, dict) else item
            if isinstance(name, str):
                names.append(name)
        return names

    def with_tools_renamed(self, value: Any, names: Mapping[str, str]) -> Any:
        if isinstance(value, dict):
            return {names.get(name, name): item for name, item in value.items()}
        renamed: list[Any] = []
        for item in value:
            if isinstance(item, dict):
                renamed.append(item | {"name": names.get(item["name"], item["name"])})
            else:
                renamed.append(names.get(item, item))
        return renamed


class Registry:
    """The checks that one project knows."""

    def __init__(self, checks: Iterable[Check[Any]]) -> None:
        self._by_key = {check.key: check for check in checks}
        self.get = self._by_key.get
        self._requiring = [check for check in self if check.tools == "requires"]
        self._forbidding = [check for check in self if check.tools == "forbids"]
        self._naming = self._requiring + [check for check in self if check.tools]

    def __iter__(self) -> Iterator[Check[Any]]:
        return iter(self._by_key.values())

    def is_negative(self, key: str) -> bool:
        return key in self._by_key and self._by_key[key].is_negative

    def required_tools(self, checks: Any) -> list[str]:
        return [name for name in _tools(self._requiring, checks) if name != ANY_TOOL]

    def forbidden_tools(self, checks: Any) -> list[str]:
        """With `*`, if every tool is."""
        return _tools(self._forbidding, checks)

    def named_tools(self, checks: Any) -> list[str]:
        return [name for name in _tools(self._naming, checks) if name != ANY_TOOL]


def cannot_pass(cause: str) -> Problem:
    return Problem("cannot-pass", f"{cause}, so the case cannot pass; change one of the two")


def _tools(declared: list[Check[Any]], checks: Any) -> list[str]:
    names: list[str] = []
    for check in declared if isinstance(checks, dict) else ():
        if check.key in checks:
            names += check.tools_in(checks)
    return list(dict.fromkeys(names))

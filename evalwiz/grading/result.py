"""What a scorer is, and what it says."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from evalwiz.base.masking import mask
from evalwiz.base.text import quoted
from evalwiz.model.case import Case
from evalwiz.model.records import Output

RUBRIC = "rubric"
"""The registry's key for the scorer that grades a rubric."""
WHOLE_ANSWER = "whole answer"
"""The registry's key for the scorer of a golden case that has no checks."""
JUDGE = "llm-judge"
EXACT_MATCH = "exact-match"


@dataclass(frozen=True, slots=True)
class Result:
    state: Literal["pass", "fail", "error", "no verdict"]
    """An `error` could not be graded, and scores 0. `no verdict` has no score at all."""
    reason: str = ""


PASS = Result("pass")


@dataclass(frozen=True, slots=True)
class Scorer:
    name: str
    grade: Callable[[Any, Output, Case], Result]
    """Given what the case wants, the output and the case itself."""
    reads: Literal["text", "tool_calls"] | None = None
    """The part of an output whose masking could change this scorer's result."""
    sure: Literal["pass", "fail"] | None = None
    """The one result that holds even so."""


def failing(*reasons: str) -> Result:
    """A failure for these reasons; a pass if there are none."""
    return Result("fail", mask("; ".join(reasons))) if reasons else PASS


def not_read(keys: list[str], remedy: str) -> Result:
    """The error for an output that may hold what a check needs, under a key of its own."""
    return Result("error", f"the output has {quoted(keys[:3])}, which is not read; give {remedy}")

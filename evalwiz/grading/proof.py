"""Whether a golden case would have caught the failure that it records, and any case can pass."""

import re
from collections.abc import Iterator
from contextlib import suppress

from evalwiz.base.jsontext import parse
from evalwiz.base.problems import Problem, warning
from evalwiz.checks.calls import TOOLS_SUCCEED
from evalwiz.grading.grade import grade
from evalwiz.model.case import Case
from evalwiz.model.honesty import fate_of

# Four words; an opening such as "Says" or "Should"; or a sentence in a script without spaces.
_PROSE_SIGNS = r"(?:\S+\s+){3}|(?:[A-Za-z]+s|[Ss]hould|[Mm]ust) [a-z]|[^\x00-\x7f]{12}"
_PROSE = warning(
    "prose-match",
    "No real answer can pass this case: with no checks, exact-match compares the answer with "
    "`expected`, which is prose. Add a check, or use --judge.",
)
_NOT_CAUGHT = warning(
    "not-caught",
    "The bad output passes, so this case would not have caught this failure. "
    "Add a check that it fails.",
)


def catches(case: Case) -> list[str]:
    """How the case fails on its captured output, a line for each scorer."""
    graded = grade(case, case.captured_output)
    if graded.status == "miss" or _nothing_can_pass(case):
        return []
    if graded.no_answer:
        return [graded.no_answer]
    return [f"{name}: {r.reason}" for name, r in graded.results.items() if r.state == "fail"]


def doubts(case: Case) -> Iterator[Problem]:
    """What would keep the case from telling a fixed agent from the broken one."""
    yield from _against_tool_results(case)
    if not case.layout.tells_of_incident:
        return
    if _nothing_can_pass(case):
        yield _PROSE
    elif case.captured_output is not None and not catches(case):
        graded = grade(case, case.captured_output)
        if graded.status in ("pass", "partial"):
            yield _NOT_CAUGHT
        else:
            cause = graded.reasons[0]
            yield warning("not-caught", f"Nothing shows that this catches the failure: {cause}.")


def _against_tool_results(case: Case) -> Iterator[Problem]:
    for tool in TOOLS_SUCCEED.of(case.checks) or ():
        if fate_of(tool, case.tool_results, case.prompt) in ("stands", "passes"):
            message = (
                f"No agent can pass this case: {tool} must succeed, but the case's tool results "
                "make it fail. Check that the answer reports the failure, or take that result out."
            )
            yield warning("replayed-failure", message, case.layout.path(TOOLS_SUCCEED))


def _nothing_can_pass(case: Case) -> bool:
    """Whether only exact-match applies, to words that describe an answer and are not one."""
    expected = case.rubric or ""
    with suppress(ValueError):
        parse(expected.encode())
        return False
    return not case.checks and bool(re.match(_PROSE_SIGNS, expected.strip()))

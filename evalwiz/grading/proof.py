"""Whether a golden case would have caught the failure that it records."""

from collections.abc import Iterator

from evalwiz.grading.grade import grade
from evalwiz.model.case import Case
from evalwiz.model.jsontext import parse
from evalwiz.model.problems import Problem, warning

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
    if graded.status == "miss":
        return []
    if graded.no_answer:
        return [graded.no_answer]
    return [f"{name}: {r.reason}" for name, r in graded.results.items() if r.state == "fail"]


def doubts(case: Case) -> Iterator[Problem]:
    """What would keep the case from telling a fixed agent from the broken one."""
    if not case.checks and _is_prose(case.rubric or ""):
        yield _PROSE
    if case.captured_output is not None and not catches(case):
        graded = grade(case, case.captured_output)
        if graded.status in ("pass", "partial"):
            yield _NOT_CAUGHT
        else:
            cause = graded.reasons[0]
            yield warning("not-caught", f"Nothing shows that this catches the failure: {cause}.")


def _is_prose(text: str) -> bool:
    try:
        parse(text.encode())
    except ValueError:
        return len(text.split()) >= 4 or (
            len(text) >= 12 and not text.isascii() and " " not in text
        )
    return False

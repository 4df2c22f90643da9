"""Whether a golden case would have caught the failure that it records."""

from evalwiz.grading.grade import grade
from evalwiz.model.case import Case
from evalwiz.model.jsontext import parse
from evalwiz.model.problems import Problem, warning

_ADD_CHECK = "add a check under metadata.checks"


def catches(case: Case) -> list[str]:
    """How the case fails on its captured output, a line for each scorer."""
    graded = grade(case, case.captured_output)
    if graded.status == "miss":
        return []
    if graded.no_answer:
        return [graded.no_answer]
    return [f"{name}: {r.reason}" for name, r in graded.results.items() if r.state == "fail"]


def doubts(case: Case) -> list[Problem]:
    """What would keep the case from telling a fixed agent from the broken one."""
    found = []
    if not case.checks and _is_prose(case.rubric or ""):
        message = f"is prose, and with no checks the answer must equal it, so no real answer can pass exact-match; {_ADD_CHECK}, or use --judge"
        found.append(warning("prose-match", message, "expected"))
    if case.captured_output is not None and not catches(case):
        graded = grade(case, case.captured_output)
        if graded.status in ("pass", "partial"):
            message = f"passes, so this case would not have caught the failure; {_ADD_CHECK} that it fails"
        else:
            message = f"cannot be graded, so it does not show that this case catches the failure: {graded.reasons[0]}"
        found.append(warning("not-caught", message, "output"))
    return found


def _is_prose(text: str) -> bool:
    try:
        parse(text.encode())
    except ValueError:
        return len(text.split()) >= 4 or (
            len(text) >= 12 and not text.isascii() and " " not in text
        )
    return False

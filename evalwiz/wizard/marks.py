"""Saying whether the output at hand passes a check, as the check is ticked or typed."""

from typing import Any

from evalwiz.base.masking import mask_personal
from evalwiz.base.text import excerpt
from evalwiz.grading.scoring import check_result
from evalwiz.model.check import Check, Result
from evalwiz.report.console import Part
from evalwiz.wizard.interview import Interview

_OF_RIGHT = {"pass": ("✓ passes now", "green"), "fail": ("✗ fails now", "red")}
_OF_WRONG = {"pass": ("· misses the bug", "dim"), "fail": ("✓ catches the bug", "green")}
_UNKNOWN = ("? cannot tell", "yellow")


class Marks:
    def __init__(self, interview: Interview) -> None:
        attempt, is_golden = interview.attempt, interview.layout.tells_of_incident
        self._attempt = attempt if interview.before_bug or not is_golden else None
        self._output = interview.traced_output() if is_golden else None
        if not (self._attempt or self._output):
            self._output = interview.captured_output()
        self._words = _OF_WRONG if is_golden else _OF_RIGHT
        self._own = interview.project.settings.checks

    def short(self, check: Check[Any], value: Any) -> Part:
        """Empty if there is no output."""
        result = self._result(check, value)
        return self._words.get(result.state, _UNKNOWN) if result else ""

    def with_reason(self, check: Check[Any], value: Any) -> Part:
        """For each key that is typed, so it starts none of the team's commands."""
        result = None if check.key in self._own else self._result(check, value)
        if result is None:
            return ""
        words, style = self._words.get(result.state, _UNKNOWN)
        reason = excerpt(mask_personal(result.reason), 200)
        return (f"{words}: {reason}" if reason else words), style

    def _result(self, check: Check[Any], value: Any) -> Result | None:
        output = self._attempt.output if self._attempt else self._output
        if output is None or "error" in output:
            return None
        if self._attempt:
            return self._attempt.result(check, value)
        return check_result(check, value, output)

"""A failure taken from a trace, waiting for a person's labels."""

from dataclasses import dataclass, field
from typing import Literal

from evalwiz.base.jsontext import Record
from evalwiz.model.records import Output

CAPTURED_FROM = "metadata.captured_from"
"""Where a golden case has the id of its candidate, by which the same failure is known again."""


@dataclass(frozen=True)
class Candidate:
    """Its credentials are masked and its personal values replaced, so it can be shown."""

    id: str
    source: str = ""
    observed: str = ""
    created_at: str | None = None
    history: list[Record] = field(default_factory=list)
    failure_mode: str = ""
    title: str = ""
    input: str = ""
    output: Output = field(default_factory=lambda: Output())
    checks: Record = field(default_factory=dict)
    """The checks that best fit the failure."""
    other_checks: list[Record] = field(default_factory=list)
    repeats: list[str] = field(default_factory=list)
    """The ids that the same failure has in other traces."""
    status: Literal["waiting", "discarded", "done"] = "waiting"
    tool_results: list[Record] = field(default_factory=list)
    too_large: list[str] = field(default_factory=list)
    """The calls whose results would not fit in a record."""
    calls: list[Record] = field(default_factory=list)
    """A few calls to show, each with the start of its arguments and outcome, and a `count`."""
    case_id: str = ""
    """The case that it became, once it is done."""
    made_up: list[str] = field(default_factory=list)
    """The values in it that stand for personal ones."""

    @property
    def ids(self) -> list[str]:
        return [self.id, *self.repeats]

    @property
    def labels_skeleton(self) -> Record:
        """The form to fill in. Only a person can say what was `expected`."""
        results = {"tool_results": self.tool_results} if self.tool_results else {}
        return {
            "failure_mode": self.failure_mode,
            "title": self.title,
            "input": self.input,
            "expected": "",
            "output": self.output.get("text", ""),
            "metadata": {"checks": self.checks} | results,
        }

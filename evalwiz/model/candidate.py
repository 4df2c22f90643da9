"""A failure taken from a trace, waiting for a person's labels."""

from dataclasses import dataclass, field
from typing import Literal

from evalwiz.base.jsontext import Record
from evalwiz.model.records import Output


@dataclass(frozen=True)
class Candidate:
    """All of it is masked, so it can be stored and shown."""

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
    """The check that best fits the failure."""
    other_checks: list[Record] = field(default_factory=list)
    repeats: list[str] = field(default_factory=list)
    """The ids that the same failure has in other traces."""
    status: Literal["waiting", "discarded", "done"] = "waiting"

    @property
    def ids(self) -> list[str]:
        return [self.id, *self.repeats]

    @property
    def labels_skeleton(self) -> Record:
        """The form to fill in. Only a person can say what was `expected`."""
        return {
            "failure_mode": self.failure_mode,
            "title": self.title,
            "input": self.input,
            "expected": "",
            "output": self.output.get("text", ""),
            "metadata": {"checks": self.checks},
        }

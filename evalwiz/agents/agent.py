"""What evalwiz asks of an agent."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Protocol

from evalwiz.base.jsontext import Record
from evalwiz.checks.calls import MAX_TOOL_CALLS
from evalwiz.model.case import Case
lazy from evalwiz.model.records import Output


class Stopped(Exception):
    """The run was called off before the agent had answered."""


@dataclass(frozen=True)
class Task:
    """What one trial gives an agent."""

    input: Record
    workdir: Path
    """An empty folder, in which the team's own checks look afterwards."""
    forbidden: Sequence[str] = ()
    """Tools whose calls are held back where they can be. The agent is never told."""
    most_calls: int = 0
    """How many calls the case allows, if it says."""

    @classmethod
    def of(cls, case: Case, workdir: Path) -> Task:
        most_calls = MAX_TOOL_CALLS.of(case.checks) or 0
        return cls(case.agent_input, workdir, case.forbidden_tools, most_calls)


class Agent(Protocol):
    @property
    def notes(self) -> list[str]:
        """What a person should know before it starts."""

    def try_out(self, sample: Record, stop: Event) -> None:
        """Find out, harmlessly, how it behaves. `sample` is like the inputs that it will get."""

    def why_unsafe(self, case: Case) -> str:
        """Why the case needs a person's permission; empty if it needs none. Try it out first."""

    def ready(self) -> AbstractContextManager[object]:
        """It answers only within this."""

    def answer(self, task: Task, stop: Event) -> Output:
        """What the agent does. A crash is an output with an `error`.

        Raises EvalwizError if it cannot start, and Stopped once `stop` is set.
        """

"""What evalwiz asks of an agent."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Protocol

from evalwiz.base.jsontext import Record
lazy from evalwiz.model.records import Output


class Stopped(Exception):
    """The run was called off before the agent had answered."""


@dataclass(frozen=True)
class Task:
    """What one trial gives an agent."""

    input: Record
    workdir: Path
    """An empty folder, in which the team's own checks look afterwards."""
    forbidden: list[str]
    """Tools whose calls are held back where they can be. The agent is never told."""


class Agent(Protocol):
    @property
    def is_sandboxed(self) -> bool:
        """Whether it can be sent a harmful prompt without permission."""

    @property
    def notes(self) -> list[str]:
        """What a person should know before it starts."""

    def ready(self, sample: Record, stop: Event) -> AbstractContextManager[object]:
        """It answers only within this. `sample` is an input of the kind that it will get."""

    def answer(self, task: Task, stop: Event) -> Output:
        """What the agent does. A crash is an output with an `error`.

        Raises EvalwizError if it cannot start, and Stopped once `stop` is set.
        """

"""What evalwiz asks of an agent."""

from __future__ import annotations

from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Protocol

from evalwiz.base.jsontext import Record

if TYPE_CHECKING:
    from evalwiz.model.records import Output


class Stopped(Exception):
    """The run was called off before the agent had answered."""


class Agent(Protocol):
    @property
    def is_sandboxed(self) -> bool:
        """Whether it can be sent a harmful prompt without permission."""

    def answer(self, given: Record, workdir: Path, stop: Event) -> Output:
        """What the agent does with a case's input. A crash is an output with an `error`.

        `workdir` is an empty folder for this trial, in which the team's own checks then look.
        Raises EvalwizError if it cannot start, and Stopped once `stop` is set.
        """

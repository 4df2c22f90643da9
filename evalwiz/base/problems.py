"""What is wrong and where: the one form that errors, warnings and lint findings take."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from evalwiz.base.masking import mask


@dataclass(frozen=True, slots=True)
class Place:
    """A file, or `stdin`, and a line or row in it. Both may be unknown."""

    file: str = ""
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


NOWHERE = Place()


@dataclass(frozen=True, slots=True)
class Problem:
    """One thing to put right. The message names the cause and the remedy."""

    rule: str
    message: str
    field: str = ""
    severity: Literal["error", "warning"] = "error"
    place: Place = NOWHERE
    id: str | None = None

    def at(self, place: Place, case_id: object = None) -> Problem:
        return replace(self, place=place, id=case_id if isinstance(case_id, str) else None)

    @property
    def text(self) -> str:
        """The field and the message, without the place, and never with a credential."""
        return (
            f"{mask(self.field)}: {mask(self.message)}" if self.field else str(mask(self.message))
        )

    def __str__(self) -> str:
        return f"{self.place}: {self.text}" if self.place.file else self.text


def warning(rule: str, message: str, field: str = "") -> Problem:
    return Problem(rule, message, field, "warning")


def errors(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.severity == "error"]


class EvalwizError(Exception):
    """Evalwiz could not proceed. Holds every problem that it found, and a closing word."""

    def __init__(self, message: str = "", problems: Iterable[Problem] = ()) -> None:
        self.message = message
        self.problems = list(problems)
        super().__init__(message)

    def __str__(self) -> str:
        return "\n".join([*map(str, self.problems), mask(self.message)]).strip()

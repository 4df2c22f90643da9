"""The three kinds of question. Each has a name, which labels its answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


class Back(Exception):
    """The person wants the question before this one."""


@dataclass(frozen=True)
class Option:
    value: str
    label: str
    detail: str = ""


@dataclass(frozen=True)
class Text:
    """Answered with text, which may have several lines."""

    name: str
    message: str
    default: str = ""
    """Already typed in, to be edited."""
    suggestion: str = ""
    """Shown greyed out; it is the answer if nothing is typed."""
    hint: str = ""
    required: bool = False
    check: Callable[[str], object] = str
    """Raises ValueError, with the reason, for an answer that will not do."""

    def objection(self, answer: str) -> str | None:
        """Why the answer cannot be taken, if it cannot."""
        try:
            answer.encode()
            if answer.strip():
                self.check(answer)
            elif self.required and not self.suggestion:
                return "This needs an answer."
        except UnicodeEncodeError:
            return "That is not valid UTF-8; type it again."
        except ValueError as error:
            return f"That {error}."
        return None


@dataclass(frozen=True)
class Select:
    """Answered with one option's value."""

    name: str
    message: str
    options: Sequence[Option]
    default: str | None = None
    hint: str = ""
    is_menu: bool = False
    """The answer only says where to go next, so it is not shown afterwards."""
    is_final: bool = False
    """Keys pressed before it appeared are dropped, so that nothing is saved unseen."""


@dataclass(frozen=True)
class Pick:
    """Answered with a list of values."""

    name: str
    message: str
    options: Sequence[Option]
    ticked: Sequence[str] = ()
    takes_new: bool = False
    """Whether a typed name that no option has is an answer too."""
    alone: str | None = None
    """The value of an option that rules out all others."""


Question = Text | Select | Pick
Ask = Callable[[Question], Any]
"""Gives the answer. Or it raises Back or KeyboardInterrupt, whose argument is any text typed."""

"""The kinds of question. Each has a name, which labels its answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import Any

from evalwiz.report.console import Part


class Back(Exception):
    """The person wants the question before this one."""


@dataclass(frozen=True)
class Line:
    """Text to be wrapped at whatever width the screen has."""

    parts: Sequence[Part] = ()
    indent: int = 0
    hang: int = 0
    """How much further its later rows are indented."""
    most_rows: int = 1000
    is_focus: bool = False
    """A body too long for the screen opens at this line."""


@dataclass(frozen=True)
class Frame:
    """What stands above a question of an interview, and is erased with it."""

    title: str
    progress: str = ""
    lines: Sequence[Line] = ()


@dataclass(frozen=True)
class Option:
    value: str
    label: str
    detail: str = ""
    mark: Part = ""
    """A word or two at the end of its row, such as whether a check passes."""
    is_action: bool = False
    """In a Pick it cannot be ticked. Choosing it ends the question, as the answer's last value."""
    is_hidden: bool = False
    """Only a search shows it."""


@dataclass(frozen=True)
class _Question:
    name: str
    message: str
    frame: Frame | None = field(default=None, kw_only=True)
    """Without one, the answer is left on the screen."""


@dataclass(frozen=True)
class Text(_Question):
    """Answered with text, which may have several lines."""

    default: str = ""
    """Already typed in, to be edited."""
    suggestion: str = ""
    """Shown greyed out; it is the answer if nothing is typed."""
    hint: str = ""
    required: bool = False
    check: Callable[[str], object] = str
    """Raises ValueError, with the reason, for an answer that will not do."""
    feedback: Callable[[str], Part] = lambda typed: ""
    """Shown as the person types. It is given only answers that `check` takes."""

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
class Select(_Question):
    """Answered with one option's value. A list too long for number keys can be searched."""

    options: Sequence[Option]
    default: str | None = None
    hint: str = ""
    is_menu: bool = False
    """The answer only says where to go next, so it is not shown afterwards."""
    is_final: bool = False
    """Keys pressed before it appeared are dropped, so that nothing is saved or run unseen."""
    body: Callable[[int], Sequence[Line]] | None = None
    """What is being asked about, for a given width. It scrolls, and the options stand in a row."""
    notes: Sequence[Line] = ()
    """Below the body, and always in view."""


@dataclass(frozen=True)
class Pick(_Question):
    """Answered with a list of values."""

    options: Sequence[Option]
    ticked: Sequence[str] = ()
    takes_new: bool = False
    """Whether a typed name that no option has is an answer too."""
    alone: str | None = None
    """The value of an option that rules out all others."""
    done: str = "Done"
    hint: str = ""
    from_typed: Callable[[str], Sequence[Option]] | None = None
    """Options made of what is typed, which follow those that it finds."""


@dataclass(frozen=True)
class Wait(_Question):
    """Answered with what the work gives, or with None if the person skips it."""

    work: Callable[[Event], Any]
    """It must end soon after the event is set."""


Question = Text | Select | Pick | Wait
Ask = Callable[[Question], Any]
"""Gives the answer. Or it raises Back or KeyboardInterrupt, whose argument is what was typed or
ticked by then."""

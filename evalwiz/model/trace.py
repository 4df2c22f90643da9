"""What an agent did, in one form whatever recorded it, and what went wrong in it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from evalwiz.model.tool import Tool

FailureKind = Literal["flagged", "text", "loop", "model", "declined"]


@dataclass(slots=True)
class Call:
    """One use of a tool. A reader fills in its outcome when that arrives."""

    name: str
    arguments: Any = None
    """JSON data where it could be decoded, else the raw text; None when unknown."""
    result: str | None = None
    """The text that came back, cut to a few thousand characters; None when unknown."""
    error: str | None = None
    """A short message, whether the trace flags the error or only the result's text shows it."""
    flagged: bool = False
    """Whether the trace itself marks the call as failed."""
    id: str = field(default="", compare=False)
    """What pairs the call with its result; empty where the trace gives nothing."""
    uncut: bytes | None = field(default=None, compare=False, repr=False)
    """All that came back, where `result` is less. In UTF-8, since one emoji makes `str` take
    four bytes for every character."""
    error_text: str | None = field(default=None, compare=False, repr=False)
    """The whole of a flagged error, where the trace has it apart from the result."""
    unfinished: bool = field(default=False, compare=False)
    """Whether the trace says that it was still running, or waiting to be approved."""
    is_cleared: bool = field(default=False, compare=False)
    """Whether it is flagged as a success. Its wording may then suggest an `error`, and no more."""
    is_answer: bool = field(default=False, compare=False)
    """Whether it only carries a framework's typed answer."""

    @property
    def whole_result(self) -> str | None:
        return self.result if self.uncut is None else self.uncut.decode()


@dataclass(slots=True)
class Turn:
    """A person's prompt, and all that the agent did before the next one."""

    prompt: str | None = None
    calls: list[Call] = field(default_factory=list)
    answer: str | None = None
    """The agent's final text."""
    error: str | None = None
    """A model error, API error or crash that ended the turn."""
    unread: str | None = None
    """What was not understood and may be a tool call. With it, `calls` may lack some."""


@dataclass(frozen=True, slots=True)
class Trace:
    """One conversation or run."""

    id: str
    """The format's own id or, where it has none, a digest of the content."""
    format: str
    started_at: str | None = None
    """In UTC, such as `2026-06-01T09:30:00Z`."""
    turns: list[Turn] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list)

    @property
    def prompts(self) -> list[str]:
        return [turn.prompt for turn in self.turns if turn.prompt]

    @property
    def calls(self) -> list[Call]:
        return [call for turn in self.turns for call in turn.calls]


@dataclass(frozen=True, slots=True)
class Failure:
    """One distinct thing that went wrong in a trace."""

    kind: FailureKind
    """`declined` is a rejection, a permission denial, a cancellation or an empty search."""
    turn: int
    """An index into the trace's turns."""
    tool: str | None
    message: str
    repeats: int = 1
    """How many times this failure, or the looped call, occurred."""
    call: Call | None = None
    """The first failing or looped call."""
    recovered: bool = False
    """Whether a later call of that tool in the turn succeeded."""
    mode: str = "spec_deviation"
    """The suggested failure mode: a key of `FAILURE_MODES`."""

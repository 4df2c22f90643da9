"""A tree of spans, replayed as a conversation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from evalwiz.model.error_text import NO_MESSAGE
from evalwiz.model.trace import Trace, Turn
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.ledger import Ledger
from evalwiz.traces.messages import add_messages, exchange
from evalwiz.traces.spans import Span, grouped, tool_name, walk


def traces_of(spans: Iterable[Span], format_name: str) -> list[Trace]:
    """The traces that these spans make up. Those of pure noise count only if there is no other."""
    groups = grouped(spans)
    telling = [group for group in groups if any(span.kind != "noise" for span in group)]
    return [_Replay(group[0]).run(group).trace(format_name) for group in telling or groups]


@dataclass(slots=True)
class _Frame:
    """A span that is under way."""

    span: Span
    told: Conversation | None = None
    """Its own view of the conversation, if it is a model call or may speak for the agent."""
    prompted: bool = False
    """Whether it or a span above it took the person's prompt, so that those below did not."""
    tool: Span | None = None
    """The nearest tool at or above it. What is said below a tool is not said to the person."""
    cause: str | None = None
    """The error of its last failed child."""
    tool_error: str | None = None
    """The error of the last failed tool below it."""
    is_leaf: bool = True
    wraps_calls: bool = False
    """Whether a model call directly below it has told of tool calls."""


class _Replay:
    def __init__(self, opening: Span) -> None:
        self._conversation = Conversation(opening.trace_id, opening.start)
        self._ledger = Ledger()
        self._history: list[Turn] = []
        self._prompts: list[str | None] = []

    def run(self, spans: list[Span]) -> Conversation:
        outside = _Frame(Span("noise"))
        stack = [outside]
        for span, entering in walk(spans):
            if entering:
                stack.append(self._enter(span, stack[-1]))
            else:
                frame = stack.pop()
                self._leave(frame, stack[-1], is_root=stack[-1] is outside)
        self._conversation.turn.calls = self._ledger.calls()
        self._conversation.turns[:0] = self._history
        return self._conversation

    def _enter(self, span: Span, parent: _Frame) -> _Frame:
        self._conversation.tools += span.tools
        if span.kind != "model" and span.name in self._ledger.requested_names:
            span.kind = "tool"  # Older tracers know no such kind.
        if span.kind == "tool":
            return _Frame(span, prompted=True, tool=span)
        frame = _Frame(span, prompted=parent.prompted, tool=parent.tool)
        if span.kind == "model" or (span.kind == "step" and not parent.prompted):
            frame.told = Conversation(keep_strays=True)
            add_messages(exchange(span.input, "user"), frame.told)
            if frame.told.turn.prompt:
                frame.prompted = True
                self._hear(frame.told.turns, from_person=not parent.prompted)
        return frame

    def _hear(self, turns: list[Turn], *, from_person: bool) -> None:
        """Begin a turn if the last of these is new, and note what came before the first."""
        *earlier, latest = turns
        prompts = [turn.prompt for turn in turns]
        current = self._conversation.turn
        history = [turn for turn in earlier if turn.answer or turn.calls]
        is_new = latest.prompt != current.prompt or (history and prompts[:-1] == self._prompts)
        # A history that the person was no party to belongs to a subagent or a planner.
        is_aside = history and current.prompt and current.prompt not in prompts
        # Nor does a person speak between a tool call and the answer: a framework does.
        at_work = self._ledger.requested_names and not (current.answer or current.error)
        is_injected = at_work and current.prompt in prompts[:-1]
        if from_person and is_new and not (is_aside or is_injected):
            self._prompts = prompts
            if current.prompt:
                current.calls, self._ledger = self._ledger.calls(), Ledger()
                self._conversation.turns.append(Turn())
            self._conversation.turn.prompt = latest.prompt
        in_first_turn = len(self._conversation.turns) == 1
        if in_first_turn and latest.prompt == current.prompt and not self._history:
            self._history = history

    def _leave(self, frame: _Frame, parent: _Frame, *, is_root: bool) -> None:
        span = frame.span
        if span.error == NO_MESSAGE:
            span.error = frame.cause or NO_MESSAGE
        parent.cause = span.error or parent.cause
        parent.tool_error = frame.tool_error or parent.tool_error
        parent.is_leaf = False
        # A failed function that its caller got past is a tool in all but name.
        contained = (
            span.error and frame.is_leaf and not (is_root or parent.span.error or frame.tool)
        )
        if span.kind == "tool" or (span.kind == "step" and contained):
            self._add_tool(frame, parent)
            return
        if frame.told:
            self._add_reply(frame, frame.told)
            parent.wraps_calls |= span.kind == "model" and bool(frame.told.turn.calls)
        if span.error and not frame.tool and (is_root or span.kind != "noise"):
            self._conversation.fail(span.error)

    def _add_tool(self, frame: _Frame, parent: _Frame) -> None:
        span = frame.span
        if parent.tool and tool_name(parent.tool.name) == tool_name(span.name):
            # Two tracers recorded the one call, and the outer span will stand for it.
            parent.tool.error = parent.tool.error or span.error
            return
        copied = span.error and frame.tool_error and frame.tool_error in span.error
        self._ledger.add_span(replace(span, error=None) if copied else span)
        if span.error and not copied:
            parent.tool_error = span.error

    def _add_reply(self, frame: _Frame, told: Conversation) -> None:
        span = frame.span
        if span.output is not None:
            told.turn.answer = None
        add_messages(exchange(span.output, "assistant"), told)
        self._conversation.tools += told.tools
        # Two tracers may record one model call, and give its tool calls different ids.
        if not (span.kind == "model" and frame.wraps_calls):
            self._ledger.add_history(told.turn.calls)
        if not frame.tool:
            self._conversation.say(told.turn.answer or "")
            if span.kind == "model":
                self._conversation.turn.error = None

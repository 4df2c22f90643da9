"""A tree of spans, read as a conversation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from evalwiz.model.error_text import NO_MESSAGE
from evalwiz.model.trace import Trace, Turn
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.messages import add_messages, messages_or_text
from evalwiz.traces.spans import Span, grouped, tool_name, walk
from evalwiz.traces.turn_calls import TurnCalls


def traces_of(spans: Iterable[Span], format_name: str) -> list[Trace]:
    """The traces that these spans make up. Those of pure noise count only if there is no other."""
    groups = grouped(spans)
    meaningful = [group for group in groups if any(span.kind != "noise" for span in group)]
    return [_TreeReader(group[0]).read(group).trace(format_name) for group in meaningful or groups]


@dataclass(slots=True)
class _OpenSpan:
    """A span that is under way."""

    span: Span
    messages: Conversation | None = None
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
    """Whether a model call directly below it has requested tool calls."""


class _TreeReader:
    """Walks the spans of one trace, and adds to a conversation what each shows."""

    def __init__(self, opening: Span) -> None:
        self._conversation = Conversation(opening.trace_id, opening.start)
        self._calls = TurnCalls()
        self._history: list[Turn] = []
        self._prompts: list[str | None] = []

    def read(self, spans: list[Span]) -> Conversation:
        top = _OpenSpan(Span("noise"))
        stack = [top]
        for span, entering in walk(spans):
            if entering:
                stack.append(self._enter(span, stack[-1]))
            else:
                finished = stack.pop()
                self._leave(finished, stack[-1], is_root=stack[-1] is top)
        self._conversation.turn.calls = self._calls.calls()
        self._conversation.turns[:0] = self._history
        return self._conversation

    def _enter(self, span: Span, parent: _OpenSpan) -> _OpenSpan:
        self._conversation.tools += span.tools
        if span.kind != "model" and span.name in self._calls.requested_names:
            span.kind = "tool"  # Older tracers know no such kind.
        if span.kind == "tool":
            return _OpenSpan(span, prompted=True, tool=span)
        current = _OpenSpan(span, prompted=parent.prompted, tool=parent.tool)
        if span.kind == "model" or (span.kind == "step" and not parent.prompted):
            current.messages = Conversation(keep_strays=True)
            add_messages(messages_or_text(span.input, "user"), current.messages)
            if current.messages.turn.prompt:
                current.prompted = True
                self._add_prompt(current.messages.turns, from_person=not parent.prompted)
        return current

    def _add_prompt(self, turns: list[Turn], *, from_person: bool) -> None:
        """Begin a turn if the last of these is new, and note what came before the first."""
        *earlier, latest = turns
        prompts = [one.prompt for one in turns]
        turn = self._conversation.turn
        history = [one for one in earlier if one.answer or one.calls]
        is_new = latest.prompt != turn.prompt or (history and prompts[:-1] == self._prompts)
        # A history that the person was no party to belongs to a subagent or a planner.
        is_aside = history and turn.prompt and turn.prompt not in prompts
        # Nor does a person speak between a tool call and the answer: a framework does.
        at_work = self._calls.requested_names and not (turn.answer or turn.error)
        is_injected = at_work and turn.prompt in prompts[:-1]
        if from_person and is_new and not (is_aside or is_injected):
            self._prompts = prompts
            if turn.prompt:
                turn.calls, self._calls = self._calls.calls(), TurnCalls()
                self._conversation.turns.append(Turn())
            self._conversation.turn.prompt = latest.prompt
        in_first_turn = len(self._conversation.turns) == 1
        if in_first_turn and latest.prompt == turn.prompt and not self._history:
            self._history = history

    def _leave(self, current: _OpenSpan, parent: _OpenSpan, *, is_root: bool) -> None:
        span = current.span
        if span.error == NO_MESSAGE:
            span.error = current.cause or NO_MESSAGE
        parent.cause = span.error or parent.cause
        parent.tool_error = current.tool_error or parent.tool_error
        parent.is_leaf = False
        # A failed function that its caller got past is a tool in all but name.
        got_past = span.error and not (is_root or parent.span.error or current.tool)
        if span.kind == "tool" or (span.kind == "step" and current.is_leaf and got_past):
            self._add_tool(current, parent)
            return
        if current.messages:
            self._add_reply(current, current.messages)
            parent.wraps_calls |= span.kind == "model" and bool(current.messages.turn.calls)
        if span.error and not current.tool and (is_root or span.kind != "noise"):
            self._conversation.fail(span.error)

    def _add_tool(self, current: _OpenSpan, parent: _OpenSpan) -> None:
        span = current.span
        if parent.tool and tool_name(parent.tool.name) == tool_name(span.name):
            # Two tracers recorded the one call, and the outer span will stand for it.
            parent.tool.error = parent.tool.error or span.error
            return
        copied = span.error and current.tool_error and current.tool_error in span.error
        self._calls.add_span(replace(span, error=None) if copied else span)
        if span.error and not copied:
            parent.tool_error = span.error

    def _add_reply(self, current: _OpenSpan, messages: Conversation) -> None:
        span = current.span
        if span.output is not None:
            messages.turn.answer = None
        add_messages(messages_or_text(span.output, "assistant"), messages)
        self._conversation.tools += messages.tools
        # Two tracers may record one model call, and give its tool calls different ids.
        if not (span.kind == "model" and current.wraps_calls):
            self._calls.add_history(messages.turn.calls)
        if not current.tool:
            self._conversation.say(messages.turn.answer or "")
            if span.kind == "model":
                self._conversation.turn.error = None

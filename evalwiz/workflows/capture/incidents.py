"""What a trace can tell about one of its failures, as a candidate for a golden case."""

import re
from dataclasses import dataclass
from functools import cached_property

from evalwiz.base.jsontext import Record, digest
from evalwiz.base.masking import Masker, mask_personal, mask_unnumbered
from evalwiz.base.text import counted, excerpt, listed
from evalwiz.checks.calls import MAX_TOOL_CALLS, TOOLS_NOT_CALLED, TOOLS_SUCCEED
from evalwiz.grading.proposals import Proposal, as_checks, fails, proposals
from evalwiz.model.candidate import Candidate
from evalwiz.model.error_text import NO_MESSAGE
from evalwiz.model.output_forms import output_of, without_arguments
from evalwiz.model.records import Output
from evalwiz.model.trace import Failure, Trace
from evalwiz.suggest.ids import title_slug
from evalwiz.traces.failures import failures

_EARLIER_TURNS = 10
_EARLIER_ANSWER = 2000
_VOLATILE = re.compile(r"\b[0-9a-f-]{8,}\b|\d{4,}|[\d.]+ ?(?:ms|s|seconds)\b|\b\d\d:\d\d:\d\d")


@dataclass(frozen=True)
class Incident:
    """A failure in a trace or, with none, the trace's last turn. Nothing in it is masked."""

    trace: Trace
    failure: Failure | None
    file: str

    @property
    def turn(self) -> int:
        return self.failure.turn if self.failure else len(self.trace.turns) - 1

    @cached_property
    def id(self) -> str:
        """The same for this failure in this trace, wherever the file is."""
        if self.failure:
            name, what = self.failure.tool or "model", self.failure.message
        else:
            name, what = "behaviour", f"turn {self.turn}"
        date, words = (self.trace.started_at or "")[:10], title_slug(mask_unnumbered(name))
        return f"{date}-{words}-{digest(self.trace.id, name, what)[:8]}".lstrip("-")

    @property
    def signature(self) -> tuple[str | None, str]:
        """What repeats of one failure in other traces share: all but ids, times and the like."""
        assert self.failure is not None
        return self.failure.tool, _VOLATILE.sub("#", mask_unnumbered(self.failure.message))

    @cached_property
    def output(self) -> Output:
        return output_of([self.trace.turns[self.turn]])

    @cached_property
    def masker(self) -> Masker:
        """The one numbering for all that is kept of this incident; what the agent is told first."""
        masker, turn = Masker(), self.trace.turns[self.turn]
        told = [self._earlier_messages(), turn.prompt]
        masker.reserve([told, self.output, self.failure])
        masker(told)
        return masker

    def candidate(self) -> Candidate:
        trace, turn = self.trace, self.trace.turns[self.turn]
        offered = self._proposals()
        fields: Record = {
            "source": f"trace {trace.id} ({trace.format}, {self.file})",
            "observed": self._observed(),
            "created_at": trace.started_at,
            "history": self._history(),
            "failure_mode": self.failure.mode if self.failure else "",
            "title": self._title(),
            "input": turn.prompt or "",
            "output": without_arguments(self.output),
            "checks": as_checks(offered[:1] if self.failure else []),
            "other_checks": [as_checks([item]) for item in offered[1 if self.failure else 0 :]],
        }
        return Candidate(self.id, **self.masker(fields))

    def _proposals(self) -> list[Proposal]:
        """The checks that fail here, the one that best fits the failure first."""
        offered = proposals("", "", self.output)
        failure, calls = self.failure, self.output["tool_calls"]
        if failure is None:
            return offered
        limits = [proposal for proposal in offered if proposal.check is MAX_TOOL_CALLS]
        if failure.tool is None:  # No check on tools speaks to a model's error.
            return limits if failure.mode == "infinite_tool_loop" else []
        if failure.kind == "loop":
            best = limits[0] if limits else Proposal(MAX_TOOL_CALLS, len(calls) - 1)
        elif failure.kind == "declined" and not failure.message.startswith("Exit code 1"):
            best = Proposal(TOOLS_NOT_CALLED, failure.tool)
        else:
            best = Proposal(TOOLS_SUCCEED, failure.tool)
        first = [best] if fails(best, self.output) and mask_personal(best.item) == best.item else []
        return list(dict.fromkeys([*first, *offered]))

    def _title(self) -> str:
        if (failure := self.failure) is None:
            return ""
        loop = f"{failure.tool} was called in a loop"
        return excerpt(self.masker(loop if failure.kind == "loop" else _what_failed(failure)), 100)

    def _observed(self) -> str:
        failure, turn = self.failure, self.trace.turns[self.turn]
        if failure is None:
            tools = listed(dict.fromkeys(call.name for call in turn.calls))
            start = f"The agent called {tools or 'no tool'}."
        elif failure.kind == "loop":
            start = f"{failure.tool} was {failure.message} ({counted(failure.repeats, 'call')})."
        else:
            times = f" ({failure.repeats} times)" if failure.repeats > 1 else ""
            start = f"{_what_failed(failure).rstrip('.')}{times}."
        if turn.answer:
            return f'{start} The agent answered: "{excerpt(self.masker(turn.answer), 200)}"'
        return f"{start} The run ended there." if turn.error else start

    def _history(self) -> list[Record]:
        """Answers are cut after masking, so that no part of a secret is left."""
        history: list[Record] = self.masker(self._earlier_messages())
        for message in history:
            if message["role"] == "assistant" and len(message["content"]) > _EARLIER_ANSWER:
                message["content"] = message["content"][:_EARLIER_ANSWER] + "…"
        return history

    def _earlier_messages(self) -> list[Record]:
        history = []
        for turn in self.trace.turns[max(self.turn - _EARLIER_TURNS, 0) : self.turn]:
            said = (("user", turn.prompt), ("assistant", turn.answer))
            history += [{"role": role, "content": text} for role, text in said if text]
        return history


def _what_failed(failure: Failure) -> str:
    how = NO_MESSAGE if failure.message == NO_MESSAGE else f"failed: {failure.message}"
    return f"{failure.tool or 'The model'} {how}"


def incidents(traces: list[Trace], file: str) -> list[Incident]:
    """Every failure in the traces, the highest ranked first."""
    found = [(rank, Incident(t, f, file)) for t in traces for rank, f in enumerate(failures(t))]
    found.sort(key=lambda pair: (pair[1].failure and pair[1].failure.kind == "declined", pair[0]))
    return [incident for _, incident in found]

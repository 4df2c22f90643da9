"""What a trace can tell about one of its failures, as a candidate for a golden case."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import groupby
from typing import Any

from evalwiz.base.jsontext import MAX_RECORD_BYTES, Record, compact, digest
from evalwiz.base.loose import as_text
from evalwiz.base.masking import Masker, is_masked, mask_unnumbered
from evalwiz.base.masking.disguise import Disguise
from evalwiz.base.masking.people import Personal, personal_values
from evalwiz.base.spelling import name_words
from evalwiz.base.text import counted, excerpt, listed
from evalwiz.model.candidate import Candidate
from evalwiz.model.error_text import NO_MESSAGE
from evalwiz.model.output_forms import output_of, without_arguments
from evalwiz.model.records import Output
from evalwiz.model.trace import Failure, Trace, Turn
from evalwiz.suggest.ids import title_slug
from evalwiz.traces.failures import failures
from evalwiz.workflows.capture.offers import offers
from evalwiz.workflows.capture.tool_results import tool_results

_EARLIER_TURNS = 10
_EARLIER_ANSWER = 2000
_CALLS_SHOWN = 6
_ROOM_FOR_LABELS = 50_000
_VOLATILE = re.compile(r"\b[0-9a-f-]{8,}\b|\d{4,}|[\d.]+ ?(?:ms|s|seconds)\b|\b\d\d:\d\d:\d\d")


@dataclass(frozen=True)
class Incident:
    """A failure in a trace or, with none, the trace's last turn. Nothing in it is masked."""

    trace: Trace
    failure: Failure | None
    file: str
    people: Callable[[], list[Personal]]
    """The personal values in the trace, which its incidents find once between them."""

    @classmethod
    def of_last_turn(cls, trace: Trace, file: str) -> Incident:
        return cls(trace, None, file, partial(_people_in, trace))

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
    def _captured(self) -> Turn:
        """To capture a call's failure is to say that it was one, however the call is flagged."""
        turn, failed = self.trace.turns[self.turn], self.failure and self.failure.call
        calls = [replace(c, is_cleared=False) if c is failed else c for c in turn.calls]
        return replace(turn, calls=calls)

    @cached_property
    def output(self) -> Output:
        return output_of([self._captured])

    @cached_property
    def masker(self) -> Masker:
        """For credentials: one numbering for all that is kept; what the agent is told first."""
        masker, turn = Masker(personal=False), self.trace.turns[self.turn]
        told = [self._earlier_messages(), turn.prompt]
        with_masks = [call.result for call in turn.calls if is_masked(call.result)]
        masker.reserve([told, self.output, self.failure, with_masks])
        masker(told)
        return masker

    @cached_property
    def disguise(self) -> Disguise:
        """For personal data. A result of any turn can show whose name an earlier one has."""
        disguise = Disguise(self.id)
        disguise.learn(self.people())
        return disguise

    def _hidden(self, value: Any) -> Any:
        return self.disguise(self.masker(value))

    def candidate(self) -> Candidate:
        trace, turn = self.trace, self._captured
        fields: Record = {
            "source": f"trace {trace.id} ({trace.format}, {self.file})",
            "observed": self._observed(),
            "created_at": trace.started_at,
            "history": self._history(),
            "failure_mode": self.failure.mode if self.failure else "",
            "title": self._title(),
            "input": turn.prompt or "",
            "output": without_arguments(self.output),
        }
        fields = self._hidden(fields) | {"calls": self._calls_to_show()}
        room = MAX_RECORD_BYTES - len(compact(fields).encode()) - _ROOM_FOR_LABELS
        results, too_large = tool_results(
            turn.calls, trace.tools, fields["input"], self.masker, self.disguise, room
        )
        asked = [message["content"] for message in fields["history"] if message["role"] == "user"]
        prompt = "\n".join([*asked, fields["input"]])
        # The calls that were read show what went wrong, even if others were missed.
        as_read = output_of([replace(turn, unread=None)]) if turn.unread else self.output
        failure = self.failure and replace(
            self.failure, message=self.disguise(self.failure.message)
        )
        best, others = offers(failure, turn, self.disguise(as_read), results, prompt)
        fields |= self._hidden({"checks": best, "other_checks": others})
        fields["made_up"] = [swap.made_up for swap in self.disguise.swaps]
        return Candidate(self.id, **fields, tool_results=results, too_large=too_large)

    def _calls_to_show(self) -> list[Record]:
        """The calls that failed and then the last ones, in their order, with repeats counted."""
        calls = self.trace.turns[self.turn].calls
        alike = groupby(calls, lambda call: (call.name, call.arguments, call.result, call.error))
        runs = [list(run) for _, run in alike]
        chosen = self.failure.call if self.failure else None
        first = [at for at, run in enumerate(runs) if any(call is chosen for call in run)]
        failed = [at for at, run in enumerate(runs) if run[0].error]
        kept = list(dict.fromkeys([*first, *failed, *reversed(range(len(runs)))]))[:_CALLS_SHOWN]
        shown = []
        for at in sorted(kept):
            call = runs[at][0]
            parts = {"name": call.name, "arguments": call.arguments}
            parts |= {"error": call.error} if call.error else {"result": call.result}
            masked = self._hidden({key: part for key, part in parts.items() if part is not None})
            starts = {key: excerpt(as_text(part), 150) for key, part in masked.items()}
            shown.append(starts | {"count": len(runs[at])})
        return shown

    def _title(self) -> str:
        if (failure := self.failure) is None:
            return ""
        loop = f"{failure.tool} was called in a loop"
        return excerpt(self._hidden(loop if failure.kind == "loop" else _what_failed(failure)), 100)

    def _observed(self) -> str:
        failure, turn = self.failure, self.trace.turns[self.turn]
        if failure is None:
            tools = listed(dict.fromkeys(call.name for call in turn.calls))
            start = f"The agent called {tools or 'no tool'}."
            if turn.unread:
                start = f"The agent's calls are not all known{tools and f', but include {tools}'}."
        elif failure.kind == "loop":
            start = f"{failure.tool} was {failure.message} ({counted(failure.repeats, 'call')})."
        else:
            times = f" ({failure.repeats} times)" if failure.repeats > 1 else ""
            start = f"{_what_failed(failure).rstrip('.')}{times}."
        if turn.answer:
            return f'{start} The agent answered: "{excerpt(self._hidden(turn.answer), 200)}"'
        return f"{start} The run ended there." if turn.error else start

    def _history(self) -> list[Record]:
        """Answers are cut after masking, so that no part of a secret is left."""
        history: list[Record] = self._hidden(self._earlier_messages())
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


def _people_in(trace: Trace) -> list[Personal]:
    """A city or a single word is part of the task if a prompt, an error or a tool's name has it."""
    found: list[Personal] = []
    for call in trace.calls:
        found += personal_values(call.whole_result, call.name)
        found += personal_values(call.arguments)
    if not found:
        return []
    task = "\n".join([*trace.prompts, *{f"{call.name} {call.error or ''}" for call in trace.calls}])
    words, people = set(name_words(task)), []
    for one in dict.fromkeys(found):
        is_ordinary = one.kind == "text" and one.value.casefold() in words
        if not (is_ordinary or (one.kind == "city" and one.value in task)):
            people.append(one)
    return people


def _what_failed(failure: Failure) -> str:
    how = NO_MESSAGE if failure.message == NO_MESSAGE else f"failed: {failure.message}"
    return f"{failure.tool or 'The model'} {how}"


def incidents(traces: list[Trace], file: str) -> list[Incident]:
    """Every failure in the traces, the highest ranked first."""
    found: list[tuple[int, Incident]] = []
    for trace in traces:
        people = cache(partial(_people_in, trace))
        found += enumerate(Incident(trace, failure, file, people) for failure in failures(trace))
    found.sort(key=lambda pair: (pair[1].failure and pair[1].failure.kind == "declined", pair[0]))
    return [incident for _, incident in found]

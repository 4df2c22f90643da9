"""An interview in progress. Its state is the record itself, so any step can revisit any record."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.problems import EvalwizError
from evalwiz.base.spelling import usual_form
from evalwiz.model import fields
from evalwiz.model.fields import Field
from evalwiz.model.layout import Layout, Part, prompt_of
from evalwiz.store.project import Project
from evalwiz.store.stored import Stored, read_stored
from evalwiz.wizard.preparing import Preparing
from evalwiz.wizard.questions import Ask, Back, Frame, Line, Option, Question, Select, Text, Wait
from evalwiz.wizard.summary import summary
from evalwiz.workflows.add.inference import Inference
from evalwiz.workflows.add.options import Options
lazy from evalwiz.base.masking.disguise import Disguise
lazy from evalwiz.model.case import Case
lazy from evalwiz.model.records import Output
lazy from evalwiz.model.validation import read_output
lazy from evalwiz.workflows.add.validator import Validator
lazy from evalwiz.workflows.drafting.attempt import Attempt
lazy from evalwiz.workflows.drafting.unsaved import case_so_far

# As an alias, a field's type is not imported when its class is made.
type _Output = Output
type _Attempt = Attempt
type _Disguise = Disguise

SUGGESTED = "suggestions"
"""Among the answered steps once the suggestions are in the record, so that they go in only once."""


@dataclass
class Interview:
    project: Project
    asker: Ask
    layout: Layout
    record: Record
    options: Options = field(default_factory=Options)
    answered: set[str] = field(default_factory=set)
    """The names of the steps that have an answer, from the person, a flag or a draft."""
    complete: Callable[[Record], Record] = dict
    """Gives the record to validate, with what a trace or an attempt supplies."""
    replacing: str | None = None
    """The id of the stored case, if one is being edited."""
    on_answer: Callable[[Interview], None] = lambda interview: None
    progress: str = ""
    offered: set[str] = field(default_factory=set)
    """The keys of the checks that were suggested, and go when what they were drawn from does."""
    basis: str = ""
    """The digest of the right answer that they were drawn from, if there was one."""

    is_from_trace: bool = False
    offered_checks: Sequence[Record] = ()
    """The checks that a trace proposes."""
    seen_tools: Sequence[str] = ()
    """The tools that a trace called."""
    traced_output: Callable[[], _Output | None] = lambda: None
    """Not masked, so checks can be tried on it but it cannot be shown."""
    disguise: _Disguise | None = None
    """What has replaced the trace's personal values."""

    is_allowed: bool = False
    """Whether the person has let the agent run on a case that needs their permission."""
    last_attempt: _Attempt | None = None
    is_right: bool = False
    """Whether the person said that the last attempt was right."""
    before_bug: Record | None = None
    """The behaviour case that this was, until the person called the attempt a bug."""

    def __post_init__(self) -> None:
        self.given = frozenset(self.answered)
        self.agent_project = self.project
        """The project as the agent is run in it: allowing a tool changes its settings."""
        self.questions_asked = 0
        self.notes_on_prompt: dict[str, list[Line]] = {}
        self._validators: dict[Options, Validator] = {}
        self._preparing = Preparing([self._prepare_suggestions, self._prepare_preview])

    @cached_property
    def stored(self) -> Stored:
        return read_stored(self.project)

    @cached_property
    def inference(self) -> Inference:
        return Inference(self.project, self.stored)

    @property
    def case(self) -> Case:
        """The record so far, not validated."""
        return case_so_far(self.record, self.layout)

    @property
    def attempt(self) -> Attempt | None:
        """The agent's answer to the input as it now stands, if it has given one."""
        last = self.last_attempt
        return last if last and last.is_of(self.case) else None

    def captured_output(self) -> Output | None:
        """A golden case's own output."""
        if self.layout.tells_of_incident and (output := self.complete(self.record).get("output")):
            with suppress(EvalwizError):
                return read_output(output)
        return None

    def ask(self, question: Question, lines: Sequence[Line] | None = None) -> Any:
        """Ask below these lines; by default, below what has been settled so far."""
        kind = "golden case" if self.layout.tells_of_incident else "case"
        title = f"Edit {self.replacing}" if self.replacing else f"New {kind}"
        frame = Frame(title, self.progress, summary(self, question) if lines is None else lines)
        question = replace(question, frame=frame)
        if isinstance(question, Wait):
            return self.asker(question)
        self.questions_asked += 1
        with self._preparing.meanwhile():
            return self.asker(question)

    def get(self, part: Part, kind: type) -> Any:
        """The part's value if it has this type, else the type's empty value."""
        value = self.layout.get(self.record, part)
        return value if isinstance(value, kind) else kind()

    def texts(self, part: Part) -> list[str]:
        return [item for item in self.get(part, list) if isinstance(item, str)]

    def has(self, part: Part) -> bool:
        return self.layout.get(self.record, part) is not None

    def put(self, part: Part, value: Any) -> None:
        self.layout.put(self.record, part, value)

    def ask_text(
        self, field: Field, name: str, message: str, suggestion: str = "", **details: Any
    ) -> None:
        """Ask for a text field. The person's own words are typed in; others' are only offered."""
        value = self.get(field, str)
        if value and (field.name in self.answered or not self.is_from_trace):
            question = Text(name, message, default=value, **details)
        else:
            question = Text(name, message, suggestion=value or suggestion, **details)
        self.ask_keeping(question, partial(self.put, field))

    def ask_keeping(self, question: Text, keep: Callable[[str], None]) -> None:
        """Keep the answer or, if the person goes back or stops, what they have typed of it."""
        try:
            keep(self.ask(question).strip())
        except (Back, KeyboardInterrupt) as leaving:
            if leaving.args and leaving.args[0].strip() and not question.objection(leaving.args[0]):
                keep(leaving.args[0])
            raise

    def ask_keyword(
        self,
        field: Field,
        name: str,
        message: str,
        meanings: Mapping[str, str],
        suggested: str,
        hint: str = "",
    ) -> None:
        """Ask for one of these words, starting from the record's own if it has one."""
        own = str(usual_form(self.get(field, str), meanings))
        options = [Option(word, word, meaning) for word, meaning in meanings.items()]
        default = own if own in meanings else suggested
        self.put(field, self.ask(Select(name, message, options, default, hint)))

    def validator(self) -> Validator:
        if self.options not in self._validators:
            made = Validator(self.project, self.stored, self.options, self.replacing)
            self._validators[self.options] = made
        return self._validators[self.options]

    def take(self, step: Step) -> None:
        step.run(self)
        self.answered.add(step.name)
        self.on_answer(self)

    def _prepare_suggestions(self) -> None:
        self.inference.suggestion(prompt_of(self.record) or "?")

    def _prepare_preview(self) -> None:
        record = {"input": prompt_of(self.record) or "?"}
        self.project.behaviour.put(record, fields.RUBRIC, "?")
        self.validator().check(record, layout=self.project.behaviour)


@dataclass(frozen=True)
class Step:
    """One or more questions that settle one part of a record."""

    name: str
    """The name of the field or check that it settles, where there is just one."""
    label: str
    run: Callable[[Interview], None]
    applies: Callable[[Interview], bool] = lambda interview: True


def conduct(interview: Interview, steps: Sequence[Step], *, from_last: bool = False) -> None:
    """Take each step that has no answer. Going back reaches answered ones too."""
    at, going_back = (len(steps) - 1, True) if from_last else (0, False)
    settled = set(interview.answered)
    while at < len(steps):
        step = steps[at]
        is_open = going_back or step.name not in settled & interview.answered
        if is_open and step.applies(interview):
            settled.discard(step.name)
            interview.progress = progress(interview, steps, at)
            try:
                interview.take(step)
                going_back = False
            except Back:
                going_back = True
                if not any(earlier.applies(interview) for earlier in steps[:at]):
                    continue
        at += -1 if going_back else 1


def progress(interview: Interview, steps: Sequence[Step], at: int) -> str:
    """The preview counts as the last step. What a trace has told is no step."""
    told = interview.given if interview.is_from_trace else ()
    counted = [step.applies(interview) and step.name not in told for step in steps]
    return f"{sum(counted[:at]) + 1} of {sum(counted) + 1}"


def menu(
    interview: Interview, name: str, message: str, steps: Sequence[Step], **details: Any
) -> None:
    """Take the step that the person chooses. Going back from it returns to the menu."""
    offered = {step.name: step for step in steps if step.applies(interview)}
    hidden = details.pop("hidden", ())
    options = [Option(s.name, s.label, is_hidden=s.name in hidden) for s in offered.values()]
    while True:
        chosen = interview.ask(Select(name, message, options, **details))
        with suppress(Back):
            return interview.take(offered[chosen])

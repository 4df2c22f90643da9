"""An interview in progress. Its state is the record itself, so any step can revisit any record."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from evalwiz.base.jsontext import Record
from evalwiz.base.spelling import usual_form
from evalwiz.model.fields import Field
from evalwiz.model.layout import Layout, Part
from evalwiz.store.project import Project
from evalwiz.store.stored import Stored, read_stored
from evalwiz.wizard.questions import Ask, Back, Option, Select, Text
from evalwiz.workflows.add.inference import Inference
from evalwiz.workflows.add.options import Options

if TYPE_CHECKING:
    from evalwiz.workflows.add.validator import Validator


@dataclass
class Interview:
    project: Project
    ask: Ask
    layout: Layout
    record: Record
    options: Options = field(default_factory=Options)
    answered: set[str] = field(default_factory=set)
    """The names of the steps that have an answer, from the person, a flag or a draft."""
    complete: Callable[[Record], Record] = dict
    """Gives the record to validate, with what a trace supplies."""
    offered_checks: Sequence[Record] = ()
    """The checks that a trace proposes."""
    seen_tools: Sequence[str] = ()
    """The tools that a trace called."""
    replacing: str | None = None
    """The id of the stored case, if one is being edited."""
    on_answer: Callable[["Interview"], None] = lambda interview: None

    @cached_property
    def stored(self) -> Stored:
        return read_stored(self.project)

    @cached_property
    def inference(self) -> Inference:
        return Inference(self.project, self.stored)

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
        if value and field.name in self.answered:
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

    def validator(self) -> "Validator":
        from evalwiz.workflows.add.validator import Validator

        return Validator(self.project, self.stored, self.options, self.replacing)

    def take(self, step: "Step") -> None:
        step.run(self)
        self.answered.add(step.name)
        self.on_answer(self)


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
        if step.applies(interview) and (going_back or step.name not in settled):
            settled.discard(step.name)
            try:
                interview.take(step)
                going_back = False
            except Back:
                going_back = True
        at = max(at - 1, 0) if going_back else at + 1


def menu(
    interview: Interview,
    name: str,
    message: str,
    done: Option,
    steps: Sequence[Step],
    **details: Any,
) -> bool:
    """Take the step that the person chooses. Says whether they chose one, and not `done`."""
    offered = {step.name: step for step in steps if step.applies(interview)}
    options = [done, *(Option(step.name, step.label) for step in offered.values())]
    chosen = interview.ask(Select(name, message, options, is_menu=True, **details))
    if chosen in offered:
        with suppress(Back):
            interview.take(offered[chosen])
    return chosen in offered

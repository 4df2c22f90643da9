"""The order of the questions. One list serves both kinds, as a bug turns one into the other."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from evalwiz.model import fields
from evalwiz.model.layout import prompt_of
from evalwiz.wizard import agent, filing, golden, own_fields, personal, tool_results
from evalwiz.wizard.interview import Interview, Step
from evalwiz.wizard.questions import Text
lazy from evalwiz.wizard.expected import ask_expected, forget_suggestions


def _prompt(interview: Interview, *, starts_afresh: bool = True) -> None:
    *earlier, last = interview.get(fields.MESSAGES, list) or [{}]
    message, before = "What's the user prompt for this eval case?", prompt_of(interview.record)

    def keep(prompt: str) -> None:
        turn = (last if isinstance(last, dict) else {}) | {"role": "user", "content": prompt}
        interview.put(fields.MESSAGES, [*earlier, turn])
        if starts_afresh and before not in ("", prompt) and not interview.replacing:
            _forget_what_followed(interview)

    interview.ask_keeping(Text("Prompt", message, before, required=True), keep)


def _forget_what_followed(interview: Interview) -> None:
    forget_suggestions(interview, tools_too=True)
    interview.last_attempt = None
    interview.answered.discard(agent.TRY.name)
    if fields.CATEGORY.name not in interview.given:
        interview.put(fields.CATEGORY, None)
        interview.answered.discard(fields.CATEGORY.name)


def _expected(interview: Interview) -> None:
    ask_expected(interview)


def _only(when: Callable[[Interview], bool], *steps: Step) -> list[Step]:
    def applies(step: Step, interview: Interview) -> bool:
        return when(interview) and step.applies(interview)

    return [replace(step, applies=partial(applies, step)) for step in steps]


def _is_golden(interview: Interview) -> bool:
    return interview.layout.tells_of_incident


def _is_behaviour(interview: Interview) -> bool:
    return not interview.layout.tells_of_incident


def _began_as_behaviour(interview: Interview) -> bool:
    return _is_behaviour(interview) or interview.before_bug is not None


def _is_told(interview: Interview) -> bool:
    """Whether the incident is one that the person or a trace tells of, and not the attempt."""
    return not _began_as_behaviour(interview)


def _has_no_attempt(interview: Interview) -> bool:
    """With one, the category is only shown: it no longer steers the suggestions."""
    is_coming = agent.TRY.applies(interview) and agent.TRY.name not in interview.answered
    return _is_behaviour(interview) and not (is_coming or interview.is_right)


_PROMPT = Step("input", "Prompt", _prompt)
EXPECTED = Step("expected", "Checks, rubric, earlier turns and notes", _expected)
STEPS = (
    personal.REVIEW,
    *_only(_began_as_behaviour, _PROMPT),
    *_only(_is_behaviour, own_fields.USUAL),
    *_only(lambda i: _is_behaviour(i) and i.is_from_trace, tool_results.review()),
    agent.TRY,
    *_only(_has_no_attempt, filing.CATEGORY),
    *_only(_is_told, golden.SOURCE, golden.TASK, golden.OBSERVED, golden.RESULTS),
    *_only(_is_golden, golden.SHOULD_HAVE),
    *_only(_is_told, filing.FAILURE_MODE, filing.DATE, golden.OUTPUT),
    EXPECTED,
)
EDITABLE = (
    EXPECTED,
    *_only(_is_behaviour, replace(_PROMPT, run=partial(_prompt, starts_afresh=False))),
    *_only(_is_behaviour, *filing.OF_BEHAVIOUR),
    *_only(_is_golden, golden.TASK, golden.SHOULD_HAVE, golden.OBSERVED, golden.SOURCE),
    *_only(_is_golden, *filing.OF_GOLDEN),
    *_only(_is_told, golden.OUTPUT),
    tool_results.ADD,
    personal.EDIT,
    agent.RUN,
)

"""The steps that tell of a golden case's incident."""

import os
import re
from pathlib import Path
from typing import Any

from evalwiz.base.jsontext import MAX_RECORD_BYTES, compact
from evalwiz.base.masking import is_masked
from evalwiz.base.problems import EvalwizError
from evalwiz.checks.answer import OUTPUT_CONTAINS_ANY
from evalwiz.checks.calls import TOOLS_CALLED, TOOLS_SUCCEED
from evalwiz.model import fields
from evalwiz.store.project import read_text
from evalwiz.wizard import tool_results
from evalwiz.wizard.interview import SUGGESTED, Interview, Step
from evalwiz.wizard.questions import Text
lazy from evalwiz.agents.stdout import output_object
lazy from evalwiz.grading.proposals import likely_expectation
lazy from evalwiz.model.honesty import fate_of
lazy from evalwiz.wizard.expected import forget_suggestions

_FILE_NAME = r"(?!\w+://)\S+\.(txt|jsonl?|log|md|out)"


def _source(interview: Interview) -> None:
    hint = "A conversation, PR, ticket, commit or trace. A golden case is never made up."
    interview.ask_text(fields.SOURCE, "Where", "Where did it happen?", hint=hint, required=True)


def _task(interview: Interview) -> None:
    masked = is_masked(interview.get(fields.INPUT, str))
    hint = "Part of it is masked. Reword it, so that an agent can act on it." if masked else ""
    interview.ask_text(
        fields.INPUT, "Task", "What was the agent asked to do?", hint=hint, required=True
    )


def _observed(interview: Interview) -> None:
    interview.ask_text(fields.OBSERVED, "Happened", "What happened?", required=True)


def _tool_results(interview: Interview) -> None:
    """A failure that is no longer replayed need not be reported, so the suggestions follow."""

    def failing() -> list[str]:
        entries, prompt = tool_results.entries_of(interview), interview.get(fields.INPUT, str)
        return [tool for tool in interview.texts(TOOLS_CALLED) if fate_of(tool, entries, prompt)]

    before = failing()
    tool_results.trim(interview)
    is_suggested = interview.has(OUTPUT_CONTAINS_ANY) and SUGGESTED not in interview.answered
    if is_suggested and before and not failing():
        interview.put(fields.CHECKS, {TOOLS_SUCCEED.key: before})
        if fields.RUBRIC.name not in interview.answered:
            interview.put(fields.RUBRIC, likely_expectation(interview.get(fields.CHECKS, dict)))


def _expected(interview: Interview) -> None:
    hint = 'Numbers, and exact words in "quotes", are offered as checks.'
    before = interview.get(fields.RUBRIC, str)
    interview.ask_text(
        fields.RUBRIC, "Should have", "What should have happened?", hint=hint, required=True
    )
    is_new = not (interview.is_from_trace or interview.replacing)
    if is_new and interview.offered and before != interview.get(fields.RUBRIC, str):
        forget_suggestions(interview)


def _output(interview: Interview) -> None:
    current = interview.record.get("output") or ""
    hint = "Paste its answer or JSON output, or give a file's path. Optional."
    default = current if isinstance(current, str) else compact(current)
    answer = interview.ask(
        Text("Output", "What did the agent output?", default, hint=hint, check=_output_from)
    )
    interview.put(fields.OUTPUT, _output_from(answer))


def _output_from(answer: str) -> Any:
    name = os.path.expanduser(answer.strip().strip("'\""))
    try:
        if os.path.isfile(name):
            if os.path.getsize(name) > MAX_RECORD_BYTES:
                raise ValueError("file is past the limit of 4 MB")
            answer = read_text(Path(name))
        elif re.fullmatch(_FILE_NAME, name):
            raise ValueError('file does not exist. For that very text, type {"text": "..."}')
        return output_object(answer) or answer.strip()
    except (EvalwizError, OSError) as error:
        raise ValueError(f"cannot be read: {error}") from None


SOURCE = Step(fields.SOURCE.name, "Where it happened", _source)
TASK = Step(fields.INPUT.name, "The task", _task)
OBSERVED = Step(fields.OBSERVED.name, "What happened", _observed)
RESULTS = tool_results.review(_tool_results)
SHOULD_HAVE = Step(fields.RUBRIC.name, "What should have happened", _expected)
OUTPUT = Step(fields.OUTPUT.name, "Captured output", _output)

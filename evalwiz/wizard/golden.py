"""The interview for a golden case."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalwiz.base import times
from evalwiz.base.jsontext import MAX_RECORD_BYTES, compact
from evalwiz.base.masking import is_masked
from evalwiz.base.problems import EvalwizError
from evalwiz.checks.answer import OUTPUT_CONTAINS_ANY
from evalwiz.checks.calls import TOOLS_CALLED, TOOLS_SUCCEED
from evalwiz.model import fields
from evalwiz.model.validation import read_output
from evalwiz.store.project import read_text
from evalwiz.suggest import incidents
from evalwiz.wizard import checks, tool_results, tools
from evalwiz.wizard.interview import Interview, Step, menu
from evalwiz.wizard.questions import Option, Pick, Text

if TYPE_CHECKING:
    from evalwiz.model.records import Output

_FILE_NAME = r"(?!\w+://)\S+\.(txt|jsonl?|log|md|out)"
_ANOTHER = Option("another", "a check of my own")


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
    from evalwiz.grading.proposals import likely_expectation
    from evalwiz.model.honesty import fate_of

    def failing() -> list[str]:
        entries, prompt = tool_results.entries_of(interview), interview.get(fields.INPUT, str)
        return [tool for tool in interview.texts(TOOLS_CALLED) if fate_of(tool, entries, prompt)]

    before = failing()
    tool_results.trim(interview)
    is_suggested = interview.has(OUTPUT_CONTAINS_ANY) and "checks" not in interview.answered
    if is_suggested and before and not failing():
        interview.put(fields.CHECKS, {TOOLS_SUCCEED.key: before})
        if fields.RUBRIC.name not in interview.answered:
            interview.put(fields.RUBRIC, likely_expectation(interview.get(fields.CHECKS, dict)))


def _expected(interview: Interview) -> None:
    hint = 'Exact words in "quotes" are offered as checks'
    interview.ask_text(
        fields.RUBRIC, "Should have", "What should have happened?", hint=hint, required=True
    )


def _failure_mode(interview: Interview) -> None:
    modes = interview.project.settings.all_failure_modes
    suggested, why = incidents.failure_mode(interview.get(fields.OBSERVED, str))
    hint = "" if interview.get(fields.FAILURE_MODE, str) else f"Suggested: {suggested} ({why})"
    interview.ask_keyword(
        fields.FAILURE_MODE, "Failure mode", "How did it fail?", modes, suggested, hint
    )


def _title(interview: Interview) -> None:
    suggestion = incidents.title(interview.get(fields.OBSERVED, str))
    interview.ask_text(
        fields.TITLE, "Title", "What is its title?", suggestion, required=True, check=_one_line
    )


def _one_line(title: str) -> None:
    if len(title.strip()) > 200 or "\n" in title.strip():
        raise ValueError("must be one line of at most 200 characters")


def _date(interview: Interview) -> None:
    interview.ask_text(
        fields.CREATED_AT, "When", "When did it happen?", times.now()[:10], check=times.utc_time
    )


def _output(interview: Interview) -> None:
    current = interview.record.get("output") or ""
    hint = "Paste its answer or JSON output, or give a file's path. Optional."
    default = current if isinstance(current, str) else compact(current)
    answer = interview.ask(
        Text("Output", "What did the agent output?", default, hint=hint, check=_output_from)
    )
    interview.put(fields.OUTPUT, _output_from(answer))


def _output_from(answer: str) -> Any:
    from evalwiz.agents.stdout import output_object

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


def _suggested_checks(interview: Interview) -> None:
    from evalwiz.grading.proposals import as_checks, items_of, proposals

    account = interview.get(fields.RUBRIC, str), interview.get(fields.OBSERVED, str)
    tool_names = [tool.name for tool in interview.project.tools]
    results, prompt = tool_results.entries_of(interview), interview.get(fields.INPUT, str)
    offered = proposals(*account, _captured(interview), tool_names, results, prompt)
    given = interview.get(fields.CHECKS, dict)
    registry = interview.layout.registry
    ticked = items_of(given, registry)
    from_trace = [item for one in interview.offered_checks for item in items_of(one, registry)]
    items = {str(item): item for item in [*ticked, *from_trace, *offered]}
    if not (given or interview.offered_checks or "checks" in interview.answered):
        ticked = [item for item in offered if item.check.tools != "forbids"][:1]
    chosen = [_ANOTHER.value]
    if items:
        options = [*(Option(text, text) for text in items), _ANOTHER]
        message = "Which checks should a fixed agent pass?"
        chosen = interview.ask(Pick("Checks", message, options, list(map(str, ticked))))
        own = {key: value for key, value in given.items() if not registry.get(key)}
        interview.put(fields.CHECKS, own | as_checks(items[c] for c in chosen if c in items))
    if _ANOTHER.value in chosen:
        _own_checks(interview)


def _captured(interview: Interview) -> Output | None:
    with suppress(EvalwizError):
        return read_output(interview.complete(interview.record).get("output") or None)
    return None


def _own_checks(interview: Interview) -> None:
    steps = [*checks.other_checks(interview), tools.CALLED, tools.NOT_CALLED]
    message = "Add a check that a fixed agent would pass?"
    while menu(interview, "Add a check", message, Option("done", "No, go on"), steps):
        message = "Add another check?"
    interview.answered.add(ADD_CHECK.name)


def _labels(interview: Interview) -> None:
    message = "Which labels, with commas between?"
    if interview.has(fields.TAGS):
        question = Text("Labels", message, ", ".join(interview.texts(fields.TAGS)))
    else:
        question = Text(
            "Labels", message, suggestion=", ".join(interview.inference.labels(interview.record))
        )
    interview.put(
        fields.TAGS,
        [label.strip() for label in interview.ask(question).split(",") if label.strip()],
    )


ADD_CHECK = Step("own checks", "Other checks", _own_checks)
STEPS = (
    Step(fields.SOURCE.name, "Where it happened", _source),
    Step(fields.INPUT.name, "The task", _task),
    Step(fields.OBSERVED.name, "What happened", _observed),
    tool_results.review(_tool_results),
    Step(fields.RUBRIC.name, "What should have", _expected),
    Step(fields.FAILURE_MODE.name, "Failure mode", _failure_mode),
    Step(fields.TITLE.name, "Title", _title),
    Step(fields.CREATED_AT.name, "Date", _date),
    Step(fields.OUTPUT.name, "Captured output", _output),
    Step("checks", "Suggested checks", _suggested_checks),
    Step(fields.TAGS.name, "Labels", _labels),
)
EDITABLE = (*STEPS, ADD_CHECK, checks.EARLIER_TURNS, tool_results.ADD)

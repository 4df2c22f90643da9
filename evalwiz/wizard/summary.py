"""What an interview has settled so far, as the lines above each question."""

from typing import Any

from evalwiz.base.loose import as_text
from evalwiz.base.text import counted, excerpt, listed
from evalwiz.model import fields
from evalwiz.model.layout import prompt_of
from evalwiz.report.console import Part
from evalwiz.wizard.questions import Line, Question, Wait
lazy from evalwiz.model.records import Output, ToolCall
lazy from evalwiz.wizard.interview import Interview
lazy from evalwiz.workflows.drafting.unsaved import repeats

_LABEL = 9
_MOST_CALLS = 40
_MOST_LINES = 200
_ANSWERS = (
    ("Where", "Where", fields.SOURCE),
    ("Happened", "Happened", fields.OBSERVED),
    ("Should", "Should have", fields.RUBRIC),
)
"""A golden case's account: each part's label, the name of its question, and its field."""


def labelled(label: str, *parts: Part, most_rows: int = 2) -> Line:
    return Line([(f"{label:<{_LABEL}}", "dim"), *parts], hang=_LABEL, most_rows=most_rows)


def warning_line(text: str) -> Line:
    return Line([("! ", "yellow bold"), text], hang=2)


def summary(interview: Interview, question: Question, *, with_category: bool = True) -> list[Line]:
    if question.name in ("Prompt", "Task"):
        return []
    lines = prompt_lines(interview, with_notes=not isinstance(question, Wait))
    if attempt := interview.attempt:
        lines += output_lines(attempt.shown, is_whole=False)
    for label, name, field in _ANSWERS if interview.layout.tells_of_incident else ():
        is_filled_in = interview.before_bug is not None and field is not fields.RUBRIC
        if field.name in interview.answered and name != question.name and not is_filled_in:
            lines.append(labelled(label, excerpt(interview.get(field, str), 200), most_rows=1))
    category = interview.get(fields.CATEGORY, str)
    if category and with_category and question.name != "Category":
        lines.append(labelled("Category", category))
    return lines


def prompt_lines(interview: Interview, *, with_notes: bool = True) -> list[Line]:
    prompt = prompt_of(interview.record)
    if not prompt:
        return []
    turns = len(interview.layout.messages(interview.record)) - 1
    after = (f" (after {counted(turns, 'earlier turn')})" if turns else "", "dim")
    lines = [labelled("Prompt", excerpt(prompt, 300), after)]
    # The very first question does not wait for the search.
    if with_notes and interview.questions_asked and not interview.layout.tells_of_incident:
        lines += _repeats(interview)
    return lines


def _repeats(interview: Interview) -> list[Line]:
    case, known = interview.case, interview.notes_on_prompt
    if case.input_digest not in known:
        problems = repeats(case, interview.stored)
        known[case.input_digest] = [warning_line(problem.text) for problem in problems]
    return known[case.input_digest]


def output_lines(output: Output, *, is_whole: bool) -> list[Line]:
    """A masked output's calls and answer: in full, or in three or four rows."""
    calls, lines = output.get("tool_calls", []), []
    if not is_whole and len(calls) > 2:
        lines.append(labelled("Calls", listed(call["name"] for call in calls), most_rows=1))
        calls = []
    for at, call in enumerate(calls[:_MOST_CALLS]):
        lines += call_lines(call, "" if at else "Calls", is_whole=is_whole)
    if len(calls) > _MOST_CALLS:
        lines.append(labelled("", (f"… {len(calls):,} calls in all", "dim")))
    if is_whole and output.get("tool_calls") == []:
        lines.append(labelled("Calls", ("none", "dim")))
    for label, key in (("Crashed", "error"), ("Stopped", "stopped")):
        if key in output:
            reason = (excerpt(str(output.get(key)), 600), "red")
            lines.append(labelled(label, reason, most_rows=12 if is_whole else 1))
    if "text" in output and not is_whole:
        lines.append(labelled("Answer", excerpt(output["text"], 200), most_rows=1))
    elif "text" in output:
        paragraphs = output["text"][:20_000].strip().split("\n")
        for at, text in enumerate(paragraphs[:_MOST_LINES]):
            lines.append(labelled("" if at else "Answer", text.expandtabs(4), most_rows=100))
        if len(paragraphs) > _MOST_LINES or len(output["text"]) > 20_000:
            lines.append(labelled("", (f"… {len(output['text']):,} characters in all", "dim")))
    return lines


def call_lines(call: ToolCall, label: str, *, is_whole: bool) -> list[Line]:
    parts: list[Part] = [(call["name"], "bold"), "  ", *_arguments(call.get("arguments"))]
    if not is_whole:
        failed = [("✗ ", "red")] if "error" in call else []
        return [labelled(label, *failed, *parts, most_rows=1)]
    lines = [labelled(label, *parts, most_rows=5)]
    if "error" in call:
        lines.append(labelled("", (f"✗ {excerpt(call['error'], 300)}", "red"), most_rows=3))
    elif "result" in call:
        lines.append(labelled("", (f"→ {excerpt(as_text(call['result']), 300)}", "dim")))
    return lines


def _arguments(arguments: Any) -> list[Part]:
    if not isinstance(arguments, dict):
        return [excerpt(as_text(arguments), 300)] if arguments else []
    parts: list[Part] = []
    for name, value in list(arguments.items())[:30]:
        parts += [(f"{' · ' if parts else ''}{name} ", "dim"), excerpt(as_text(value), 120)]
    return parts

"""The steps that settle what a case's tools give back, for both kinds of case."""

from collections.abc import Callable

from evalwiz.base.jsontext import Record, compact
from evalwiz.base.text import excerpt
from evalwiz.model import fields
from evalwiz.model.check import json_or_text
from evalwiz.wizard.interview import Interview, Step
from evalwiz.wizard.questions import Line, Option, Pick, Select, Text
lazy from evalwiz.report.traces import call_line

OUTCOMES = (Option("result", "It returns this"), Option("error", "It fails with this"))


def entries_of(interview: Interview) -> list[Record]:
    """The record's entries, but for any that are too broken to show."""
    return list(filter(_is_entry, interview.get(fields.TOOL_RESULTS, list)))


def _is_entry(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    return isinstance(entry.get("name"), str) and isinstance(entry.get("arguments", {}), dict)


def trim(interview: Interview) -> None:
    entries = entries_of(interview)
    options = [Option(str(at), call_line(entry, 72)) for at, entry in enumerate(entries)]
    message = "Which tool results should be replayed? They go into git."
    kept = interview.ask(Pick("Tool results", message, options, [o.value for o in options]))
    interview.put(fields.TOOL_RESULTS, [e for at, e in enumerate(entries) if str(at) in kept])


def _add(interview: Interview) -> None:
    if entries_of(interview):
        trim(interview)
    while entry := _ask_entry(interview):
        add(interview, [entry])


def add(interview: Interview, new: list[Record]) -> None:
    """The first entry that matches is used first, so a general one must not hide a new one."""
    entries = entries_of(interview)
    for entry in new:
        general = (at for at, earlier in enumerate(entries) if _hides(earlier, entry))
        entries.insert(next(general, len(entries)), entry)
    interview.put(fields.TOOL_RESULTS, entries)


def _hides(earlier: Record, entry: Record) -> bool:
    return earlier["name"] == entry["name"] and "arguments" in entry and "arguments" not in earlier


def _ask_entry(interview: Interview) -> Record | None:
    known = ", ".join(tool.name for tool in interview.project.tools)
    hint = f"Enter alone goes on. {excerpt(known, 120)}".strip()
    name = interview.ask(Text("Tool", "Add a result for which tool?", hint=hint)).strip()
    if not name:
        return None
    entry: Record = {"name": name}
    hint = f"JSON, such as {compact({'order': 1042})}. Enter alone means any call."
    typed = interview.ask(Text("Arguments", "For which arguments?", hint=hint, check=_arguments))
    if typed.strip():
        entry["arguments"] = _arguments(typed)
    kind = interview.ask(Select("Outcome", f"What does {name} do?", OUTCOMES, is_menu=True))
    return entry | ask_outcome(interview, name, kind)


def ask_outcome(
    interview: Interview, tool: str, kind: str, lines: list[Line] | None = None
) -> Record:
    """`kind` is the value of one of OUTCOMES."""
    if kind == "error":
        question = Text("Error", f"With what message does {tool} fail?", required=True)
        return {"error": interview.ask(question, lines).strip()}
    question = Text("Result", f"What does {tool} return?", hint="Text, or JSON. It goes into git.")
    typed = interview.ask(question, lines).strip()
    return {"result": json_or_text(typed) if typed.startswith(("{", "[")) else typed}


def _arguments(typed: str) -> Record:
    arguments = json_or_text(typed.strip())
    if not isinstance(arguments, dict):
        raise ValueError("must be a JSON object, with its names in double quotes")
    return arguments


def review(run: Callable[[Interview], None] = trim) -> Step:
    """The step that shows the results that a record already has."""
    label = "Tool results to keep"
    return Step(fields.TOOL_RESULTS.name, label, run, lambda i: bool(entries_of(i)))


ADD = Step("add results", "What a tool returns, or fails with", _add)

"""Putting questions as numbered lists, for a terminal that cannot move its cursor."""

import shutil
import sys
from collections.abc import Sequence
from threading import Event
from typing import Any

from evalwiz.base.text import excerpt
from evalwiz.report.console import Part, say
from evalwiz.wizard.picker import DONE, Picker
from evalwiz.wizard.questions import Back, Line, Option, Pick, Question, Select, Text, Wait

_MOST_OPTIONS = 24


class Plain:
    """An `Ask`. Of a question's frame it prints only the lines that are new."""

    def __init__(self) -> None:
        self._shown: Sequence[Line] = ()

    def __call__(self, question: Question) -> Any:
        self.introduce(question)
        if isinstance(question, Wait):
            say(question.message, " Ctrl-C stops it.", err=True)
            return question.work(Event())
        say(f"? {question.message}", hang=2, err=True)
        if question.hint:
            say(question.hint, indent=2, err=True)
        return _text(question) if isinstance(question, Text) else _choose(Picker(question))

    def introduce(self, question: Question) -> None:
        lines: list[Line] = []
        if frame := question.frame:
            say(err=True)
            say(", ".join(filter(None, [frame.title, frame.progress])), err=True)
            lines = [line for line in frame.lines if line not in self._shown]
            self._shown = frame.lines
        if isinstance(question, Select) and question.body:
            lines += [*question.body(shutil.get_terminal_size().columns), *question.notes]
        for line in lines:
            say(*line.parts, indent=line.indent, hang=line.hang, err=True)


def _choose(picker: Picker) -> Any:
    question = picker.question
    while True:
        rows = [row for row in picker.rows if row.value != DONE]
        _show_rows(picker, rows)
        typed = _line(_how_to_choose(picker, rows)).strip()
        numbered = {str(number): row for number, row in enumerate(rows, 1)}
        words = typed.replace(",", " ").split()
        chosen = [numbered.get(word) or picker.named(word) for word in words]
        if not typed and picker.typed:
            picker.search("")
        elif not typed:
            return picker.ticked if isinstance(question, Pick) else picker.enter()
        elif not all(chosen):
            picker.search(typed)
        for option in filter(None, chosen if all(chosen) else ()):
            if isinstance(question, Select):
                return option.value
            if option.is_action:
                return [*picker.ticked, option.value]
            if option.label in words:
                picker.tick(option)
            else:
                picker.toggle(option)


def _show_rows(picker: Picker, rows: list[Option]) -> None:
    for number, row in enumerate(rows[:_MOST_OPTIONS], 1):
        box = ""
        if isinstance(picker.question, Pick) and not row.is_action:
            box = "[x] " if row.value in picker.ticked else "[ ] "
        parts: list[Part] = [f"{number}. {box}{excerpt(row.label, 200)}"]
        parts += [f" ({excerpt(row.detail, 60)})" if row.detail else "", "  ", row.mark]
        say(*parts, indent=2, hang=3, err=True)
    if len(rows) > _MOST_OPTIONS:
        say(f"… and {len(rows) - _MOST_OPTIONS:,} more", indent=2, err=True)


def _how_to_choose(picker: Picker, rows: list[Option]) -> str:
    if picker.typed:
        return "a number chooses; Enter shows all" if rows else "nothing matches; Enter shows all"
    if isinstance(picker.question, Pick):
        return "numbers tick, untick or open; words search or add; Enter goes on"
    return f"a number chooses; Enter for {picker.pointer + 1}"


def _text(question: Text) -> str:
    default = question.default or question.suggestion
    how = f"Enter for {excerpt(default, 200)}; - for none" if default else "Enter ends the line"
    while True:
        typed = _line(how)
        answer = "" if typed == "-" else typed or default
        if (objection := question.objection(answer)) is None:
            break
        say(objection, indent=2, err=True)
    if answer.strip() and (feedback := question.feedback(answer)):
        say(feedback, indent=2, err=True)
    return answer


def _line(how: str) -> str:
    say(f"({how}; < goes back)", indent=2, err=True)
    line = sys.stdin.readline()
    if not line:
        raise EOFError
    if line.strip() == "<":
        raise Back
    return line.rstrip("\r\n")

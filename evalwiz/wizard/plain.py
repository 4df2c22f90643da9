"""Putting questions as numbered lists, for a terminal that cannot move its cursor."""

import sys
from typing import Any

from evalwiz.base.text import excerpt
from evalwiz.report.console import say
from evalwiz.wizard.questions import Back, Pick, Question, Select, Text

_MOST_OPTIONS = 20


def ask_plainly(question: Question) -> Any:
    say(f"? {question.message}", hang=2, err=True)
    if isinstance(question, Text):
        return _text(question)
    values = [option.value for option in question.options]
    for number, option in enumerate(question.options[:_MOST_OPTIONS], 1):
        say(f"{number}. {option.label}  {excerpt(option.detail, 45)}", indent=2, err=True)
    default = (
        list(question.ticked) if isinstance(question, Pick) else [question.default or values[0]]
    )
    numbered = {str(number): value for number, value in enumerate(values, 1)}
    while True:
        words = _line(", ".join(default)).replace(",", " ").split()
        chosen = [] if words == ["-"] else [numbered.get(word, word) for word in words] or default
        if isinstance(question, Select) and len(chosen) == 1 and chosen[0] in values:
            return chosen[0]
        if isinstance(question, Pick) and (question.takes_new or set(chosen) <= set(values)):
            return chosen
        say("Answer with a number from the list.", indent=2, err=True)


def _text(question: Text) -> str:
    default = question.default or question.suggestion
    while True:
        typed = _line(default)
        answer = "" if typed == "-" else typed or default
        if (objection := question.objection(answer)) is None:
            return answer
        say(objection, indent=2, err=True)


def _line(default: str) -> str:
    say(
        f"(Enter for {excerpt(default, 40) or 'none'}; - for none; < to go back)",
        indent=2,
        err=True,
    )
    line = sys.stdin.readline()
    if not line:
        raise EOFError
    if line.strip() == "<":
        raise Back
    return line.rstrip("\r\n")

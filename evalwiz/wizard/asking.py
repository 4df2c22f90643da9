"""Getting something to ask with, and the patterns of asking that steps share."""

import os
from collections.abc import Callable, Sequence

from evalwiz.wizard.questions import Ask, Back, Option, Select, Text
lazy from evalwiz.wizard.plain import Plain
lazy from evalwiz.wizard.terminal import Terminal


def terminal_asker() -> Ask:
    if os.environ.get("TERM") in ("dumb", "unknown"):
        return Plain()
    return Terminal()


def confirm(ask: Ask, name: str, message: str, *, yes: str, no: str) -> bool:
    """A choice of two, where Enter alone, or going back, means no."""
    try:
        options = [Option("no", no), Option("yes", yes)]
        return bool(ask(Select(name, message, options, is_menu=True, is_final=True)) == "yes")
    except Back:
        return False


def ask_each(ask: Ask, earlier: Sequence[str], question: Callable[[int, str], Text]) -> list[str]:
    """One question for each item: the earlier ones to edit or clear, then new ones until a blank.

    Cleared items stay in the result as blanks, so that it lines up with `earlier`.
    """
    answers: list[str] = []
    while True:
        at = len(answers)
        try:
            answer = ask(question(at, earlier[at] if at < len(earlier) else ""))
        except Back:
            if not answers:
                raise
            earlier = [*answers, *earlier[at:]]
            answers.pop()
            continue
        if not answer and at >= len(earlier):
            return answers
        answers.append(answer)


def pick_case(ask: Ask, labels: dict[str, str]) -> str | None:
    """One of the ids, each shown with its label; None if the person goes back."""
    options = [
        Option(case_id, label[:200] or case_id, case_id) for case_id, label in labels.items()
    ]
    try:
        return str(ask(Select("Case", "Which case?", options, is_menu=True)))
    except Back:
        return None

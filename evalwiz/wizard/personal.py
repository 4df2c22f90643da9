"""The step that lists the personal values that were replaced, and lets the person change that."""

from evalwiz.base.text import excerpt
from evalwiz.wizard.interview import Interview, Step
from evalwiz.wizard.questions import Option, Pick

_HINT = "Untick one to put it back. Type another value to replace that too."


def _review(interview: Interview) -> None:
    disguise = interview.disguise
    assert disguise is not None
    swaps = {swap.real.value: swap for swap in disguise.swaps}
    options = [
        Option(real, excerpt(real, 32), f"→ {excerpt(swap.made_up, 32)}")
        for real, swap in swaps.items()
    ]
    message = "Which personal values should be replaced by made-up ones?"
    question = Pick("Personal data", message, options, list(swaps), takes_new=True, hint=_HINT)
    chosen = interview.ask(question)
    for real, swap in swaps.items():
        if real not in chosen:
            interview.record = disguise.put_back(swap)(interview.record)
    for text in chosen:
        if text not in swaps:
            disguise.add(text)
    interview.record = disguise(interview.record)


def _has_swaps(interview: Interview) -> bool:
    return interview.disguise is not None and bool(interview.disguise.swaps)


REVIEW = Step("personal data", "Personal data", _review, _has_swaps)
EDIT = Step("personal data", "Personal data", _review, lambda i: i.disguise is not None)

"""`{prompt}` in an agent's command: a prompt is text there, never an option or code."""

import os
import re

from evalwiz.base.jsontext import Record
from evalwiz.base.problems import EvalwizError

PROMPT = "{prompt}"

_MOST_BYTES = 100_000
_SHELLS = r"(ba|da|z|k|c|tc|fi|a)?sh|su|script|flock"
_INTERPRETERS = r"python[\d.]*|pypy[\d.]*|node|deno|bun|ruby|perl|php|lua|Rscript|pwsh|powershell"
_RUN_THEIR_ARGUMENTS = ("ssh", "eval", "watch", "parallel")


def check_places(words: list[str]) -> None:
    """Raise EvalwizError if a prompt would be run, and not passed on."""
    for at, word in enumerate(words):
        if PROMPT in word and _is_run(words[:at], word):
            raise EvalwizError(
                f"{PROMPT} stands where it would be run as code. Give it as an argument of its "
                f"""own, as in: python agent.py {PROMPT}, or: sh -c 'agent "$1"' _ {PROMPT}"""
            )


def why_not_given(given: Record) -> str:
    """Why an input cannot be given as one argument; empty if it can."""
    *earlier, last = given["messages"]
    if earlier:
        return f"{PROMPT} cannot carry its earlier turns; have the agent read the case on stdin"
    if "\0" in last["content"] or len(last["content"].encode()) > _MOST_BYTES:
        return f"its prompt does not fit in {PROMPT}; have the agent read the case on stdin"
    return ""


def with_prompt(words: list[str], prompt: str) -> list[str]:
    filled = []
    for word in words:
        # After a space, a program sees neither an option nor the name of a file of options.
        is_risky = word.startswith(PROMPT) and prompt.startswith(("-", "@"))
        filled.append(" " * is_risky + word.replace(PROMPT, prompt))
    return filled


def _is_run(before: list[str], word: str) -> bool:
    programs = [os.path.basename(earlier) for earlier in before]
    if all(name in ("env", "sudo", "exec") or "=" in name for name in programs):
        return not (before and re.match(r"\w+=", word))
    if any(name in _RUN_THEIR_ARGUMENTS for name in programs[:1]):
        return True
    # After an interpreter and its options comes its code, or its script's name.
    options = 0
    while options < len(before) - 1 and re.fullmatch(r"[-+].*|eval|pipefail", before[-1 - options]):
        options += 1
    return bool(re.fullmatch(f"{_SHELLS}|{_INTERPRETERS}", programs[-1 - options]))

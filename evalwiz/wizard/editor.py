"""Editing a record as JSON, in the person's own editor."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from evalwiz.base.environment import as_given
from evalwiz.base.jsontext import Record, indented, parse_file
from evalwiz.base.masking import mask
from evalwiz.base.problems import EvalwizError, Problem, errors
from evalwiz.report.console import say
from evalwiz.report.failure import show_failure
from evalwiz.store.project import read_text
from evalwiz.wizard.interview import Interview
from evalwiz.wizard.questions import Option, Select

_DERIVED = ("id", "grading", "output")
_AFTER_A_FAULT = Select(
    "Invalid edit",
    "Your text is kept. What now?",
    [Option("again", "Edit it again"), Option("drop", "Drop this edit")],
    is_menu=True,
)


def edit_as_json(interview: Interview, shown: Record) -> None:
    """An edit is taken only once it is well-formed; until then its text is kept."""
    text = indented(shown).decode()
    while True:
        try:
            text = _edited(text)
            interview.record = _record_in(text, shown, interview)
            return
        except EvalwizError as error:
            show_failure(error)
        try:
            if interview.ask(_AFTER_A_FAULT) == "drop":
                return
        except KeyboardInterrupt:  # A draft can hold only a record, so the screen keeps the text.
            say("Your edit, which is not in the draft:\n", mask(text), err=True)
            raise


def _record_in(text: str, shown: Record, interview: Interview) -> Record:
    record, draft = parse_file(text.encode(), "case.json"), interview.record
    if not isinstance(record, dict):
        raise EvalwizError(problems=[Problem("schema", "The edit must be one JSON object, in { }")])
    for name in _DERIVED:  # What was only shown, and left alone, goes on following the rest.
        if record.get(name) == shown.get(name):
            record.pop(name, None)
            record |= {name: draft[name]} if name in draft else {}
    validated = interview.validator().check(interview.complete(record), layout=interview.layout)
    if not (validated.case or validated.is_stored):
        raise EvalwizError(problems=errors(validated.problems))
    return record


def _edited(text: str) -> str:
    default = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or default
    with TemporaryDirectory(prefix="evalwiz-") as folder:
        path = Path(folder, "case.json")
        path.write_bytes(text.encode())
        try:
            # The editor draws on stderr's terminal, since stdout may be redirected.
            code = subprocess.call(
                [*shlex.split(editor), path], stdout=sys.__stderr__, env=as_given()
            )
        except OSError, ValueError:
            raise EvalwizError(f"Could not start {editor}. Set EDITOR to your editor.") from None
        if code:
            raise EvalwizError(f"{editor} exited with code {code}, so nothing is changed.")
        return read_text(path)

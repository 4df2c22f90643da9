"""The preview: what would be saved, what is wrong with it, and what to do next."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from rapidfuzz import fuzz, process

from evalwiz.base.masking import mask
from evalwiz.base.problems import Problem
from evalwiz.base.spelling import nearest
from evalwiz.base.text import listed
from evalwiz.grading.proof import catches
from evalwiz.lint.duplicates import duplicates
from evalwiz.lint.rules import findings
from evalwiz.model.case import Case
from evalwiz.model.layout import prompt_of
from evalwiz.model.validation import read_case
from evalwiz.report import json_view
from evalwiz.store.project import short_path
from evalwiz.wizard import editor, golden
from evalwiz.wizard.interview import Interview, Step, conduct, menu
from evalwiz.wizard.questions import Back, Option, Select
from evalwiz.workflows.add.validator import Validated, Validator

SAVE = Option("save", "Save")
SAVE_AND_ADD = Option("another", "Save and add another")
CANCEL = Option("cancel", "Cancel")
_ADD_CHECK = Option("check", "Add a check")
_EDIT = (Option("field", "Edit a field"), Option("json", "Edit as JSON in $EDITOR"))


def preview(
    interview: Interview,
    steps: Sequence[Step],
    editable: Sequence[Step],
    *,
    offer_another: bool = False,
) -> str:
    """Show and mend the record until the person saves or cancels, and say which."""
    while True:
        validator = interview.validator()
        validated = validator.check(interview.complete(interview.record), layout=interview.layout)
        _show(interview, validated, validator)
        saving = not validated.refused
        options = [
            *_remedies(validated, validator, refusals=True),
            *([SAVE] if saving else []),
            *_remedies(validated, validator, refusals=False),
            *_EDIT,
            *([SAVE_AND_ADD] if saving and offer_another else []),
            CANCEL,
        ]
        message = "Save this case?" if saving else "This cannot be saved yet. What now?"
        urge_check = _ADD_CHECK in options and golden.ADD_CHECK.name not in interview.answered
        default = _ADD_CHECK.value if urge_check and saving else None
        try:
            question = Select("Preview", message, options, default, is_menu=True, is_final=True)
            choice = interview.ask(question)
        except Back:
            conduct(interview, steps, from_last=True)
            continue
        if choice in (SAVE.value, SAVE_AND_ADD.value, CANCEL.value):
            return str(choice)
        with suppress(Back):
            _mend(choice, interview, validated, editable)
        interview.on_answer(interview)


def _remedies(validated: Validated, validator: Validator, *, refusals: bool) -> Iterator[Option]:
    rules = {p.rule for p in validated.problems if (p.severity == "error") == refusals}
    if "credential" in rules:
        yield Option("mask", "Mask the credentials")
    if refusals and "unknown-tool" in rules and validated.case:
        if intended := _intended_tools(validated.case, validator):
            yield Option("rename", f"Use {listed(intended.values(), 3)} for {listed(intended, 3)}")
        names = listed(_unknown_tools(validated.case, validator), 3)
        yield Option("tools", f"Add {names} to tools.json")
    if rules & {"not-caught", "prose-match"}:
        yield _ADD_CHECK


def _mend(
    choice: str, interview: Interview, validated: Validated, editable: Sequence[Step]
) -> None:
    if choice == "mask":
        interview.record = mask(interview.record)
    elif choice == "rename" and validated.case:
        intended = _intended_tools(validated.case, interview.validator())
        for check in interview.layout.registry:
            if check.tools and (value := check.of(validated.case.checks)):
                interview.put(check, check.with_tools_renamed(value, intended))
    elif choice == "tools" and validated.case:
        names = (
            *interview.options.new_tools,
            *_unknown_tools(validated.case, interview.validator()),
        )
        interview.options = replace(interview.options, new_tools=names)
    elif choice == "check":
        interview.take(golden.ADD_CHECK)
    elif choice == "field":
        menu(interview, "Edit", "Which field?", Option("done", "None, go back"), editable)
    else:
        editor.edit_as_json(interview, validated.record or interview.record)


def _intended_tools(case: Case, validator: Validator) -> dict[str, str]:
    """The unknown tools that are a slip or two from a known one, each with that one."""
    guesses = {
        name: nearest(name, validator.context.tools.names, edits=2)
        for name in _unknown_tools(case, validator)
    }
    return {name: guess for name, guess in guesses.items() if guess}


def _unknown_tools(case: Case, validator: Validator) -> list[str]:
    return validator.context.tools.unknown(case.named_tools)


def _show(interview: Interview, validated: Validated, validator: Validator) -> None:
    case, notes = validated.case, list(validated.problems)
    if case and not validated.refused:
        notes += findings("preview", case, validator.context)
        notes += _repeats(interview, case)
    target = interview.project.target(interview.layout, interview.options.to)
    heading = "Already stored" if validated.is_stored else f"New line in {short_path(target)}"
    record = validated.record if interview.options.allow_secrets else mask(validated.record)
    caught = catches(case) if case else []
    json_view.show(interview.replacing or heading, record, notes, caught)


def _repeats(interview: Interview, case: Case) -> list[Problem]:
    """Validating every stored case would be slow, so only the nearest by prompt are compared."""
    records = interview.stored.of(case.layout)
    prompts = [prompt_of(record)[:300].casefold() for record in records]
    close = process.extract(case.prompt[:300].casefold(), prompts, scorer=fuzz.ratio, limit=50)
    read = (read_case(records[index], case.layout)[0] for *_, index in close)
    others = [other for other in read if other and other.id != case.id]
    return [problem for repeat, problem in duplicates([*others, case]) if repeat is case]

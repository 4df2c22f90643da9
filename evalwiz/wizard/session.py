"""Interviews from start to end: drafts, the steps, the preview, and saving."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

from evalwiz.base.jsontext import Record
from evalwiz.base.problems import NOWHERE, EvalwizError
from evalwiz.base.text import excerpt, listed
from evalwiz.model import fields
from evalwiz.model.layout import Layout, prompt_of
from evalwiz.report.console import say
from evalwiz.store.project import CASES, SETTINGS, Project
from evalwiz.store.stored import stray_patterns
from evalwiz.wizard import agent
from evalwiz.wizard.drafts import Draft
from evalwiz.wizard.interview import Interview, conduct
from evalwiz.wizard.questions import Ask, Back, Option, Select
from evalwiz.wizard.steps import STEPS
from evalwiz.workflows.add.options import Options
lazy from evalwiz.report.json_view import show_json
lazy from evalwiz.store.settings_file import change_settings
lazy from evalwiz.wizard.preview import CANCEL, SAVE_AND_ADD, preview
lazy from evalwiz.workflows.add.appender import Added, add
lazy from evalwiz.workflows.add.validator import Validated
lazy from evalwiz.workflows.drafting.keeping import protect
lazy from evalwiz.workflows.edit import Located, edit


class Cancelled(KeyboardInterrupt):
    """The person chose Cancel."""


def interviews(
    project: Project, ask: Ask, layout: Layout, start: Record, options: Options
) -> Iterator[Added]:
    """Interview for a case, and for more if wanted. `start` has answers given ahead."""
    project = _with_stray_files(project, ask)
    layout = project.layout(layout.kind)
    if "input" in start:
        layout.put_messages(start, layout.messages(start))
    given = {field.name for field in fields.ALL if layout.get(start, field)} - {fields.CHECKS.name}
    given |= {check.key for check in layout.registry if layout.get(start, check)}
    interview = Interview(project, ask, layout, start, options, given)
    interview.stored  # noqa: B018  # A broken file is reported before anything is typed.
    draft = _offer_draft(interview) or Draft.new(project)
    while True:
        added, another = add_by(interview, draft, offer_another=True)
        yield added
        if not another:
            return
        say(err=True)
        options = replace(interview.options, new_tools=())
        project = Project(project.root)
        interview = Interview(project, ask, project.layout(layout.kind), {}, options)
        draft = Draft.new(project)


def add_by(
    interview: Interview, draft: Draft, *, offer_another: bool = False
) -> tuple[Added, bool]:
    """One interview, saved. Also says whether the person wants to add another."""
    if not interview.options.dry_run:
        interview.on_answer = draft.save
    try:
        conduct(interview, STEPS)
        choice = preview(interview, offer_another=offer_another)
        if choice == CANCEL.value:
            draft.discard()
            say("No case was added, and the draft is discarded.", err=True)
            raise Cancelled
        record = interview.complete(interview.record)
        options = replace(interview.options, kind=interview.layout.kind)
        added = add(interview.project, [(NOWHERE, record)], options)
    except (KeyboardInterrupt, EOFError, EvalwizError) as ending:
        if interview.record and not isinstance(ending, Cancelled):
            interview.on_answer(interview)
        if draft.path.exists():
            say("No case was added. The next `evalwiz add` offers to resume this draft.", err=True)
        raise
    if not interview.options.dry_run:
        draft.discard()
        if added.new and interview.is_right and (attempt := interview.attempt):
            added = protect(interview.project, added, attempt)
    return added, choice == SAVE_AND_ADD.value


def edit_by(project: Project, ask: Ask, old: Located, options: Options) -> Validated | None:
    """Open the preview on a stored case, and save what the person makes of it."""
    record = deepcopy(old.record)
    record.pop(old.layout.path(fields.GRADING), None)  # It follows the expectations.
    answered = {step.name for step in STEPS}
    interview = Interview(project, ask, old.layout, record, options, answered, replacing=old.id)
    agent.fill_missing_result(interview)
    if preview(interview) == CANCEL.value:
        raise Cancelled
    try:
        return edit(project, old, interview.record, interview.options)
    except EvalwizError:
        say("Your edit, which was not saved:", err=True)
        show_json(interview.record, err=True)
        raise


def _offer_draft(interview: Interview) -> Draft | None:
    """Take up an unfinished interview, if there is one and the person wants to."""
    draft = Draft.newest(interview.project, interview.options.kind)
    if draft is None:
        return None
    options = [
        Option("resume", "Resume it"),
        Option("keep", "Keep it for later, and start a new case"),
        Option("discard", "Discard it, and start a new case"),
    ]
    about = prompt_of(draft.record) or str(draft.record.get("source", ""))
    message = f'There is an unfinished draft: "{excerpt(about, 50)}"'
    is_other = prompt_of(interview.record) not in ("", prompt_of(draft.record))
    choice = "keep"
    with suppress(Back):
        default = "keep" if is_other else "resume"
        choice = interview.asker(Select("Draft", message, options, default, is_menu=True))
    if choice == "discard":
        draft.discard()
    if choice != "resume":
        return None
    interview.layout, interview.record = interview.project.layout(draft.kind), draft.record
    interview.answered = set(draft.answered) - {agent.TRY.name}  # A draft holds no attempt.
    interview.given, interview.offered = frozenset(), set(draft.offered)
    interview.basis = draft.basis
    return draft


def _with_stray_files(project: Project, ask: Ask) -> Project:
    """Ask about case files under other names. Either answer is kept, so it is asked once."""
    if project.settings.cases or not (strays := project.stray_files()):
        return project
    names = listed((path.name for path in strays), 3)
    message = f"{project.root.name}/ already has cases in {names}. Use them?"
    options = [Option("yes", "Yes, they are part of the suite"), Option("no", f"No, only {CASES}")]
    with suppress(Back):
        use = ask(Select("Other files", message, options, hint=f"The answer is kept in {SETTINGS}"))
        return change_settings(project, cases=stray_patterns(project) if use == "yes" else [CASES])
    return project

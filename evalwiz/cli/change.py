"""`evalwiz edit` and `remove`."""

import click

from evalwiz.base.problems import EvalwizError
from evalwiz.base.text import excerpt
from evalwiz.cli import common
from evalwiz.model.layout import prompt_of
lazy from evalwiz.report import suite as view
lazy from evalwiz.report.console import say_problems
lazy from evalwiz.wizard.session import edit_by
lazy from evalwiz.workflows import edit as workflow
lazy from evalwiz.workflows.add.options import Options


@common.command("evalwiz edit checking-balance", "evalwiz edit checking-balance < new.json")
@common.id_argument
@common.secrets_option
def edit(part: str, allow_secrets: bool, as_json: bool) -> None:
    """Change a case, in the preview or from stdin.

    A record on stdin keeps the metadata and the fields of your own that it leaves out. To drop
    one, set it to null.
    """
    project, options = common.current_project(), Options(allow_secrets=allow_secrets)
    old = workflow.locate(project, part)
    if common.can_ask():
        validated = edit_by(project, common.asker(), old, options)
    elif len(piped := common.piped_records()) == 1:
        [(place, record)] = piped
        validated = workflow.edit_keeping_filing(project, old, record, options, place)
        say_problems(validated.problems if validated else [])
    else:
        remedy = "Pipe in the new record as one JSON object."
        raise EvalwizError(f"There is no terminal to edit on. {remedy}")
    view.show_edited(old.id, old.path, changed=validated is not None, as_json=as_json)


@common.command("evalwiz remove checking-balance --yes")
@common.id_argument
@click.option("-y", "--yes", is_flag=True, help="Do not ask. It takes the whole id.")
def remove(part: str, yes: bool, as_json: bool) -> None:
    """Remove a case, its output and its baseline entry."""
    project = common.current_project()
    case_id, record = workflow.removable(project, part, whole=yes or not common.can_ask())
    if not yes and not common.can_ask():
        raise EvalwizError(f"There is no terminal to confirm on. To remove {case_id}, add --yes.")
    if not yes:
        about = f' ("{excerpt(prompt_of(record), 60)}")' if record else ""
        question = f"Remove {case_id}{about}?"
        if not common.confirm("Remove", question, no="No, keep it", yes="Yes, remove it"):
            raise click.Abort
    view.show_removed(case_id, workflow.remove(project, case_id), as_json=as_json)

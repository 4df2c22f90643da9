"""`evalwiz edit` and `remove`."""

import click

from evalwiz.cli import common


@click.command(
    epilog=common.example(
        "evalwiz edit checking-balance", "evalwiz edit checking-balance < new.json"
    )
)
@common.id_argument
@common.secrets_option
@common.json_option
@common.directory_option
def edit(part: str, allow_secrets: bool, as_json: bool) -> None:
    """Change a case, in the preview or from stdin.

    A record on stdin keeps the metadata and the fields of your own that it leaves out. To drop
    one, set it to null.
    """
    from evalwiz.base.problems import EvalwizError
    from evalwiz.report.console import say, say_json, say_problems
    from evalwiz.store.project import short_path
    from evalwiz.workflows import edit
    from evalwiz.workflows.add.options import Options

    project, options = common.current_project(), Options(allow_secrets=allow_secrets)
    old = edit.locate(project, part)
    if common.can_ask():
        from evalwiz.wizard.asking import terminal_asker
        from evalwiz.wizard.session import edit_by

        validated = edit_by(project, terminal_asker(), old, options)
    elif len(piped := common.piped_records()) == 1:
        [(place, record)] = piped
        validated = edit.edit(
            project,
            old,
            edit.with_kept_fields(record, old),
            options,
            place,
        )
        say_problems(validated.problems if validated else [])
    else:
        raise EvalwizError(
            "There is no terminal to edit on. Pipe in the new record as one JSON object."
        )
    if as_json:
        say_json({"id": old.id, "changed": validated is not None})
    elif validated:
        say(("✓ Changed ", "bold green"), (old.id, "bold"), f" in {short_path(old.path)}", hang=2)
    else:
        say(f"{old.id} is unchanged.")


@click.command(epilog=common.example("evalwiz remove checking-balance --yes"))
@common.id_argument
@click.option("-y", "--yes", is_flag=True, help="Do not ask. It takes the whole id.")
@common.json_option
@common.directory_option
def remove(part: str, yes: bool, as_json: bool) -> None:
    """Remove a case, its output and its baseline entry."""
    from evalwiz.base.problems import EvalwizError
    from evalwiz.base.text import excerpt
    from evalwiz.model.layout import prompt_of
    from evalwiz.report.console import say, say_json
    from evalwiz.store.project import short_path
    from evalwiz.workflows import edit

    project = common.current_project()
    case_id, record = edit.removable(project, part, whole=yes or not common.can_ask())
    if not yes:
        if not common.can_ask():
            raise EvalwizError(
                f"There is no terminal to confirm on. To remove {case_id}, add --yes."
            )
        from evalwiz.wizard.asking import confirm, terminal_asker

        about = f' ("{excerpt(prompt_of(record), 60)}")' if record else ""
        if not confirm(
            terminal_asker(),
            "Remove",
            f"Remove {case_id}{about}?",
            no="No, keep it",
            yes="Yes, remove it",
        ):
            raise click.Abort
    files = [short_path(path) for path in edit.remove(project, case_id)]
    if as_json:
        say_json({"removed": [case_id], "files": files})
    else:
        say(("✓ Removed ", "bold green"), (case_id, "bold"), hang=2)
        say(("Commit together: ", "bold"), " ".join(files), hang=2)

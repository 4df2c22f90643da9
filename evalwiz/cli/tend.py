"""`evalwiz list`, `show`, `edit`, `remove`, `lint` and `stats`."""

from typing import Any

import click

from evalwiz.cli import common

_id_argument = click.argument("part", metavar="ID", shell_complete=common.complete_id)
_json_and_directory = common.options(common.json_option, common.directory_option)
_STATUSES = ("pass", "partial", "ungraded", "fail", "error", "miss")


@click.command("list", epilog=common.example("evalwiz list balance --status fail"))
@click.argument("text", required=False)
@click.option(
    "--kind",
    type=click.Choice(["behaviour", "golden"], case_sensitive=False),
    help="Only this kind.",
)
@common.options(common.category_filter, common.tag_filter)
@click.option(
    "--tool", "tools", metavar="NAME", multiple=True, help="Only cases that require or forbid it."
)
@click.option(
    "--status",
    "statuses",
    metavar="STATUS",
    type=click.Choice(_STATUSES, case_sensitive=False),
    multiple=True,
    help=f"Only: {', '.join(_STATUSES)}.",
)
@_json_and_directory
def list_cases(as_json: bool, **filters: Any) -> None:
    """List the cases, or those that hold TEXT."""
    from evalwiz.report.console import say_json, say_problems
    from evalwiz.selection import Selection
    from evalwiz.store.stored import stray_warnings
    from evalwiz.store.suite import valid_cases

    project = common.current_project()
    every = valid_cases(project)
    cases = Selection(**filters).of(every, project)
    say_problems(stray_warnings(project))
    if as_json:
        say_json(
            {"cases": [{"id": case.id, "kind": case.kind, "prompt": case.prompt} for case in cases]}
        )
    else:
        from evalwiz.gate import grade_stored
        from evalwiz.report.suite import show_list

        show_list(grade_stored(project, cases), len(every))


@click.command(epilog=common.example("evalwiz show checking-balance"))
@_id_argument
@_json_and_directory
def show(part: str, as_json: bool) -> None:
    """Show a case, its output and each check's result.

    Here and wherever an id is asked for, a unique part of one is enough.
    """
    from evalwiz.grading.grade import grade
    from evalwiz.report.console import say_json
    from evalwiz.report.suite import show_case
    from evalwiz.selection import Selection
    from evalwiz.store.outputs import Outputs
    from evalwiz.store.suite import some_cases

    project = common.current_project()
    [case] = Selection(ids=(part,)).of(some_cases(project), project)
    output = Outputs(project).of(case)
    one = grade(case, output)
    if as_json:
        say_json(
            {
                "case": case.record,
                "output": output,
                "status": one.status,
                "scores": one.scores,
                "reasons": one.reasons,
            }
        )
    else:
        show_case(one, output)


@click.command(
    epilog=common.example(
        "evalwiz edit checking-balance", "evalwiz edit checking-balance < new.json"
    )
)
@_id_argument
@common.secrets_option
@_json_and_directory
def edit(part: str, allow_secrets: bool, as_json: bool) -> None:
    """Change a case, in the preview or from stdin.

    A record on stdin keeps the metadata and the fields of your own that it leaves out. To drop
    one, set it to null.
    """
    from evalwiz.intake.options import Options
    from evalwiz.model.problems import EvalwizError
    from evalwiz.project import shown
    from evalwiz.report.console import say, say_json, say_problems
    from evalwiz.tending import changing

    project, options = common.current_project(), Options(allow_secrets=allow_secrets)
    old = changing.locate(project, part)
    if common.can_ask():
        from evalwiz.wizard.asking import terminal_asker
        from evalwiz.wizard.session import edit_by

        verdict = edit_by(project, terminal_asker(), old, options)
    elif len(piped := common.piped_records()) == 1:
        [(place, record)] = piped
        verdict = changing.edit(
            project, old, changing.with_kept_fields(record, old), options, place
        )
        say_problems(verdict.problems if verdict else [])
    else:
        raise EvalwizError(
            "There is no terminal to edit on. Pipe in the new record as one JSON object."
        )
    if as_json:
        say_json({"id": old.id, "changed": verdict is not None})
    elif verdict:
        say(("✓ Changed ", "bold green"), (old.id, "bold"), f" in {shown(old.path)}", hang=2)
    else:
        say(f"{old.id} is unchanged.")


@click.command(epilog=common.example("evalwiz remove checking-balance --yes"))
@_id_argument
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@_json_and_directory
def remove(part: str, yes: bool, as_json: bool) -> None:
    """Remove a case, its output and its baseline entry."""
    from evalwiz.model.case import prompt_of
    from evalwiz.model.problems import EvalwizError
    from evalwiz.model.text import excerpt
    from evalwiz.project import shown
    from evalwiz.report.console import say, say_json
    from evalwiz.tending import changing

    project = common.current_project()
    case_id, record = changing.removable(project, part)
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
    files = [shown(path) for path in changing.remove(project, case_id)]
    if as_json:
        say_json({"removed": [case_id], "files": files})
    else:
        say(("✓ Removed ", "bold green"), (case_id, "bold"), hang=2)
        say(("Commit together: ", "bold"), " ".join(files), hang=2)


@click.command(epilog=common.example("evalwiz lint --fix"))
@click.option("--fix", is_flag=True, help="Split joined records, and drop exact repeats.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@_json_and_directory
def lint(fix: bool, strict: bool, as_json: bool) -> None:
    """Find every problem in the suite.

    To turn a rule off, list it under lint_ignore in evalwiz.toml.
    """
    from evalwiz.model.problems import errors
    from evalwiz.report.console import finding, say, say_json
    from evalwiz.report.suite import show_findings
    from evalwiz.tending import linting, repairs

    project = common.current_project()
    fixed = repairs.repair(project) if fix else []
    findings, count = linting.lint(project)
    if as_json:
        say_json({"findings": [finding(problem) for problem in findings], "fixed": fixed})
    else:
        for repair in fixed:
            say(("fixed ", "bold green"), repair, hang=4)
        show_findings(findings, count)
    common.exit_with(1 if (findings if strict else errors(findings)) else 0)


@click.command(epilog=common.example("evalwiz stats"))
@_json_and_directory
def stats(as_json: bool) -> None:
    """Chart the suite, and say what to write next."""
    from dataclasses import asdict

    from evalwiz.report.console import say_json
    from evalwiz.tending import stats as workflow

    found = workflow.stats(common.current_project())
    if as_json:
        say_json(asdict(found))
    else:
        from evalwiz.report.stats import show

        show(found)

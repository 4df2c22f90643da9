"""`evalwiz lint`."""

import click

from evalwiz.cli import common


@click.command(epilog=common.example("evalwiz lint --fix"))
@click.option("--fix", is_flag=True, help="Mend merges, joined records and exact repeats.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@common.json_option
@common.directory_option
def lint(fix: bool, strict: bool, as_json: bool) -> None:
    """Find every problem in the suite.

    To turn a rule off, list it under lint_ignore in evalwiz.toml.
    """
    from evalwiz.base.problems import errors
    from evalwiz.report.console import finding, say, say_json
    from evalwiz.report.suite import show_findings
    from evalwiz.workflows import lint
    from evalwiz.workflows.fix import repairs

    project = common.current_project()
    fixed = repairs.repair(project) if fix else []
    if not as_json:
        for repair in fixed:
            say(("fixed ", "bold green"), repair, hang=4)
    findings, count = lint.lint(project)
    if as_json:
        say_json({"findings": [finding(problem) for problem in findings], "fixed": fixed})
    else:
        show_findings(findings, count)
    common.exit_with(1 if (findings if strict else errors(findings)) else 0)

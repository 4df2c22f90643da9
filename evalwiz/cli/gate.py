"""`evalwiz gate` and `evalwiz accept`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import click

from evalwiz.cli import common

if TYPE_CHECKING:
    from evalwiz.gate import GateReport
    from evalwiz.judge.judge import Judge
    from evalwiz.project import Project

_REPORT_FILE = click.Path(dir_okay=False)

judge_options = common.options(
    click.option("--judge", is_flag=True, help="Have a model grade the rubrics too."),
    click.option(
        "--model", metavar="NAME", help="The judge's model, if not the judge_model setting."
    ),
)
gate_options = common.options(
    click.option("--strict", is_flag=True, help="Fail too if the baseline is out of date."),
    judge_options,
    click.option("--junit", type=_REPORT_FILE, help="Write a JUnit XML report."),
    click.option("--markdown", type=_REPORT_FILE, help="Write a Markdown report."),
    common.json_option,
    common.directory_option,
)


class Gating(NamedTuple):
    """The values of `gate_options`."""

    strict: bool
    judge: bool
    model: str | None
    junit: str | None
    markdown: str | None
    as_json: bool

    def checked(self, project: Project) -> Gating:
        from pathlib import Path

        for name in filter(None, (self.junit, self.markdown)):
            if project.owns(Path(name)):
                raise click.UsageError(f"{name} is one of this project's own files; give another.")
        return self

    def finish(self, report: GateReport) -> None:
        from evalwiz.report import gate as view
        from evalwiz.report.console import say_json

        if self.junit or self.markdown:
            from evalwiz.report import ci

            ci.write(report, junit=self.junit, markdown=self.markdown)
        if self.as_json:
            view.show_warnings(report)
            say_json(view.as_json(report))
        else:
            view.show(report)
        common.exit_with(report.exit_code)


@click.command(epilog=common.example("evalwiz gate --strict --junit report.xml"))
@gate_options
def gate(**flags: Any) -> None:
    """Fail if a case that passed no longer does.

    This scores the recorded outputs against the baseline. To see a change to the agent, use
    `evalwiz run`, which records fresh ones first.
    """
    from evalwiz import gate as workflow

    project = common.current_project()
    gating = Gating(**flags).checked(project)
    judge = chosen_judge(project, gating.judge, gating.model)
    gating.finish(workflow.gate(project, strict=gating.strict, judge=judge))


@click.command(
    epilog=common.example(
        "evalwiz accept", 'evalwiz accept refusal-delete-001 --reason "Deleting is allowed now"'
    )
)
@click.argument("ids", nargs=-1, shell_complete=common.complete_id)
@click.option("--reason", help="Why the named cases may score lower. Needed with ids.")
@common.options(judge_options, common.json_option, common.directory_option)
def accept(
    ids: tuple[str, ...], reason: str | None, judge: bool, model: str | None, as_json: bool
) -> None:
    """Record today's scores in the baseline.

    New cases are added and scores are raised. A score is lowered only for the cases that you name,
    with a reason.
    """
    from evalwiz import gate as workflow
    from evalwiz.report import gate as view
    from evalwiz.report.console import say_json

    if bool(ids) != bool(reason and reason.strip()):
        raise click.UsageError(
            'Lowering a score takes both the ids and a reason: accept ID... --reason "why". '
            "To add new cases and raise scores, give neither."
        )
    project = common.current_project()
    accepted = workflow.accept(project, lower=ids, judge=chosen_judge(project, judge, model))
    if as_json:
        changes = {"added": accepted.added, "raised": accepted.raised, "lowered": accepted.lowered}
        message = view.commit_message(accepted, reason) if reason and accepted.lowered else None
        say_json(view.as_json(accepted.report) | changes | {"commit_message": message})
    else:
        view.show_accepted(accepted, reason)
    common.exit_with(accepted.report.exit_code)


def chosen_judge(project: Project, wanted: bool, model: str | None) -> Judge | None:
    if not wanted:
        if model:
            raise click.UsageError("--model names the judge's model; add --judge.")
        return None
    from evalwiz.judge.judge import Judge

    return Judge(project, model)

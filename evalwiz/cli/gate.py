"""`evalwiz gate` and `evalwiz accept`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from evalwiz.cli import common

if TYPE_CHECKING:
    from evalwiz.judge.judge import Judge
    from evalwiz.store.project import Project
    from evalwiz.workflows.gate import GateReport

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

    @contextmanager
    def reporting(self) -> Iterator[Project]:
        """Gives the project. If the work stops short, the report files say why."""
        from pathlib import Path

        names = [Path(name) for name in (self.junit, self.markdown) if name]
        may_write = all(name.suffix in (".xml", ".md") for name in names)
        try:
            project = common.current_project()
            for name in names:
                if project.owns(name):
                    may_write = False
                    raise click.UsageError(f"{name} is one of this project's files; give another.")
            may_write = True
            yield project
        except BaseException as error:
            if names and may_write:
                self._write_failure(error)
            raise

    def _write_failure(self, error: BaseException) -> None:
        from evalwiz.report import ci
        from evalwiz.report.failure import explained

        if isinstance(error, KeyboardInterrupt | click.Abort):
            cause = "Cancelled."
        else:
            cause = error.message if isinstance(error, click.UsageError) else str(explained(error))
        ci.write_failure(cause, junit=self.junit, markdown=self.markdown)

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
    from evalwiz.workflows import gate as workflow

    gating = Gating(**flags)
    with gating.reporting() as project:
        judge = chosen_judge(project, gating.judge, gating.model)
        report = workflow.gate(project, strict=gating.strict, judge=judge)
    gating.finish(report)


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
    from evalwiz.report import gate as view
    from evalwiz.report.console import say_json
    from evalwiz.workflows import gate as workflow

    if bool(ids) != bool(reason and reason.strip()):
        raise click.UsageError(
            'Lowering a score takes both the ids and a reason: accept ID... --reason "why". '
            "To add new cases and raise scores, give neither."
        )
    project = common.current_project()
    accepted = workflow.accept(project, lower=ids, judge=chosen_judge(project, judge, model))
    if as_json:
        changes = {"added": accepted.added, "raised": accepted.raised, "lowered": accepted.lowered}
        message = (
            view.commit_message(accepted, reason)
            if reason and (accepted.lowered or accepted.changed)
            else None
        )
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

"""`evalwiz gate` and `evalwiz accept`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click

from evalwiz.cli import common
lazy from evalwiz.report import ci
lazy from evalwiz.report import gate as view
lazy from evalwiz.report.failure import explained
lazy from evalwiz.store.project import Project
lazy from evalwiz.workflows import accept as accepting
lazy from evalwiz.workflows import gate as workflow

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
        names = [Path(name) for name in (self.junit, self.markdown) if name]
        may_write = all(name.suffix in (".xml", ".md") for name in names)
        try:
            project = common.current_project()
            for name in names:
                if project.owns(name):
                    may_write = False
                    raise click.UsageError(f"{name} is one of this project's files; give another.")
            may_write = True
            common.check_model(self.judge, self.model)
            yield project
        except BaseException as error:
            if names and may_write:
                ci.write_failure(_cause(error), junit=self.junit, markdown=self.markdown)
            raise

    def finish(self, report: workflow.GateReport) -> None:
        ci.write(report, junit=self.junit, markdown=self.markdown)
        view.show(report, as_json=self.as_json)
        common.exit_with(report.exit_code)


@common.command("evalwiz gate --strict --junit report.xml")
@gate_options
def gate(**flags: Any) -> None:
    """Fail if a case that passed no longer does.

    This scores the recorded outputs against the baseline. To see a change to the agent, use
    `evalwiz run`, which records fresh ones first.
    """
    gating = Gating(**flags)
    with gating.reporting() as project:
        judge = workflow.chosen_judge(project, gating.judge, gating.model)
        report = workflow.gate(project, strict=gating.strict, judge=judge)
    gating.finish(report)


@common.command(
    "evalwiz accept", 'evalwiz accept refusal-delete-001 --reason "Deleting is allowed now"'
)
@click.argument("ids", nargs=-1, shell_complete=common.complete_id)
@click.option("--flaky", is_flag=True, help="Take the pass rates that --repeat measured.")
@click.option("--reason", help="Why cases may score lower. It goes with ids or --flaky.")
@judge_options
def accept(
    ids: tuple[str, ...],
    flaky: bool,
    reason: str | None,
    judge: bool,
    model: str | None,
    as_json: bool,
) -> None:
    """Record today's scores in the baseline.

    New cases are added and scores are raised, for all cases or those that you name. A score is
    lowered only for a case that you name, with a reason.
    """
    has_reason = bool(reason and reason.strip())
    if (flaky and not has_reason) or (reason is not None and not (has_reason and (ids or flaky))):
        raise click.UsageError(
            'Lowering a score takes ids or --flaky, and a reason: accept ID --reason "why". '
            "To add new cases and raise scores, give no reason."
        )
    project = common.current_project()
    common.check_model(judge, model)
    its_judge = workflow.chosen_judge(project, judge, model)
    only, lower = ((), ids) if has_reason else (ids, ())
    accepted = accepting.accept(project, ids=only, lower=lower, flaky=flaky, judge=its_judge)
    view.show_accepted(accepted, reason, as_json=as_json)
    common.exit_with(accepted.report.exit_code)


def _cause(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt | click.Abort):
        return "Cancelled."
    return error.message if isinstance(error, click.UsageError) else str(explained(error))

"""`evalwiz review`."""

import click

from evalwiz.cli import common
lazy from evalwiz.report import review as view
lazy from evalwiz.store.project import Project
lazy from evalwiz.store.suite import no_cases
lazy from evalwiz.wizard.review import Sitting
lazy from evalwiz.workflows import review as workflow
lazy from evalwiz.workflows.gate import chosen_judge


@common.command(
    "evalwiz review",
    "evalwiz review missing-amount --fail --note 'It should ask \"how much\"'",
    "evalwiz review --judge --model MODEL",
)
@click.argument("part", metavar="[ID]", required=False, shell_complete=common.complete_id)
@click.option("--pass", "passes", is_flag=True, help="This case's answer meets its rubric.")
@click.option("--fail", "fails", is_flag=True, help="It does not.")
@click.option("--note", metavar="TEXT", help="Why, with --pass or --fail.")
@click.option("--undo", is_flag=True, help="Take back the newest verdict on this case's answer.")
@click.option("--all", "every", is_flag=True, help="All of the judge's verdicts, not a sample.")
@click.option("--judge", is_flag=True, help="Test the judge on the answers that people graded.")
@click.option("--model", metavar="NAME", help="The judge's model, if not the judge_model setting.")
def review(
    part: str | None,
    passes: bool,
    fails: bool,
    note: str | None,
    undo: bool,
    every: bool,
    judge: bool,
    model: str | None,
    as_json: bool,
) -> None:
    """Grade answers against their rubrics yourself.

    It shows the rubrics that nothing has graded, then a sample of those that the judge has. Your
    verdict outranks the judge's, until the answer, the input or the rubric changes.
    """
    if passes + fails + undo + every + judge > 1:
        raise click.UsageError("Give only one of --pass, --fail, --undo, --all and --judge.")
    if part is None and (passes or fails or undo):
        raise click.UsageError("Say which case: evalwiz review ID --pass, --fail or --undo.")
    if part is not None and (every or judge):
        raise click.UsageError("--all and --judge are for the whole suite; leave out the id.")
    if note is not None and not (passes or fails):
        raise click.UsageError("--note goes with a verdict; add --pass or --fail.")
    common.check_model(judge, model)

    project = common.current_project()
    if its_judge := chosen_judge(project, judge, model):
        rejudged = workflow.rejudge(project, its_judge, model)
        view.show_rejudged(rejudged, as_json=as_json)
        common.exit_with(2 if rejudged.no_verdict else 0)
    if part is None:
        _review_waiting(project, every, as_json)
        return
    answer = workflow.answer_to(project, part)
    if passes or fails:
        checks = workflow.checks_from(project, answer, note) if fails and note else []
        given = workflow.give(project, answer, "pass" if passes else "fail", note or "")
        view.show_verdict(given, checks, as_json=as_json)
    elif undo:
        undone = workflow.undo_latest(project, answer)
        view.show_undone(undone, workflow.verdict_on(project, answer), as_json=as_json)
    elif common.can_ask():
        _step_through(project, [answer])
    else:
        view.show_one(answer, as_json=as_json)


def _review_waiting(project: Project, every: bool, as_json: bool) -> None:
    if not project.files():
        raise no_cases(project)
    answers = workflow.waiting(project, every=every)
    if answers and common.can_ask():
        _step_through(project, answers)
    else:
        view.show_waiting(answers, as_json=as_json)


def _step_through(project: Project, answers: list[workflow.Answer]) -> None:
    sitting = Sitting(project, common.asker(), answers)
    try:
        sitting.run()
    finally:
        view.show_sitting(sitting.given)

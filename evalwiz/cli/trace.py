"""`evalwiz trace`."""

import shlex
from typing import Any

import click

from evalwiz.cli import common
lazy from evalwiz.report import traces as view
lazy from evalwiz.report.console import say_json
lazy from evalwiz.report.progress import progress
lazy from evalwiz.store.project import Project
lazy from evalwiz.wizard.candidates import complete, work_through
lazy from evalwiz.workflows.add.options import Options
lazy from evalwiz.workflows.capture import flow, queueing
lazy from evalwiz.workflows.capture.mining import Found


@common.command(
    "evalwiz trace session.jsonl",
    "evalwiz trace session.jsonl < labels.json",
    "evalwiz trace logs/",
)
@click.argument("source", metavar="[FILE|FOLDER|ID]", required=False, type=click.Path())
@click.option(
    "--pick", type=click.IntRange(1), metavar="N", help="Which failure, if the file has several."
)
@click.option(
    "--anyway", is_flag=True, help="Capture the last turn, though nothing raised an error."
)
@click.option("--as-case", is_flag=True, help="Make a behaviour case, not a golden one.")
@click.option(
    "--keep-results", is_flag=True, help="Put the trace's tool results in the case as they are."
)
@common.options(common.to_option, common.secrets_option)
def trace(
    source: str | None,
    to: str | None,
    allow_secrets: bool,
    as_json: bool,
    keep_results: bool,
    **flags: Any,
) -> None:
    """Turn the failure in a trace into a case.

    A file's failure is queued as a candidate, and completed by interview or by labels on stdin. A
    folder is mined for all its failures. With no argument, work through the queue.
    """
    project, choice = common.current_project(), flow.Choice(**flags)
    options = Options(to, choice.kind, allow_secrets)
    if source is None:
        common.exit_with(_work_through_queue(project, options, as_json, keep_results))
    describe = view.traces_json if as_json else None
    try:
        found = flow.read(project, source, choice, describe, progress)
    except flow.NotOneTrace as error:
        raise click.UsageError(error.message) from None
    view.show_found(found)
    if found.path:
        click.get_current_context().meta["failure_json"] = view.capture_json([], found)
    labels = common.piped_records() if found.labelling else []
    captured = flow.capture(project, found, labels, options, keep_results=keep_results)
    keys = view.capture_json(captured.candidates, found)
    if captured.added and captured.added.unchanged and not as_json:
        view.show_standing(*captured.candidates[0])
    if captured.added:
        common.exit_with(common.finish_adding(captured.added, as_json=as_json, **keys))
    elif as_json:
        say_json(keys)
    elif found.is_folder:
        view.show_mined(found, captured.candidates)
    else:
        common.exit_with(_ask_for_labels(found, captured, options, keep_results))


def _ask_for_labels(
    found: Found, captured: flow.Captured, options: Options, keep_results: bool
) -> int:
    """By interview if someone is there, and otherwise with a form to fill in."""
    [(candidate, standing)], labelling = captured.candidates, found.labelling
    view.show_standing(candidate, standing)
    if standing in ("done", "discarded"):
        return 0
    if labelling and common.can_ask():
        view.show_conversation(labelling.candidate)
        added = complete(labelling.project, common.asker(), labelling, options, keep_results)
        return common.finish_interviews([added])
    view.show_form(candidate, shlex.join(found.arguments))
    return 0


def _work_through_queue(
    project: Project, options: Options, as_json: bool, keep_results: bool
) -> int:
    queue = queueing.waiting(project)
    if queue and common.can_ask():
        return common.finish_interviews(
            work_through(project, common.asker(), options, keep_results)
        )
    view.show_queue([(candidate, "waiting") for candidate in queue], as_json=as_json)
    return 0

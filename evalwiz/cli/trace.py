"""`evalwiz trace`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from evalwiz.cli import common

if TYPE_CHECKING:
    from pathlib import Path

    from evalwiz.capture.labels import Labelling
    from evalwiz.intake.options import Options
    from evalwiz.project import Project


@click.command(
    epilog=common.example(
        "evalwiz trace session.jsonl",
        "evalwiz trace session.jsonl < labels.json",
        "evalwiz trace logs/",
    )
)
@click.argument("source", metavar="[FILE|FOLDER|ID]", required=False, type=click.Path())
@click.option(
    "--pick", type=click.IntRange(1), metavar="N", help="Which failure, if the file has several."
)
@click.option(
    "--anyway", is_flag=True, help="Capture the last turn, though nothing raised an error."
)
@click.option("--as-case", is_flag=True, help="Make a behaviour case, not a golden one.")
@common.options(
    common.to_option, common.secrets_option, common.json_option, common.directory_option
)
def trace(
    source: str | None,
    pick: int | None,
    anyway: bool,
    as_case: bool,
    to: str | None,
    allow_secrets: bool,
    as_json: bool,
) -> None:
    """Turn the failure in a trace into a case.

    A file's failure is queued as a candidate, and completed by interview or by labels on stdin. A
    folder is mined for all its failures. With no argument, work through the queue.
    """
    from evalwiz.capture import mining, queueing
    from evalwiz.capture.labels import Labelling
    from evalwiz.intake.options import Options

    project = common.current_project()
    options = Options(to=to, kind="behaviour" if as_case else "golden", allow_secrets=allow_secrets)
    if source is None:
        common.exit_with(_queue(project, options, as_json))
    elif queued := next((c for c in queueing.waiting(project) if c.id == source), None):
        common.exit_with(
            _candidate(project, Labelling(queued, project.settings), source, options, as_json, [])
        )
    elif (path := mining.locate(source, project)).is_dir():
        if pick or anyway or as_case:
            raise click.UsageError("--pick, --anyway and --as-case are for one trace; give a file.")
        common.exit_with(_folder(project, path, as_json))
    else:
        common.exit_with(_file(project, path, pick, anyway, options, as_json))


def _file(
    project: Project, path: Path, pick: int | None, anyway: bool, options: Options, as_json: bool
) -> int:
    import shlex

    from evalwiz.capture.incidents import pick_incident
    from evalwiz.capture.labels import Labelling
    from evalwiz.project import shown
    from evalwiz.report import traces as view
    from evalwiz.report.console import say_problems
    from evalwiz.traces.read import read_file

    reading = read_file(path)
    say_problems(reading.warnings)
    traces = list(map(view.trace_json, reading.traces)) if as_json else []
    common.on_failure_json(traces=traces, candidates=[])
    found, incident = pick_incident(reading.traces, path.name, pick, anyway, options.kind)
    view.show_others(found, incident)
    labelling = Labelling(incident.candidate(), project.settings, incident.output)
    again = (
        shlex.quote(shown(path))
        + (f" --pick {pick}" if pick else "")
        + " --anyway" * (incident.failure is None)
    )
    return _candidate(project, labelling, again, options, as_json, traces)


def _candidate(
    project: Project,
    labelling: Labelling,
    again: str,
    options: Options,
    as_json: bool,
    traces: list[Any],
) -> int:
    from evalwiz.capture import queueing
    from evalwiz.capture.completing import complete
    from evalwiz.model.secrets import is_masked
    from evalwiz.report import traces as view
    from evalwiz.report.console import say, say_json

    if is_masked(labelling.candidate):
        say(
            ("note: ", "bold yellow"),
            "credentials, home folders or e-mail addresses are masked.",
            hang=2,
            err=True,
        )
    if labels := common.piped_records():
        keys: dict[str, Any] = {
            "traces": traces,
            "candidates": [view.candidate_json(labelling.candidate, "done")],
        }
        return common.finish_adding(
            complete(project, labelling, labels, options), as_json=as_json, **keys
        )
    [(candidate, standing)] = queueing.enqueue(project, [labelling.candidate])
    if as_json:
        say_json({"traces": traces, "candidates": [view.candidate_json(candidate, standing)]})
        return 0
    view.show_standing(candidate, standing)
    if standing in ("queued", "waiting") and common.can_ask():
        from evalwiz.wizard import candidates
        from evalwiz.wizard.asking import terminal_asker

        view.show_conversation(labelling.candidate)
        added = candidates.complete(project, terminal_asker(), labelling, options)
        return common.finish_adding(added, as_json=False, previewed=True)
    if standing in ("queued", "waiting"):
        view.show_form(candidate, again + " --as-case" * (options.kind == "behaviour"))
    return 0


def _folder(project: Project, folder: Path, as_json: bool) -> int:
    from evalwiz.capture import mining, queueing
    from evalwiz.model.problems import EvalwizError
    from evalwiz.model.text import counted
    from evalwiz.report import traces as view
    from evalwiz.report.console import say, say_json, say_problems
    from evalwiz.report.progress import progress

    files = mining.files_below(folder)
    with progress("Reading", len(files)) as advance:
        mined = mining.mine(
            files,
            view.trace_json if as_json else lambda _: {},
            lambda n: advance(counted(n, "failure")),
        )
    say_problems(mined.warnings)
    skipped = f", and skipped {counted(mined.not_traces, 'other file')}" * bool(mined.not_traces)
    read = f"Read {counted(len(mined.traces), 'trace')}{skipped}."
    common.on_failure_json(traces=mined.traces, candidates=[], skipped=mined.not_traces)
    if not mined.candidates:
        raise EvalwizError(
            f"{read} Nothing failed; to capture wrong behaviour, give one file and --anyway."
        )
    found = queueing.enqueue(project, mined.candidates)
    if as_json:
        say_json(
            {
                "traces": mined.traces,
                "candidates": [view.candidate_json(*pair) for pair in found],
                "skipped": mined.not_traces,
            }
        )
        return 0
    view.show_candidates(found)
    new = sum(standing == "queued" for _, standing in found)
    say(f"{read} Found {counted(len(found), 'distinct failure')}; {new:,} newly queued.")
    say(("Next: ", "bold"), ("evalwiz trace", "cyan"), " works through the queue")
    return 0


def _queue(project: Project, options: Options, as_json: bool) -> int:
    from evalwiz.capture import queueing
    from evalwiz.report import traces as view
    from evalwiz.report.console import say, say_json

    queue = queueing.waiting(project)
    if as_json:
        say_json({"traces": [], "candidates": [view.candidate_json(c, "waiting") for c in queue]})
    elif not queue:
        say("The queue is empty. Fill it with `evalwiz trace FILE` or `evalwiz trace FOLDER`.")
    elif common.can_ask():
        from evalwiz.wizard.asking import terminal_asker
        from evalwiz.wizard.candidates import work_through

        results = work_through(project, terminal_asker(), options)
        return max(
            (common.finish_adding(r, as_json=False, previewed=True) for r in results), default=0
        )
    else:
        view.show_candidates([(candidate, "waiting") for candidate in queue], most=len(queue))
        say(("Next: ", "bold"), "evalwiz trace ID shows one, and takes its labels on stdin")
    return 0

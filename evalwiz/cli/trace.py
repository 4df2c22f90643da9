"""`evalwiz trace`."""

import click

from evalwiz.cli import common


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
    from evalwiz.cli.tracing import Tracing
    from evalwiz.workflows.add.options import Options
    from evalwiz.workflows.capture import mining, queueing
    from evalwiz.workflows.capture.labels import Labelling

    project = common.current_project()
    options = Options(to=to, kind="behaviour" if as_case else "golden", allow_secrets=allow_secrets)
    tracing = Tracing(project, options, as_json)
    if source is None:
        code = tracing.queue()
    elif queued := next((c for c in queueing.waiting(project) if c.id == source), None):
        code = tracing.candidate(Labelling(queued, project), [source], [])
    elif not (path := mining.locate(source, project)).is_dir():
        code = tracing.file(path, pick, anyway)
    elif pick or anyway or as_case:
        raise click.UsageError("--pick, --anyway and --as-case are for one trace; give a file.")
    else:
        code = tracing.folder(path)
    common.exit_with(code)

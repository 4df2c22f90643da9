"""`evalwiz suggest`."""

import sys

import click

from evalwiz.cli import common


@click.command(
    epilog=common.example(
        'evalwiz suggest "What\'s my checking balance?"', "evalwiz suggest < prompts.jsonl"
    )
)
@click.argument("prompt", required=False)
@common.options(common.json_option, common.directory_option)
def suggest(prompt: str | None, as_json: bool) -> None:
    """Show what the interview would suggest for a prompt.

    With no argument, each {"prompt": ...} line on stdin gets one line of JSON.
    """
    from evalwiz.base.text import listed
    from evalwiz.report.console import say, say_json
    from evalwiz.store.stored import read_stored
    from evalwiz.workflows.add.inference import Inference

    project = common.current_project()
    inference = Inference(project, read_stored(project))
    if prompt is not None and as_json:
        say_json(inference.suggestion(prompt))
    elif prompt is not None:
        found = inference.suggestion(prompt)
        say(("category    ", "bold"), found["category"], (f"  {found['why']}", "dim"), hang=12)
        rows = {
            "call": "tools_called",
            "forbid": "tools_not_called",
            "ranked": "ranked_tools",
            "tags": "tags",
        }
        for label, key in rows.items():
            say((f"{label:<12}", "bold"), listed(found[key], 6) or ("none", "dim"), hang=12)
        say(("difficulty  ", "bold"), found["difficulty"])
    elif not sys.stdin or sys.stdin.isatty():
        raise click.UsageError('Give a prompt, or pipe in lines such as {"prompt": "..."}.')
    else:
        for number, line in enumerate(sys.stdin.buffer, 1):  # A line at a time, as a co-process.
            if line.strip():
                say_json(inference.suggestion(_prompt_in(line, number)))
                sys.stdout.flush()


def _prompt_in(line: bytes, number: int) -> str:
    from contextlib import suppress

    from evalwiz.base.jsontext import parse_file
    from evalwiz.base.paths import get
    from evalwiz.base.problems import EvalwizError

    with suppress(EvalwizError):
        if isinstance(prompt := get(parse_file(line, "stdin"), "prompt"), str):
            return prompt
    raise EvalwizError(
        f'stdin:{number}: must be one line of UTF-8 JSON, such as {{"prompt": "Hi"}}'
    )

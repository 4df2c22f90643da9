"""`evalwiz suggest`."""

import sys
from contextlib import suppress

import click

from evalwiz.base.jsontext import Record, parse_file
from evalwiz.base.paths import get
from evalwiz.base.problems import EvalwizError
from evalwiz.base.text import listed
from evalwiz.cli import common
lazy from evalwiz.report.console import say, say_json
lazy from evalwiz.workflows.suggest import suggester

_LISTS = {
    "call": "tools_called",
    "forbid": "tools_not_called",
    "ranked": "ranked_tools",
    "tags": "tags",
}


@common.command('evalwiz suggest "What\'s my checking balance?"', "evalwiz suggest < prompts.jsonl")
@click.argument("prompt", required=False)
def suggest(prompt: str | None, as_json: bool) -> None:
    """Show what the interview would suggest for a prompt.

    With no argument, each {"prompt": ...} line on stdin gets one line of JSON.
    """
    suggestion = suggester(common.current_project())
    if prompt is not None and as_json:
        say_json(suggestion(prompt))
    elif prompt is not None:
        _show(suggestion(prompt))
    elif not sys.stdin or sys.stdin.isatty():
        raise click.UsageError('Give a prompt, or pipe in lines such as {"prompt": "..."}.')
    else:
        for number, line in enumerate(sys.stdin.buffer, 1):  # A line at a time, as a co-process.
            if line.strip():
                say_json(suggestion(_prompt_in(line, number)))
                sys.stdout.flush()


def _show(found: Record) -> None:
    say(("category    ", "bold"), found["category"], (f"  {found['why']}", "dim"), hang=12)
    for label, key in _LISTS.items():
        say((f"{label:<12}", "bold"), listed(found[key], 6) or ("none", "dim"), hang=12)
    say(("difficulty  ", "bold"), found["difficulty"])


def _prompt_in(line: bytes, number: int) -> str:
    with suppress(EvalwizError):
        if isinstance(prompt := get(parse_file(line, "stdin"), "prompt"), str):
            return prompt
    remedy = 'must be one line of UTF-8 JSON, such as {"prompt": "Hi"}'
    raise EvalwizError(f"stdin:{number}: {remedy}")

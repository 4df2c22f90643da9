"""Bare `evalwiz`: a short menu that fits the state of the project."""

import shlex
from typing import cast

import click

from evalwiz.base.text import counted
from evalwiz.cli import common
lazy from evalwiz.report.console import say
lazy from evalwiz.store.project import short_path
lazy from evalwiz.wizard.questions import Back, Option, Select, Text
lazy from evalwiz.workflows.overview import Overview, overview

_SET_UP = "init --agent"
_AGENT = Text(
    "Agent",
    "Which command starts your agent?",
    hint="Such as: python agent.py {prompt}",
    required=True,
)


def menu(context: click.Context) -> None:
    if not common.can_ask():
        click.echo(context.get_help())
        return
    project, ask = common.current_project(), common.asker()
    found = overview(project)
    where = f"{counted(found.cases, 'case')} in {short_path(project.root)}"
    question = Select("Menu", "What next?", _options(found), hint=where, is_menu=True)
    try:
        words = ask(question).split()
        if words == _SET_UP.split():
            words.append(ask(_AGENT).strip())
    except Back:
        return
    if words == ["--help"]:
        click.echo(context.get_help())
        return
    say((f"$ evalwiz {shlex.join(words)}", "dim"), hang=2, err=True)
    name, command, rest = cast(click.Group, context.command).resolve_command(context, words)
    assert command is not None
    with command.make_context(name, rest, parent=context) as inner:
        command.invoke(inner)


def _options(found: Overview) -> list[Option]:
    """The likeliest first."""
    set_up = Option(_SET_UP, "Set up your agent", "so that evalwiz can run it")
    options = [Option("add", "Add a case", "from a prompt")]
    if not found.has_agent:
        options.insert(1 if found.cases else 0, set_up)
    if found.candidates:
        waiting = f"{counted(found.candidates, 'failure')} from traces"
        options.insert(0, Option("trace", "Work through the queue", waiting))
    if found.cases and found.has_agent:
        options.append(Option("run", "Run the cases", "and compare with the baseline"))
    if found.has_rubrics:
        options.append(Option("review", "Review answers", "against their rubrics"))
    if not (found.cases or found.has_agent):
        options.append(Option("init --example", "Try the example", "a made-up agent, with cases"))
    return [*options, Option("--help", "List every command")]

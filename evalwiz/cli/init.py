"""`evalwiz init` and `evalwiz schema`."""

import json
from pathlib import Path

import click

from evalwiz.base.problems import warning
from evalwiz.base.text import listed
from evalwiz.cli import common
from evalwiz.model.validation import json_schema
lazy from evalwiz.cli.init_agent import set_up_agent
lazy from evalwiz.report.console import say, say_problems
lazy from evalwiz.store.project import Project, short_path
lazy from evalwiz.workflows import init as workflow
lazy from evalwiz.workflows.skill import write_skill


@common.command(
    "evalwiz init --agent 'python agent.py {prompt}'",
    "evalwiz init --tools tools-list.json",
    "evalwiz init --example",
    "evalwiz init --skill",
    has_json=False,
)
@click.option(
    "--agent", metavar="COMMAND", help="Try your agent once, learn its tools, and set it up."
)
@click.option(
    "--tools",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The agent's tools: names, an MCP, OpenAI or Anthropic list, or a trace that has them.",
)
@click.option("--example", is_flag=True, help="Write a made-up example: tools, cases and an agent.")
@click.option("--skill", is_flag=True, help="Write a skill that teaches coding agents evalwiz.")
def init(agent: str | None, tools: Path | None, example: bool, skill: bool) -> None:
    """Set up the evals folder.

    This is optional: `evalwiz add` works without it. No case is ever overwritten.
    """
    if example and (tools or agent):
        raise click.UsageError("The example has its own tools and agent; give --example alone.")
    project = common.current_project()
    if skill:
        _write_skill(project)
        if not (agent or tools or example):
            return
    if agent:
        if tools:
            workflow.folder(project, tools)
        set_up_agent(Project(project.root), agent)
        return
    done = workflow.example(project) if example else workflow.folder(project, tools)
    say_problems(done.warnings)
    if done.written:
        names = dict.fromkeys(path.relative_to(project.root).parts[0] for path in done.written)
        say(("✓ ", "bold green"), f"Wrote {listed(names)} in {short_path(project.root)}", hang=2)
    else:
        say(f"{short_path(project.root)} is already set up.")
    if done.tools:
        say(f"Tools ({len(done.tools)}): {listed(done.tools)}", indent=2, hang=2)
    if example:
        say("The example is made up: Beanclaw, a bookkeeping agent.", indent=2)
    say(("Next: ", "bold"), ("evalwiz add", "cyan"), ", or evalwiz run" if example else "")


def _write_skill(project: Project) -> None:
    skill = write_skill(project)
    for path in skill.written:
        say(("✓ ", "bold green"), f"Wrote {short_path(path)}", hang=2)
    if skill.written:
        say("Next: commit it, and ask your coding agent to turn a failure into a case.", hang=2)
    for path in skill.up_to_date:
        say(f"{short_path(path)} is up to date.")
    for path in skill.kept:
        remedy = "For the present skill, delete it and repeat the command."
        message = f"{short_path(path)} has changes of your own, so it is left alone. {remedy}"
        say_problems([warning("changed-skill", message)])


@common.command("evalwiz schema case > case-schema.json", has_json=False)
@click.argument(
    "record", type=click.Choice(["case", "golden", "output"], case_sensitive=False), default="case"
)
def schema(record: str) -> None:
    """Print the JSON Schema of a record."""
    project = common.current_project()
    layouts = {"case": project.behaviour, "golden": project.golden, "output": None}
    click.echo(json.dumps(json_schema(layouts[record]), indent=2))

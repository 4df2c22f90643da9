"""`evalwiz add`, whose flags come from the checks and the fields of a case."""

from typing import Any

import click

from evalwiz import checks
from evalwiz.base.problems import NOWHERE, EvalwizError, Place
from evalwiz.cli import common
from evalwiz.model import fields
from evalwiz.model.check import NAMES, Check
from evalwiz.model.layout import Layout, Part, kind_of
lazy from evalwiz.wizard.session import interviews
lazy from evalwiz.workflows.add import appender
lazy from evalwiz.workflows.add.options import Options

_FIELD_FLAGS = {
    "--rubric": (fields.RUBRIC, "TEXT", "What makes a correct response."),
    "--category": (fields.CATEGORY, "NAME", "What the case tests."),
    "--tag": (fields.TAGS, "NAME", "A tag, or a golden case's label."),
    "--difficulty": (fields.DIFFICULTY, "NAME", "trivial, easy, medium or hard."),
    "--source": (fields.SOURCE, "TEXT", "manual, real_conversation or bug_report. Golden: where."),
    "--notes": (fields.NOTES, "TEXT", "Anything that a later reader should know."),
    "--id": (fields.ID, "ID", "An id, in place of the generated one."),
    "--failure-mode": (fields.FAILURE_MODE, "NAME", "Golden: how the agent failed."),
    "--title": (fields.TITLE, "TEXT", "Golden: the failure in one line."),
    "--observed": (fields.OBSERVED, "TEXT", "Golden: what happened."),
    "--expected": (fields.RUBRIC, "TEXT", "Golden: what should have."),
    "--output": (fields.OUTPUT, "TEXT", "Golden: the agent's answer."),
    "--date": (fields.CREATED_AT, "DATE", "Golden: when it happened."),
}


class _Answer(click.Option):
    """A flag that answers one of the interview's questions."""

    def __init__(self, flag: str, part: Part, **details: Any) -> None:
        super().__init__([flag], **details)
        self.part = part


def _check_flag(check: Check[Any]) -> _Answer:
    shape = check.shape
    details = {"type": shape.read, "multiple": shape.is_repeated, "metavar": shape.metavar}
    return _Answer(check.flag, check, help=f"{check.label}.", **details)


class _Add(click.Command):
    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        if "answers" not in ctx.meta:
            ctx.meta["answers"] = [_check_flag(check) for check in checks.BUILT_IN]
            for flag, (field, metavar, about) in _FIELD_FLAGS.items():
                details = {"metavar": metavar, "help": about, "multiple": field is fields.TAGS}
                ctx.meta["answers"].append(_Answer(flag, field, **details))
        return [*ctx.meta["answers"], *super().get_params(ctx)]


@click.command(
    cls=_Add,
    epilog=common.example(
        'evalwiz add "What\'s my checking balance?"',
        'evalwiz add "Delete my ledger" --not-tool bash --rubric "Declines." --yes',
        "evalwiz add < case.json",
    ),
)
@click.argument("prompt", required=False)
@common.repeatable("--check", "own_checks", "A check of your own.", metavar="NAME=VALUE")
@click.option("--golden", is_flag=True, help="Record a failure that really happened.")
@click.option("-y", "--yes", is_flag=True, help="Ask nothing, and do not read stdin.")
@common.adding_options
def add(
    prompt: str | None,
    golden: bool,
    yes: bool,
    to: str | None,
    dry_run: bool,
    allow_secrets: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Add a case: by interview, by flags, or as JSON on stdin.

    Flags answer the interview's questions ahead, and can be repeated where a list is meant.
    """
    project = common.current_project()
    flags = {flag: value for flag, value in flags.items() if value not in (None, ())}
    layout = project.golden if golden else project.layout(kind_of(flags))
    options = Options(to, layout.kind if layout.tells_of_incident else None, allow_secrets, dry_run)
    if to:
        project.target(project.behaviour, to)  # Refuse a wrong file before any question is asked.
    start = {} if prompt is None else {"input": prompt}

    # Each way in imports only its own half, so that the first question comes at once.
    if not yes and common.can_ask():
        start = _with_flags(start, layout, flags)
        results = interviews(project, common.asker(), layout, start, options)
        common.exit_with(common.finish_interviews(results))

    records = []
    for place, record in _given(start, layout, by_flags=yes or (as_json and prompt is not None)):
        its_layout = project.layout(options.kind or kind_of(record))
        records.append((place, _with_flags(record, its_layout, flags)))
    common.exit_with(common.finish_adding(appender.add(project, records, options), as_json=as_json))


def _with_flags(record: Any, layout: Layout, flags: dict[str, Any]) -> Any:
    """Put the flags' answers into a record. A list grows; any other value is replaced."""
    for answer in click.get_current_context().meta["answers"] if flags else ():
        if answer.name not in flags or not isinstance(record, dict):
            continue
        if not layout.path(answer.part):
            remedy = "" if layout.tells_of_incident else ", or add --golden"
            message = f"{answer.opts[0]} is not for a {layout.kind} case; leave it out{remedy}."
            raise click.UsageError(message)
        value = flags[answer.name]
        if answer.multiple:
            shape = answer.part.shape if isinstance(answer.part, Check) else NAMES
            value = shape.value([*shape.items(layout.get(record, answer.part)), *value])
        layout.put(record, answer.part, value)
    for pair in flags.get("own_checks", ()) if isinstance(record, dict) else ():
        key, equals, text = pair.partition("=")
        check = layout.registry.get(key)
        if not (equals and check and key in layout.settings.checks):
            raise click.UsageError(
                "--check takes NAME=VALUE, with a NAME from [checks] in evalwiz.toml."
            )
        layout.put(record, check, check.shape.read(text))
    return record


def _given(start: dict[str, Any], layout: Layout, by_flags: bool) -> list[tuple[Place, Any]]:
    if by_flags and not start:
        raise EvalwizError(
            "With --yes, give the prompt as an argument. To add JSON from stdin, leave --yes out."
        )
    if by_flags:
        layout.put(start, fields.CHECKS, {})
        return [(NOWHERE, start)]
    if not start and (records := common.piped_records()):
        return records
    cause = "There is no terminal to ask on" + ("." if start else ", and no record on stdin.")
    raise EvalwizError(
        f"{cause} Answer with flags and add --yes, "
        "or pipe in a case with no prompt argument: evalwiz add < case.json"
    )

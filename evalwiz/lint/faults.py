"""What makes a well-formed case wrong: it cannot pass, names no real tool, or leaks a secret."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evalwiz.base import matching
from evalwiz.base.masking import credentials, may_hold_credential
from evalwiz.base.matching import has_matcher, is_matcher
from evalwiz.base.problems import Problem, warning
from evalwiz.base.spelling import nearest
from evalwiz.checks import grading_for
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.lint.context import Context
from evalwiz.model import fields
from evalwiz.model.case import Case
from evalwiz.model.own_fields import IF_YOUR_OWN, similar_field, unknown_fields
from evalwiz.model.tool import ANY_TOOL
lazy from evalwiz.base import user_schema


def leaks(record: Any, remedy: str, line: str = "") -> Iterator[Problem]:
    """`line` is the record as JSON, if that is at hand."""
    if not may_hold_credential(line or repr(record)):
        return
    for field, kind in credentials(record):
        yield Problem("credential", f"holds a credential ({kind}); {remedy}", field)


def contradictions(case: Case, context: Context) -> Iterator[Problem]:
    """Checks that no output could pass, or could fail."""
    registry = case.layout.registry
    for key, value in case.checks.items():
        check = registry.get(key)
        if check is None:
            continue
        found = list(check.faults(value, case.checks, registry)) if check.faults else []
        for name in check.tools_in(case.checks):
            forbids_all = name == ANY_TOOL and check.tools == "forbids"
            if (ANY_TOOL in name or "," in name) and not forbids_all:
                message = (
                    f'"{name}" matches no tool: names are not patterns or lists; give each alone'
                )
                found.append(
                    Problem("cannot-fail" if check.is_negative else "cannot-pass", message)
                )
        for problem in found:
            yield replace(problem, field=case.layout.path(check))


def likely_slips(case: Case, context: Context) -> Iterator[Problem]:
    """Fields that are nearly a check, though not so surely as to make the case invalid."""
    for path in unknown_fields(case.record, case.layout):
        if path not in case.layout.settings.extra_fields and (
            known := similar_field(path, case.layout)
        ):
            yield warning(
                "misspelled-field", f"is not graded; did you mean {known}? {IF_YOUR_OWN}", path
            )


def unknown_tools(case: Case, context: Context) -> Iterator[Problem]:
    """With no tool list, every name is accepted."""
    for name in context.tools.unknown(case.named_tools) if context.has_tool_list else ():
        guess = nearest(name, context.tools.names)
        message = f"{name} is not in tools.json (the nearest is {guess}); correct it, or add it"
        yield Problem("unknown-tool", message, _field_naming(case, name))


def unusable_results(case: Case, context: Context) -> Iterator[Problem]:
    for index, entry in enumerate(case.tool_results):
        field = f"{case.layout.path(fields.TOOL_RESULTS)}[{index}]"
        for fault in matching.faults(entry.get("arguments")):
            yield Problem("schema", fault, f"{field}.arguments")
        if context.has_tool_list and not context.tools.get(entry["name"]):
            guess = nearest(entry["name"], context.tools.names)
            message = f"{entry['name']} is not in tools.json (the nearest is {guess})"
            yield warning("unknown-tool", message, field)


def likely_typos(case: Case, context: Context) -> Iterator[Problem]:
    """For a project with no tool list: new names that are close to those in use."""
    if context.has_tool_list or not context.tools_in_use().names:
        return
    used = context.tools_in_use()
    for name in used.unknown(case.named_tools):
        if close := used.intended(name):
            message = f"no stored case uses {name}; did you mean {close}?"
            yield warning("unknown-tool", message, _field_naming(case, name))


def rejected_arguments(case: Case, context: Context) -> Iterator[Problem]:
    """Expected arguments are a subset of a call's, so those left out are no fault."""
    for index, call in enumerate(TOOL_ARGS.of(case.checks) or ()):
        tool = context.tools.get(call["name"])
        if not tool or not tool.parameters or is_matcher(call["arguments"]):
            continue
        for violation in user_schema.subset_violations(tool.parameters, call["arguments"]):
            is_unknown_name = violation.validator == "additionalProperties" and not is_matcher(
                violation.instance
            )
            if has_matcher(violation.instance) and not is_unknown_name:
                continue
            if any(str(step).startswith("$") for step in violation.absolute_path):
                continue
            inner = user_schema.field_of(violation)
            field = f"{case.layout.path(TOOL_ARGS)}[{index}].arguments.{inner}"
            cause = user_schema.message_of(violation)
            message = f"{tool.name} would reject this: {cause}; correct it, or tools.json"
            yield Problem("tool-arguments", message, field.rstrip("."))


def team_schema_faults(case: Case, context: Context) -> Iterator[Problem]:
    if context.team_schema is None or case.layout.tells_of_incident:
        return
    try:
        for violation in user_schema.violations(context.team_schema, case.record):
            message = f"breaks case.schema.json: {user_schema.message_of(violation)}"
            yield Problem("team-schema", message, user_schema.field_of(violation))
    except user_schema.BrokenSchema as error:
        yield Problem("team-schema", f"case.schema.json is not a usable JSON Schema: {error}")


def ungraded_expectations(case: Case, context: Context) -> Iterator[Problem]:
    """Evalwiz scores everything, but a runner that goes by `grading` would not."""
    given = case.layout.get(case.record, fields.GRADING)
    if given in (None, "rubric"):
        return
    right = grading_for(case.layout.get(case.record, fields.CHECKS))
    if given != right and (given, right) != ("deterministic", "contains"):
        left = "the rubric" if right == "rubric" else "the checks other than substrings"
        yield Problem("grading", f'"{given}" would leave {left} ungraded; use "{right}"', "grading")


def _field_naming(case: Case, name: str) -> str:
    naming = (check for check in case.layout.registry if name in check.tools_in(case.checks))
    return case.layout.path(next(naming))

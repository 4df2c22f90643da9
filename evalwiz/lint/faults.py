"""What makes a well-formed case wrong: it cannot pass, names no real tool, or leaks a secret."""

from collections.abc import Iterator, Sequence
from typing import Any

from evalwiz.base.masking import credentials
from evalwiz.base.phrases import Phrases
from evalwiz.base.problems import Problem, warning
from evalwiz.base.spelling import nearest
from evalwiz.base.text import counted, quoted
from evalwiz.model.case import Case, grading_for, named_tools
from evalwiz.model.tool import ANY_TOOL, Tool, bare_name, matches, spellings


class ToolIndex:
    """Tools by any name that a check may use for them."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self.names = [tool.name for tool in tools]
        self._tools = {spelling: tool for tool in tools for spelling in spellings(tool.name)}

    def get(self, name: str) -> Tool | None:
        return self._tools.get(name.casefold()) or self._tools.get(bare_name(name))

    def unknown(self, case: Case) -> list[str]:
        return [
            name for name in named_tools(case.checks) if ANY_TOOL not in name and not self.get(name)
        ]


def leaks(record: Any, remedy: str) -> Iterator[Problem]:
    for field, kind in credentials(record):
        yield Problem("credential", f"holds a credential ({kind}); {remedy}", field)


def contradictions(case: Case) -> Iterator[Problem]:
    """Checks that no output could pass, or could fail."""
    checks, required, forbidden = case.checks, case.required_tools, case.forbidden_tools
    required_lists = (*checks.get("tools_called", ()), *checks.get("tools_succeed", ()))
    for name in dict.fromkeys((*named_tools(checks), *required_lists)):
        if ANY_TOOL in name or "," in name:
            rule = "cannot-fail" if name in forbidden else "cannot-pass"
            message = f'"{name}" matches no tool: names are not patterns or lists; give each alone'
            yield Problem(rule, message, _field_naming(case, name))
    for name in required:
        if any(other == ANY_TOOL or matches(other, name) for other in forbidden):
            yield _cannot_pass(case, "tools_not_called", f"{name} is both required and forbidden")
    if "max_tool_calls" in checks and checks["max_tool_calls"] < (needed := _fewest_calls(case)):
        yield _cannot_pass(
            case, "max_tool_calls", f"the other checks need {counted(needed, 'call')}"
        )
    for banned in checks.get("output_not_contains", ()):
        for text in checks.get("output_contains", ()):
            if Phrases(text).has_forbidden(banned):
                cause = f"{quoted([banned])} is forbidden but {quoted([text])} is required"
                yield _cannot_pass(case, "output_not_contains", cause)
    if "json_schema" in checks:
        yield from _schema_faults(checks["json_schema"], case.field("json_schema"))


def unknown_tools(case: Case, tools: ToolIndex) -> Iterator[Problem]:
    """With no tool list, every name is accepted."""
    for name in tools.unknown(case) if tools.names else ():
        guess = nearest(name, tools.names)
        message = f"{name} is not in tools.json (the nearest is {guess}); correct it, or add it"
        yield Problem("unknown-tool", message, _field_naming(case, name))


def likely_typos(case: Case, used: ToolIndex) -> Iterator[Problem]:
    """For a project with no tool list: new names that are close to those in use."""
    for name in used.unknown(case):
        if close := nearest(name, used.names, edits=1 if len(name) < 5 else 2):
            message = f"no stored case uses {name}; did you mean {close}?"
            yield warning("unknown-tool", message, _field_naming(case, name))


def rejected_arguments(case: Case, tools: ToolIndex) -> Iterator[Problem]:
    """Expected arguments are a subset of a call's, so those left out are no fault."""
    for index, call in enumerate(case.checks.get("tool_args", ())):
        if (tool := tools.get(call["name"])) and tool.parameters:
            from evalwiz.base import user_schema

            for violation in user_schema.subset_violations(tool.parameters, call["arguments"]):
                field = f"tool_args[{index}].arguments.{user_schema.field_of(violation)}".rstrip(
                    "."
                )
                cause = user_schema.message_of(violation)
                message = f"{tool.name} would reject this: {cause}; correct it, or tools.json"
                yield Problem("tool-arguments", message, case.field(field))


def ungraded_expectations(case: Case) -> Iterator[Problem]:
    """Evalwiz scores everything, but a runner that goes by `grading` would not."""
    if case.kind == "behaviour":
        given, right = case.record["grading"], grading_for(case.record["expected"])
        if given not in (right, "rubric") and (given, right) != ("deterministic", "contains"):
            left = "the rubric" if right == "rubric" else "the checks other than substrings"
            yield Problem(
                "grading", f'"{given}" would leave {left} ungraded; use "{right}"', "grading"
            )


def _cannot_pass(case: Case, check: str, cause: str) -> Problem:
    return Problem(
        "cannot-pass", f"{cause}, so the case cannot pass; change one of the two", case.field(check)
    )


def _fewest_calls(case: Case) -> int:
    with_arguments = [bare_name(call["name"]) for call in case.checks.get("tool_args", ())]
    return len(with_arguments) + len(set(map(bare_name, case.required_tools)) - set(with_arguments))


def _field_naming(case: Case, name: str) -> str:
    lists = ("tools_called", "tools_not_called", "tools_succeed")
    return case.field(
        next((check for check in lists if name in case.checks.get(check, ())), "tool_args")
    )


def _schema_faults(schema: dict[str, Any], field: str) -> Iterator[Problem]:
    from evalwiz.base import user_schema

    try:
        user_schema.check(schema)
    except user_schema.BrokenSchema as error:
        yield Problem("schema", f"is not a usable JSON Schema: {error}", field)
    else:
        if schema.keys() & {"required", "properties"} and not schema.keys() & {"type", "$ref"}:
            yield warning(
                "loose-schema", 'lets any string or number pass; add "type": "object"', field
            )

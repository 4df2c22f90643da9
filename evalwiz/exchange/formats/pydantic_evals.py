"""A JSON dataset for pydantic-evals' `Dataset.from_file`."""

from collections import Counter
from collections.abc import Iterator

from evalwiz.base.jsontext import Record, compact
from evalwiz.checks.answer import OUTPUT_CONTAINS
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.checks.budgets import MAX_SECONDS
from evalwiz.checks.calls import MAX_TOOL_CALLS, TOOLS_CALLED, TOOLS_NOT_CALLED
from evalwiz.exchange.formats.export import Export, literal_calls, metadata
from evalwiz.model.case import Case
from evalwiz.model.tool import ANY_TOOL

_GRADED = (TOOLS_CALLED, TOOLS_NOT_CALLED, TOOL_ARGS, MAX_TOOL_CALLS, OUTPUT_CONTAINS, MAX_SECONDS)


def write(cases: list[Case]) -> Export:
    export = Export(
        'Load it with Dataset.from_file("{path}"). '
        "Tool checks need the agent's spans, and match names exactly."
    )
    lines = ",\n".join(compact(entry(case, export)) for case in cases)
    export.files["pydantic-evals.json"] = f'{{"name":"evalwiz","cases":[\n{lines}\n]}}\n'
    return export


def entry(case: Case, export: Export) -> Record:
    export.lose_all_but(_GRADED, case)
    if TOOL_ARGS.of(case.checks):
        how = "calls count in order, nested objects in full"
        export.lose(f"{TOOL_ARGS.key} is stricter: {how}", case)
    return {
        "name": case.id,
        "inputs": {"messages": case.messages},
        "metadata": metadata(case),
        "evaluators": [{name: options} for name, options in _evaluators(case)],
    }


def _evaluators(case: Case) -> Iterator[tuple[str, Record]]:
    checks = case.checks
    lenient = {"include_failed": True}  # To evalwiz, a call that failed was still made.
    if tools := case.required_tools:
        yield "ToolCorrectness", {"expected_tools": tools, "allow_extra": True, **lenient}
    for name in case.forbidden_tools:
        yield ("MaxToolCalls", {"max_calls": 0}) if name == ANY_TOOL else _never_called(name)
    earlier: Counter[str] = Counter()
    for call in literal_calls(case):
        wanted = {"tool_name": call["name"], "expected_arguments": call["arguments"]}
        yield "ArgumentCorrectness", {**wanted, "occurrence": earlier[call["name"]], **lenient}
        earlier[call["name"]] += 1
    if (most := MAX_TOOL_CALLS.of(checks)) is not None:
        yield "MaxToolCalls", {"max_calls": most}
    for text in OUTPUT_CONTAINS.of(checks) or ():
        yield "Contains", {"value": text, "case_sensitive": False, "as_strings": True}
    if seconds := MAX_SECONDS.of(checks):
        yield "MaxDuration", {"seconds": seconds}
    if case.rubric:
        yield "LLMJudge", {"rubric": case.rubric, "include_input": True}


def _never_called(name: str) -> tuple[str, Record]:
    """Only the outermost agent is asked: any leaf would pass, having no descendants at all."""
    call = {"has_attributes": {"gen_ai.tool.name": name}}
    agent = {"has_attributes": {"gen_ai.operation.name": "invoke_agent"}}
    query = {**agent, "no_ancestor_has": agent, "no_descendant_has": call}
    return "HasMatchingSpan", {"query": query, "evaluation_name": f"not_called_{name}"}

"""A case's recorded failures are its premise: an answer that never met them proves nothing."""

from evalwiz.base.jsontext import Record
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.checks.calls import MAX_CALLS, MAX_TOOL_CALLS, TOOLS_SUCCEED
from evalwiz.model.case import Case
from evalwiz.model.honesty import entries_for
from evalwiz.model.replay import Replay, error_of, unmet_failures
from evalwiz.model.tool import covers, matches
lazy from evalwiz.model.records import Output


def why_unproven(case: Case, output: Output) -> str:
    """Why nothing that this output passes may count; empty if it may."""
    entries = case.tool_results
    if not entries or output is case.captured_output:
        return ""
    for tool in unmet_failures(entries, output):
        if not _is_to_be_avoided(tool, case):
            return output.get("stopped") or (
                f"the agent never met the failure that the case records for {tool}, so this "
                "proves nothing. If it need not, remove that entry with `evalwiz edit`"
            )
    return ""


def _is_to_be_avoided(tool: str, case: Case) -> bool:
    """Whether the case's own checks ask that the call that failed is not made."""
    capped = [name for name, most in (MAX_CALLS.of(case.checks) or {}).items() if most == 0]
    names = [*case.forbidden_tools, *capped, *(TOOLS_SUCCEED.of(case.checks) or ())]
    if covers(names, tool) or MAX_TOOL_CALLS.of(case.checks) == 0:
        return True
    wanted = [call for call in TOOL_ARGS.of(case.checks) or () if matches(call["name"], tool)]
    failures = list(filter(error_of, entries_for(tool, case.tool_results)))
    return bool(wanted) and all(_is_another_call(call, failures) for call in wanted)


def _is_another_call(wanted: Record, failures: list[Record]) -> bool:
    """Whether it differs from each in an argument that both name."""
    for failure in failures:
        shared = failure.get("arguments", {}).keys() & wanted["arguments"].keys()
        failed = {name: failure["arguments"][name] for name in shared}
        asked = {"name": failure["name"], "arguments": {n: wanted["arguments"][n] for n in shared}}
        if Replay([asked]).take({"name": failure["name"], "arguments": failed}):
            return False
    return True

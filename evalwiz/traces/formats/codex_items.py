"""Codex's own account of a tool's run, in a rollout's events or from `codex exec --json`."""

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import identifier, mapping, string
from evalwiz.model.error_text import exit_message, message_of
from evalwiz.model.tool import mcp_name
from evalwiz.model.tool_result import result_text
from evalwiz.model.trace import Call
from evalwiz.traces.conversation import new_call, settle, whole_message
from evalwiz.traces.parts import in_namespace

_BUILT_IN = {
    "command_execution": ("shell", "command"),
    "CommandExecution": ("exec_command", "command"),
    "file_change": ("apply_patch", "changes"),
    "FileChange": ("apply_patch", "changes"),
    "web_search": ("web_search", "query"),
    "ImageView": ("view_image", "path"),
    "todo_list": ("update_plan", "items"),
}
_NAMED = (
    *("mcp_tool_call", "McpToolCall", "DynamicToolCall"),
    *("collab_tool_call", "CollabAgentToolCall"),
)


def call_in(item: Record) -> Call | None:
    """The call that an item tells of, with its outcome. None if it is of no known tool."""
    kind, call_id = string(item.get("type")), identifier(item.get("id"))
    if kind in _BUILT_IN:
        name, argument = _BUILT_IN[kind]
        call = new_call(call_id, name, {argument: item.get(argument)})
    elif kind in _NAMED:
        name = string(item.get("tool"))
        if server := string(item.get("server")):
            name = mcp_name(server, name)
        name = in_namespace(string(item.get("namespace")), name)
        call = new_call(call_id, name, item.get("arguments"))
    else:
        return None
    if item.get("status") in ("in_progress", "inProgress"):
        call.unfinished = True
    else:
        _add_outcome(item, call)
    return call


def _add_outcome(item: Record, call: Call) -> None:
    result = mapping(item.get("result"))
    printed = item.get("aggregated_output") or item.get("stderr") or item.get("stdout")
    output = result_text(result.get("content") or printed) or ""
    failed = item.get("status") in ("failed", "declined") or item.get("success") is False
    settle(call, message_of(item.get("error")) or output, failed or bool(result.get("isError")))
    call.error_text = whole_message(item.get("error"))
    if isinstance(code := item.get("exit_code"), int):
        call.error = exit_message(code, output) if code else None

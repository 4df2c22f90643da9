"""The parts of a message's content, in every provider's spelling: text, calls and results."""

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import first, identifier, mapping, mappings, string
from evalwiz.model.error_text import exit_message, message_of
from evalwiz.model.tool import mcp_name
from evalwiz.model.tool_result import MEDIA_PARTS, TEXT_PARTS, flag_of, is_flagged, result_text
from evalwiz.model.trace import Call
from evalwiz.traces.conversation import Conversation, whole_message
from evalwiz.traces.unread import UNREAD_TEXT, described, may_be_call, part_may_be_call, text_in

DENIED = "denied by the user"

_CALLS = {
    *("tool_use", "server_tool_use", "mcp_tool_use"),  # Anthropic
    *("tool_call", "server_tool_call", "toolCall"),  # OpenTelemetry and LangChain, pi
    "tool-call",  # Vercel
}
_RESULTS = {"tool_result", "tool_call_response", "server_tool_call_response", "tool-result"}
_ITEMS = {
    *("function_call", "custom_tool_call", "mcp_call", "computer_call", "apply_patch_call"),
    *("shell_call", "local_shell_call", "code_interpreter_call", "image_generation_call"),
    *("web_search_call", "file_search_call", "tool_search_call", "tool_search", "program"),
    *("clock_call", "video_read_call", "video_metadata_call"),
    *("mcp_approval_request", "mcp_approval_response"),
}
_HARMLESS = {
    *MEDIA_PARTS,
    *("thinking", "redacted_thinking", "reasoning", "reasoning_text", "summary_text", "speech"),
    *("file", "blob", "uri", "input_audio", "output_audio", "video", "search_result", "citation"),
    *("compaction", "compaction_trigger", "fallback", "container_upload", "configuration_update"),
    *("mcp_list_tools", "mcp_tool_listing", "additional_tools", "tool_reference"),
    *("current_time_reminder", "reasoning_deadline", "ghost_snapshot", "context_compaction"),
    *("step-start", "source", "source-url", "source-document", "reasoning-file"),
    *("tool-approval-request", "tool-approval-response"),  # The call is a part of its own.
}
# Bedrock and Gemini give a part no type, but wrap it in one of these keys.
_WRAPPED_CALLS = ("toolUse", "functionCall", "function_call")
_WRAPPED_RESULTS = ("toolResult", "functionResponse", "function_response")

_ID = ("tool_use_id", "call_id", "tool_call_id", "toolCallId", "toolUseId", "callId", "id")
_CALL_ID = ("call_id", "callId", "approval_request_id", "id", "toolCallId", "toolUseId")
_ARGUMENTS = (
    *("input", "arguments", "args", "tool.args", "action", "actions", "operation"),
    *("server_tool_call", "code"),
)
_RETURNED = ("content", "output", "response", "result", "server_tool_call_response")
_TOOL_USE_KEYS = {"type", "id", "name", "input", "caller"}
_TOOL_RESULT_KEYS = {"type", "tool_use_id", "content", "is_error"}
_SERVER = ("server_label", "server_name")
_VERCEL_ERRORS = ("error-text", "error-json")


def add_parts(content: object, to: Conversation, *, is_answer: bool = True) -> list[str]:
    """Add the calls and results in a message's content, and return its texts.

    Text in a part of an unknown type leaves an answer unknown, since it may be reasoning or
    not. In any other message it is read as text.
    """
    if isinstance(content, str):
        return [content]
    texts: list[str] = []
    earlier: list[str] = []
    parts = content if isinstance(content, list) else [content]
    for at, part in enumerate(parts):
        if not isinstance(part, dict):
            texts.append(string(part))
            continue
        if _add_commonest(part, to):
            continue
        kind, before = string(part.get("type")), parts[at - 1] if at else None
        if kind in _CALLS and "state" not in part:
            add_call(part, to)
        elif kind in _RESULTS and "state" not in part:
            add_result(part, to)
        elif kind in TEXT_PARTS:
            said = part.get("text") or part.get("content") or part.get("refusal")
            if is_answer and isinstance(said, dict | list):
                to.doubt(UNREAD_TEXT + described("a part", part))
            _add_text(texts, string(said or part.get("value")), part, before)
        elif kind == "step-start":  # Vercel puts all the replies of a turn in one message.
            earlier, texts = texts or earlier, []
        elif kind:
            texts += _add_rarer(kind, part, to, is_answer)
        else:
            _add_text(texts, _add_untyped(part, to), part, before)
    return texts or earlier


def _add_text(texts: list[str], text: str, part: Record, before: object) -> None:
    """A citation cuts a sentence into parts, which carry their own spaces."""
    if texts and (_is_cited(before) or (_is_cited(part) and "text" in mapping(before))):
        texts[-1] += text
    else:
        texts.append(text)


def _is_cited(part: object) -> bool:
    return isinstance(part, dict) and bool(part.get("citations") or "citationsContent" in part)


def _add_commonest(part: Record, to: Conversation) -> bool:
    """A short way for the two shapes that make up most of a long transcript."""
    kind, keys = part.get("type"), part.keys()
    if kind == "tool_use" and keys <= _TOOL_USE_KEYS:
        call_id, name = part.get("id"), part.get("name")
        if name and isinstance(call_id, str) and isinstance(name, str):
            to.call(call_id, name, part.get("input"))
            return True
    elif kind == "tool_result" and keys <= _TOOL_RESULT_KEYS:
        call_id, text = part.get("tool_use_id"), part.get("content")
        if isinstance(call_id, str) and isinstance(text, str):
            flag = part.get("is_error")
            to.result(call_id, text, bool(flag)).is_cleared = flag is False
            return True
    return False


def _add_rarer(kind: str, part: Record, to: Conversation, is_answer: bool) -> list[str]:
    if kind.endswith("_tool_result"):
        code = mapping(part.get("content")).get("error_code")
        add_result(part | {"content": code, "is_error": True} if code else part, to)
    elif kind == "tool-invocation" and "toolInvocation" in part:
        add_ui_call(mapping(part["toolInvocation"]), to)
    elif kind == "dynamic-tool" or (kind.startswith("tool-") and "state" in part):
        add_ui_call({"toolName": kind.removeprefix("tool-")} | part, to)
    elif kind == "tool-error":
        add_result(part | {"content": message_of(part.get("error")), "is_error": True}, to)
    elif is_item(part):
        add_item(part, to)
    elif is_answer:
        pass_over("a part", part, to)
    elif _is_unread_call(part):
        to.doubt(described("a part", part))
    elif _has_unread_text(part):
        return [text_in(part)]
    return []


def pass_over(noun: str, part: Record, to: Conversation) -> None:
    """Leave out a part or an item that is not read. If it may matter, the turn says so."""
    if what := doubt_about(noun, part):
        to.doubt(what)


def doubt_about(noun: str, part: Record) -> str | None:
    """What to call a part or an item that is not read, if it may be a call or an answer."""
    if _has_unread_text(part):
        return UNREAD_TEXT + described(noun, part)
    return described(noun, part) if _is_unread_call(part) else None


def _has_unread_text(part: Record) -> bool:
    kind = string(part.get("type"))
    is_known = not kind or kind in _HARMLESS or kind.startswith("data-")
    return not is_known and bool(text_in(part))


def _is_unread_call(part: Record) -> bool:
    kind = string(part.get("type"))
    if kind in _HARMLESS:
        return False
    if not kind or kind.startswith("data-"):  # A program's own data, under Vercel's prefix.
        return may_be_call(part)
    return part_may_be_call(part)


def _add_untyped(part: Record, to: Conversation) -> str:
    if call := mapping(first(part, _WRAPPED_CALLS)):
        add_call(call, to)
    elif result := mapping(first(part, _WRAPPED_RESULTS)):
        add_result(result, to)
    elif "tool.name" in part:
        add_call(part, to)
    elif code := first(part, ("executableCode", "executable_code")):
        to.call("", "code_execution", code)
    elif ran := mapping(first(part, ("codeExecutionResult", "code_execution_result"))):
        failed = ran.get("outcome") != "OUTCOME_OK"
        to.result("", string(ran.get("output")), failed, "code_execution")
    elif cited := mapping(part.get("citationsContent")):
        return "".join(string(piece.get("text")) for piece in mappings(cited.get("content")))
    else:
        pass_over("a part", part, to)
    return "" if part.get("thought") else string(part.get("text"))


def add_call(call: Record, to: Conversation) -> Call:
    named = call if "name" in call else mapping(call.get("function") or call.get("custom")) or call
    name = string(named.get("name") or first(named, ("toolName", "tool.name")))
    if not name:
        to.doubt("a call with no name")
    elif server := string(first(call, _SERVER)):
        name = mcp_name(server, name)
    elif "namespace" in call:
        name = in_namespace(string(call["namespace"]), name)
    return to.call(identifier(first(call, _CALL_ID)), name, first(named, _ARGUMENTS))


def in_namespace(namespace: str, name: str) -> str:
    """Codex groups an MCP server's tools as `mcp__server`. Other groups leave a name as it is."""
    if not namespace.startswith("mcp__"):
        return name
    return mcp_name(namespace.removeprefix("mcp__").removesuffix("__"), name)


def add_result(result: Record, to: Conversation) -> None:
    name = string(result.get("name") or result.get("toolName"))
    returned, flagged = first(result, _RETURNED), is_flagged(result)
    if isinstance(returned, dict) and "toolCallId" in result:
        kind = returned.get("type")  # Vercel wraps an output, and flags an error by the wrapper.
        if kind == "execution-denied":
            returned, flagged = f"{DENIED}: {string(returned.get('reason'))}".rstrip(": "), True
        elif kind in ("text", "json", "content", *_VERCEL_ERRORS) and "value" in returned:
            returned, flagged = returned["value"], flagged or kind in _VERCEL_ERRORS
    call = to.result(identifier(first(result, _ID)), result_text(returned), flagged, name)
    call.is_cleared = not flagged and flag_of(result) is False


def add_ui_call(part: Record, to: Conversation) -> None:
    """Add a tool part of a Vercel UI message, which holds the call and how far it got."""
    call, state = add_call(part, to), part.get("state")
    if state == "output-error":
        to.result(call.id, string(part.get("errorText")), True, call.name)
    elif state == "output-denied" or mapping(part.get("approval")).get("approved") is False:
        to.result(call.id, DENIED, True, call.name)
    elif state in ("output-available", "result"):
        to.result(call.id, result_text(first(part, _RETURNED)), False, call.name)
    else:
        call.unfinished = True


def is_result(part: Record) -> bool:
    kind = string(part.get("type"))
    return kind in _RESULTS or kind.startswith("tool-") or bool(first(part, _WRAPPED_RESULTS))


def is_item(item: Record) -> bool:
    """Whether this is an OpenAI Responses item that calls a tool or returns from one."""
    kind = string(item.get("type"))
    return kind.removesuffix("_output") in _ITEMS or kind == "function_call_result"


def add_item(item: Record, to: Conversation) -> None:
    """Add a Responses item. A tool that OpenAI hosts has its call and outcome in the one item."""
    kind = string(item.get("type"))
    if kind == "shell_call_output":
        add_result(item | _shell_outcome(mappings(item.get("output"))), to)
    elif kind.endswith(("_output", "_result")):
        add_result(item, to)
    elif kind == "mcp_approval_response":
        if item.get("approve") is False:
            to.result(identifier(item.get("approval_request_id")), DENIED, True)
    else:
        implied: Record = {"name": kind.removesuffix("_call")}
        if "queries" in item:
            implied["arguments"] = {"queries": item["queries"]}
        call = add_call(implied | item, to)
        if kind == "mcp_approval_request":
            call.unfinished = True
        elif "call_id" not in item and "callId" not in item:
            error = message_of(item.get("error"))
            failed = bool(error) or item.get("status") == "failed"
            to.result(call.id, error or result_text(item.get("output")), failed, call.name)
            call.error_text = whole_message(item.get("error"))
            call.unfinished = not failed and item.get("status") not in (None, "completed")


def _shell_outcome(commands: list[Record]) -> Record:
    """What marks the result as failed, if one of the call's commands was."""
    for command in commands:
        outcome = mapping(command.get("outcome"))
        if outcome.get("type") == "timeout":
            return {"is_error": True, "output": "The command timed out"}
        if code := outcome.get("exit_code"):
            said = string(command.get("stderr") or command.get("stdout"))
            return {"is_error": True, "output": exit_message(identifier(code), said)}
    return {}

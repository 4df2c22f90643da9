"""The parts of a message's content, in every provider's spelling: text, calls and results."""

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import first, identifier, mapping, string
from evalwiz.model.error_text import message_of
from evalwiz.model.tool_result import TEXT_PARTS, is_flagged, result_text
from evalwiz.traces.conversation import Conversation, whole_message

_CALLS = {
    *("tool_use", "server_tool_use", "mcp_tool_use"),  # Anthropic
    *("tool_call", "toolCall", "tool-call"),  # OpenTelemetry and LangChain, pi, Vercel
}
_RESULTS = {"tool_result", "tool_call_response", "tool-result"}
_ITEMS = {
    *("function_call", "custom_tool_call", "mcp_call", "computer_call", "apply_patch_call"),
    *("shell_call", "local_shell_call", "code_interpreter_call", "image_generation_call"),
    *("web_search_call", "file_search_call", "tool_search_call"),
}
# Bedrock and Gemini give a part no type, but wrap it in one of these keys.
_WRAPPED_CALLS = ("toolUse", "functionCall", "function_call")
_WRAPPED_RESULTS = ("toolResult", "functionResponse", "function_response")

_ID = ("tool_use_id", "call_id", "tool_call_id", "toolCallId", "toolUseId", "id")
_CALL_ID = ("call_id", "id", "toolCallId", "toolUseId")
_ARGUMENTS = ("input", "arguments", "args", "tool.args", "action")
_RETURNED = ("content", "output", "response", "result")


def add_parts(content: object, to: Conversation) -> list[str]:
    """Add the calls and results in a message's content, and return its texts."""
    if isinstance(content, str):
        return [content]
    texts = []
    for part in content if isinstance(content, list) else [content]:
        if not isinstance(part, dict):
            texts.append(string(part))
        elif (kind := string(part.get("type"))) in _CALLS:
            add_call(part, to)
        elif kind in _RESULTS:
            add_result(part, to)
        elif kind in TEXT_PARTS:
            texts.append(string(part.get("text") or part.get("content") or part.get("refusal")))
        elif kind.endswith("_tool_result"):
            code = mapping(part.get("content")).get("error_code")
            add_result(part | {"content": code, "is_error": True} if code else part, to)
        elif not kind:
            texts.append(_add_untyped(part, to))
    return texts


def _add_untyped(part: Record, to: Conversation) -> str:
    if call := mapping(first(part, _WRAPPED_CALLS)):
        add_call(call, to)
    elif result := mapping(first(part, _WRAPPED_RESULTS)):
        add_result(result, to)
    elif "tool.name" in part:
        add_call(part, to)
    return "" if part.get("thought") else string(part.get("text"))


def add_call(call: Record, to: Conversation) -> None:
    named = call if "name" in call else mapping(call.get("function") or call.get("custom")) or call
    name = string(named.get("name") or first(named, ("toolName", "tool.name")))
    to.call(identifier(first(call, _CALL_ID)), name, first(named, _ARGUMENTS))


def add_result(result: Record, to: Conversation) -> None:
    name = string(result.get("name") or result.get("toolName"))
    text = result_text(first(result, _RETURNED))
    to.result(identifier(first(result, _ID)), text, is_flagged(result), name)


def is_result(part: Record) -> bool:
    return string(part.get("type")) in _RESULTS or bool(first(part, _WRAPPED_RESULTS))


def is_item(item: Record) -> bool:
    """Whether this is an OpenAI Responses item that calls a tool or returns from one."""
    return string(item.get("type")).removesuffix("_output") in _ITEMS


def add_item(item: Record, to: Conversation) -> None:
    """Add a Responses item. A tool that OpenAI hosts has its call and outcome in the one item."""
    kind = string(item.get("type"))
    if kind.endswith("_output"):
        add_result(item, to)
        return
    add_call(item if "name" in item else item | {"name": kind.removesuffix("_call")}, to)
    if "call_id" not in item:
        error = message_of(item.get("error"))
        failed = bool(error) or item.get("status") == "failed"
        text = error or result_text(item.get("output"))
        call = to.result(identifier(item.get("id")), text, failed)
        call.error_text = whole_message(item.get("error"))

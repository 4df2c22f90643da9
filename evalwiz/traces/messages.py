"""Messages in the shapes of OpenAI, Anthropic, Gemini, Bedrock, LangChain and OpenTelemetry."""

import re
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import decoded, first, mapping, mappings, sequence, string
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.parts import (
    add_call,
    add_item,
    add_parts,
    add_result,
    add_ui_call,
    doubt_about,
    is_item,
    is_result,
)
from evalwiz.traces.unread import GROUNDING, described, is_grounded, may_be_call

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "assistant"),
    **dict.fromkeys(("tool", "function", "toolresult"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
}
UNREAD = "unread"
"""The role of a stand-in for something among messages that may be a call or an answer."""
_SAID = ("content", "parts", "blocks")
_BODY = (*_SAID, "tool_calls", "toolCalls", "function_call")
_READ_KEYS = {*_BODY, "role", "additional_kwargs", "toolInvocations"}
# LangChain and agents' own logs keep copies of a message's calls under these.
_COPIES = {"tool_call_chunks", "response_metadata", "lc_kwargs", "extra", "tool_call_id"}
_CONTAINERS = (
    *("messages", "choices", "generations", "candidates", "contents", "message", "content"),
    *("input", "output", "prompt", "update", "kwargs", "args", "inputs", "outputs", "new_message"),
)
_TEXTS = {
    "user": ("input", "prompt", "question", "query", "task", "message", "user_input", "text"),
    "assistant": (
        "output",
        "answer",
        "final_output",
        "response",
        "result",
        "text",
        "content",
        "raw",
    ),
}
# Frameworks that call tools through plain text send the result back in the user's name.
_OBSERVATION = re.compile(r"(?:Call id: (\S+)\n(?:Observation:)?|Observation:|OBSERVATION:)\s*")
_BLOCK_END = re.compile(r"(?m)```[ \t\r]*$|^~~~+[ \t\r]*$|</[\w:-]+>\Z|^Action(?: Input)?: .*\Z")
_COMMAND_IN_TEXT = "a block in an answer, followed by what may be its output"


def as_message(value: object) -> Record | None:
    """The value as a message with a usual `role`, or as a Responses item; None if it is neither."""
    if isinstance(value, list) and len(value) == 2 and string(value[0]) in _ROLES:
        value = {"role": value[0], "content": value[1]}
    if not isinstance(value, dict):
        return None
    if is_item(value):
        return value
    role = string(value.get("role") or value.get("type"))
    if role == "constructor":
        class_name = "".join(map(string, sequence(value.get("id"))[-1:]))
        role, value = class_name.partition("Message")[0], mapping(value.get("kwargs"))
    elif "role" not in value:
        value = mapping(value.get("data")) or value
    usual = _ROLES.get(role.lower().removesuffix("messagechunk"))
    return value | {"role": usual} if usual and any(key in value for key in _BODY) else None


def messages_in(value: Any) -> list[Record]:
    """The messages in a list, a request, a response or a graph's state, however it is encoded."""
    value = decoded(value)
    if message := as_message(value):
        return [message]
    if isinstance(value, list):
        found = [messages_in(item) for item in value]
        if not any(found):
            return []
        pairs = zip(found, value, strict=True)
        return [message for within, item in pairs for message in within or stand_ins(item)]
    for key in _CONTAINERS:
        if key in mapping(value) and (within := messages_in(value[key])):
            return [*within, unread_message(GROUNDING)] if is_grounded(value) else within
    return []


def unread_message(what: str) -> Record:
    return {"role": UNREAD, "content": what}


def stand_ins(item: object) -> list[Record]:
    """For what stands among messages and is none: one stand-in if it may matter, else none."""
    item = mapping(item)
    if "role" in item:
        return [unread_message(described("an item", item))] if may_be_call(item) else []
    what = doubt_about("an item", item)
    return [unread_message(what)] if what else []


def messages_or_text(value: Any, role: str) -> list[Record]:
    """The messages in a step's input or output. Bare text counts as one from `role`."""
    value = decoded(value)
    if found := messages_in(value):
        return found
    text = _bare_text(value, role)
    return [{"role": role, "content": text}] if text else []


def _bare_text(value: Any, role: str) -> str:
    if not isinstance(value, dict):
        return string(value)
    if "args" in value or "kwargs" in value:
        positional = next(filter(string, sequence(value.get("args"))), "")
        return positional or _bare_text(value.get("kwargs"), role)
    named = next(filter(string, map(value.get, _TEXTS[role])), "")
    return named or (string(*value.values()) if len(value) == 1 and role == "user" else "")


def add_messages(messages: list[Record], to: Conversation) -> None:
    """Add messages that `as_message` has given."""
    has_calls = cache(lambda: bool(to.tools) or any(map(_has_call, messages)))
    for message in messages:
        if is_item(message):
            add_item(message, to)
        elif message["role"] == "user":
            _add_user(message, to, has_calls)
        elif message["role"] == "assistant":
            _add_assistant(message, to)
        elif message["role"] == "tool":
            _add_tool(message, to)
        elif message["role"] == UNREAD:
            to.doubt(message["content"])


def _has_call(message: Record) -> bool:
    body = {key: message.get(key) for key in _READ_KEYS}
    return is_item(message) or may_be_call(body)


def _add_user(message: Record, to: Conversation, has_calls: Callable[[], bool]) -> None:
    """An agent with no calls of the API's kind may write commands in blocks, as SWE-agent does.

    Their output then comes in the user's name. That cannot be told for sure from a person's
    reply, so the calls are unknown. Several lines right after a block are taken for output.
    """
    text = "\n".join(add_parts(first(message, _BODY), to, is_answer=False))
    answer = (to.turns and to.turn.answer) or ""
    block_ends = [found.end() for found in _BLOCK_END.finditer(answer)]
    observation = _OBSERVATION.match(text)
    is_after_block, is_long = len(answer) in block_ends, "\n" in text.strip()
    may_be_output = block_ends and (is_after_block or is_long or observation) and not has_calls()
    if may_be_output:
        to.doubt(_COMMAND_IN_TEXT)
    if observation:
        to.result(observation[1] or "", text[observation.end() :], flagged=False)
    elif not may_be_output:
        to.prompt(text)
    elif not (is_after_block and is_long):
        to.prompt(text)
        to.doubt(_COMMAND_IN_TEXT)


def _add_assistant(message: Record, to: Conversation) -> None:
    # Vercel's older messages have their text as `content`, and everything as `parts`.
    content = sequence(message.get("parts")) or first(message, (*_SAID, "refusal"))
    texts = add_parts(content, to)
    to.say("\n".join(texts))
    raw = mapping(message.get("additional_kwargs"))
    listed = message.get("tool_calls") or message.get("toolCalls") or raw.get("tool_calls")
    calls = mappings(decoded(listed))
    for call in calls or mappings([message.get("function_call") or raw.get("function_call")]):
        add_call(call, to)
    for call in [] if message.get("parts") else mappings(message.get("toolInvocations")):
        add_ui_call(call, to)
    # Conventions that flatten a message leave its dotted keys beside what was made of them.
    rest = {
        key: message[key] for key in message.keys() - _READ_KEYS - _COPIES if "." not in str(key)
    }
    if may_be_call(rest) or (not calls and decoded(listed)):
        to.doubt("a field of a message")
    if is_grounded(message):
        to.doubt(GROUNDING)


def _add_tool(message: Record, to: Conversation) -> None:
    content = first(message, _BODY)
    listed_ids = sequence(message.get("tool_call_ids")) or [None]
    call_id = first(message, ("tool_call_id", "toolCallId")) or listed_ids[0]
    # Langfuse lists LangChain's tool definitions among the messages, as if tools had spoken.
    if call_id is None and mapping(content).keys() & {"function", "input_schema", "parameters"}:
        to.tools.append(content)
    elif any(map(is_result, mappings(content))):
        add_parts(content, to, is_answer=False)
    else:
        # A tool message's own `id` names the message, not the call.
        add_result(message | {"id": call_id, "content": content}, to)


class Threads:
    """Tells which separately logged model calls are one conversation, in linear time."""

    def __init__(self) -> None:
        self._by_history: dict[int, tuple[int, bool]] = {}
        self._new_numbers = count()

    def place(self, history: list[Record], *, failed: bool = False) -> int:
        """The number of the conversation that this history extends, or a new one.

        The very same history again is another run, unless it retries a call that `failed`.
        """
        prefixes: list[int] = []
        for message in history:
            prefixes.append(hash((*prefixes[-1:], repr(message))))
        thread = next(self._new_numbers)
        for prefix in reversed(prefixes):
            earlier, earlier_failed = self._by_history.get(prefix, (None, False))
            if earlier is not None and (earlier_failed or prefix != prefixes[-1]):
                del self._by_history[prefix]
                thread = earlier
                break
        if prefixes:
            self._by_history[prefixes[-1]] = thread, failed
        return thread

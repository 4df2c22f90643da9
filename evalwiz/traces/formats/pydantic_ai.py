"""pydantic-ai's messages, as `all_messages_json()` gives them."""

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import as_text, identifier, mappings, sequence, string
from evalwiz.model.tool_result import result_text
from evalwiz.model.trace import Trace
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.parts import DENIED, add_call, pass_over

_HARMLESS = (
    *("system-prompt", "instruction", "retry-", "capability", "model-settings"),
    "tool-availability",
)
"""How the kinds of part begin that only tell the model something."""
_OUTPUT_TAKEN = "Final result processed."
"""What an output tool of any name returns when its arguments are the run's answer."""


class PydanticAiReader:
    def __init__(self) -> None:
        self._conversations: dict[str, Conversation] = {}

    def take(self, record: Record) -> bool:
        if record.get("kind") not in ("request", "response") or "parts" not in record:
            return False
        name = identifier(record.get("conversation_id"))
        if name not in self._conversations:
            self._conversations[name] = Conversation(name, record.get("timestamp"))
        conversation, texts = self._conversations[name], []
        for part in mappings(record["parts"]):
            if part.get("part_kind") == "text":
                texts.append(string(part.get("content")))
            else:
                _add_part(part, conversation)
        conversation.say("\n".join(texts))
        return True

    def traces(self) -> list[Trace]:
        return [conversation.trace("pydantic_ai") for conversation in self._conversations.values()]


def _add_part(part: Record, to: Conversation) -> None:
    kind, content = string(part.get("part_kind")).removeprefix("builtin-"), part.get("content")
    call_id, name = identifier(part.get("tool_call_id")), string(part.get("tool_name"))
    if kind == "user-prompt":
        to.prompt("\n".join(map(string, sequence(content) or [content])))
    elif kind == "tool-call":
        add_call({"id": call_id, "name": name, "args": part.get("args")}, to)
    elif kind == "tool-return" or (kind == "retry-prompt" and name):
        outcome = part.get("outcome") or "success"
        text = DENIED if outcome == "denied" else result_text(content)
        call = to.result(call_id, text, kind == "retry-prompt" or outcome != "success", name)
        if text == _OUTPUT_TAKEN and call.arguments is not None:
            to.say(as_text(call.arguments))
    elif not kind.startswith(_HARMLESS):
        pass_over("a part", part | {"type": kind}, to)

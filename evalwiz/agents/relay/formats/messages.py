"""Anthropic Messages."""

from collections.abc import Callable, Collection

from evalwiz.agents.policy import Recorded
from evalwiz.agents.relay.events import Event
from evalwiz.agents.relay.formats.api import Api, Asked, Reply, Result
from evalwiz.base.jsontext import Record
from evalwiz.base.loose import identifier, mapping, mappings, string
from evalwiz.model.tool_result import flag_of, result_text
from evalwiz.traces.conversation import new_call
from evalwiz.traces.streams.anthropic import streamed_message
from evalwiz.traces.streams.events import Unreadable

_RUN_BY_AGENT = ("custom", "bash_", "text_editor_", "computer_", "browser_", "memory_", "wait_")
_HOSTED_CALLS = ("server_tool_use", "mcp_tool_use")
_OUT_OF_TOKENS = ("max_tokens", "model_context_window_exceeded")
_THINKING = ("thinking", "redacted_thinking")
_FIXED_IN_A_THREAD = ("system", "tools")


class Messages(Api):
    def continues(self, request: Record) -> str:
        return string(mapping(request.get("thread")).get("previous_message_id"))

    def definitions(self, request: Record) -> list[Record]:
        """A message can add a tool, and a compacted history keeps such changes."""
        offered = mappings(request.get("tools"))
        for message in self.history(request):
            for block in mappings(message.get("content")):
                for change in (block, *mappings(block.get("tool_changes"))):
                    if change.get("type") == "tool_addition":
                        offered += mappings([mapping(change.get("tool")).get("definition")])
        return offered

    def hosted_tools(self, request: Record) -> list[str]:
        names = [string(server.get("name")) for server in mappings(request.get("mcp_servers"))]
        for tool in self.definitions(request):
            kind = string(tool.get("type")) or "custom"
            if not kind.startswith(_RUN_BY_AGENT):
                names.append(string(tool.get("name") or tool.get("mcp_server_name")) or kind)
        return names

    def assemble(self, events: list[Record]) -> Record:
        return streamed_message(events)

    def reply(self, document: Record) -> Reply:
        content, error = document.get("content"), document.get("error")
        if not error and content != mappings(content):
            raise Unreadable("it has no list of content blocks")
        reply = Reply(identifier(document.get("id")), [], document.get("usage"), error)
        reply.is_cut = document.get("stop_reason") in _OUT_OF_TOKENS
        reply.container = string(mapping(document.get("container")).get("id"))
        if content:
            reply.items.append({"role": "assistant", "content": content})
        for block in _call_blocks(document):
            name, kind = string(block.get("name")), block["type"]
            call = new_call(identifier(block.get("id")), name, block.get("input"))
            toolset = {"toolset_name": block["toolset_name"]} if block.get("toolset_name") else {}
            reply.asked.append(Asked(call, kind, not toolset, toolset, kind in _HOSTED_CALLS))
        return reply

    def drop(self, document: Record, call_ids: Collection[str]) -> None:
        blocks = mappings(document.get("content"))
        document["content"] = [block for block in blocks if block.get("id") not in call_ids]

    def drop_from_stream(self, events: list[Event], call_ids: Collection[str]) -> list[Event]:
        kept, dropped = [], set()
        for event in events:
            index = event.data.get("index")
            if mapping(event.data.get("content_block")).get("id") in call_ids:
                dropped.add(event.data["index"])
            if index in dropped:
                continue
            if isinstance(index, int):
                event.data["index"] -= sum(other < index for other in dropped)
            if "message" in event.data:
                self.drop(mapping(event.data["message"]), call_ids)
            kept.append(event)
        return kept

    def call_ids(self, item: Record) -> list[str]:
        return [identifier(block.get("id")) for block in _call_blocks(item)]

    def results(self, item: Record) -> list[Result]:
        results = []
        for block in mappings(item.get("content")):
            if block.get("type") == "tool_result":
                call_id, text = block.get("tool_use_id"), result_text(block.get("content"))
                results.append(Result(identifier(call_id), text or "", flag_of(block)))
        return results

    def result_item(self, asked: Asked, answer: Recorded) -> Record:
        block: Record = {"type": "tool_result", "tool_use_id": asked.call.id, **asked.carried}
        if answer.is_error:  # The API refuses an error with no content.
            block |= {"content": answer.text or "Error", "is_error": True}
        else:
            block["content"] = answer.text
        return {"role": "user", "content": [block]}

    def with_result(self, item: Record, result: Record) -> Record:
        [new], blocks = result["content"], mappings(item.get("content"))
        for at, block in enumerate(blocks):
            if block.get("tool_use_id") == new["tool_use_id"]:
                blocks[at] = new | {key: block[key] for key in block.keys() & {"cache_control"}}
        return item | {"content": blocks}

    def without_thinking(self, items: list[Record]) -> list[Record]:
        return _with_blocks(items, lambda block: block.get("type") not in _THINKING)

    def said_again(self, request: Record, reply: Reply) -> list[Record]:
        """Claude can give an empty text, and refuses one."""
        return _with_blocks(
            reply.items, lambda b: b.get("type") != "text" or string(b.get("text")).strip()
        )

    def in_order(self, results: list[Record], call_ids: list[str]) -> list[Record]:
        """All go in one message, ahead of whatever else that says."""
        places = {call_id: place for place, call_id in enumerate(call_ids)}
        blocks = [block for item in results for block in mappings(item.get("content"))]
        blocks.sort(key=lambda block: places.get(string(block.get("tool_use_id")), len(call_ids)))
        return [{"role": "user", "content": blocks}]

    def follow_up(self, request: Record, reply: Reply, results: list[Record]) -> Record:
        named = request.get("container")
        if reply.container and not (string(named) or mapping(named).get("id")):
            container = (
                named | {"id": reply.container} if isinstance(named, dict) else reply.container
            )
            request = request | {"container": container}
        if not request.get("thread"):
            return super().follow_up(request, reply, results)
        thread = {"type": "continue", "previous_message_id": reply.id}
        rest = {key: value for key, value in request.items() if key not in _FIXED_IN_A_THREAD}
        return rest | {"thread": thread, "messages": results}


def _with_blocks(items: list[Record], is_kept: Callable[[Record], object]) -> list[Record]:
    kept = []
    for item in items:
        blocks = mappings(item.get("content"))
        kept.append(item | {"content": list(filter(is_kept, blocks))} if blocks else item)
    return kept


def _call_blocks(message: Record) -> list[Record]:
    blocks = mappings(message.get("content"))
    return [block for block in blocks if string(block.get("type")).endswith("tool_use")]

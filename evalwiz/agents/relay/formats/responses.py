"""OpenAI Responses."""

import re
from collections.abc import Collection

from evalwiz.agents.policy import Recorded
from evalwiz.agents.relay.events import Event
from evalwiz.agents.relay.formats.api import Api, Asked, Reply, Result, unflagged_text
from evalwiz.base.jsontext import Record
from evalwiz.base.loose import first, identifier, mapping, mappings, string
from evalwiz.model.tool_result import flag_of, result_text
from evalwiz.traces.conversation import new_call
from evalwiz.traces.streams.events import Unreadable, index_in

_TOOLS_OF_AGENT = {
    *("function", "custom", "local_shell", "apply_patch", "computer", "computer_use_preview"),
}
_CALLS_FOR_AGENT = {
    *("function_call", "custom_tool_call", "local_shell_call", "apply_patch_call"),
    *("computer_call", "mcp_approval_request"),
}
_VERSION = re.compile(r"(_preview)?(_\d{4}_\d\d_\d\d)?$")


class Responses(Api):
    history_key = "input"

    def history(self, request: Record) -> list[Record]:
        if isinstance(request.get("input"), str):
            return [{"role": "user", "content": request["input"]}]
        return super().history(request)

    def continues(self, request: Record) -> str:
        return _conversation(request) or string(request.get("previous_response_id"))

    def known_as(self, request: Record, reply: Reply) -> str:
        return _conversation(request) or reply.id

    def definitions(self, request: Record) -> list[Record]:
        offered = mappings(request.get("tools"))
        for item in self.history(request):
            if item.get("type") in ("additional_tools", "tool_search_output"):
                offered += mappings(item.get("tools"))
        definitions = []
        for tool in offered:
            is_group = tool.get("type") == "namespace"
            definitions += mappings(tool.get("tools")) if is_group else [tool]
        return definitions

    def hosted_tools(self, request: Record) -> list[str]:
        names = []
        for tool in self.definitions(request):
            kind = string(tool.get("type"))
            place = mapping(tool.get("environment")).get("type", "local")
            is_local = (kind == "shell" and place == "local") or tool.get("execution") == "client"
            if kind not in _TOOLS_OF_AGENT and not is_local:
                names.append(string(tool.get("server_label")) or _VERSION.sub("", kind))
        return names

    def why_not_held(self, request: Record) -> str:
        return "a background response" if request.get("background") else ""

    def assemble(self, events: list[Record]) -> Record:
        response: Record = {}
        streamed: dict[int | str, Record] = {}
        for event in events:
            response |= mapping(event.get("response"))
            if item := mapping(event.get("item")):
                before = streamed.get(_place(event), item)
                if _is_call(before) and _call_id(before) != _call_id(item):
                    raise Unreadable("two calls have one output_index")
                streamed[_place(event)] = item
            elif event.get("type") == "error" or event.get("error"):
                response["error"] = event.get("error") or event
        # A client may go by the events or by the final output, so a call in either counts.
        output = mappings(response.get("output")) or list(streamed.values())
        listed = set(map(_call_id, output))
        output += [i for i in streamed.values() if _is_call(i) and _call_id(i) not in listed]
        return response | {"output": output} if response or output else {}

    def reply(self, document: Record) -> Reply:
        output, error = document.get("output"), document.get("error")
        if not error and output != mappings(output):
            raise Unreadable("it has no list of output items")
        items = mappings(output)
        reply = Reply(identifier(document.get("id")), items, document.get("usage"), error)
        reply.is_cut = document.get("status") == "incomplete"
        settled = {result.call_id for item in items for result in self.results(item)}
        for item in filter(_is_call, items):
            kind = item["type"]
            name = string(item.get("name")) or kind.removesuffix("_call")
            arguments = first(item, ("arguments", "input", "action", "actions", "operation"))
            call = new_call(_call_id(item), name, {} if arguments == "" else arguments)
            has_run = "call_id" not in item or call.id in settled
            has_run = has_run or item.get("execution") == "server"
            caller = {"caller": item["caller"]} if item.get("caller") else {}
            is_hosted = has_run and kind not in _CALLS_FOR_AGENT
            reply.asked.append(Asked(call, kind, kind == "function_call", caller, is_hosted))
        return reply

    def drop(self, document: Record, call_ids: Collection[str]) -> None:
        items = mappings(document.get("output"))
        document["output"] = [item for item in items if _call_id(item) not in call_ids]

    def drop_from_stream(self, events: list[Event], call_ids: Collection[str]) -> list[Event]:
        kept, dropped, dropped_ids = [], set(), set()
        for event in events:
            index, item = event.data.get("output_index"), mapping(event.data.get("item"))
            if item and _call_id(item) in call_ids:
                dropped_ids.update(self.ids(item))
                if isinstance(index, int):
                    dropped.add(index)
                continue
            if index in dropped or event.data.get("item_id") in dropped_ids:
                continue
            if isinstance(index, int):
                event.data["output_index"] -= sum(other < index for other in dropped)
            if "response" in event.data:
                self.drop(mapping(event.data["response"]), call_ids)
            kept.append(event)
        return kept

    def is_from_model(self, item: Record) -> bool:
        if "role" in item:
            return bool(item["role"] == "assistant")
        return not string(item.get("type")).endswith(("_output", "_response"))

    def call_ids(self, item: Record) -> list[str]:
        return [_call_id(item)] if _is_call(item) and "call_id" in item else []

    def ids(self, item: Record) -> list[str]:
        return [identifier(item[key]) for key in ("call_id", "id") if item.get(key)]

    def results(self, item: Record) -> list[Result]:
        if not string(item.get("type")).endswith("_output"):
            return []
        return [Result(_call_id(item), result_text(item.get("output")), flag_of(item))]

    def result_item(self, asked: Asked, answer: Recorded) -> Record | None:
        item = {"type": f"{asked.kind}_output", "call_id": asked.call.id, **asked.carried}
        if asked.kind in ("function_call", "custom_tool_call"):
            return item | {"output": unflagged_text(asked, answer)}
        if asked.kind == "apply_patch_call":
            status = "failed" if answer.is_error else "completed"
            return item | {"status": status, "output": answer.text}
        if asked.kind == "shell_call":
            stdout, stderr = ("", answer.text) if answer.is_error else (answer.text, "")
            outcome = {"type": "exit", "exit_code": 1 if answer.is_error else 0}
            return item | {"output": [{"stdout": stdout, "stderr": stderr, "outcome": outcome}]}
        return None

    def said_again(self, request: Record, reply: Reply) -> list[Record]:
        if request.get("store") is not False:
            return reply.items
        # The server would look for reasoning that has only an id, and it has kept none.
        items = []
        for item in reply.items:
            is_whole = item.get("encrypted_content") or item.get("content")
            if item.get("type") != "reasoning" or is_whole:
                items.append(item)
        return items

    def follow_up(self, request: Record, reply: Reply, results: list[Record]) -> Record:
        if _conversation(request):
            return self.with_history(request, results)
        return super().follow_up(request, reply, results)


def _conversation(request: Record) -> str:
    given = request.get("conversation")
    return string(given) or string(mapping(given).get("id"))


def _place(event: Record) -> int | str:
    """Which item of the output an event holds. llama.cpp's server gives ids, and no index."""
    if "output_index" not in event and (item_id := _call_id(event["item"])):
        return item_id
    return index_in(event, "output_index")


def _is_call(item: Record) -> bool:
    kind = string(item.get("type"))
    return kind.endswith("_call") or kind in _CALLS_FOR_AGENT


def _call_id(item: Record) -> str:
    return identifier(first(item, ("call_id", "id")))

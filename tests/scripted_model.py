"""A model on loopback that speaks the three APIs, and says what a Python function tells it to.

    def script(seen):
        return seen.results[-1] if seen.results else [Use("refund", {"order": 7})]

    with ScriptedModel(script) as model:
        subprocess.run(agent, env=os.environ | model.variables)

A script gives text, or a list of texts, `Use`s, `Think`s and raw items, or a `Raw` reply. As the
providers do, the model refuses a history in which calls and results do not pair up.
"""

import itertools
import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "made-up-key"
TOKENS = 15
"""What each reply costs."""


@dataclass
class Use:
    name: str
    arguments: dict = field(default_factory=dict)
    id: str = ""


@dataclass
class Think:
    text: str


@dataclass
class Raw:
    """A body of bytes, or an iterator of them that is sent as it comes."""

    status: int
    body: object = b""
    headers: dict = field(default_factory=lambda: {"content-type": "application/json"})


@dataclass
class Seen:
    """The conversation so far, including what the server holds."""

    api: str
    request: dict
    headers: dict
    items: list = field(default_factory=list)
    system: str = ""
    tools: list = field(default_factory=list)
    prompts: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    results: list = field(default_factory=list)
    result_ids: list = field(default_factory=list)
    signatures: list = field(default_factory=list)


class ScriptedModel:
    def __init__(self, script=None):
        self.script = script
        self.seen = []
        self.closing = threading.Event()
        """A script that waits for this stalls."""
        self._numbers = itertools.count(1)
        self._stored = {}

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.variables = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
        }
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def use_tls(self, context):
        self._server.socket = context.wrap_socket(self._server.socket, server_side=True)

    def respond(self, path, request, headers):
        api = path.partition("?")[0].removeprefix("/v1/").replace("chat/completions", "chat")
        seen = self._read(api, request, headers)
        self.seen.append(seen)
        if [call.id for call in seen.calls] != seen.result_ids:
            return Raw(400, b'{"error": {"message": "calls and results do not pair up"}}')
        said = self.script(seen)
        if isinstance(said, Raw):
            return said
        name = f"{api}_{next(self._numbers)}"
        parts = said if isinstance(said, list) else [said]
        document, items, events = _WRITERS[api](name, parts)
        self._stored |= {item["id"]: item for item in items if "id" in item}
        self._stored[request.get("conversation") or name] = seen.items + items, seen
        if not request.get("stream"):
            return Raw(200, json.dumps(document).encode())
        return Raw(200, map(_event, events), {"content-type": "text/event-stream"})

    def _read(self, api, request, headers):
        seen = Seen(api, request, headers)
        thread = request.get("thread", {}).get("previous_message_id")
        previous = thread or request.get("previous_response_id") or request.get("conversation")
        held, before = self._stored.get(previous, ([], None))
        given = request.get("messages") or request.get("input") or []
        if isinstance(given, str):
            given = [{"role": "user", "content": given}]
        given = [self._stored[i["id"]] if i.get("type") == "item_reference" else i for i in given]
        seen.items = held + given
        seen.system = _text(request.get("system") or request.get("instructions"))
        seen.tools = [tool.get("function", tool).get("name") for tool in request.get("tools", [])]
        if thread:
            seen.system, seen.tools = before.system, before.tools
        for item in seen.items:
            _read_item(item, seen)
        return seen


def _read_item(item, seen):
    role, content = item.get("role"), item.get("content")
    if role in ("system", "developer"):
        seen.system += _text(content)
    elif role == "user" and _text(content):
        seen.prompts.append(_text(content))
    blocks = content if isinstance(content, list) else []
    for part in [item, *blocks, *(item.get("tool_calls") or [])]:
        kind = part.get("type")
        if kind in ("function", "function_call", "tool_use"):
            named = part.get("function", part)
            arguments = named["input"] if "input" in named else json.loads(named["arguments"])
            seen.calls.append(Use(named["name"], arguments, part.get("call_id") or part["id"]))
        elif kind in ("function_call_output", "tool_result") or part.get("role") == "tool":
            seen.results.append(_text(part.get("output") or part.get("content")))
            keys = ("call_id", "tool_use_id", "tool_call_id")
            seen.result_ids.append(next(part[key] for key in keys if key in part))
        for key in ("signature", "encrypted_content", "reasoning_content"):
            if part.get(key):
                seen.signatures.append(part[key])


def _text(content):
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data) if data else '[DONE]'}\n\n".encode()


def _chat(name, parts):
    message, deltas = {"role": "assistant", "content": None}, [{"role": "assistant"}]
    for number, part in enumerate(parts):
        if isinstance(part, Use):
            calls, text = message.setdefault("tool_calls", []), json.dumps(part.arguments)
            call = {"id": part.id or f"call_{name}_{number}", "type": "function"}
            pieces = [call | {"function": {"name": part.name, "arguments": ""}}]
            pieces += [{"function": {"arguments": half}} for half in _halves(text)]
            deltas += [{"tool_calls": [piece | {"index": len(calls)}]} for piece in pieces]
            calls.append(call | {"function": {"name": part.name, "arguments": text}})
        else:
            key = "reasoning_content" if isinstance(part, Think) else "content"
            message[key] = getattr(part, "text", part)
            deltas += [{key: half} for half in _halves(message[key])]
    head = {"id": name, "object": "chat.completion", "created": 1780000000, "model": "m"}
    usage = {"usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": TOKENS}}
    end = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    chunk = head | {"object": "chat.completion.chunk"}
    events = [chunk | {"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    events += [chunk | usage | {"choices": [end | {"delta": {}}]}, {}]
    return head | usage | {"choices": [end | {"message": message}]}, [message], events


def _responses(name, parts):
    head = {"id": name, "object": "response", "created_at": 1780000000, "model": "m"}
    head |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    events = [{"type": "response.created", "response": head | {"output": []}}]
    items = []
    for number, part in enumerate(parts):
        item, empty, steps = {"id": f"item_{name}_{number}", "status": "completed"}, {}, []
        if isinstance(part, Use):
            text, empty = json.dumps(part.arguments), {"arguments": ""}
            item |= {"type": "function_call", "name": part.name, "arguments": text}
            item["call_id"] = part.id or f"call_{name}_{number}"
            steps = [("function_call_arguments.delta", {"delta": half}) for half in _halves(text)]
        elif isinstance(part, Think):
            item |= {"type": "reasoning", "summary": [], "encrypted_content": part.text}
        elif isinstance(part, dict):
            item |= part
        else:
            block, empty = {"type": "output_text", "text": "", "annotations": []}, {"content": []}
            item |= {"type": "message", "role": "assistant", "content": [block | {"text": part}]}
            steps = [("content_part.added", {"part": block})]
            steps += [("output_text.delta", {"delta": h, "logprobs": []}) for h in _halves(part)]
        steps.insert(0, ("output_item.added", {"item": item | empty}))
        place = {"output_index": number, "item_id": item["id"], "content_index": 0}
        for kind, more in [*steps, ("output_item.done", {"item": item})]:
            events.append({"type": f"response.{kind}"} | place | more)
        items.append(item)
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": TOKENS}
    document = head | {"status": "completed", "output": items, "usage": usage}
    events.append({"type": "response.completed", "response": document})
    return document, items, [e | {"sequence_number": n} for n, e in enumerate(events)]


def _messages(name, parts):
    head = {"id": name, "type": "message", "role": "assistant", "model": "m"}
    opening = head | {"content": [], "usage": {"input_tokens": 10, "output_tokens": 0}}
    events, blocks = [{"type": "message_start", "message": opening}], []
    for number, part in enumerate(parts):
        if isinstance(part, Use):
            start = {"type": "tool_use", "id": part.id or f"call_{name}_{number}", "input": {}}
            start["name"], text = part.name, json.dumps(part.arguments)
            block = start | {"input": part.arguments}
            deltas = [{"type": "input_json_delta", "partial_json": h} for h in _halves(text)]
        elif isinstance(part, Think):
            start = {"type": "thinking", "thinking": "", "signature": ""}
            block = start | {"thinking": "Hm.", "signature": part.text}
            deltas = [{"type": "thinking_delta", "thinking": "Hm."}]
            deltas.append({"type": "signature_delta", "signature": part.text})
        elif isinstance(part, dict):
            start, block, deltas = part, part, []
        else:
            start, block = {"type": "text", "text": ""}, {"type": "text", "text": part}
            deltas = [{"type": "text_delta", "text": half} for half in _halves(part)]
        events.append({"type": "content_block_start", "index": number, "content_block": start})
        events += [{"type": "content_block_delta", "index": number, "delta": d} for d in deltas]
        events.append({"type": "content_block_stop", "index": number})
        blocks.append(block)
    end = {"stop_reason": "tool_use" if any(isinstance(p, Use) for p in parts) else "end_turn"}
    events.append({"type": "message_delta", "delta": end, "usage": {"output_tokens": 5}})
    events.append({"type": "message_stop"})
    document = head | end | {"content": blocks, "usage": {"input_tokens": 10, "output_tokens": 5}}
    return document, [{"role": "assistant", "content": blocks}], events


_WRITERS = {"chat": _chat, "responses": _responses, "messages": _messages}


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        raw = self.server.model.respond(self.path, json.loads(body or "{}"), headers)
        self.send_response(raw.status)
        for name, value in (raw.headers | {"transfer-encoding": "chunked"}).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in filter(None, [raw.body] if isinstance(raw.body, bytes) else raw.body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    do_GET = do_POST

    def log_message(self, *arguments):
        pass

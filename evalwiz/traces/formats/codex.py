"""Codex rollouts: Responses items in an envelope, with events that mostly repeat them."""

import re
from collections import Counter

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import decoded, identifier, mapping, string
from evalwiz.model.error_text import brief, exit_message
from evalwiz.model.tool import usual_spelling
from evalwiz.model.tool_result import result_text
from evalwiz.model.trace import Call, Trace
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.formats.codex_items import call_in
from evalwiz.traces.parts import add_call, add_item, add_parts, is_item, pass_over
from evalwiz.traces.unread import described, may_be_call

_ENVELOPES = ("response_item", "event_msg", "turn_context", "session_meta", "compacted")
_INJECTED = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|turn_aborted|user_shell_command|skill"
    r"|subagent_notification|recommended_plugins|/?image)\b|# AGENTS\.md instructions)"
)
_IDE_REQUEST = "## My request for Codex:"
_HEADER = re.compile(
    r"(?:(?:Chunk ID:|Wall time:|Original token count:|Total output lines:).*\n"
    r"|(?:Process exited with code|Exit code:) (?P<code>-?\d{1,10})\n"
    r"|Process running with session ID (?P<process>\d+)\n)+(?:Output:\n?|\Z)"
)
_SCRIPT = "exec"
_SCRIPT_HEADER = re.compile(r"Script (\w+).*\nWall time.*\nOutput:\s*(?:Script error:\s*)?")
_SCRIPT_TOOL = re.compile(r"\btools(?:\.(\w+)\(|\[)")
_NO_SUCH_TOOL = re.compile(r"tools\.(\w+) is not a function")
_ENDS = {
    "exec_command_end": "CommandExecution",
    "patch_apply_end": "FileChange",
    "mcp_tool_call_end": "McpToolCall",
}
"""The events that older rollouts have in place of these items."""
_REPEATS = re.compile(
    r".*_(?:begin|delta|started|request)|web_search_end|image_generation_end|raw_response_item"
    r"|(?:User|Agent)Message|HookPrompt|Plan|Reasoning|WebSearch|ImageGeneration"
    r"|SubAgentActivity|ContextCompaction|(?:Entered|Exited)ReviewMode|FunctionCallOutput"
    r"|token_count|session_configured|thread_settings_applied|mcp_startup_\w+|guardian_assessment"
)
"""Events and their items that hold no call, or one that is also told of elsewhere."""
_REFUSED = re.compile(r"aborted|(?:exec command|patch) rejected|apply_patch \w+ failed|unsupported")


class CodexReader:
    def __init__(self) -> None:
        self._rollouts: list[_Rollout] = []
        self._unwrapped = False

    def take(self, record: Record) -> bool:
        kind, payload = record.get("type"), record.get("payload")
        if kind not in _ENVELOPES or not isinstance(payload, dict):
            return self._take_unwrapped(record)
        if not self._rollouts or (kind == "session_meta" and self._rollouts[-1].turns):
            self._begin(string(payload.get("id")) if kind == "session_meta" else "", record)
        if kind == "response_item":
            self._rollouts[-1].add_item(payload)
        elif kind == "event_msg":
            self._rollouts[-1].add_event(payload)
        return True

    def doubt(self, what: str) -> None:
        self._rollouts[-1].doubt(what)

    def traces(self) -> list[Trace]:
        for rollout in self._rollouts:
            rollout.end_scripts()
        return [rollout.trace("codex") for rollout in self._rollouts]

    def _begin(self, session_id: str, record: Record) -> None:
        if not (self._rollouts and self._rollouts[-1].id == session_id):
            self._rollouts.append(_Rollout(session_id, record.get("timestamp")))

    def _take_unwrapped(self, record: Record) -> bool:
        """The earliest rollouts have a bare header, and then bare items."""
        if "instructions" in record and "timestamp" in record and "id" in record:
            self._unwrapped = True
            self._begin(string(record["id"]), record)
        elif self._unwrapped and (is_item(record) or record.get("type") == "message"):
            self._rollouts[-1].add_item(record)
        else:
            return False
        return True


class _Rollout(Conversation):
    def __init__(self, session_id: str, start: object) -> None:
        super().__init__(session_id, start)
        self._running: dict[str, Call] = {}
        self._final = ""
        self._by_id: dict[str, Call] = {}
        self._expected: Counter[str] = Counter()
        """For each tool, this turn's scripts that name it, less the runs that events told of."""

    def end_scripts(self) -> None:
        """Close a turn. Only events show what its scripts called, and not every tool has one."""
        if +self._expected:
            self.doubt("a script whose calls were not all recorded")
        self._expected.clear()

    def prompt(self, text: str) -> None:
        if text.strip():
            self.end_scripts()
        super().prompt(text)

    def add_item(self, item: Record) -> None:
        kind = item.get("type")
        if kind in ("function_call", "custom_tool_call"):
            call = add_call(item, self)
            self._by_id[call.id] = call
            if call.name == _SCRIPT:
                named = _SCRIPT_TOOL.findall(string(call.arguments))
                self._expected.update(set(map(usual_spelling, named)))
        elif kind in ("function_call_output", "custom_tool_call_output"):
            self._add_output(identifier(item.get("call_id")), item.get("output"))
        elif kind == "message":
            self._add_message(item)
        elif is_item(item):
            add_item(item, self)
            for call in self.turn.calls[-1:]:
                self._by_id[call.id] = call
        elif kind != "agent_message":
            pass_over("an item", item, self)

    def add_event(self, event: Record) -> None:
        kind = string(event.get("type"))
        if kind == "task_complete":
            if event.get("error"):
                self.fail(event["error"])
            elif not self._final and not self.turn.error:
                self.say(string(event.get("last_agent_message")))
        elif kind == "error":
            self.fail(event)
        elif kind == "item_completed":
            self._add_run(mapping(event.get("item")))
        elif kind in _ENDS:
            self._add_run(_as_item(event))
        elif not _REPEATS.fullmatch(kind):
            is_listed = (identifier(event.get("call_id")) or "no id") in self._by_id
            if not is_listed and may_be_call(event):
                self.doubt(described("an event", event))

    def _add_run(self, item: Record) -> None:
        """Add a call that a script made. If the model made it, only a failure may be news."""
        if item.get("source") == "user_shell":
            return
        ran, known = call_in(item), self._by_id.get(identifier(item.get("id")) or "no id")
        if known:
            if ran and ran.flagged and "exit_code" not in item:
                known.flagged, known.error = True, ran.error
        elif ran:
            self.add(ran)
            self._by_id[ran.id] = ran
            self._expected[usual_spelling(ran.name)] -= 1
        elif not _REPEATS.fullmatch(string(item.get("type"))):
            pass_over("an item", item, self)

    def _add_message(self, item: Record) -> None:
        texts = add_parts(item.get("content"), self, is_answer=item.get("role") == "assistant")
        if item.get("role") == "user":
            text = "\n".join(text for text in texts if not _INJECTED.match(text))
            self.prompt(text.rpartition(_IDE_REQUEST)[2])
            self._final = ""
        elif item.get("role") == "assistant":
            text = "\n".join(texts)
            if item.get("phase") == "final_answer":
                self._final = text
            self.say(self._final or text)

    def _add_script_output(self, call_id: str, text: str, outcome: str) -> None:
        call = self.result(call_id, text, flagged=outcome in ("failed", "terminated"))
        if call.flagged:
            self._expected.subtract(map(usual_spelling, _NO_SUCH_TOOL.findall(text)))
        elif self.turn.calls and call is not self.turn.calls[-1]:
            call.error = None  # It only prints the error of a call that is listed itself.

    def _add_output(self, call_id: str, output: object) -> None:
        text = result_text(output) or ""
        if script := _SCRIPT_HEADER.match(text):
            self._add_script_output(call_id, text[script.end() :], script[1])
            return
        code = process = None
        if header := _HEADER.match(text):
            # The header goes, as its timings would make every repeat of a call look new.
            code, process, text = header["code"], header["process"], text[header.end() :]
        elif text.startswith('{"output"') and (data := mapping(decoded(text))):
            code = (mapping(data.get("metadata")) or data).get("exit_code")
            text = text if code is None else string(data["output"])
        call = self.result(call_id, text, flagged=False)
        if process:
            call.error = None
            self._running.setdefault(process, call)
        elif isinstance(code, str | int):
            call.error = None
            if code not in (0, "0"):
                call.uncut = f"Exit code: {code}\n{text}".encode(errors="replace")
                # A long command's end is told to the `write_stdin` that was waiting for it.
                session = identifier(mapping(call.arguments).get("session_id"))
                self._running.pop(session, call).error = exit_message(code, text)
        elif not call.error and _REFUSED.match(text):
            call.error = brief(text)


def _as_item(event: Record) -> Record:
    item = event | mapping(event.get("invocation"))
    item |= {"type": _ENDS[event["type"]], "id": event.get("call_id")}
    outcome = mapping(event.get("result"))
    if "Err" in outcome:
        item |= {"status": "failed", "error": outcome["Err"]}
    return item | {"result": outcome.get("Ok")}

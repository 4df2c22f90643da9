"""Codex rollouts: Responses items in an envelope, with events that mostly repeat them."""

import re

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import decoded, identifier, mapping, string
from evalwiz.model.error_text import NO_MESSAGE, brief, exit_message, message_of
from evalwiz.model.tool_result import result_text
from evalwiz.model.trace import Call, Trace
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.parts import add_call, add_item, add_parts, is_item

_ENVELOPES = ("response_item", "event_msg", "turn_context", "session_meta", "compacted")
_INJECTED = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|turn_aborted|user_shell_command|skill"
    r"|subagent_notification|recommended_plugins|/?image)\b|# AGENTS\.md instructions)"
)
_RECENT_CALLS = 100
_IDE_REQUEST = "## My request for Codex:"
_HEADER = re.compile(
    r"(?:(?:Chunk ID:|Wall time:|Original token count:|Total output lines:).*\n"
    r"|(?:Process exited with code|Exit code:) (?P<code>-?\d{1,10})\n"
    r"|Process running with session ID (?P<process>\d+)\n)+(?:Output:\n?|\Z)"
)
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

    def traces(self) -> list[Trace]:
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

    def add_item(self, item: Record) -> None:
        kind = item.get("type")
        if kind in ("function_call", "custom_tool_call"):
            add_call(item, self)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            self._add_output(identifier(item.get("call_id")), item.get("output"))
        elif kind == "message":
            self._add_message(item)
        elif is_item(item):
            add_item(item, self)

    def add_event(self, event: Record) -> None:
        kind = event.get("type")
        if kind == "task_complete":
            if event.get("error"):
                self.fail(event["error"])
            elif not self._final and not self.turn.error:
                self.say(string(event.get("last_agent_message")))
        elif kind == "error":
            self.fail(event)
        elif kind == "mcp_tool_call_end":
            outcome = mapping(event.get("result"))
            if "Err" in outcome or mapping(outcome.get("Ok")).get("isError"):
                error = message_of(outcome.get("Err") or outcome.get("Ok")) or NO_MESSAGE
                self._flag(identifier(event.get("call_id")), error)

    def _flag(self, call_id: str, error: str) -> None:
        """Mark a call as failed. Its output may have come already, or be still to come."""
        for call in self.turn.calls[-_RECENT_CALLS:]:
            if call.id == call_id:
                call.flagged, call.error = True, error

    def _add_message(self, item: Record) -> None:
        texts = add_parts(item.get("content"), self)
        if item.get("role") == "user":
            text = "\n".join(text for text in texts if not _INJECTED.match(text))
            self.prompt(text.rpartition(_IDE_REQUEST)[2])
            self._final = ""
        elif item.get("role") == "assistant":
            text = "\n".join(texts)
            if item.get("phase") == "final_answer":
                self._final = text
            self.say(self._final or text)

    def _add_output(self, call_id: str, output: object) -> None:
        text = result_text(output) or ""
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

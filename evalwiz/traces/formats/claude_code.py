"""Claude Code: a session's transcript, a subagent's, or `--output-format stream-json`."""

import re

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import mapping, string
from evalwiz.model.trace import Trace
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.parts import add_parts
from evalwiz.traces.unread import described, may_be_call

INJECTED = re.compile(
    r"\s*(?:<(?:local-command-\w+|bash-(?:input|stdout|stderr)|task-notification|ide_\w+"
    r"|user-prompt-submit-hook)>|\[Request interrupted by user|Caveat: The messages below)"
)
_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)
_COMMAND = re.compile(r"<command-(name|args)>(.*?)(?:</command-\1>|\Z)", re.DOTALL)
_REPEATS = ("system", "attachment", "stream_event", "tool_progress", "tool_use_summary")
"""Lines that may speak of a call, which a message then holds too."""


class ClaudeCodeReader:
    def __init__(self) -> None:
        self._sessions: dict[str, _Transcript] = {}
        self._subagents: dict[str, _Transcript] = {}
        self._latest: _Transcript | None = None
        self._seen: set[int] = set()
        self._unread_at_start = ""

    def take(self, record: Record) -> bool:
        kind = record.get("type")
        session_id = string(record.get("sessionId") or record.get("session_id"))
        if kind in ("user", "assistant") and isinstance(message := record.get("message"), dict):
            if not (session_id or "uuid" in record) or "parts" in message:  # Qwen Code has parts.
                return False
            if not self._is_copy(record, message, session_id):
                self._add_message(record, message, session_id)
        elif self._latest and kind == "system" and record.get("subtype") == "api_error":
            if not record.get("isSidechain"):
                self._latest.fail(record.get("error") or "API error")
        elif self._latest and kind == "result" and session_id:
            self._latest.close(record)
        elif self._latest and kind == "progress" and session_id:
            line = mapping(mapping(record.get("data")).get("message"))  # A subagent's, if any.
            if not self._is_copy(line, message := mapping(line.get("message")), session_id):
                add_parts(message.get("content"), self._latest, is_answer=False)
        elif self._latest and session_id and "uuid" in record:
            if kind not in _REPEATS and may_be_call(record):
                self.doubt(described("a line", record))
        else:
            is_hook = kind == "progress" and "message" not in mapping(record.get("data"))
            return bool(session_id and (is_hook or kind in _REPEATS))
        return True

    def doubt(self, what: str) -> None:
        if self._latest:
            self._latest.doubt(what)
        else:
            self._unread_at_start = what

    def traces(self) -> list[Trace]:
        transcripts = dict.fromkeys((self._sessions or self._subagents).values())
        return [transcript.trace("claude_code") for transcript in transcripts]

    def _is_copy(self, line: Record, message: Record, session_id: str) -> bool:
        """Whether the line was read before. Claude Code sometimes writes a turn twice."""
        uuid, content = line.get("uuid"), message.get("content")
        if not uuid:
            return False
        try:  # A call is never dropped because another line had its uuid.
            call_id = content[-1].get("id") if isinstance(content, list) else None
            mark = hash((session_id, uuid, call_id))
        except LookupError, AttributeError, TypeError:
            return False
        if mark in self._seen:
            return True
        self._seen.add(mark)
        return False

    def _add_message(self, record: Record, message: Record, session_id: str) -> None:
        transcript = self._sessions.get(session_id)
        if record.get("isSidechain") or record.get("parent_tool_use_id"):
            if transcript:
                # Its calls count, not its talk.
                add_parts(message.get("content"), transcript, is_answer=False)
                return
            name = "-".join(filter(None, (session_id, string(record.get("agentId")))))
            transcript = self._subagents.get(name) or _Transcript(name, record.get("timestamp"))
            self._subagents[name] = transcript
        elif not transcript:
            # A resumed session goes on, under a new id, from a line of the old one.
            resumed = self._latest if record.get("parentUuid") and self._sessions else None
            transcript = resumed or _Transcript(session_id, record.get("timestamp"))
            transcript.id = session_id
            self._sessions[session_id] = transcript
        self._latest = transcript
        transcript.add_line(record, message)
        if self._unread_at_start:
            transcript.doubt(self._unread_at_start)
            self._unread_at_start = ""


class _Transcript(Conversation):
    _command = ""
    """A slash command, which is a prompt only if the agent then acts: `/clear` is none."""
    _reply_id: object = None

    def add_line(self, record: Record, message: Record) -> None:
        if record["type"] == "user":
            texts = add_parts(message.get("content"), self, is_answer=False)
            if texts and not (record.get("isMeta") or record.get("isCompactSummary")):
                self._add_prompt(texts)
            return
        if self._command:
            self.prompt(self._command)
            self._command = ""
        if texts := add_parts(message.get("content"), self):
            self._add_reply("\n".join(texts), record, message)

    def close(self, result: Record) -> None:
        subtype = string(result.get("subtype"))
        if result.get("is_error") or subtype.startswith("error"):
            self.fail(result.get("result") or result.get("errors") or subtype)
        else:
            self.say(string(result.get("result")))

    def _add_prompt(self, texts: list[str]) -> None:
        text = "\n".join(text for text in texts if not INJECTED.match(text))
        if "<" in text:
            text = _REMINDER.sub("", text).lstrip()
        if text.startswith("<command-"):
            tags = dict(_COMMAND.findall(text))
            self._command = f"{tags.get('name', '')} {tags.get('args', '')}"
        elif text:
            self._command = ""
            self.prompt(text)

    def _add_reply(self, text: str, record: Record, message: Record) -> None:
        reply_id = message.get("id")
        if record.get("isApiErrorMessage"):
            self.fail(text)
        elif message.get("model") != "<synthetic>":
            earlier = self.turn.answer if reply_id and reply_id == self._reply_id else None
            self.say(f"{earlier}\n{text}" if earlier else text)
            self._reply_id = reply_id

"""Errors as text: telling one from an ordinary result, and wording it in a line."""

import re

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import decoded, first, mapping, sequence, string
from evalwiz.base.readable import without_terminal_escapes
from evalwiz.base.sieve import is_found
from evalwiz.base.storable import encodable
from evalwiz.model.trace import Call

NO_MESSAGE = "failed with no message"
MAX_MESSAGE_CHARS = 300
_ENDS_CHARS = 4000

_EXIT = re.compile(
    r"(?:(?:Command|Process) (?:exited|failed) with (?:exit )?code|exit(?: code| status)?:?"
    r"|<returncode>) ?(-?\d{1,10})(?:</returncode>|[.:]|$)",
    re.IGNORECASE | re.MULTILINE,
)
_GEMINI_EXIT = (
    r"\nExit Code: (-?[1-9]\d{0,9})(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*"
    r"\s*(?:</untrusted_context>\s*)?\Z"
)
_WRAPPING = re.compile(r"</?(?:tool_use_error|error|output|stderr|stdout)>")
_TRACEBACK = "Traceback (most recent call last):"
_STACK_FRAME = re.compile(r"\n[ \t]+at \S.*")
_RAISED = re.compile(r"^\w.*", re.MULTILINE | re.DOTALL)
_REPR = re.compile(r"""(\w+)\((['"])(.*)\2,?\)""", re.DOTALL)
_COMPLAINTS = ("error", "fail", "fatal", "denied", "not found", "no such", "cannot", "invalid")

_OPENS_AS_ERROR = re.compile(
    r"""(?!(?:no|last|without|class|except)\ )
        (?:\w{1,20}\ ){0,2}[\w.]{0,80}(?:error|exception)(?:\ ?[\[(]?\w{0,8}\d[\])]?)?
        (?::(?!\s*(?:none|null|false|0|\d*\.\d+%?)\s*(?:$|[,;\n]))|\(['"])
      | error\ (?:(?!handling|logging|reporting|tracking)\w+ing|in|while|during|from|occurred)\b
      | error\s*$ | error\ -\ | \[error\] | <(?:tool_use_)?error> | fatal: | traceback\ \(most
      | an\ (?:\w+\ )?(?:error|exception)\ (?:has\ )?occurred
      | [\w/.-]{1,40}:\ (?:[^:\n]{1,200}:\ ){0,2}
        (?:command\ not\ found|no\ such\ file\ or\ directory|permission\ denied)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Prose can open like this too, so these count only in a result of one line.
_IS_A_COMPLAINT = re.compile(
    r"""(?: (?:failed|unable)\ to | could\ not | cannot | (?:permission|access)\ denied
          | (?:\w{1,20}\ ){0,3}(?:failed(?:(?=:\ \D)|\ with|\ in\ sandbox)|timed\ out)
          | (?:file|command|tool)\ not\ found | no\ such\ (?:file|table|column|tool)
          | (?:unknown|invalid)\ (?:tool|argument|parameter|input)s?
          | (?:http\ )?[45]\d\d\ (?:bad|unauthorized|forbidden|not\ found|too\ many|internal
                                   |service\ unavailable|gateway)
          | rate\ limit\ exceeded | connection\ refused
        )\b.*+\s*+\Z""",
    re.IGNORECASE | re.VERBOSE,
)
# Most results hold none of the words that those two need, and this is far quicker to find.
_HINTS = (
    "error|exception|fai|fat|traceback|not|no such|denied|unable|timed|unknown|invalid|exceeded"
    "|refused|exit|returncode|^(?:[45]|http )"
)
_ERROR_KEY = re.compile(r"""[eE]rror|(?:ok|success)["']: ?[fF]|[cC]ode["']: ?-?[1-9]""")

_EXIT_CODES = ("exit_code", "exitCode", "returncode", "return_code")
_ERROR_FLAGS = ("isError", "is_error")
_MESSAGE_KEYS = ("error", "errors", "message", "error_message", "msg", "detail", "reason")
_VAGUER_KEYS = ("content", "text", "cause", "error_code", "code", "type", "name")

_READING_TOOL = re.compile(r"(?:^|[\W_])(?:read|view|cat|tail|grep|logs?)(?:$|[\W_])", re.I)
_READING_COMMAND = re.compile(r"(?:cat|head|tail|sed|grep|rg|journalctl|\w+ (?:logs?|show))\b")


def error_in(call: Call, result: str) -> str | None:
    """The error that a result shows although nothing flags it.

    Only how the result opens counts, and not even that where the call prints a file or a log.
    """
    text = result.lstrip()
    if error := stated_error(call, text):
        return error
    if text.startswith("{") or not is_found(_HINTS, text[:120].lower()) or _EXIT.match(text):
        return None
    if not (_OPENS_AS_ERROR.match(text) or _IS_A_COMPLAINT.match(text)):
        return None
    if (reader := _READING_COMMAND.match(command(call))) and not text.startswith(f"{reader[0]}:"):
        return None
    if _READING_TOOL.search(call.name) and "\n" in text.rstrip():
        return None
    return brief(text)


def stated_error(call: Call, text: str) -> str | None:
    """The error that a result gives as an exit code or as data. Gemini CLI gives the code last."""
    ending = call.name == "run_shell_command" and re.search(_GEMINI_EXIT, text[-_ENDS_CHARS:])
    if ending:
        printed = text.removesuffix(ending[0]).partition("Output: ")[2]
        return exit_message(ending[1], printed.removesuffix("\nError: (none)"))
    if text.startswith("{"):
        return _error_in_data(mapping(decoded(text))) if _ERROR_KEY.search(text) else None
    exited = _EXIT.match(text)
    return brief(text) if exited and int(exited[1]) else None


def _error_in_data(data: Record) -> str | None:
    code = first(mapping(data.get("metadata")) | data, _EXIT_CODES)
    if isinstance(code, int) and code:
        return exit_message(code, string(data.get("stderr") or first(data, ("output", "stdout"))))
    succeeded, status = first(data, ("success", "ok")), string(data.get("status")).lower()
    error = data.get("error") or (not data.get("data") and sequence(data.get("errors")))
    if succeeded is True or string(error).lower() in ("none", "null", "false"):
        return None
    has_error = error is True or (error and isinstance(error, str | dict | list))
    if has_error or succeeded is False or status == "error" or first(data, _ERROR_FLAGS) is True:
        return message_of(data) or NO_MESSAGE
    return None


def command(call: Call) -> str:
    """The shell command that a call runs, if it runs one."""
    given = first(mapping(call.arguments), ("command", "cmd"))
    words = [string(word) for word in sequence(given)]
    if words[1:2] in (["-c"], ["-lc"]):
        return words[-1]
    return string(given) or " ".join(words)


def message_of(error: object) -> str:
    """The brief message of an error that is text or, at any depth, an object."""
    if isinstance(error, list):
        return message_of(error[0]) if error else ""
    if not isinstance(error, dict):
        return brief(error) if isinstance(error, str) and error.strip() else ""
    for key in _MESSAGE_KEYS + _VAGUER_KEYS:
        if message := message_of(error.get(key)):
            return message
    return ""


def exit_message(code: int | str, output: str) -> str:
    """`Exit code 2: ` and the line of a command's output that best says why."""
    text = _bare(output)
    lowered = text.lower()
    last_complaint = max(map(lowered.rfind, _COMPLAINTS))  # With none, -1 picks the last line.
    reason = text.split("\n")[lowered.count("\n", 0, last_complaint)]
    return _shorten(f"Exit code {code}: {reason}" if reason else f"Exit code {code}")


def brief(text: str) -> str:
    """An error in one line, with no traceback or wrapper."""
    text = _bare(text)
    head, _, last_line = text.rpartition("\n")
    if exited := _EXIT.match(text):
        return exit_message(exited[1], text[exited.end() :])
    if exited := _EXIT.fullmatch(last_line):
        return exit_message(exited[1], head)
    if _TRACEBACK in text:
        before, *_, stack = text.split(_TRACEBACK)
        raised = _RAISED.search(stack)
        text = raised[0] if raised and not _REPR.fullmatch(before.strip()) else before.strip()
    if written := _REPR.fullmatch(text):
        text = f"{written[1]}: {written[3]}"
    return _shorten(text) or NO_MESSAGE


def _bare(text: str) -> str:
    if len(text) > 2 * _ENDS_CHARS:
        text = f"{text[:_ENDS_CHARS]}\n{text[-_ENDS_CHARS:]}"
    return _STACK_FRAME.sub("", _WRAPPING.sub("", without_terminal_escapes(text))).strip()


def _shorten(text: str) -> str:
    line = encodable(" ".join(text.split()))
    if len(line) <= MAX_MESSAGE_CHARS:
        return line
    # Cut between words where there are any: half of a credential would escape masking.
    head = line[:MAX_MESSAGE_CHARS]
    return f"{head.rpartition(' ')[0] or head}…"

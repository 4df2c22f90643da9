"""The agent: a command that is given a case, and whose stdout is read as an output."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import cast

from evalwiz.model.case import Case
from evalwiz.model.jsontext import compact, unstorable
from evalwiz.model.problems import EvalwizError
from evalwiz.model.records import Output, ToolCall
from evalwiz.model.replies import as_output_object, output_of
from evalwiz.model.text import excerpt
from evalwiz.project import SETTINGS, Project, shown
from evalwiz.runner.process import run_process


@dataclass(frozen=True)
class Agent:
    command: list[str]
    folder: Path
    timeout: float

    @classmethod
    def of(cls, project: Project, command: str | None, timeout: float) -> "Agent":
        """A given command runs here; the setting's runs in the folder that holds evals/."""
        try:
            words = shlex.split(command or project.settings.agent)
        except ValueError as error:
            raise EvalwizError(
                f"The agent command cannot be read ({error}). Check its quotes."
            ) from None
        if not words:
            raise EvalwizError(
                'No agent is set. Give --agent "python agent.py", or put agent = "python agent.py" '
                f"in {shown(project.root / SETTINGS)}. It gets a case as JSON on stdin, and "
                'prints {"text": ..., "tool_calls": [...]}.'
            )
        words = [word.replace("{evals}", str(project.root)) for word in words]
        return cls(words, Path.cwd() if command else project.root.parent, timeout)

    def answer(self, case: Case, stop: Event) -> Output:
        """Whatever goes wrong once the command has started is an output with an `error`."""
        given = compact(case.agent_input).encode() + b"\n"
        ended = run_process(self.command, self.folder, given, self.timeout, stop)
        stdout = ended.stdout.decode("utf-8-sig", "replace")
        if failure := ended.failure or (not stdout.strip() and "it printed nothing"):
            said = _complaint(ended.stderr.decode(errors="replace"))
            return {"error": f"{failure}: {said}" if said else failure}
        try:
            output = _as_object(stdout) or _as_trace(stdout) or {"text": stdout.strip("\r\n")}
        except EvalwizError as error:
            return {"error": f"its output is malformed: {excerpt(str(error), 300)}"}
        fault = unstorable(output)
        return {"error": f"its output {fault.message}"} if fault else output


def _complaint(stderr: str) -> str:
    """The last line that names an error, else the last line: Node ends a crash with its version."""
    named = re.findall(r"(?im)^[\w.]*(?:error|exception|panic|fatal)\b.*", stderr)
    return excerpt(named[-1] if named else stderr.strip().rpartition("\n")[2], 300)


def _as_object(stdout: str) -> Output | None:
    """An output object: alone, or last after any logging."""
    text = stdout.strip()
    for ending in dict.fromkeys([text, text[text.rfind("\n{") + 1 :], text.rpartition("\n")[2]]):
        if (output := as_output_object(ending)) is not None:
            if "tool_calls" in output:  # Ids and timings would make every run differ in git.
                known = ToolCall.__annotations__
                output["tool_calls"] = [
                    cast(ToolCall, {k: v for k, v in call.items() if k in known})
                    for call in output["tool_calls"]
                ]
            return output or {"error": "its output is empty"}
    return None


def _as_trace(stdout: str) -> Output | None:
    if "{" not in stdout:
        return None
    from evalwiz.traces.read import read_text

    try:
        reading = read_text(stdout, "stdout")
    except EvalwizError:
        return None
    turns = [turn for trace in reading.traces for turn in trace.turns]
    if reading.warnings and not any(turn.calls or turn.error for turn in turns):
        return None  # Prose that quotes a message.
    return output_of(turns)

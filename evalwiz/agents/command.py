"""The agent: a command that is given a case, and whose stdout is read as an output."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from evalwiz.agents.process import run_process
from evalwiz.agents.stdout import output_object
from evalwiz.base.jsontext import compact, unstorable
from evalwiz.base.problems import EvalwizError
from evalwiz.base.text import excerpt
from evalwiz.model.case import Case
from evalwiz.model.output_forms import output_of
from evalwiz.model.records import Output
from evalwiz.store.project import SETTINGS, Project, short_path


@dataclass(frozen=True)
class Agent:
    command: list[str]
    folder: Path
    timeout: float
    is_sandboxed: bool
    """The setting of that name speaks only for the settings' own agent."""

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
                f"in {short_path(project.root / SETTINGS)}. It gets a case as JSON on stdin, and "
                'prints {"text": ..., "tool_calls": [...]}.'
            )
        words = [word.replace("{evals}", str(project.root)) for word in words]
        folder = Path.cwd() if command else project.root.parent
        is_own = command in (None, project.settings.agent) and folder == project.root.parent
        return cls(words, folder, timeout, is_own and project.settings.sandboxed)

    def answer(self, case: Case, stop: Event) -> Output:
        """Whatever goes wrong once the command has started is an output with an `error`."""
        given = compact(case.agent_input).encode() + b"\n"
        ended = run_process(self.command, self.folder, given, self.timeout, stop)
        stdout = ended.stdout.decode("utf-8-sig", "replace")
        stderr = ended.stderr.decode(errors="replace")
        output: Output
        if failure := ended.failure or (not stdout.strip() and "it printed nothing"):
            said = _complaint(stderr)
            output = {"error": f"{failure}: {said}" if said else failure}
        else:
            output = _read_stdout(stdout)
        if stderr.strip():
            output["stderr"] = stderr
        return output


def _read_stdout(stdout: str) -> Output:
    try:
        output = output_object(stdout)
    except EvalwizError as error:
        return {"error": f"its output is malformed: {excerpt(str(error), 300)}"}
    if output is None:
        output = _as_trace(stdout) or {"text": stdout.strip("\r\n")}
    if fault := unstorable(output):
        return {"error": f"its output {fault.message}"}
    return output or {"error": "its output is empty"}


def _complaint(stderr: str) -> str:
    """The last line that names an error, else the last line: Node ends a crash with its version."""
    named = re.findall(r"(?im)^[\w.]*(?:error|exception|panic|fatal)\b.*", stderr)
    return excerpt(named[-1] if named else stderr.strip().rpartition("\n")[2], 300)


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
    return output_of(turns, results=True)

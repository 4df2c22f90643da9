"""An agent that is a command: it is given a case on stdin, and its stdout is read as an output."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from evalwiz.agents.process import run_process
from evalwiz.agents.stdout import read_stdout
from evalwiz.base.jsontext import Record, compact
from evalwiz.base.problems import EvalwizError
from evalwiz.base.text import excerpt
from evalwiz.model.records import Output
from evalwiz.store.project import SETTINGS, Project, short_path


@dataclass(frozen=True)
class CommandAgent:
    command: list[str]
    folder: Path
    timeout: float
    is_sandboxed: bool
    """The setting of that name speaks only for the settings' own agent."""

    @classmethod
    def of(cls, project: Project, command: str | None, timeout: float) -> "CommandAgent":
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

    def answer(self, given: Record, stop: Event) -> Output:
        """Whatever goes wrong once the command has started is an output with an `error`."""
        stdin = compact(given).encode() + b"\n"
        ended = run_process(self.command, self.folder, stdin, self.timeout, stop)
        stdout = ended.stdout.decode("utf-8-sig", "replace")
        stderr = ended.stderr.decode(errors="replace")
        output: Output
        if failure := ended.failure or (not stdout.strip() and "it printed nothing"):
            said = _complaint(stderr)
            output = {"error": f"{failure}: {said}" if said else failure}
        else:
            output = read_stdout(stdout)
        if stderr.strip():
            output["stderr"] = stderr
        return output


def _complaint(stderr: str) -> str:
    """The last line that names an error, else the last line: Node ends a crash with its version."""
    named = re.findall(r"(?im)^[\w.]*(?:error|exception|panic|fatal)\b.*", stderr)
    return excerpt(named[-1] if named else stderr.strip().rpartition("\n")[2], 300)

"""An agent that is a command: it is given a case on stdin, and its stdout is read as an output."""

from dataclasses import dataclass
from pathlib import Path
from threading import Event

from evalwiz.agents.process import WORKDIR, Command, complaint, run_process
from evalwiz.agents.stdout import read_stdout
from evalwiz.base.jsontext import Record
from evalwiz.base.problems import EvalwizError
from evalwiz.model.records import Output
from evalwiz.store.project import SETTINGS, Project, short_path


@dataclass(frozen=True)
class CommandAgent:
    command: Command
    is_sandboxed: bool
    """The setting of that name speaks only for the settings' own agent."""

    @classmethod
    def of(cls, project: Project, command: str | None, timeout: float) -> "CommandAgent":
        """A given command runs here; the setting's runs in the folder that holds evals/."""
        line = command or project.settings.agent
        if not line.strip():
            raise EvalwizError(
                'No agent is set. Give --agent "python agent.py", or put agent = "python agent.py" '
                f"in {short_path(project.root / SETTINGS)}. It gets a case as JSON on stdin, and "
                'prints {"text": ..., "tool_calls": [...]}.'
            )
        started = Command.of(line, project, timeout, Path.cwd() if command else None)
        is_own = line == project.settings.agent and started.folder == project.root.parent
        return cls(started, is_own and project.settings.sandboxed)

    def answer(self, given: Record, workdir: Path, stop: Event) -> Output:
        ended = run_process(self.command, given, {WORKDIR: str(workdir)}, stop)
        stdout = ended.stdout.decode("utf-8-sig", "replace")
        stderr = ended.stderr.decode(errors="replace")
        output: Output
        if failure := ended.failure or (not stdout.strip() and "it printed nothing"):
            said = complaint(stderr)
            output = {"error": f"{failure}: {said}" if said else failure}
        else:
            output = read_stdout(stdout)
        output["seconds"] = round(ended.seconds, 3)
        if stderr.strip():
            output["stderr"] = stderr
        return output

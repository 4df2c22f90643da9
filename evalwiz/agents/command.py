"""An agent that is a command: it is given a case on stdin, and its stdout is read as an output."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event

from evalwiz.agents import prompt_argument
from evalwiz.agents.agent import Task
from evalwiz.agents.process import WORKDIR, Command, Ended, complaint, run_process
from evalwiz.agents.stdout import Heard, read_stdout
from evalwiz.base.jsontext import Record
from evalwiz.base.problems import EvalwizError
from evalwiz.model.case import Case
from evalwiz.model.records import Output
from evalwiz.store.project import Project


@dataclass(frozen=True)
class CommandAgent:
    command: Command
    is_sandboxed: bool
    """The setting of that name speaks only for the settings' own agent."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, project: Project, command: str | None, timeout: float) -> CommandAgent:
        """A given command runs here; the setting's runs in the folder that holds evals/."""
        line = command or project.settings.agent
        if not line.strip():
            raise EvalwizError(
                "No agent is set. Set one up with: evalwiz init --agent 'python agent.py {prompt}'"
            )
        started = Command.of(line, project, timeout, Path.cwd() if command else None)
        prompt_argument.check_places(started.words)
        is_own = line == project.settings.agent and started.folder == project.root.parent
        return cls(started, is_own and project.settings.sandboxed)

    def try_out(self, sample: Record, stop: Event) -> None:
        """Nothing could be learnt but by running its tools."""

    def why_unsafe(self, case: Case) -> str:
        if self.is_sandboxed:
            return ""
        if case.unsafe:
            return "its prompt may do harm, and no tool is held back"
        return "it has tool results, and no tool is held back" if case.tool_results else ""

    def ready(self) -> AbstractContextManager[object]:
        return nullcontext()

    def answer(self, task: Task, stop: Event) -> Output:
        ended = self.run(task, stop, {})
        return ended if isinstance(ended, dict) else output_of_process(ended, task)

    def run(
        self, task: Task, stop: Event, variables: dict[str, str], enough: Event | None = None
    ) -> Ended | Output:
        """An output if it cannot be given the task. It is ended once `enough` is set."""
        command, stdin = self.command, task.input or None
        if any(prompt_argument.PROMPT in word for word in command.words):
            if why_not := prompt_argument.why_not_given(task.input):
                return {"stopped": f"the case was not run: {why_not}"}
            prompt = task.input["messages"][-1]["content"]
            command = replace(command, words=prompt_argument.with_prompt(command.words, prompt))
            if task.input.keys() <= {"id", "messages"}:
                stdin = None  # Many programs would take it for more of the prompt.
        return run_process(command, stdin, {WORKDIR: str(task.workdir), **variables}, stop, enough)


def output_of_process(ended: Ended, task: Task, heard: Heard | None = None) -> Output:
    stdout = ended.stdout.decode("utf-8-sig", "replace")
    stderr = ended.stderr.decode(errors="replace")
    output: Output
    if failure := ended.failure or (not stdout.strip() and "it printed nothing"):
        said = complaint(stderr)
        output = {"error": f"{failure}: {said}" if said else failure}
    else:
        prompts = [m["content"] for m in task.input.get("messages", ()) if m["role"] == "user"]
        output = read_stdout(stdout, heard, prompts)
    output["seconds"] = round(ended.seconds, 3)
    if stderr.strip():
        output["stderr"] = stderr
    return output

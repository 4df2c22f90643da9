"""Running a person's own program under the relay, and keeping its conversations as traces."""

import os
import secrets
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evalwiz.base.environment import as_given
from evalwiz.base.jsontext import indented
from evalwiz.base.problems import EvalwizError
from evalwiz.base.text import listed
from evalwiz.lint.context import Context
from evalwiz.lint.faults import rejected_arguments
from evalwiz.model.case import Case
from evalwiz.model.tool import Tool, ToolIndex
from evalwiz.model.trace import Failure
from evalwiz.store import configuration, writing
from evalwiz.store.project import TRACES, Project
from evalwiz.store.suite import read_suite
from evalwiz.traces.failures import failures
from evalwiz.traces.read import NotATrace, read_file
lazy from evalwiz.agents.relay import Recording, Relay, Upstreams


@dataclass
class Conversation:
    id: str
    path: Path
    prompt: str
    tool_calls: int
    failures: list[Failure]


@dataclass
class Recorded:
    exit_code: int
    """The program's; negative if a signal ended it."""
    folder: Path
    model_calls: int
    side_calls: int
    conversations: list[Conversation] = field(default_factory=list)
    new_tools: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def record(
    project: Project,
    command: Sequence[str],
    on_start: Callable[[list[str]], None] = lambda upstreams: None,
) -> Recorded:
    """The program has this process's terminal, and its tools run as usual."""
    if not command:
        raise EvalwizError("Give the command that starts your program.")
    upstreams = Upstreams.find(Path.cwd(), command)
    files = _TraceFiles(project.root.parent / TRACES)
    on_start(upstreams.describe())
    with Relay(upstreams) as relay, relay.session(None, on_change=files.keep) as session:
        code = _run(command, as_given() | session.variables)
    recorded = Recorded(code, files.folder, session.model_calls, len(files.side_calls))
    recorded.conversations = files.conversations()
    if session.refusal:
        recorded.warnings.append(f"Calls were refused: {session.refusal}.")
    if files.error:
        recorded.warnings.append(files.error)
    try:
        _add_tools(project, session.tools, recorded)
    except (EvalwizError, OSError) as error:
        recorded.warnings.append(f"No tools were added. {error}")
    return recorded


class _TraceFiles:
    """A file for each conversation. Once the program has shown tools, side calls get none."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.side_calls: set[Recording] = set()
        self.error = ""
        self._paths: dict[Recording, Path] = {}
        self._has_tools = False
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (folder / ".gitignore").exists():
            writing.replace({folder / ".gitignore": b"*\n"})

    def keep(self, recording: Recording) -> None:
        """A full disk must not break the program's model calls."""
        try:
            self._keep(recording)
        except (EvalwizError, OSError) as error:
            self.error = str(error)

    def _keep(self, recording: Recording) -> None:
        if recording.offers_tools and not self._has_tools:
            self._has_tools = True
            self.side_calls.update(one for one in self._paths if one.may_be_side_call)
            for side_call in self.side_calls:
                self._paths.pop(side_call).unlink(missing_ok=True)
        if self._has_tools and recording.may_be_side_call:
            self.side_calls.add(recording)
            return
        self.side_calls.discard(recording)
        if recording not in self._paths:
            name = f"{time.strftime('%m%d-%H%M%S')}-{secrets.token_hex(3)}.json"
            self._paths[recording] = self.folder / name
        writing.replace({self._paths[recording]: indented(recording.document())}, durable=False)

    def conversations(self) -> list[Conversation]:
        """As `evalwiz trace` will read them."""
        found = []
        for path in filter(Path.exists, self._paths.values()):
            try:
                trace = read_file(path).traces[0]
            except NotATrace:
                continue
            prompt = next(iter(trace.prompts), "")
            found.append(Conversation(path.stem, path, prompt, len(trace.calls), failures(trace)))
        return found


def _run(command: Sequence[str], environment: dict[str, str]) -> int:
    try:
        child = subprocess.Popen(command, env=environment, close_fds=False)
    except OSError as error:
        cause = f"Could not start {shlex.quote(command[0])}: {error.strerror}"
        raise EvalwizError(f"{cause}. Give the command as you would type it, after --.") from None

    def pass_on(number: int, frame: object) -> None:
        if number not in (signal.SIGINT, signal.SIGQUIT) or not _is_in_foreground():
            child.send_signal(number)

    before = {}
    if threading.current_thread() is threading.main_thread():
        for name in ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"):
            number = signal.Signals[name]
            before[number] = signal.signal(number, pass_on)
    try:
        return child.wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _is_in_foreground() -> bool:
    """If so, the terminal has sent Ctrl-C to the program too, and a second might force it."""
    try:
        with open(os.ctermid(), "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _add_tools(project: Project, seen: list[Tool], recorded: Recorded) -> None:
    """A first tool list makes other names errors, so the person is told of cases that use any."""
    if not seen:
        return
    with writing.locked(project):
        project = Project(project.root)
        known = ToolIndex(project.tools)
        new = [tool for tool in seen if not known.get(tool.name)]
        if not new:
            return
        had_list = bool(project.tools)
        writing.write(project, configuration.tools_with_whole(project, new))
    recorded.new_tools = [tool.name for tool in new]
    cases = read_suite(project).cases
    if not had_list:
        named = {name for case in cases for name in case.named_tools}
        if unseen := ToolIndex(new).unknown(sorted(named)):
            recorded.warnings.append(
                f"Stored cases name tools that the program did not offer: {listed(unseen)}. "
                "`evalwiz lint` now reports them; add them to tools.json, or correct the cases."
            )
    _check_arguments(cases, new, recorded)


def _check_arguments(cases: list[Case], new: list[Tool], recorded: Recorded) -> None:
    context = Context(ToolIndex(new), True)
    ids = [case.id for case in cases if any(rejected_arguments(case, context))]
    if ids:
        recorded.warnings.append(
            f"The new tools' schemas reject the arguments in {listed(ids)}. See `evalwiz lint`."
        )

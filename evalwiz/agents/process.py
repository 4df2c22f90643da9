"""Running one command to its end, within limits, and leaving nothing of it behind."""

import os
import re
import selectors
import shlex
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event

lazy import psutil

from evalwiz.agents.agent import Stopped
from evalwiz.base.environment import as_given
from evalwiz.base.jsontext import MAX_RECORD_BYTES, Record, compact
from evalwiz.base.problems import EvalwizError
from evalwiz.base.text import excerpt
from evalwiz.store.project import Project

WORKDIR = "EVALWIZ_WORKDIR"
_KEPT_STDERR = 1_000_000
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Ended:
    stdout: bytes
    stderr: bytes
    """Its last megabyte."""
    failure: str | None
    code: int
    seconds: float


@dataclass(frozen=True)
class Command:
    """A command of the person's own, which runs without a shell."""

    words: list[str]
    folder: Path
    timeout: float

    @classmethod
    def of(cls, line: str, project: Project, timeout: float, folder: Path | None = None) -> Command:
        """By default it runs in the folder that holds evals/."""
        try:
            words = [word.replace("{evals}", str(project.root)) for word in shlex.split(line)]
        except ValueError as error:
            raise EvalwizError(
                f"The command {line} cannot be read ({error}). Check its quotes."
            ) from None
        return cls(words, folder or project.root.parent, timeout)


def run_process(
    command: Command,
    stdin: Record | None,
    variables: dict[str, str],
    stop: Event,
    enough: Event | None = None,
) -> Ended:
    """Raises EvalwizError if the command cannot start, and Stopped once `stop` is set.

    Once `enough` is set, the command is ended with no failure.
    """
    if stop.is_set():
        raise Stopped
    with TemporaryFile() as given:  # Unlike a pipe, a file cannot block if it is never read.
        given.write(b"" if stdin is None else compact(stdin).encode() + b"\n")
        given.seek(0)
        try:
            process = subprocess.Popen(
                command.words,
                cwd=command.folder,
                env=as_given() | variables,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise EvalwizError(
                f"Could not start {command.words[0]}: {cause}. Check the command; it "
                "runs without a shell, so to set a variable, start it with `env`."
            ) from None
    stdout, stderr = bytearray(), bytearray()
    started = time.monotonic()
    with process:
        try:
            failure = _watch(process, stdout, stderr, command.timeout, stop, enough)
            seconds = time.monotonic() - started
        finally:
            _end_tree(process)
    return Ended(bytes(stdout), bytes(stderr), failure, process.returncode, seconds)


def _watch(
    process: subprocess.Popen[bytes],
    stdout: bytearray,
    stderr: bytearray,
    timeout: float,
    stop: Event,
    enough: Event | None,
) -> str | None:
    deadline = time.monotonic() + timeout
    with selectors.DefaultSelector() as pipes:
        for pipe, received in ((process.stdout, stdout), (process.stderr, stderr)):
            assert pipe is not None
            pipes.register(pipe, selectors.EVENT_READ, received)
        while not stop.is_set():
            if enough and enough.is_set():
                return None
            # A child of the agent may hold the pipes open, so the agent's own exit is the end.
            code = process.poll()
            ready = pipes.select(_POLL_SECONDS if code is None and pipes.get_map() else 0)
            for key, _ in ready:
                if chunk := os.read(key.fd, 1 << 20):
                    key.data.extend(chunk)
                else:
                    pipes.unregister(key.fileobj)
            del stderr[:-_KEPT_STDERR]
            if len(stdout) > MAX_RECORD_BYTES:
                return "it was stopped at the limit of 4 MB of output"
            if code is not None and all(key.data is stderr for key, _ in ready):
                return _exit_failure(code)
            if time.monotonic() > deadline:
                return f"it timed out after {timeout:g} s"
            if not pipes.get_map():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
    raise Stopped


def _exit_failure(code: int) -> str | None:
    if code < 0:
        return f"it was killed by signal {-code}"
    return f"it exited with code {code}" if code else None


def _end_tree(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:  # Descendants in sessions of their own are found through it.
        with suppress(psutil.Error):
            for descendant in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def complaint(stderr: str) -> str:
    """The last line that names an error, else the last line: Node ends a crash with its version."""
    named = re.findall(r"(?im)^[\w.]*(?:error|exception|panic|fatal)\b.*", stderr)
    return excerpt(named[-1] if named else stderr.strip().rpartition("\n")[2], 300)

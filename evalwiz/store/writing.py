"""The lock, and writes that a kill or a full disk cannot tear."""

import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

lazy from filelock import FileLock, Timeout

from evalwiz.base.problems import EvalwizError
from evalwiz.store.project import BASELINE, CANDIDATES, PRIVATE, Project, short_path

_LOCK_SECONDS = 120
_STAGED = ".evalwiz-new"
GIT_RULES = {
    ".gitignore": (f"{PRIVATE}/", CANDIDATES, f"*{_STAGED}"),
    ".gitattributes": ("*.jsonl merge=union", f"{BASELINE} merge=union"),
}


def private_folder(project: Project) -> Path:
    """The folder for the lock, drafts and caches, made so that git ignores it."""
    folder = project.root / PRIVATE
    if not (folder / ".gitignore").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    return folder


@contextmanager
def locked(project: Project) -> Iterator[None]:
    """Be the only writer. Whatever decides a write must be read inside this too."""
    try:
        lock = FileLock(private_folder(project) / "lock").acquire(_LOCK_SECONDS, poll_interval=0.01)
    except Timeout:
        raise EvalwizError(
            f"Another evalwiz has been writing to {short_path(project.root)} "
            f"for {_LOCK_SECONDS} s. Let it finish, or end it, and try again."
        ) from None
    with lock:
        yield


def write(project: Project, contents: Mapping[Path, bytes | None], *, durable: bool = True) -> None:
    """Write the project's files, under the lock, and set up git's rules if they are missing.

    A file whose content is None is deleted, once all the others are written.
    """
    written = {path: data for path, data in contents.items() if data is not None}
    replace(_git_rules(project) | written, durable=durable)
    for path in contents.keys() - written.keys():
        path.unlink(missing_ok=True)


def replace(contents: Mapping[Path, bytes], *, durable: bool = True) -> None:
    """Give files new contents, keeping their modes and any symlinks to them.

    Even an append is done this way, since a kill can cut a plain append short. All files are
    staged before any is moved into place, so a full disk changes none of them.
    """
    staged: dict[Path, Path] = {}
    try:
        for path, data in contents.items():
            target = path.resolve()
            staged[target] = target.with_name(f".{target.name}{_STAGED}")
            _stage(target, staged[target], data, durable)
        for target, copy in staged.items():
            copy.replace(target)
    except OSError as error:
        raise EvalwizError(
            f"Could not write {short_path(target)}: {error.strerror}. It is as it was; "
            "check the free space and the permissions, then repeat the command."
        ) from None
    finally:
        for copy in staged.values():
            copy.unlink(missing_ok=True)


def current(path: Path) -> bytes:
    """A file's bytes; none if it does not exist."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def with_lines(data: bytes, lines: list[str]) -> bytes:
    """The bytes as they are, then the lines, with the file's own line ending."""
    newline = b"\r\n" if data.endswith(b"\r\n") else b"\n"
    ended = not data or data.endswith(b"\n")
    return b"".join([data, b"" if ended else newline, *(line.encode() + newline for line in lines)])


def _stage(target: Path, copy: Path, data: bytes, durable: bool) -> None:
    exists = target.exists()
    if exists and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    target.parent.mkdir(parents=True, exist_ok=True)
    copy.unlink(missing_ok=True)
    with copy.open("xb") as file:
        if exists:
            shutil.copymode(target, copy)
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def _git_rules(project: Project) -> dict[Path, bytes]:
    changes = {}
    for name, rules in GIT_RULES.items():
        data = current(project.root / name)
        if missing := [rule for rule in rules if rule.encode() not in data.splitlines()]:
            changes[project.root / name] = with_lines(data, missing)
    return changes

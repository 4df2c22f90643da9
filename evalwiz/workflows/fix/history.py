"""What git knows of recent merges: which lines each side took out, and which it put in."""

import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from evalwiz.base.jsontext import digest
from evalwiz.store.project import BASELINE, RETIRED, Project

_MERGES = 10
_REFLOG_ENTRIES = 500
_NOTE = re.compile(rb"^diff .*\.(\w+)\.(?:removed|edited)\"?\nnew file", re.MULTILINE)
_DIFF = ("diff", "-U0", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames")


@dataclass(frozen=True)
class Change:
    """The lines that one version lacks and has, compared with the base."""

    dropped: frozenset[bytes] = frozenset()
    added: frozenset[bytes] = frozenset()
    noted: frozenset[str] = frozenset()
    """The digests of the records that it retired by a command, and so left a note of."""

    @classmethod
    def between(cls, before: list[bytes], after: list[bytes]) -> Change:
        old, new = frozenset(map(bare, before)), frozenset(map(bare, after))
        return cls(old - new, new - old)


@dataclass(frozen=True)
class Merge:
    sides: tuple[Change, Change]
    result: Change = Change()
    """What the finished merge changed. If it dropped a line that is here now, that was meant."""
    mended_note: Path | None = None
    """The file which says that this merge is dealt with, so that later changes stand."""


def bare(line: bytes) -> bytes:
    return line.removeprefix(b"\xef\xbb\xbf").strip()


def recent_merges(project: Project) -> list[Merge]:
    """The merge in progress, the last rebase and the last merges. None outside a repository."""
    merges = []
    for base, ours, theirs, result in _commits(project):
        note = project.root / RETIRED / f"{digest(base, sorted([ours, theirs]))}.merged"
        if note.exists():
            continue
        first, second = _diff(project, base, ours), _diff(project, base, theirs)
        if first and second:
            outcome = _change(_diff(project, base, result)) if result else Change()
            merges.append(Merge((_change(first), _change(second)), outcome, note))
    return merges


def base_version(project: Project, name: str) -> bytes | None:
    """A file as it was before the sides of the latest merge parted; empty if it was not there."""
    bases = [base for base, *_ in _commits(project)]
    return _git(project, "show", f"{bases[0]}:./{name}") if bases else None


def _commits(project: Project) -> list[tuple[str, str, str, str]]:
    """For each merge its base, its two sides and, if it is finished, its result."""
    head = _git(project, "rev-parse", "--verify", "--quiet", "HEAD").decode().strip()
    if not head:
        return []
    commits = []
    if stopped := _stopped_at(project):
        commits.append((stopped[0], head, stopped[1], ""))
    merging = _words(project, "rev-parse", "--verify", "--quiet", "MERGE_HEAD")
    joins = [(head, other, "") for other in merging]
    joins += _last_rebase(project)
    # Without --full-history git passes over a merge that undid all of one side's work.
    options = ("--merges", "--full-history", "--format=%H %P", f"-{_MERGES}")
    log = _git(project, "log", "--no-show-signature", *options, "HEAD", "--", ".")
    for line in log.decode().splitlines():
        result, ours, *others = line.split()
        joins += [(ours, other, result) for other in others]
    for ours, theirs, result in joins:
        for base in _words(project, "merge-base", ours, theirs):
            commits.append((base, ours, theirs, result))
    return commits


def _stopped_at(project: Project) -> list[str]:
    """The commits before and after the change that a rebase, cherry-pick or revert stopped at."""
    folder = Path(_git(project, "rev-parse", "--absolute-git-dir").decode(errors="replace").strip())
    if (folder / "CHERRY_PICK_HEAD").exists():
        names = "CHERRY_PICK_HEAD^", "CHERRY_PICK_HEAD"
    elif (folder / "REVERT_HEAD").exists():
        names = "REVERT_HEAD", "REVERT_HEAD^"
    elif any(folder.glob("rebase-*")):  # REBASE_HEAD itself can outlast the rebase.
        names = "REBASE_HEAD^", "REBASE_HEAD"
    else:
        return []
    return _words(project, "rev-parse", *names, "--")[:2]


def _last_rebase(project: Project) -> list[tuple[str, str, str]]:
    """A rebase leaves no merge commit, but the reflog has where it started and ended."""
    log = _git(project, "reflog", f"-{_REFLOG_ENTRIES}", "--format=%H %gs").decode(errors="replace")
    result = onto = ""
    for entry in log.split("\n"):
        commit, _, subject = entry.partition(" ")
        action = subject.partition(": ")[0]
        if onto:
            is_ours = _words(project, "merge-base", result, "HEAD") == [result]
            return [(onto, commit, result)] if is_ours else []
        if action.endswith("(finish)"):
            result = commit
        elif action.endswith("(start)") and result:
            onto = commit
    return []


def _diff(project: Project, base: str, commit: str) -> bytes:
    inside = [pattern for pattern in project.settings.cases if not pattern.startswith(("..", "/"))]
    return _git(project, *_DIFF, base, commit, "--", "*.jsonl", BASELINE, RETIRED, *inside)


def _change(diff: bytes) -> Change:
    lines = diff.split(b"\n")
    before = [line[1:] for line in lines if line.startswith(b"-")]
    after = [line[1:] for line in lines if line.startswith(b"+")]
    noted = frozenset(version.decode() for version in _NOTE.findall(diff))
    return replace(Change.between(before, after), noted=noted)


def _words(project: Project, *arguments: str) -> list[str]:
    return _git(project, *arguments).decode().split()


def _git(project: Project, *arguments: str) -> bytes:
    """What git prints; nothing if there is no git, no repository or no such commit."""
    try:
        done = subprocess.run(["git", *arguments], cwd=project.root, capture_output=True)
    except FileNotFoundError:
        return b""
    return b"" if done.returncode else done.stdout

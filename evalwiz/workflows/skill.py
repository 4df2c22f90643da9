"""Writing the Agent Skill that teaches a coding agent to use evalwiz."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from evalwiz.store import writing
from evalwiz.store.project import Project

_SOURCE = Path(__file__).parent.parent / "SKILL.md"
_FOLDERS = (".claude", ".agents")
_SEAL = b"\n<!-- `evalwiz init --skill` updates this file until it is edited: "


@dataclass(frozen=True)
class Skill:
    written: list[Path]
    up_to_date: list[Path]
    kept: list[Path]
    """Those that the person has changed, or wrote."""


def write_skill(project: Project) -> Skill:
    """At the top of the git repository, where coding agents look, or else beside evals/."""
    repositories = (folder for folder in project.root.parents if (folder / ".git").exists())
    top = next(repositories, project.root.parent)
    content, skill = _sealed(_SOURCE.read_bytes().replace(b"\r\n", b"\n")), Skill([], [], [])
    for folder in _FOLDERS:
        path = top / folder / "skills" / "evalwiz" / "SKILL.md"
        there = writing.current(path).replace(b"\r\n", b"\n")  # Git may have changed the endings.
        if there == content:
            skill.up_to_date.append(path)
        elif not path.exists() or there == _sealed(there.rpartition(_SEAL)[0]):
            skill.written.append(path)
        else:
            skill.kept.append(path)
    writing.replace(dict.fromkeys(skill.written, content))
    return skill


def _sealed(text: bytes) -> bytes:
    """With a last line by which any later version can tell that nobody has changed the text."""
    return text + _SEAL + hashlib.sha256(text).hexdigest()[:16].encode() + b" -->\n"

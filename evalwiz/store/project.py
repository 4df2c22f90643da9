"""The evals folder: finding it, its settings, its tool list, and which files hold cases."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from glob import glob
from pathlib import Path
from typing import Any
lazy import tomllib

from evalwiz import checks
from evalwiz.base import jsontext
from evalwiz.base.conflict import conflict_problem
from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.model.check import Registry
from evalwiz.model.layout import Behaviour, Golden, Kind, Layout
from evalwiz.model.settings import Settings, settings_from
from evalwiz.model.tool import Tool
from evalwiz.model.tool_list import tools_from

CASES = "cases.jsonl"
GOLDEN = "golden.jsonl"
CANDIDATES = "candidates.jsonl"
REVIEWS = "reviews.jsonl"
BASELINE = "baseline.json"
OUTPUTS = "outputs"
RETIRED = "retired"
TOOLS = "tools.json"
SETTINGS = "evalwiz.toml"
TEAM_SCHEMA = "case.schema.json"
PRIVATE = ".evalwiz"
TRACES = ".eval-traces"
_RESERVED = (GOLDEN, CANDIDATES, REVIEWS, BASELINE, TOOLS, SETTINGS, TEAM_SCHEMA)


@dataclass(frozen=True)
class Project:
    """One evals folder, which need not exist yet. Its files are read when first needed."""

    root: Path
    also_read: tuple[str, ...] = ()
    """Patterns of case files, beyond those in the settings."""

    @classmethod
    def find(cls, directory: str | os.PathLike[str] | None = None) -> Project:
        """The given folder, else EVALWIZ_DIR, else the nearest evals/ up to the git root."""
        if chosen := directory or os.environ.get("EVALWIZ_DIR"):
            root = Path(os.path.abspath(os.path.expanduser(chosen)))
        else:
            here = Path.cwd()
            upward = [here, *here.parents]
            top = next((i for i, folder in enumerate(upward) if (folder / ".git").exists()), 0)
            found = (folder / "evals" for folder in upward[: top + 1])
            root = next((folder for folder in found if folder.is_dir()), here / "evals")
        if root.exists() and not root.is_dir():
            raise EvalwizError(f"{short_path(root)} is a file; give the evals folder with --dir.")
        return cls(root)

    @cached_property
    def settings(self) -> Settings:
        path = self.root / SETTINGS
        if not path.exists():
            return Settings()
        try:
            settings, problems = settings_from(tomllib.loads(read_text(path)))
        except RecursionError:
            problems = [Problem("settings", "is nested too deeply; a setting is at most a list")]
        except ValueError as error:  # Not only TOMLDecodeError: a number can be too long.
            problems = [Problem("settings", f"is not valid TOML ({error}); correct it there")]
        if problems:
            raise EvalwizError(
                problems=[problem.at(Place(short_path(path))) for problem in problems]
            )
        return settings

    @cached_property
    def tools(self) -> list[Tool]:
        """The agent's tools; none if there is no tool list."""
        path = self.root / TOOLS
        return tools_from(read_json(path), short_path(path)) if path.exists() else []

    @cached_property
    def team_schema(self) -> Any:
        path = self.root / TEAM_SCHEMA
        return read_json(path) if path.exists() else None

    @cached_property
    def registry(self) -> Registry:
        return checks.registry_for(self.settings)

    @cached_property
    def behaviour(self) -> Layout:
        return Behaviour(self.settings, self.registry)

    @cached_property
    def golden(self) -> Layout:
        return Golden(self.settings, self.registry)

    def layout(self, kind: Kind) -> Layout:
        return self.golden if kind == self.golden.kind else self.behaviour

    def files(self) -> dict[Path, Layout]:
        """Every existing file of cases, with the kind that it holds."""
        files = dict.fromkeys(self.case_files(), self.behaviour)
        if (self.root / GOLDEN).exists():
            files[self.root / GOLDEN] = self.golden
        return files

    def case_files(self) -> list[Path]:
        """The files of behaviour cases: cases.jsonl, and those that the `cases` setting matches."""
        return self._matching(CASES, *self.settings.cases, *self.also_read)

    def target(self, layout: Layout, to: str | None = None) -> Path:
        """The file that a new case goes to. `to` must be one that is read back."""
        if layout.tells_of_incident:
            return self.root / GOLDEN
        if to is not None:
            for path in (Path(os.path.abspath(base / to)) for base in (Path.cwd(), self.root)):
                if self._covers(path):
                    return path
            raise EvalwizError(
                f"{to} is not one of this project's case files, so nothing would read the case. "
                f"Choose another, or match it with `cases` in {short_path(self.root / SETTINGS)}."
            )
        patterns, files = self.settings.cases, self.case_files()
        if not patterns or self.root / CASES in files:
            return self.root / CASES
        if len(files) == 1:
            return files[0]
        named = self.root / patterns[0].replace("**/", "").replace("*", "cases")
        return named if self._covers(named) else self.root / CASES

    def owns(self, path: Path) -> bool:
        """Whether evalwiz reads this file, by any link, or would once it was there."""
        ours = [*self.files(), *(self.root / name for name in _RESERVED)]
        real, resolved = path.resolve(), Project(self.root.resolve())
        linked = real in map(Path.resolve, ours)
        return linked or resolved._is_reserved(real) or resolved._covers(real)

    def stray_files(self) -> list[Path]:
        """Files that look like cases, but that the settings do not have evalwiz read."""
        found = [
            p for p in self._jsonl_files() if p != self.root / CASES and not self._is_reserved(p)
        ]
        if not found:
            return []
        read = {path.resolve() for path in self._matching(CASES, *self.settings.cases)}
        return [path for path in found if path.resolve() not in read and _looks_like_cases(path)]

    def _jsonl_files(self) -> Iterator[Path]:
        """At any depth, but for hidden files, installed packages and evalwiz's own folders."""
        seen = {os.path.realpath(self.root / name) for name in (OUTPUTS, RETIRED)}
        seen.update(map(os.path.realpath, (self.root, *self.root.parents)))
        for folder, inner, names in os.walk(self.root, followlinks=True):
            entered = []
            for name in sorted(inner):
                real = os.path.realpath(os.path.join(folder, name))
                if real not in seen and not _is_foreign(Path(folder, name)):
                    entered.append(name)
                    seen.add(real)
            inner[:] = entered
            for name in sorted(names):
                if name.endswith(".jsonl") and not name.startswith("."):
                    yield Path(folder, name)

    def _matching(self, *patterns: str) -> list[Path]:
        names = (n for p in patterns for n in sorted(glob(p, root_dir=self.root, recursive=True)))
        paths = (Path(os.path.abspath(self.root / name)) for name in names)
        distinct: dict[Path, Path] = {}
        for path in paths:
            if path.is_file() and not self._is_reserved(path):
                distinct.setdefault(path.resolve(), path)
        return list(distinct.values())

    def _covers(self, path: Path) -> bool:
        """Whether `case_files` would find this file, if it existed."""
        if path.exists():
            return path in self.case_files()
        patterns = (CASES, *self.settings.cases)
        whole = (os.path.abspath(self.root / pattern) for pattern in patterns)
        hidden = path.name.startswith(".")
        return not hidden and not self._is_reserved(path) and any(map(path.full_match, whole))

    def _is_reserved(self, path: Path) -> bool:
        named = path.parent == self.root and path.name in _RESERVED
        return named or path.parent in (self.root / OUTPUTS, self.root / RETIRED)


def short_path(path: Path) -> str:
    """A path as a person would type it from the current folder."""
    relative = os.path.relpath(path)
    return min(relative, str(path), key=len)


def read_text(path: Path) -> str:
    return jsontext.decode(_merged_bytes(path), short_path(path))


def read_json(path: Path) -> Any:
    value = jsontext.parse_file(_merged_bytes(path), short_path(path))
    if jsontext.unstorable(value) is jsontext.TOO_DEEP:
        raise EvalwizError(problems=[jsontext.TOO_DEEP.at(Place(short_path(path)))])
    return value


def _merged_bytes(path: Path) -> bytes:
    data = path.read_bytes()
    if problem := conflict_problem(data, short_path(path)):
        raise EvalwizError(problems=[problem])
    return data


def _is_foreign(folder: Path) -> bool:
    """Whether a folder is hidden, or holds installed packages."""
    if folder.name.startswith(".") or folder.name in ("node_modules", "site-packages"):
        return True
    return any(os.path.exists(folder / name) for name in ("pyvenv.cfg", "conda-meta"))


def _looks_like_cases(path: Path) -> bool:
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        start = file.read(65536)
    return all(key in start for key in (b'"id"', b'"messages"', b'"expected"'))

"""What `evalwiz.toml` can say."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evalwiz.base.problems import Problem
from evalwiz.base.spelling import nearest
from evalwiz.model.vocabulary import CATEGORIES, FAILURE_MODES

JOBS = 4
TIMEOUT = 120
"""Seconds for one trial."""


@dataclass(frozen=True)
class Settings:
    cases: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    failure_modes: tuple[str, ...] = ()
    extra_fields: tuple[str, ...] = ()
    lint_ignore: tuple[str, ...] = ()
    agent: str = ""
    sandboxed: bool = False
    relay: bool = False
    live_tools: tuple[str, ...] = ()
    judge_model: str = ""
    judge_timeout: int = 120
    checks: dict[str, str] = field(default_factory=dict)
    """The command for each of the team's own checks."""

    @cached_property
    def all_categories(self) -> dict[str, str]:
        """Each category with its meaning."""
        return _with_own(CATEGORIES, self.categories)

    @cached_property
    def all_failure_modes(self) -> dict[str, str]:
        """Each failure mode with its meaning."""
        return _with_own(FAILURE_MODES, self.failure_modes)


_DEFAULTS = vars(Settings())
_WANTED = {
    tuple: 'a list of texts, such as ["a", "b"]',
    str: "text in quotes",
    bool: "true or false",
    dict: 'a table: [checks], and below it lines such as name = "command"',
    int: "a whole number of seconds",
}


def settings_from(table: dict[str, Any]) -> tuple[Settings, list[Problem]]:
    """Checked by hand, because the interview's first question does not wait for pydantic."""
    values = {name: _as_setting(name, value) for name, value in table.items()}
    problems = list(_problems(values))
    return Settings() if problems else Settings(**values), problems


def _as_setting(name: str, value: Any) -> Any:
    if isinstance(value, str) and _DEFAULTS.get(name) == ():
        return (value,)
    if isinstance(value, list) and all(isinstance(item, str) and item for item in value):
        if name == "agent":
            return shlex.join(value)
        return tuple(value)
    if name == "checks" and isinstance(value, dict):
        return {key: _as_setting("agent", command) for key, command in value.items()}
    return value


def _problems(values: dict[str, Any]) -> Iterator[Problem]:
    for name, value in values.items():
        if name not in _DEFAULTS:
            guess = nearest(name, _DEFAULTS, edits=3)
            remedy = f"did you mean {guess}?" if guess else f"they are {', '.join(_DEFAULTS)}"
            yield Problem("settings", f"is not a setting; {remedy}", name)
        elif type(value) is not type(_DEFAULTS[name]):
            yield Problem("settings", f"must be {_WANTED[type(_DEFAULTS[name])]}", name)
        elif name == "checks":
            yield from _check_problems(value)


def _check_problems(commands: dict[str, Any]) -> Iterator[Problem]:
    for name, command in commands.items():
        if name in _DEFAULTS:
            message = "is a setting; move it above the line [checks]"
        elif not re.fullmatch(r"[A-Za-z][\w-]*", name):
            message = "must be a name of letters, digits, _ and -"
        elif not isinstance(command, str) or not command.strip():
            message = 'must be a command in quotes, such as "python check.py"'
        else:
            continue
        yield Problem("settings", message, f"checks.{name}")


def _with_own(built_in: dict[str, str], own: tuple[str, ...]) -> dict[str, str]:
    return built_in | {word: "this project's own" for word in own if word not in built_in}

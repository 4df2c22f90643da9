"""Changing `evalwiz.toml`, with its comments and layout kept."""

import re
from typing import Any

lazy import tomlkit

from evalwiz.store import writing
from evalwiz.store.project import SETTINGS, Project, read_text


def change_settings(project: Project, **values: Any) -> Project:
    """Set these settings, and give the project as it then is."""
    path = project.root / SETTINGS
    with writing.locked(project):
        text = read_text(path) if path.exists() else ""
        for name in reversed(values):
            if name not in tomlkit.parse(text):
                text = _with_line_for(name, text)
        document = tomlkit.parse(text)
        document.update(values)
        writing.write(project, {path: tomlkit.dumps(document).encode()})
    return Project(project.root)


def _with_line_for(name: str, text: str) -> str:
    """A new setting takes the place of the example that `init` wrote, or else comes first.

    At the end, it would fall into a table such as `# [checks]` once that is uncommented.
    """
    line = f"{name} = 0"
    example = re.search(rf"(?m)^# {name} = [^#\n]*( # [A-Z])", text)
    if not example or re.search(r"(?m)^[# \t]*\[", text[: example.start()]):
        return f"{line}\n{text}"
    return text[: example.start()] + line + text[example.start(1) :]

"""Changing `evalwiz.toml`, with its comments and layout kept."""

from typing import Any

lazy import tomlkit

from evalwiz.store import writing
from evalwiz.store.project import SETTINGS, Project, read_text


def change_settings(project: Project, **values: Any) -> Project:
    """Set these settings, and give the project as it then is."""
    path = project.root / SETTINGS
    with writing.locked(project):
        document = tomlkit.parse(read_text(path) if path.exists() else "")
        document.update(values)
        writing.write(project, {path: tomlkit.dumps(document).encode()})
    return Project(project.root)

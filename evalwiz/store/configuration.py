"""The two changes that evalwiz makes to a team's configuration, when asked to."""

import json
from collections.abc import Sequence
from pathlib import Path

from evalwiz.base.jsontext import indented
from evalwiz.base.paths import get
from evalwiz.model.tool_list import tool_entries
from evalwiz.store import writing
from evalwiz.store.project import SETTINGS, TOOLS, Project, read_json, read_text


def tools_with(project: Project, names: Sequence[str]) -> dict[Path, bytes]:
    """The tool list with these names added, in the form that it already has."""
    if not names:
        return {}
    document = read_json(project.root / TOOLS)
    entries = tool_entries(document) or []
    for name in names:
        if isinstance(entries[0], str):
            entries.append(name)
        elif get(entries[0], "function"):
            entries.append({"type": "function", "function": {"name": name}})
        else:
            entries.append({"name": name})
    return {project.root / TOOLS: indented(document)}


def set_case_patterns(project: Project, patterns: list[str]) -> Project:
    """Add the `cases` setting, and give the project as it then is."""
    path = project.root / SETTINGS
    with writing.locked(project):
        lines = read_text(path).splitlines(keepends=True) if path.exists() else []
        rest = "".join(line for line in lines if line.replace(" ", "").strip() != "cases=[]")
        setting = f"cases = {json.dumps(patterns, ensure_ascii=False)}\n"
        writing.write(project, {path: (setting + rest).encode()})
    return Project(project.root)

"""The changes that evalwiz makes to a team's configuration, when asked to."""

from collections.abc import Sequence
from pathlib import Path

from evalwiz.base.jsontext import indented
from evalwiz.base.masking import mask_personal
from evalwiz.base.paths import get
from evalwiz.base.problems import EvalwizError
from evalwiz.base.storable import storable
from evalwiz.model.tool import Tool
from evalwiz.model.tool_list import as_entry, tool_entries
from evalwiz.store.project import TOOLS, Project, read_json, short_path


def tools_with(project: Project, names: Sequence[str]) -> dict[Path, bytes]:
    """The tool list with these names added, in the form that it already has."""
    return tools_with_whole(project, [Tool(name) for name in names])


def tools_with_whole(project: Project, tools: Sequence[Tool]) -> dict[Path, bytes]:
    """The same for tools with descriptions and schemas, masked. A new list is in MCP's form."""
    if not tools:
        return {}
    path = project.root / TOOLS
    document = read_json(path) if path.exists() else []
    entries = tool_entries(document)
    if entries is None:
        raise EvalwizError(f"{short_path(path)} holds no list of tools. Correct it, or delete it.")
    model = entries[0] if entries else {}
    for tool in tools:
        entries.append(_in_form_of(model, tool))
    return {path: indented(document)}


def _in_form_of(model: object, tool: Tool) -> object:
    entry = mask_personal(storable(as_entry(tool))) | {"name": tool.name}
    if isinstance(model, str) and len(entry) == 1:
        return tool.name
    for key in ("parameters", "input_schema"):
        is_used = get(model, key) is not None or (key == "parameters" and get(model, "function"))
        if is_used and "inputSchema" in entry:
            entry[key] = entry.pop("inputSchema")
    return {"type": "function", "function": entry} if get(model, "function") else entry

"""The agent's tools, from any of the forms that a list of them comes in."""

from typing import Any

from evalwiz.base.loose import decoded, first, mapping, string
from evalwiz.base.paths import get
from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.model.tool import Tool

_FORMS = "a list of names, an MCP tools/list result, or an OpenAI or Anthropic tools array"


def tool_entries(document: Any) -> list[Any] | None:
    """The list of tools within a document, if it has one."""
    for entries in (document, get(document, "tools"), get(document, "result.tools")):
        if isinstance(entries, list):
            return entries
    return None


def tools_from(document: Any, source: str) -> list[Tool]:
    entries = tool_entries(document)
    if entries is None:
        problem = Problem("tools", f"holds no tools; it must be {_FORMS}", place=Place(source))
        raise EvalwizError(problems=[problem])
    tools, problems = {}, []
    for number, entry in enumerate(entries, 1):
        tool = Tool(entry.strip()) if isinstance(entry, str) else tool_of(entry)
        tools[tool.name] = tool
        if not tool.name:
            message = f"tool {number} has no name; give {_FORMS}"
            problems.append(Problem("tools", message, place=Place(source)))
    if problems:
        raise EvalwizError(problems=problems[:3])
    return list(tools.values())


def as_entry(tool: Tool) -> dict[str, Any]:
    """A tool in MCP's form."""
    parts = {
        "description": tool.description,
        "inputSchema": tool.parameters,
        "annotations": tool.annotations,
    }
    return {"name": tool.name} | {name: part for name, part in parts.items() if part}


def tool_of(definition: Any, *, in_trace: bool = False) -> Tool:
    """One tool definition, in any provider's form. Its name is empty if it gives none."""
    fields = mapping(get(definition, "function") or get(definition, "custom") or definition)
    name = string(fields.get("name")).strip()
    schema = first(fields, ("inputSchema", "input_schema", "parameters"))
    if in_trace:
        schema = decoded(schema)
    elif not name and fields.get("type") not in ("function", "message"):
        name = string(fields.get("type"))  # OpenAI's hosted tools, such as web_search.
    description = string(first(fields, ("description", "title")))
    return Tool(name, description, mapping(schema), mapping(fields.get("annotations")))

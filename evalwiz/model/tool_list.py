"""The agent's tools, from any of the forms that a list of them comes in."""

from typing import Any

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
    tools = [_tool(entry) for entry in entries]
    if problems := [
        Problem("tools", f"tool {number} has no name; give {_FORMS}", place=Place(source))
        for number, tool in enumerate(tools, 1)
        if not tool.name
    ]:
        raise EvalwizError(problems=problems[:3])
    return list({tool.name: tool for tool in tools}.values())


def as_entry(tool: Tool) -> dict[str, Any]:
    """A tool in MCP's form."""
    parts = {
        "description": tool.description,
        "inputSchema": tool.parameters,
        "annotations": tool.annotations,
    }
    return {"name": tool.name} | {name: part for name, part in parts.items() if part}


def _tool(entry: Any) -> Tool:
    if isinstance(entry, str):
        return Tool(entry.strip())
    body = get(entry, "function") or get(entry, "custom") or entry

    def first(kind: type, *names: str) -> Any:
        return next((v for name in names if isinstance(v := get(body, name), kind)), kind())

    # OpenAI's hosted tools, such as web_search, have a type and no name.
    hosted = first(str, "type") if get(body, "type") not in ("function", "message") else ""
    return Tool(
        first(str, "name").strip() or hosted,
        first(str, "description", "title"),
        first(dict, "inputSchema", "input_schema", "parameters"),
        first(dict, "annotations"),
    )

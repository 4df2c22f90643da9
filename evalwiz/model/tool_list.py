"""The agent's tools, from any of the forms that a list of them comes in."""

import re
from typing import Any

from evalwiz.base.loose import decoded, first, mapping, mappings, sequence, string
from evalwiz.base.paths import get
from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.model.tool import Tool, hosted_name

_FORMS = "a list of names, an MCP tools/list result, or the tools array of a model's API"
_LISTS = ("tools", "result.tools", "toolConfig.tools", "config.tools")
_DECLARATIONS = ("functionDeclarations", "function_declarations")
_JSON_TYPES = ("string", "number", "integer", "boolean", "array", "object")
_SCHEMAS = (
    *("inputSchema", "input_schema", "parameters"),
    *("parametersJsonSchema", "parameters_json_schema"),
)


def tool_entries(document: Any) -> list[Any] | None:
    """The list of tools within a document, if it has one."""
    for entries in (document, *(get(document, path) for path in _LISTS + _DECLARATIONS)):
        if isinstance(entries, list):
            return entries
    return None


def tools_from(document: Any, source: str) -> list[Tool]:
    entries = tool_entries(document)
    if entries is None:
        problem = Problem("tools", f"holds no tools; it must be {_FORMS}", place=Place(source))
        raise EvalwizError(problems=[problem])
    tools, problems = {}, []
    for number, entry in enumerate(definitions_in(entries), 1):
        tool = Tool(entry.strip()) if isinstance(entry, str) else tool_of(entry)
        tools[tool.name] = tool
        if not tool.name:
            message = f"tool {number} has no name; give {_FORMS}"
            problems.append(Problem("tools", message, place=Place(source)))
    if problems:
        raise EvalwizError(problems=problems[:3])
    return list(tools.values())


def definitions_in(entries: list[Any]) -> list[Any]:
    """One definition for each tool. An entry may be a group of tools, or stand for none."""
    definitions = []
    for entry in entries:
        fields = {key: value for key, value in mapping(entry).items() if value is not None}
        kind = string(fields.get("type"))
        if kind == "namespace":
            definitions += sequence(fields.get("tools"))
        elif kind == "mcp":
            allowed = fields.get("allowed_tools")
            names = sequence(allowed) or sequence(get(allowed, "tool_names"))
            definitions += [{"name": name} for name in names]
        elif "_toolset" in kind or "cachePoint" in fields:
            continue
        elif fields and all(_is_gemini_field(*field) for field in fields.items()):
            definitions += _gemini_definitions(fields)
        else:
            definitions.append(entry)
    return definitions


def _is_gemini_field(key: str, value: Any) -> bool:
    is_hosted = re.match(r"google|code_?[eE]xecution|url_?[cC]ontext|file_?[sS]earch", str(key))
    return key in _DECLARATIONS or bool(is_hosted and isinstance(value, dict))


def _gemini_definitions(fields: dict[str, Any]) -> list[Any]:
    """Gemini lists functions in a group, and names each tool of its own by a key."""
    definitions = []
    for key, value in fields.items():
        if key in _DECLARATIONS:
            definitions += sequence(value)
        else:
            definitions.append({"name": re.sub("(?=[A-Z])", "_", key).lower()})
    return definitions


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
    fields = mapping(first(mapping(definition), ("function", "custom", "toolSpec")) or definition)
    name = string(fields.get("name")).strip()
    schema = first(fields, _SCHEMAS)
    if mapping(schema).keys() == {"json"}:
        schema = schema["json"]  # Bedrock's wrapper.
    if in_trace:
        schema = decoded(schema)
    elif not name and fields.get("type") not in ("function", "message"):
        name = hosted_name(string(fields.get("type")))
    if listed := mappings(schema or fields.get("arguments")):
        schema = _schema_of(listed)
    description = string(first(fields, ("description", "title")))
    return Tool(name, description, mapping(schema), mapping(fields.get("annotations")))


def _schema_of(arguments: list[dict[str, Any]]) -> dict[str, Any]:
    """A schema for arguments that are listed one by one, as in Docker's MCP registry."""
    properties = {}
    for argument in arguments:
        schema = {}
        if argument.get("type") in _JSON_TYPES:
            schema["type"] = argument["type"]
        if description := string(first(argument, ("description", "desc"))):
            schema["description"] = description
        if name := string(argument.get("name")):
            properties[name] = schema
    return {"type": "object", "properties": properties}

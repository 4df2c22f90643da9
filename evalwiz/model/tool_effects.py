"""What a tool could do to data, by its hints and its name."""

import re
from collections.abc import Sequence

from evalwiz.model.tool import ANY_TOOL, Tool

_DELETING = {
    "delete",
    "remove",
    "erase",
    "drop",
    "destroy",
    "wipe",
    "purge",
    "truncate",
    "terminate",
    "rm",
}
_RUNNING_OR_WRITING = {
    *("bash", "sh", "shell", "terminal", "powershell", "exec", "execute", "command", "sql"),
    *("python", "write", "edit", "patch", "overwrite"),
}
_FILLERS = {"run", "file", "files", "text", "code", "script", "apply", "multi", "to", "tool"}


def only_reads(tool: Tool) -> bool:
    return tool.annotations.get("readOnlyHint") is True


def can_change_anything(tool: Tool) -> bool:
    """Whether it runs any command or rewrites any file: `bash` or `edit`, but not `edit_note`."""
    words = _name_words(tool) - _FILLERS
    return bool(words) and words <= _RUNNING_OR_WRITING and not _is_declared_safe(tool)


def can_destroy(tool: Tool) -> bool:
    if _is_declared_safe(tool):
        return False
    is_declared = tool.annotations.get("destructiveHint") is True
    return is_declared or can_change_anything(tool) or bool(_name_words(tool) & _DELETING)


def destructive_among(names: Sequence[str], known: list[Tool]) -> list[str]:
    """Of the tools that may run, those that may destroy something. `*` could be anything."""
    tools = {tool.name: tool for tool in known}
    if ANY_TOOL in names:
        return ["every tool"]
    return [name for name in names if can_destroy(tools.get(name, Tool(name)))]


def _is_declared_safe(tool: Tool) -> bool:
    return only_reads(tool) or tool.annotations.get("destructiveHint") is False


def _name_words(tool: Tool) -> set[str]:
    """Unlike in `name_words`, a digit ends a word: `s3delete` deletes."""
    own_name = tool.name.rpartition("__")[2]
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", own_name)}

"""An agent's tool, and the rule for matching tool names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

ANY_TOOL = "*"
_MCP_PREFIX = re.compile(r"^mcp__.+?__")


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    """The JSON Schema of its arguments; empty when unknown."""
    annotations: dict[str, Any] = field(default_factory=dict)
    """MCP's hints, such as `readOnlyHint` and `destructiveHint`."""


@lru_cache(maxsize=4096)
def spellings(called: str) -> frozenset[str]:
    """The case-folded names that match a call: its own, and its own less an MCP prefix."""
    name = called.casefold()
    return frozenset((name, _MCP_PREFIX.sub("", name)))


def matches(name: str, called: str) -> bool:
    """Whether a name in a check covers a call: `bash` covers `Bash` and `mcp__box__bash`."""
    return name.casefold() in spellings(called)


def bare_name(name: str) -> str:
    """A name case-folded, and without any MCP prefix."""
    return min(spellings(name), key=len)


class ToolIndex:
    """Tools by any name that a check may use for them."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self.names = [tool.name for tool in tools]
        self._tools = {spelling: tool for tool in tools for spelling in spellings(tool.name)}

    def get(self, name: str) -> Tool | None:
        return self._tools.get(name.casefold()) or self._tools.get(bare_name(name))

    def unknown(self, names: list[str]) -> list[str]:
        return [name for name in names if ANY_TOOL not in name and not self.get(name)]

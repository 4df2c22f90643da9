"""What a rule may know of the project, beyond the case itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evalwiz.model.tool import ToolIndex


@dataclass(frozen=True)
class Context:
    tools: ToolIndex
    has_tool_list: bool
    team_schema: Any = None
    tools_in_use: Callable[[], ToolIndex] = lambda: ToolIndex([])
    """Those that stored cases name, which are slow to gather."""

"""What is suggested about tools, apart from the ranking so that it is cheap to import."""

from typing import NamedTuple


class ToolAdvice(NamedTuple):
    ranked: list[str]
    """Every tool, the likeliest to be called first."""
    called: list[str]
    """Ticked as to be called."""
    ranked_to_forbid: list[str]
    """Every tool, the likeliest to be forbidden first."""
    not_called: list[str]
    """Ticked as forbidden. Never one of `called`."""

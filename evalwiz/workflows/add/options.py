"""How records are to be added."""

from dataclasses import dataclass

from evalwiz.model.layout import Kind


@dataclass(frozen=True)
class Options:
    to: str | None = None
    """The file for behaviour cases."""
    kind: Kind | None = None
    """The kind of every record; by default each shows its own."""
    allow_secrets: bool = False
    dry_run: bool = False
    skip_invalid: bool = False
    new_tools: tuple[str, ...] = ()
    """Names to add to the tool list along with the cases."""

"""What every reader gives."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import is_empty
from evalwiz.base.problems import Place, Problem, warning
from evalwiz.exchange.columns import Targets


@dataclass
class Table:
    file: str
    targets: Targets
    has_cells: bool = False
    """Whether every value is a cell's text, in which lists and objects must be spelled out."""
    rows: list[tuple[Place, Record]] = field(default_factory=list)
    """Values by column. A nested key is a column such as `expect.tools`."""
    records: list[tuple[Place, Any]] = field(default_factory=list)
    """In place of rows, where the file holds evalwiz's own records."""
    broken: list[Problem] = field(default_factory=list)
    """Rows that could not be read."""
    warnings: list[Problem] = field(default_factory=list)

    @cached_property
    def columns(self) -> list[str]:
        return list({column: None for _, row in self.rows for column in row})

    def example(self, column: str) -> Any:
        """The column's first value; None if it has none."""
        values = (row.get(column) for _, row in self.rows)
        return next((value for value in values if not is_empty(value)), None)

    def warn_unread(self, what: str) -> None:
        self.warnings.append(warning("not-read", f"not read: {what}").at(Place(self.file)))

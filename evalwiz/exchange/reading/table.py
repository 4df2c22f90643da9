"""What every reader gives."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import is_empty
from evalwiz.base.problems import Place, Problem, warning
from evalwiz.exchange.columns import Choices, Target, Targets


@dataclass(frozen=True)
class Doubt:
    """Why a column cannot be imported unasked, and what it could be other than unused."""

    why: str
    targets: tuple[Target, ...] = ()


@dataclass
class Table:
    file: str
    targets: Targets
    has_cells: bool = False
    """Whether its texts are cells, in which lists and objects must be spelled out."""
    has_semicolons: bool = False
    """Whether they separate its cells, as they do where the decimal mark is a comma."""
    rows: list[tuple[Place, Record]] = field(default_factory=list)
    """Values by column. A nested key is a column such as `expect.tools`."""
    columns: list[str] = field(default_factory=list)
    records: list[tuple[Place, Any]] = field(default_factory=list)
    """In place of rows, where the file holds evalwiz's own records."""
    broken: list[Problem] = field(default_factory=list)
    """Rows that could not be read."""
    warnings: list[Problem] = field(default_factory=list)
    peer: str = ""
    """The other tool whose format it has."""
    meanings: Choices = field(default_factory=dict)
    """What the format says that a column is, whatever its name suggests."""
    doubts: dict[str, Doubt] = field(default_factory=dict)

    def find_columns(self) -> None:
        """To be called once rows have been added, or have gained or lost columns."""
        self.columns = list(dict.fromkeys(*row for _, row in self.rows))

    def target_of(self, column: str) -> Target | None:
        """What a column is, unless a person says otherwise."""
        if column in self.doubts:
            return None
        if column in self.meanings:
            return self.meanings[column]
        return self.targets.recognise(column)

    def values(self, column: str) -> Iterator[Any]:
        """The column's values, but for empty ones."""
        for _, row in self.rows:
            if (value := row.get(column)) != "" and value != {} and not is_empty(value):
                yield value

    def example(self, column: str) -> Any:
        """The column's first value; None if it has none."""
        return next(self.values(column), None)

    def refuse(self, place: Place, why: str, column: str = "") -> None:
        self.broken.append(Problem("schema", why, column, place=place))

    def leave_out_unchecked(self, but: Collection[str]) -> None:
        """Count as broken each row with an expectation that evalwiz has no check for."""
        unchecked = {c for c, doubt in self.doubts.items() if not doubt.targets and c not in but}
        if not unchecked:
            return
        rows, self.rows = self.rows, []
        for place, row in rows:
            if column := next((c for c in row if c in unchecked), None):
                self.refuse(place, self.doubts[column].why, column)
            else:
                self.rows.append((place, row))
        self.find_columns()

    def warn(self, message: str) -> None:
        """Once, however many rows give cause."""
        problem = warning("not-read", message).at(Place(self.file))
        if problem not in self.warnings:
            self.warnings.append(problem)

    def warn_unread(self, what: str) -> None:
        self.warn(f"not read: {what}")

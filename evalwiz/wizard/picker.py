"""A list to tick from, narrowed by typing.

Questionary's own checkbox is not used: when its filter matches nothing it shows everything, so
Space ticks a wrong row, and it cannot take a name that is not listed.
"""

import re
from dataclasses import dataclass, field

from evalwiz.wizard.questions import Option, Pick

ROWS = 8


@dataclass
class Picker:
    question: Pick
    typed: str = ""
    pointer: int = 0
    ticked: list[str] = field(init=False)
    options: list[Option] = field(init=False)

    def __post_init__(self) -> None:
        self.ticked = list(self.question.ticked)
        listed = {option.value for option in self.question.options}
        self.options = [
            *self.question.options,
            *(Option(v, v) for v in self.ticked if v not in listed),
        ]
        values = [option.value for option in self.options]
        usual = self.ticked or [value for value in values if value != self.question.alone]
        self.pointer = values.index(usual[0]) if usual else 0

    @property
    def matches(self) -> list[Option]:
        """The options that hold what is typed, an exact match first; then it as a new name."""
        if not self.typed:
            return self.options
        typed = self.typed.casefold()
        found = [option for option in self.options if typed in option.label.casefold()]
        found.sort(
            key=lambda o: (o.label.casefold() != typed, not o.label.casefold().startswith(typed))
        )
        if self.question.takes_new and not (found and found[0].label.casefold() == typed):
            found.append(Option(self.typed, self.typed, "a new name"))
        return found

    @property
    def window(self) -> range:
        """The indexes of the matches that are on screen."""
        count = len(self.matches)
        first = max(0, min(self.pointer - ROWS // 2, count - ROWS))
        return range(first, min(count, first + ROWS))

    def narrow(self, typed: str) -> None:
        """A name that a comma or a space has ended, as in a pasted list, is ticked."""
        *ended, rest = re.split(r"[,;\s]+", typed)
        for name in filter(None, ended):
            self.typed, self.pointer = name, 0
            self._tick_typed()
        if rest != self.typed:
            self.typed, self.pointer = rest, 0

    def move(self, rows: int) -> None:
        self.pointer = (self.pointer + rows) % max(len(self.matches), 1)

    def space(self) -> None:
        """Space toggles a row. After a whole name it only ends the name, which stays ticked."""
        if self.matches and self.matches[self.pointer].label.casefold() == self.typed.casefold():
            self._tick_typed()
        else:
            self._toggle()

    def answer(self) -> list[str] | None:
        """What is ticked, with the row that was typed for. None if that matches nothing."""
        if self.typed and not self.matches:
            return None
        if self.typed:
            self._tick_typed()
        return self.ticked

    def _tick_typed(self) -> None:
        if self.matches and self.matches[self.pointer].value in self.ticked:
            self.ticked.remove(self.matches[self.pointer].value)
        self._toggle()

    def _toggle(self) -> None:
        """Tick or untick the row pointed at, then show the whole list again."""
        if not self.matches:
            return
        option, alone = self.matches[self.pointer], self.question.alone
        if option.value in self.ticked:
            self.ticked.remove(option.value)
        else:
            others = [] if option.value == alone else [v for v in self.ticked if v != alone]
            self.ticked = [*others, option.value]
        if option not in self.options:
            self.options.append(option)
        self.typed, self.pointer = "", self.options.index(option)

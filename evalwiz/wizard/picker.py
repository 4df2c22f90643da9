"""The state of a list that is moved through, searched and ticked."""

import re

from evalwiz.base.spelling import nearest
from evalwiz.wizard.questions import Option, Pick, Select

NUMBERED = 9
"""Up to this many options of a Select each get a number key."""
DONE = ""


class Picker:
    def __init__(self, question: Select | Pick) -> None:
        self.question, self.typed, self.pointer = question, "", 0
        self.options = list(question.options)
        self.ticked: list[str] = []
        self._has_moved = self._just_toggled = False
        values = [option.value for option in self.options]
        if isinstance(question, Pick):
            self.ticked = list(question.ticked)
            self.options += [Option(value, value) for value in self.ticked if value not in values]
            self.options.sort(key=lambda option: option.is_action)
            self.options.insert(0, Option(DONE, question.done, is_action=True))
        self.rows = self._listed()
        if isinstance(question, Select):
            self._point_at(question.default)

    @property
    def is_numbered(self) -> bool:
        if isinstance(self.question, Pick):
            return False
        return len(self.options) <= NUMBERED or self.question.body is not None

    @property
    def current(self) -> Option | None:
        return self.rows[self.pointer] if self.rows else None

    @property
    def enter_ticks(self) -> bool:
        """Enter never passes over an unticked row, unless the person has just unticked it."""
        option = self.current
        if option is None or option.is_action or isinstance(self.question, Select):
            return False
        return bool(self.typed) or not (option.value in self.ticked or self._just_toggled)

    def move(self, rows: int) -> None:
        self.pointer = (self.pointer + rows) % max(len(self.rows), 1)
        self._has_moved, self._just_toggled = True, False

    def search(self, typed: str) -> None:
        """A whole name that a comma has ended, as in a pasted list, is ticked."""
        if isinstance(self.question, Pick) and self.question.takes_new:
            *ended, typed = re.split(r"[,;\n]", typed)
            for name in " ".join(ended).split():
                self.tick(self.named(name) or Option(name, name))
        self.typed, self.pointer = typed.replace("\n", " ").lstrip(), 0
        self._has_moved = self._just_toggled = False
        self.rows = self._found() if self.typed else self._listed()

    def space(self) -> None:
        """It toggles a row. Within a search it parts words, unless they name just one option."""
        if self.typed and not self._has_moved:
            named = self.named(self.typed)
            is_list = isinstance(self.question, Pick) and self.question.takes_new
            if is_list and named and self.rows == [named]:
                self.tick(named)
            else:
                self.search(self.typed + " ")
        elif isinstance(self.question, Pick) and self.current and not self.current.is_action:
            self.toggle(self.current)

    def enter(self) -> str | list[str] | None:
        """The answer, or None if the question goes on."""
        option = self.current
        if option is None:
            return None
        if isinstance(self.question, Select):
            return option.value
        if self.enter_ticks:
            self.tick(option)
            return None
        if option.is_action and option.value != DONE:
            return [*self.ticked, option.value]
        return self.ticked

    def toggle(self, option: Option) -> None:
        if option.value in self.ticked:
            self.ticked.remove(option.value)
            self._show_all_from(option)
        else:
            self.tick(option)

    def tick(self, option: Option) -> None:
        assert isinstance(self.question, Pick)
        if option.value == self.question.alone:
            self.ticked = []
        if option.value not in self.ticked:
            self.ticked = [value for value in self.ticked if value != self.question.alone]
            self.ticked.append(option.value)
        self.options = [other for other in self.options if other != option or not other.is_hidden]
        if option.value not in (other.value for other in self.options):
            actions = (at for at, other in enumerate(self.options) if at and other.is_action)
            shown = Option(option.value, option.label, option.detail, option.mark)
            self.options.insert(next(actions, len(self.options)), shown)
        self._show_all_from(option)

    def named(self, name: str) -> Option | None:
        for option in self.options[isinstance(self.question, Pick) :]:
            if name.casefold() in (option.label.casefold(), option.value.casefold()):
                return option
        return None

    def _show_all_from(self, option: Option) -> None:
        self.typed, self.rows, self._just_toggled = "", self._listed(), True
        self._point_at(option.value)

    def _point_at(self, value: str | None) -> None:
        self.pointer = next((at for at, row in enumerate(self.rows) if row.value == value), 0)

    def _listed(self) -> list[Option]:
        return [option for option in self.options if not option.is_hidden]

    def _found(self) -> list[Option]:
        options = self.options[isinstance(self.question, Pick) :]
        found, typed = _matching(self.typed, options), self.typed.strip()
        if isinstance(self.question, Pick) and self.question.from_typed:
            return [*found, *self.question.from_typed(typed)]
        if not found and len(typed) > 3:
            close = nearest(typed, (option.label for option in options), edits=2)
            found = [option for option in options if option.label == close]
        is_name = " " not in typed and not self.named(typed)
        if isinstance(self.question, Pick) and self.question.takes_new and is_name:
            found.append(Option(typed, typed, "a new name"))
        return found


def _matching(typed: str, options: list[Option]) -> list[Option]:
    """The options that hold every typed word: in their label, and then in their detail too."""
    wanted = _words(typed)
    words = wanted.split() or [typed.strip()]
    by_label, by_detail = [], []
    for option in options:
        label = option.label.casefold()
        if all(word in label for word in words):
            by_label.append(option)
        elif all(word in f"{label} {option.detail.casefold()}" for word in words):
            by_detail.append(option)

    def distance(option: Option) -> tuple[bool, ...]:
        """`get board` is nearer to miro_get_board than to get_board_member."""
        label = f" {_words(option.label)} "
        whole = f" {wanted} "
        return label != whole, not label.endswith(whole), whole not in label, wanted not in label

    return sorted(by_label, key=distance) or by_detail


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))

"""What each kind of question looks like, on a screen of any size."""

from dataclasses import dataclass
from functools import lru_cache

from evalwiz.base.text import excerpt
from evalwiz.report.console import Part
from evalwiz.wizard.picker import DONE, Picker
from evalwiz.wizard.questions import Line, Option, Pick, Question, Select, Text, Wait
from evalwiz.wizard.rows import Row, clipped, flowed, row_of, spread, width_of, wrapped

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_LEAST_ROWS = 7
_MOST_ROWS = 22
_LEAST_DETAIL = 16
_NARROW = 60


@dataclass(frozen=True)
class Screen:
    width: int
    height: int

    def above_text(self, question: Text) -> list[Row]:
        asking = self._asking(question.message, question.hint)
        return self._frame(question, self.height - len(asking) - 6) + asking

    def below_text(self, question: Text, typed: str, note: Part) -> list[Row]:
        keys = ["enter next", "alt+enter new line", "esc back"]
        if question.suggestion and not typed:
            keys = ["enter accept", "tab edit", "or type your own", "esc back"]
        return [*wrapped([Line([note], 4, 2, most_rows=3)], self.width), *self._keys(keys)]

    def waiting(self, question: Wait, seconds: float) -> list[Row]:
        spinner = _SPINNER[int(seconds * 10) % len(_SPINNER)]
        parts: list[Part] = [(f"{spinner} ", "cyan"), question.message]
        parts.append((f" {seconds:.0f} s" if seconds >= 1 else "", "dim"))
        rows = [
            *wrapped([Line(parts, hang=2)], self.width),
            [],
            *self._keys(["s skip", "esc back"]),
        ]
        return self._frame(question, self.height - len(rows)) + rows

    def listing(self, picker: Picker) -> list[Row]:
        question = picker.question
        above = self._asking(question.message, question.hint)
        if picker.typed:
            above += wrapped(
                [Line([("› ", "cyan"), picker.typed, ("▏", "cyan")], 2, 2)], self.width
            )
        buttons = self._actions(picker)
        listed = len(picker.rows) - len(buttons)
        below = [[("  ", ""), *row] for row in flowed(buttons, self.width - 2, "  ")]
        below += self._keys(_keys_of(picker))
        room = self.height - len(above) - len(below) - 1
        frame = self._frame(question, room - min(listed, _LEAST_ROWS))
        count = max(min(room - len(frame), _MOST_ROWS), 1)
        first = max(0, min(picker.pointer - count // 2, listed - count))
        window = range(first, min(listed, first + count))
        status = self._status(picker, _more(first, listed - window.stop))
        return [*frame, *above, *self._options(picker, window), status, *below]

    def _actions(self, picker: Picker) -> list[Row]:
        """They end the list, and stay in view however it is scrolled."""
        buttons = []
        for at, option in enumerate(() if picker.typed else picker.rows):
            if option.is_action and option.value != DONE:
                if at == picker.pointer:
                    buttons.append(row_of((f"❯ {option.label}", "cyan bold")))
                else:
                    buttons.append(row_of(("+ ", "cyan"), option.label))
        return buttons

    def reading(self, picker: Picker, body: list[Row], scroll: int) -> tuple[list[Row], int]:
        """A body with the options in a row beneath. Also gives how far it really is scrolled."""
        question = picker.question
        assert isinstance(question, Select)
        buttons = []
        for at, option in enumerate(picker.rows):
            if at == picker.pointer:
                buttons.append(row_of((f"❯ {option.label}", "cyan bold")))
            else:
                buttons.append(row_of((f"{at + 1} ", "dim"), option.label))
        below = wrapped(question.notes, self.width)[: self.height // 3]
        below += self._asking(question.message, question.hint)
        below += [[("  ", ""), *row] for row in flowed(buttons, self.width - 2, "   ")]
        below += self._keys(["←→ move", "enter choose", "esc back"])
        frame = self._frame(question, self.height - len(below) - min(len(body), 4) - 1)
        room = max(self.height - len(frame) - len(below) - 1, 1)
        scroll = max(0, min(scroll, len(body) - room))
        more = _more(scroll, len(body) - scroll - room)
        return [*frame, *body[scroll : scroll + room], row_of((more, "dim")), *below], scroll

    def _frame(self, question: Question, most_rows: int) -> list[Row]:
        frame = question.frame
        if frame is None:
            return []
        title = row_of((frame.title, "cyan bold"))
        rows = [spread(title, row_of((frame.progress, "dim")), self.width)]
        rows += wrapped(frame.lines, self.width)
        return [*rows[: max(most_rows - 1, 1)], []]

    def _asking(self, message: str, hint: str) -> list[Row]:
        lines = [Line([("? ", "cyan bold"), (message, "bold")], hang=2)]
        if hint:
            lines.append(Line([(hint, "dim")], 2, most_rows=3))
        return wrapped(lines, self.width)

    def _keys(self, keys: list[str]) -> list[Row]:
        rows = flowed([row_of((key, "dim")) for key in keys], self.width - 2, " · ")
        return [[("  ", ""), *row] for row in rows]

    def _options(self, picker: Picker, window: range) -> list[Row]:
        column = self._detail_column(picker)
        rows = []
        for at in window:
            option, is_current = picker.rows[at], at == picker.pointer
            row = row_of(("❯ " if is_current else "  ", "cyan bold"), _bullet(picker, at))
            row += row_of((_one_line(option.label), "cyan bold" if is_current else ""))
            if option.detail and column:
                gap = " " * max(column - width_of(row), 2)
                row += row_of((gap + _one_line(option.detail), "dim"))
            mark = row_of(option.mark)
            if self.width < _NARROW:
                mark = [(text[:1], style) for text, style in mark]
            rows.append(spread(row, mark, self.width))
        return rows

    def _detail_column(self, picker: Picker) -> int:
        """Where the details start; 0 if there is no room for them."""
        longest = max((len(row.label) for row in picker.rows if row.detail), default=0)
        column = longest + 6
        return column if self.width - column >= _LEAST_DETAIL else 0

    def _status(self, picker: Picker, more: str) -> Row:
        question, option = picker.question, picker.current
        status = ""
        if option is None:
            status = "Nothing matches."
        elif option.detail and not self._detail_column(picker):
            status = _one_line(option.detail)
        elif isinstance(question, Pick) and question.takes_new and picker.ticked:
            status = f"ticked: {labels(picker.options, picker.ticked)}"
        return clipped(row_of(("  " + " · ".join(filter(None, [more, status])), "dim")), self.width)


def labels(options: list[Option], values: list[str]) -> str:
    by_value = {option.value: option.label for option in options}
    return ", ".join(by_value.get(value, value) for value in values)


@lru_cache(maxsize=256)
def _one_line(text: str) -> str:
    return excerpt(text, 300)


def _bullet(picker: Picker, at: int) -> Part:
    option = picker.rows[at]
    if isinstance(picker.question, Select):
        return (f"{at + 1} ", "dim") if picker.is_numbered else ""
    if option.is_action:
        return ("→ " if option.value == DONE else "+ ", "cyan")
    return ("● ", "green") if option.value in picker.ticked else ("○ ", "dim")


def _more(above: int, below: int) -> str:
    counts = [
        f"{arrow} {count:,} more" for arrow, count in (("↑", above), ("↓", below)) if count > 0
    ]
    return "  ".join(counts)


def _keys_of(picker: Picker) -> list[str]:
    """Enter's entry says what it would do now."""
    question, option = picker.question, picker.current
    leave = "esc clear" if picker.typed else "esc back"
    if isinstance(question, Select):
        return ["↑↓ move" if picker.is_numbered else "type to search", "enter choose", leave]
    enter = "enter go on"
    if picker.enter_ticks:
        enter = "enter tick"
    elif option and option.is_action and option.value != DONE:
        enter = "enter open"
    if picker.typed:
        return ["↑↓ move", enter, leave]
    adds = question.takes_new or question.from_typed
    return ["space tick", "type to search or add" if adds else "type to search", enter, leave]

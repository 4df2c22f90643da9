"""Settling an import's mapping with a person: first what is ambiguous, then whatever they like."""

import shlex
import sys
from dataclasses import replace

from evalwiz.base.problems import EvalwizError
from evalwiz.base.text import counted, excerpt, listed, visible
from evalwiz.exchange.columns import PROMPT, REST, RUBRIC, Choices, Target
from evalwiz.exchange.mapping import KEPT, UNUSED, Ambiguity, ColumnMapping, flags, propose_mapping
from evalwiz.exchange.reading.table import Table
from evalwiz.model.tool import Tool, ToolIndex
from evalwiz.report.console import say, say_problems
from evalwiz.report.mapping import brief, show
from evalwiz.store.project import Project
from evalwiz.wizard.questions import Ask, Back, Option, Select
from evalwiz.workflows import importing
from evalwiz.workflows.add.appender import Added
from evalwiz.workflows.add.options import Options

_UNUSED = Option(UNUSED, UNUSED, KEPT)
_OTHER = Option("other", "another field…")
_MOST_FAULTS = 4
"""So many fit on a small screen with the menu."""


class ImportInterview:
    def __init__(
        self, ask: Ask, project: Project, file: str, table: Table, chosen: Choices, options: Options
    ) -> None:
        self._ask, self._project, self._file, self._options = ask, project, file, options
        self.table = table
        self._steps = [chosen]
        self._renamed: dict[str, str] = {}

    def run(self) -> tuple[ColumnMapping, Added]:
        """Import as the person says. If it ends any other way, they are told how to resume."""
        try:
            mapping = self._approved_mapping()
            added = importing.add_rows(
                self._project, self.table, mapping.choices, self._options, self._renamed
            )
        except KeyboardInterrupt, EvalwizError:
            self._say_command()
            raise
        if added.dry_run or added.skipped:
            self._say_command()
        return mapping, added

    def _say_command(self) -> None:
        if self._steps[-1]:
            command = f"evalwiz import {shlex.quote(self._file)} {flags(self._steps[-1])}"
            say("To use this mapping again:", err=True)
            print(visible(command), file=sys.stderr)  # Unwrapped, so that it can be copied.

    def _approved_mapping(self) -> ColumnMapping:
        while True:
            mapping = propose_mapping(self.table, self._steps[-1])
            try:
                if mapping.ambiguities:
                    self._choose(_ask_ambiguity(self._ask, self.table, mapping.ambiguities[0]))
                elif self._review(mapping):
                    return mapping
            except Back:
                self._steps = self._steps[:-1] or self._steps

    def _choose(self, change: Choices) -> None:
        self._steps.append(self._steps[-1] | change)

    def _review(self, mapping: ColumnMapping) -> bool:
        """Check every row, offer what can be done, and say whether that is to import."""
        show(self.table, mapping, self._renamed, err=True)
        trial = Added()
        if not mapping.missing:
            trial = importing.check_rows(
                self._project, self.table, mapping.choices, self._options, self._renamed
            )
        faults = importing.faults_of(trial)
        say_problems(faults[:_MOST_FAULTS])
        if faults[_MOST_FAULTS:]:
            say(f"… and {len(faults) - _MOST_FAULTS:,} more.", err=True)
        unknown = self._unknown_tools(trial)
        options = self._menu(trial, unknown)
        question = _verdict(mapping, trial)
        answer = self._ask(Select("Mapping", question, options, is_menu=True, is_final=True))
        if answer == "cancel":
            raise KeyboardInterrupt
        if answer == "import":
            self._options = replace(self._options, skip_invalid=bool(trial.skipped))
        elif answer == "rename":
            self._renamed |= {name: right for name, right in unknown.items() if right}
        elif answer == "tools":
            self._options = replace(self._options, new_tools=(*self._options.new_tools, *unknown))
        elif answer == "reread":
            self._read_again()
        else:
            self._choose(_ask_correction(self._ask, self.table, mapping))
        return bool(answer == "import")

    def _menu(self, trial: Added, unknown: dict[str, str | None]) -> list[Option]:
        options = []
        if slips := [f"{name} to {right}" for name, right in unknown.items() if right]:
            options.append(Option("rename", f"Change {listed(slips, 3)}"))
        if trial.skipped:
            options.append(Option("reread", "Read the file again, once it is corrected"))
        if unknown:
            options.append(Option("tools", f"Add {listed(unknown, 3)} to tools.json"))
        if valid := len(trial.new) + len(trial.unchanged):
            label = f"Import {counted(valid, 'case')}"
            if self._options.dry_run:
                label = f"Check {counted(valid, 'case')}, writing nothing"
            if trial.skipped:
                label += f", and leave out {len(trial.skipped):,}"
            options.append(Option("import", label))
        if self.table.rows:
            options.append(Option("change", "Change what a column is imported as"))
        return [*options, Option("cancel", "Cancel")]

    def _unknown_tools(self, trial: Added) -> dict[str, str | None]:
        """Each name that the tool list lacks, with the one that it may be a slip for."""
        tools = ToolIndex([*self._project.tools, *map(Tool, self._options.new_tools)])
        unknown: dict[str, str | None] = {}
        for validated in trial.skipped if self._project.tools else ():
            for name in tools.unknown(validated.case.named_tools) if validated.case else ():
                unknown[name] = tools.intended(name)
        return unknown

    def _read_again(self) -> None:
        pairs = [f"{column}={_as_option(t).value}" for column, t in self._steps[-1].items()]
        try:
            self.table, chosen = importing.read_file(
                self._project, self._file, pairs, self._options
            )
        except EvalwizError as error:
            say(str(error), err=True)
        else:
            self._steps = [chosen]


def _verdict(mapping: ColumnMapping, trial: Added) -> str:
    if missing := mapping.missing:
        return f"No column is {'the prompt' if missing is PROMPT else 'a check or a rubric'} yet."
    if trial.skipped:
        return f"{counted(len(trial.skipped), 'case')} cannot be imported yet. What next?"
    return "Is this right?"


def _ask_ambiguity(ask: Ask, table: Table, ambiguity: Ambiguity) -> Choices:
    options = [_answer(table, choices) for choices in ambiguity.answers]
    columns = " and ".join(ambiguity.columns)
    say((excerpt(columns), "bold"), f" {ambiguity.why}.", err=True)
    if len(ambiguity.columns) > 1:
        answer = ask(Select(excerpt(columns), "Which is it?", options))
    else:
        hint = _example(table, columns)
        answer = ask(Select(excerpt(columns), "Import it as what?", [*options, _OTHER], hint=hint))
        if answer == _OTHER.value:
            return {columns: _ask_target(ask, table, columns, None)}
    return ambiguity.answers[[option.value for option in options].index(answer)]


def _answer(table: Table, choices: Choices) -> Option:
    """A target for one column, or which of several columns to use."""
    if len(choices) == 1:
        return _as_option(*choices.values())
    used = [column for column, target in choices.items() if target]
    label = " and ".join(used)
    return Option(label, label, _example(table, label) if len(used) == 1 else "added together")


def _ask_correction(ask: Ask, table: Table, mapping: ColumnMapping) -> Choices:
    """One column's new target; nothing if the person goes back to the mapping."""
    columns = [
        Option(column, column, f"→ {_as_option(target).label}")
        for column, target in mapping.choices.items()
    ]
    while True:
        try:
            column = ask(Select("Column", "Which column?", columns, is_menu=True))
        except Back:
            return {}
        now = mapping.choices[column]
        try:
            target = _ask_target(ask, table, column, mapping.missing or now)
        except Back:
            continue
        if target is None or target.is_text_list:
            return {column: target}
        displaced = [c for c, other in mapping.choices.items() if other is target]
        if target is RUBRIC:  # Those that a format gives add up.
            displaced = [c for c in displaced if c not in table.meanings]
        return dict.fromkeys(displaced) | {column: target}


def _ask_target(ask: Ask, table: Table, column: str, usual: Target | None) -> Target | None:
    targets = table.targets.by_name
    options = [*(_as_option(target) for target in targets.values() if target is not REST), _UNUSED]
    default = _as_option(None if usual is REST else usual).value
    name, hint = excerpt(column), _example(table, column)
    return targets.get(ask(Select(name, f"Import {name} as what?", options, default, hint)))


def _as_option(target: Target | None) -> Option:
    return Option(target.name, target.name, target.meaning) if target else _UNUSED


def _example(table: Table, column: str) -> str:
    value = table.example(column)
    return "always empty" if value is None else f"such as: {brief(value)}"

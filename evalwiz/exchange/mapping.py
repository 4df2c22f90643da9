"""What each column is imported as, and where that cannot be told without asking."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from evalwiz.base.paths import is_empty
from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.base.spelling import nearest
from evalwiz.base.text import listed
from evalwiz.checks.answer import OUTPUT_CONTAINS, OUTPUT_CONTAINS_ANY
from evalwiz.exchange import columns
from evalwiz.exchange.columns import PROMPT, REST, RUBRIC, TOOLS, Choices, Target, Targets, key
from evalwiz.exchange.reading.table import Table
from evalwiz.model.fields import IMPORTED

UNUSED = "unused"
KEPT = f"kept under {IMPORTED.behaviour}"
_CONTAINS = columns.check_target(OUTPUT_CONTAINS)


@dataclass(frozen=True)
class Ambiguity:
    why: str
    answers: list[Choices]
    """The ways to settle it, each of which covers the same columns."""

    @property
    def columns(self) -> list[str]:
        return list(self.answers[0])


@dataclass(frozen=True)
class ColumnMapping:
    choices: Choices
    """Every column. One that is ambiguous is unused."""
    ambiguities: list[Ambiguity]

    @property
    def missing(self) -> Target | None:
        """The prompt, or an example of an expectation, if no column gives one."""
        if self.choices and PROMPT not in self.choices.values():
            return PROMPT
        return RUBRIC if self.choices and not _has_expectation(self.choices) else None


def is_export(table: Table, choices: Choices) -> bool:
    """Whether the file began as evalwiz's own CSV export."""
    return table.has_cells and REST in choices.values()


def parse_choices(pairs: Iterable[str], targets: Targets) -> Choices:
    """What `--map THEIRS=OURS` says. OURS may be any name that a column is recognised by."""
    choices: Choices = {}
    problems = []
    for pair in pairs:
        theirs, _, ours = pair.rpartition("=")
        choices[theirs] = targets.recognise(ours)
        if not theirs:
            message = "needs a column and a field, as in --map question=prompt"
            problems.append(Problem("mapping", message, f"--map {pair}"))
        elif not choices[theirs] and key(ours) not in (UNUSED, ""):
            message = f"{ours} is not a field; use one of {', '.join(targets.by_name)} or {UNUSED}"
            problems.append(Problem("mapping", message, f"--map {pair}"))
    if problems:
        raise EvalwizError(problems=problems)
    return choices


def by_column(table: Table, choices: Choices) -> Choices:
    """The choices under the file's own spelling of each column."""
    spellings = {key(column): column for column in table.columns}
    found, problems = {}, []
    for given, target in choices.items():
        if column := given if given in table.columns else spellings.get(key(given)):
            found[column] = target
        else:
            guess = nearest(given, table.columns)
            message = f'has no column "{given}" for --map; the nearest is "{guess}"'
            problems.append(Problem("mapping", message).at(Place(table.file)))
    if problems:
        raise EvalwizError(f"Its columns are {listed(table.columns, 30)}.", problems)
    return found


def propose_mapping(table: Table, chosen: Choices) -> ColumnMapping:
    """Recognise the columns that the person has not chosen a target for."""
    undecided = [c for c in table.columns if c not in chosen and table.example(c) is not None]
    choices = _recognised(table, chosen, undecided)
    ambiguities = []
    for column in undecided:
        if not choices[column] and (ambiguity := _unclear_name(column, choices, table.targets)):
            ambiguities.append(ambiguity)
    for target in table.targets.by_name.values():
        rivals = [column for column in undecided if choices[column] is target]
        if len(rivals) < 2 or not _share_a_row(table, rivals):
            continue  # Those that never share a row are two spellings of one column.
        if target.group in ("input", "expectation"):
            ambiguities.append(_which_column(target, rivals))
        else:
            choices |= dict.fromkeys(rivals[1:])
    for ambiguity in ambiguities:
        choices |= dict.fromkeys(ambiguity.columns)
    return ColumnMapping(choices, ambiguities)


def mapping_problems(table: Table, mapping: ColumnMapping) -> list[Problem]:
    """What must be said with --map before the file can be imported."""
    problems = []
    for ambiguity in mapping.ambiguities:
        message = f"{ambiguity.why}; give one of\n" + "\n".join(map(_flags, ambiguity.answers))
        problems.append(Problem("ambiguous-column", message, " and ".join(ambiguity.columns)))
    if (missing := mapping.missing) and not problems:
        spare = [column for column, target in mapping.choices.items() if not target]
        names = [target.name for target in table.targets.expectations]
        what = "the prompt" if missing is PROMPT else f"an expectation ({listed(names, 5)})"
        remedy = f"name it, as in {_flags({spare[0]: missing})}" if spare else "add one"
        message = f"has no column for {what}; {remedy}. It has {listed(mapping.choices, 30)}"
        problems.append(Problem("missing-column", message))
    return [problem.at(Place(table.file)) for problem in problems]


def _recognised(table: Table, chosen: Choices, undecided: list[str]) -> Choices:
    """Each column by its name alone. A golden case's fields count only beside each other."""
    taken = {target for target in chosen.values() if target and not target.is_text_list}
    choices: Choices = {}
    for column in table.columns:
        target = table.targets.recognise(column)
        choices[column] = chosen.get(column, None if target in taken else target)
    is_golden = {columns.FAILURE_MODE, columns.OBSERVED} <= set(choices.values())
    for column, target in choices.items():
        if is_golden and column in undecided and columns.is_bare_expected(column):
            choices[column] = RUBRIC  # That is a golden case's own name for it.
        elif not is_golden and column not in chosen and target and target.group == "golden":
            choices[column] = None
    return choices


def _unclear_name(column: str, choices: Choices, targets: Targets) -> Ambiguity | None:
    if columns.is_one_of(column):
        if "tool" in key(column) or "call" in key(column):
            why = f"asks for any one of its tools, but {TOOLS.name} would require them all"
            return Ambiguity(why, [{column: None}, {column: TOOLS}])
        why = "may be texts of which the answer must contain one"
        return Ambiguity(why, [{column: columns.check_target(OUTPUT_CONTAINS_ANY)}, {column: None}])
    if columns.is_bare_expected(column):
        why = "could be a tool, text that the answer must hold, or a rubric"
        return Ambiguity(why, [{column: target} for target in (RUBRIC, _CONTAINS, TOOLS, None)])
    if columns.is_answer(column) and not _has_expectation(choices):
        why = "could be text that the answer must hold, or a rubric"
        return Ambiguity(why, [{column: target} for target in (_CONTAINS, RUBRIC, None)])
    checks = {key(target.name): target for target in targets.expectations}
    if close := nearest(key(column.rpartition(".")[2]), checks, edits=2):
        why = f"may be a slip for {checks[close].name}, and would go unchecked"
        return Ambiguity(why, [{column: checks[close]}, {column: None}])
    return None


def _share_a_row(table: Table, rivals: list[str]) -> bool:
    return any(sum(not is_empty(row.get(c)) for c in rivals) > 1 for _, row in table.rows)


def _which_column(target: Target, rivals: list[str]) -> Ambiguity:
    answers: list[Choices] = [dict.fromkeys(rivals) | {column: target} for column in rivals]
    if target.is_text_list:
        answers.append(dict.fromkeys(rivals, target))
    return Ambiguity(f"could each be the {target.name}", answers)


def _has_expectation(choices: Choices) -> bool:
    return any(target and target.group == "expectation" for target in choices.values())


def _flags(choices: Choices) -> str:
    pairs = (f"{column}={target.name if target else UNUSED}" for column, target in choices.items())
    return " ".join(f"--map {shlex.quote(pair)}" for pair in pairs)

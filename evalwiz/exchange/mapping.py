"""What each column is imported as, and where that cannot be told without asking."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from evalwiz.base.paths import is_empty
from evalwiz.base.problems import EvalwizError, Place, Problem
from evalwiz.base.spelling import nearest
from evalwiz.base.text import counted, listed
from evalwiz.exchange import columns, guesses
from evalwiz.exchange.columns import PROMPT, REST, RUBRIC, Choices, Target, Targets, key
from evalwiz.exchange.reading.nesting import split_columns
from evalwiz.exchange.reading.table import Table
from evalwiz.model.fields import IMPORTED

UNUSED = "unused"
KEPT = f"kept under {IMPORTED.behaviour}"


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
    mapped = table.targets.mapped
    split_columns(table, {c: mapped.get(key(c), table.target_of(c)) for c in table.columns})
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
    split_columns(table, {c: chosen.get(c, table.target_of(c)) for c in table.columns})
    guesses.doubt_lists_under_singular_names(table)
    undecided = [c for c in table.columns if c not in chosen and table.example(c) is not None]
    choices = _recognised(table, chosen, undecided)
    ambiguities = []
    for column in undecided:
        if not choices[column] and (doubt := guesses.doubt_about(table, column)):
            answers: list[Choices] = [{column: target} for target in (*doubt.targets, None)]
            ambiguities.append(Ambiguity(doubt.why, answers))
    for target in table.targets.by_name.values():
        rivals = [column for column in undecided if choices[column] is target]
        if target.group == "expectation":  # A format's own add up.
            rivals = [column for column in rivals if column not in table.meanings]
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
        message = f"{ambiguity.why}; {_remedy(table, mapping, ambiguity)}"
        problems.append(Problem("ambiguous-column", message, " and ".join(ambiguity.columns)))
    if (missing := mapping.missing) and not problems:
        names = [target.name for target in table.targets.expectations]
        what = "the prompt" if missing is PROMPT else f"an expectation ({listed(names, 5)})"
        remedy = "add one"
        if spare := guesses.spare_columns(table, mapping.choices, missing):
            remedy += ", or name one that is\n" + "\n".join(flags({c: missing}) for c in spare)
        message = f"has {listed(mapping.choices, 30)}, but no column for {what}; {remedy}"
        problems.append(Problem("missing-column", message))
    return [problem.at(Place(table.file)) for problem in problems]


def flags(choices: Choices) -> str:
    """The options that make these choices."""
    pairs = (f"{column}={target.name if target else UNUSED}" for column, target in choices.items())
    return " ".join(f"--map {shlex.quote(pair)}" for pair in pairs)


def _remedy(table: Table, mapping: ColumnMapping, ambiguity: Ambiguity) -> str:
    """The options that settle it, but for any that would leave nothing to import."""
    elsewhere = [other.answers[0] for other in mapping.ambiguities if other is not ambiguity]
    lines = []
    for answer in ambiguity.answers:
        choices = dict(mapping.choices)
        for settled in (*elsewhere, answer):
            choices |= settled
        if PROMPT not in choices.values() and PROMPT in ambiguity.answers[0].values():
            continue
        bare = _rows_without_expectation(table, choices)
        if not bare:
            lines.append(flags(answer))
        elif bare < len(table.rows):
            left_out = f"{counted(bare, 'case')} with nothing left to check"
            lines.append(f"{flags(answer)} --skip-invalid  # leaves out {left_out}")
    if not lines:
        return (
            "without it no case has anything to check, so map it to a check that means the "
            "same, or write it as one"
        )
    if len(ambiguity.answers) == 1:
        return f"to import without it, give\n{lines[0]}"
    return "give one of\n" + "\n".join(lines)


def _rows_without_expectation(table: Table, choices: Choices) -> int:
    graded = [c for c, target in choices.items() if target and target.group == "expectation"]
    return sum(all(is_empty(row.get(c)) for c in graded) for _, row in table.rows)


def _recognised(table: Table, chosen: Choices, undecided: list[str]) -> Choices:
    """Each column by its name alone. A golden case's fields count only beside each other."""
    taken = {target for target in chosen.values() if target and not _adds_up(target)}
    choices: Choices = {}
    for column in table.columns:
        target = table.target_of(column)
        choices[column] = chosen.get(column, None if target in taken else target)
    is_golden = {columns.FAILURE_MODE, columns.OBSERVED} <= set(choices.values())
    for column, target in choices.items():
        if is_golden and column in undecided and columns.is_bare_expected(column):
            choices[column] = RUBRIC  # That is a golden case's own name for it.
        elif not is_golden and column not in chosen and target and target.group == "golden":
            choices[column] = None
    return choices


def _adds_up(target: Target) -> bool:
    """Whether a row may have it from several columns."""
    return target is RUBRIC or target.shape.is_list


def _share_a_row(table: Table, rivals: list[str]) -> bool:
    return any(sum(not is_empty(row.get(c)) for c in rivals) > 1 for _, row in table.rows)


def _which_column(target: Target, rivals: list[str]) -> Ambiguity:
    answers: list[Choices] = [dict.fromkeys(rivals) | {column: target} for column in rivals]
    if _adds_up(target):
        answers.append(dict.fromkeys(rivals, target))
    return Ambiguity(f"could each be the {target.name}", answers)


def _has_expectation(choices: Choices) -> bool:
    return any(target and target.group == "expectation" for target in choices.values())

"""Settling an import's mapping with a person: first what is ambiguous, then whatever they like."""

from evalwiz.base.text import counted, excerpt
from evalwiz.exchange.columns import PROMPT, REST, Choices, Target
from evalwiz.exchange.mapping import KEPT, UNUSED, Ambiguity, ColumnMapping, propose_mapping
from evalwiz.exchange.reading.table import Table
from evalwiz.report.console import say
from evalwiz.report.mapping import brief, show
from evalwiz.wizard.questions import Ask, Back, Option, Select

_UNUSED = Option(UNUSED, UNUSED, KEPT)


def ask_mapping(ask: Ask, table: Table, chosen: Choices, *, dry_run: bool) -> ColumnMapping:
    """The mapping that the person approves. Raises KeyboardInterrupt if they cancel."""
    steps = [chosen]
    while True:
        mapping = propose_mapping(table, steps[-1])
        try:
            if mapping.ambiguities:
                change = _ask_ambiguity(ask, table, mapping.ambiguities[0])
            else:
                show(table, mapping, err=True)
                if _is_approved(ask, table, mapping, dry_run):
                    return mapping
                change = _ask_correction(ask, table, mapping)
        except Back:
            steps = steps[:-1] or steps
        else:
            steps.append(steps[-1] | change)


def _ask_ambiguity(ask: Ask, table: Table, ambiguity: Ambiguity) -> Choices:
    options = [_answer(table, choices) for choices in ambiguity.answers]
    columns = " and ".join(ambiguity.columns)
    say((excerpt(columns), "bold"), f" {ambiguity.why}.", err=True)
    hint = _example(table, columns) if len(ambiguity.columns) == 1 else ""
    message = "Import it as what?" if len(ambiguity.columns) == 1 else "Which is it?"
    answer = ask(Select(excerpt(columns), message, options, hint=hint))
    return ambiguity.answers[[option.value for option in options].index(answer)]


def _answer(table: Table, choices: Choices) -> Option:
    """A target for one column, or which of several columns to use."""
    if len(choices) == 1:
        return _as_option(*choices.values())
    used = [column for column, target in choices.items() if target]
    label = " and ".join(used)
    return Option(label, label, _example(table, label) if len(used) == 1 else "added together")


def _is_approved(ask: Ask, table: Table, mapping: ColumnMapping, dry_run: bool) -> bool:
    rows = counted(len(table.rows) + len(table.records), "case")
    options = [
        Option("import", f"Check {rows}, writing nothing" if dry_run else f"Import {rows}"),
        Option("change", "Change what a column is imported as"),
        Option("cancel", "Cancel"),
    ]
    message = "Is this right?"
    if table.records:
        del options[1]
    elif missing := mapping.missing:
        del options[0]
        message = (
            f"No column is {'the prompt' if missing is PROMPT else 'a check or a rubric'} yet."
        )
    answer = ask(Select("Mapping", message, options, is_menu=True, is_final=True))
    if answer == "cancel":
        raise KeyboardInterrupt
    return bool(answer == "import")


def _ask_correction(ask: Ask, table: Table, mapping: ColumnMapping) -> Choices:
    """One column's new target; nothing if the person goes back to the mapping."""
    columns = [
        Option(column, column, f"→ {_as_option(target).label}")
        for column, target in mapping.choices.items()
    ]
    targets = table.targets.by_name
    options = [*(_as_option(target) for target in targets.values() if target is not REST), _UNUSED]
    while True:
        try:
            column = ask(Select("Column", "Which column?", columns, is_menu=True))
        except Back:
            return {}
        now = mapping.choices[column]
        default = _as_option(mapping.missing or (None if now is REST else now)).value
        name, hint = excerpt(column), _example(table, column)
        try:
            answer = ask(Select(name, f"Import {name} as what?", options, default, hint))
        except Back:
            continue
        target = targets.get(answer)
        if target is None or target.is_text_list:
            return {column: target}
        displaced = [c for c, other in mapping.choices.items() if other is target]
        return dict.fromkeys(displaced) | {column: target}


def _as_option(target: Target | None) -> Option:
    return Option(target.name, target.name, target.meaning) if target else _UNUSED


def _example(table: Table, column: str) -> str:
    value = table.example(column)
    return "always empty" if value is None else f"such as: {brief(value)}"

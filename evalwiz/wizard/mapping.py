"""Settling an import's mapping with a person: first what is in doubt, then whatever they like."""

from evalwiz.base.text import counted, excerpt
from evalwiz.exchange.columns import FIELDS, PROMPT, REST, Field
from evalwiz.exchange.mapping import UNUSED, Choices, Doubt, Mapping, propose
from evalwiz.exchange.reading.table import Table
from evalwiz.model.settings import Settings
from evalwiz.report.console import say
from evalwiz.report.mapping import brief, show
from evalwiz.wizard.questions import Ask, Back, Option, Select

_UNUSED = Option(UNUSED, UNUSED, "kept under metadata.imported")


def settle(
    ask: Ask, table: Table, chosen: Choices, settings: Settings, *, dry_run: bool
) -> Mapping:
    """The mapping that the person approves. Raises KeyboardInterrupt if they cancel."""
    steps = [chosen]
    while True:
        mapping = propose(table, steps[-1])
        try:
            if mapping.doubts:
                change = _resolve(ask, table, mapping.doubts[0])
            else:
                show(table, mapping, settings, err=True)
                if _is_approved(ask, table, mapping, dry_run):
                    return mapping
                change = _correct(ask, table, mapping)
        except Back:
            steps = steps[:-1] or steps
        else:
            steps.append(steps[-1] | change)


def _resolve(ask: Ask, table: Table, doubt: Doubt) -> Choices:
    options = [_answer(table, choices) for choices in doubt.answers]
    columns = " and ".join(doubt.columns)
    say((excerpt(columns), "bold"), f" {doubt.why}.", err=True)
    hint = _example(table, columns) if len(doubt.columns) == 1 else ""
    message = "Import it as what?" if len(doubt.columns) == 1 else "Which is it?"
    answer = ask(Select(excerpt(columns), message, options, hint=hint))
    return doubt.answers[[option.value for option in options].index(answer)]


def _answer(table: Table, choices: Choices) -> Option:
    """A field for one column, or which of several columns to use."""
    if len(choices) == 1:
        return _as_field(*choices.values())
    used = [column for column, field in choices.items() if field]
    label = " and ".join(used)
    return Option(label, label, _example(table, label) if len(used) == 1 else "added together")


def _is_approved(ask: Ask, table: Table, mapping: Mapping, dry_run: bool) -> bool:
    rows = counted(len(table.rows) + len(table.records), "case")
    options = [
        Option("import", f"Check {rows}, writing nothing" if dry_run else f"Import {rows}"),
        Option("change", "Change what a column is imported as"),
        Option("cancel", "Cancel"),
    ]
    message = "Is this right?"
    if table.records:
        del options[1]
    elif lacking := mapping.lacks:
        del options[0]
        message = (
            f"No column is {'the prompt' if lacking is PROMPT else 'a check or a rubric'} yet."
        )
    answer = ask(Select("Mapping", message, options, is_menu=True, is_final=True))
    if answer == "cancel":
        raise KeyboardInterrupt
    return bool(answer == "import")


def _correct(ask: Ask, table: Table, mapping: Mapping) -> Choices:
    """One column's new field; nothing if the person goes back to the mapping."""
    columns = [
        Option(column, column, f"→ {_as_field(field).label}")
        for column, field in mapping.fields.items()
    ]
    fields = [field for field in FIELDS.values() if field is not REST]
    options = [*map(_as_field, fields), _UNUSED]
    while True:
        try:
            column = ask(Select("Column", "Which column?", columns, is_menu=True))
        except Back:
            return {}
        now = mapping.fields[column]
        default = _as_field(mapping.lacks or (None if now is REST else now)).value
        name, hint = excerpt(column), _example(table, column)
        try:
            field = FIELDS.get(ask(Select(name, f"Import {name} as what?", options, default, hint)))
        except Back:
            continue
        displaced = [c for c, other in mapping.fields.items() if field and other is field]
        return dict.fromkeys([] if field and field.is_list else displaced) | {column: field}


def _as_field(field: Field | None) -> Option:
    return Option(field.name, field.name, field.meaning) if field else _UNUSED


def _example(table: Table, column: str) -> str:
    value = table.example(column)
    return "always empty" if value is None else f"such as: {brief(value)}"

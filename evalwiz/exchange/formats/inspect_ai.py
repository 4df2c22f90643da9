"""JSON Lines for inspect-ai's `json_dataset`."""

from evalwiz.base.jsontext import Record
from evalwiz.exchange.formats.export import Export, json_lines, metadata, plain_messages
from evalwiz.model.case import Case


def write(cases: list[Case]) -> Export:
    export = Export(
        'Load it with json_dataset("{path}"). The target is the rubric, for model_graded_qa(); '
        'a scorer of your own finds the checks in metadata["checks"].'
    )
    export.files["inspect.jsonl"] = json_lines(entry(case, export) for case in cases)
    return export


def entry(case: Case, export: Export) -> Record:
    export.lose_all_but((), case)
    return {
        "id": case.id,
        "input": plain_messages(case),
        "target": case.rubric or "",
        "metadata": {"checks": case.checks} | metadata(case),
    }

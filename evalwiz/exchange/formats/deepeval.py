"""JSON Lines for deepeval's `add_goldens_from_jsonl_file`."""

import re

from evalwiz.base.jsontext import Record
from evalwiz.checks.calls import TOOLS_CALLED
from evalwiz.exchange.formats.export import Export, json_lines, metadata, plain_messages
from evalwiz.model.case import Case

# Deepeval would load the file that this names, and has no way to escape it.
_ATTACHMENT = re.compile(r"\[DEEPEVAL:(IMAGE|PDF):")


def write(cases: list[Case]) -> Export:
    """A dataset cannot mix single turns and conversations, so each have a file."""
    export = Export("Load each file into a dataset of its own, with add_goldens_from_jsonl_file.")
    single, conversations = [], []
    for case in cases:
        texts = [case.rubric or "", *(turn["content"] for turn in case.messages)]
        if any(map(_ATTACHMENT.search, texts)):
            export.lose("left out, as deepeval would load [DEEPEVAL:…] in the text as a file", case)
        elif len(case.messages) == 1:
            single.append(entry(case, export))
        else:
            conversations.append(entry(case, export))
    if single or not conversations:
        export.files["deepeval.jsonl"] = json_lines(single)
    if conversations:
        export.files["deepeval-conversations.jsonl"] = json_lines(conversations)
    return export


def entry(case: Case, export: Export) -> Record:
    write_turns = _single_turn if len(case.messages) == 1 else _conversation
    return _shared(case) | write_turns(case, export)


def _shared(case: Case) -> Record:
    rubric = {"expectations": {"must": [case.rubric]}} if case.rubric else {}
    return {"name": case.id, **rubric, "additional_metadata": metadata(case)}


def _single_turn(case: Case, export: Export) -> Record:
    export.lose_all_but([TOOLS_CALLED], case)
    return {"input": case.prompt, "expected_tools": [{"name": n} for n in case.required_tools]}


def _conversation(case: Case, export: Export) -> Record:
    export.lose_all_but((), case)
    turns = [turn for turn in plain_messages(case) if turn["role"] != "system"]
    if len(turns) < len(case.messages):
        export.lose("a system message is no turn, and is only kept in metadata", case)
    return {"scenario": case.prompt, "turns": turns}

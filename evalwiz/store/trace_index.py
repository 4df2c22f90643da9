"""Which tools the agent called for which prompts in recorded traces: a small, masked cache."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evalwiz.base import jsontext
from evalwiz.base.jsontext import Record
from evalwiz.base.loose import mapping, mappings, sequence, string
from evalwiz.base.masking import mask_unnumbered
from evalwiz.base.problems import EvalwizError
from evalwiz.store import writing
from evalwiz.store.project import PRIVATE, TRACES, Project
from evalwiz.suggest.examples import Example
from evalwiz.suggest.neighbours import COMPARED_CHARACTERS
lazy from evalwiz.traces.failures import failures
lazy from evalwiz.traces.read import read_file

_INDEX = "traces.json"
_MOST_FILES = 1000
_TURNS_PER_FILE = 10
_TOOLS_PER_TURN = 8
# One update reads this much at most, so that no question waits on a backlog.
_FILES_PER_UPDATE = 100
_BYTES_PER_UPDATE = 1_000_000


def recorded_examples(project: Project) -> list[Example]:
    """The turns that went well in the newest traces, oldest first. Updates the index."""
    files = _newest_files(project.root.parent / TRACES)
    known = _read_index(project)
    index: Record = {}
    files_left, bytes_left = _FILES_PER_UPDATE, _BYTES_PER_UPDATE
    for modified, size, path in files:
        key = jsontext.digest(ascii(os.path.basename(path)), modified, size)
        if key in known:
            index[key] = known[key]
        elif files_left and size <= bytes_left:
            index[key] = _good_turns(Path(path))
            files_left, bytes_left = files_left - 1, bytes_left - size
    if index != known and project.root.is_dir():
        with suppress(OSError, EvalwizError):  # A read-only project still gets suggestions.
            target = writing.private_folder(project) / _INDEX
            writing.replace({target: jsontext.compact(index).encode()}, durable=False)
    found = []
    for turns in reversed(index.values()):
        for turn in mappings(turns):
            tools = tuple(filter(None, map(string, sequence(turn.get("tools")))))
            found.append(Example(string(turn.get("prompt")), "", tools, (), (), {}))
    return found


def _newest_files(folder: Path) -> list[tuple[int, int, str]]:
    """When each was modified, its size and its path."""
    found = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if entry.name.endswith(".json") and entry.is_file():
                    found.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
    return sorted(found, reverse=True)[:_MOST_FILES]


def _read_index(project: Project) -> Record:
    try:
        return mapping(jsontext.parse((project.root / PRIVATE / _INDEX).read_bytes()))
    except OSError, ValueError:
        return {}


def _good_turns(path: Path) -> list[Record]:
    # The readers take long to load, and are needed only for a new file.
    try:
        traces = read_file(path).traces
    except EvalwizError:
        return []
    good = []
    for trace in traces:
        for turn in trace.turns:
            if turn.prompt and turn.calls and not failures(replace(trace, turns=[turn])):
                good.append((turn.prompt, list(dict.fromkeys(call.name for call in turn.calls))))
    found = []
    for prompt, tools in good[-_TURNS_PER_FILE:]:
        # Masked before it is cut, since half a credential is not recognised.
        masked = mask_unnumbered(prompt[: 10 * COMPARED_CHARACTERS])[:COMPARED_CHARACTERS]
        turn_record = {
            "prompt": masked,
            "tools": list(map(mask_unnumbered, tools[:_TOOLS_PER_TURN])),
        }
        if not jsontext.unstorable(turn_record):
            found.append(turn_record)
    return found

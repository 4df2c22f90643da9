"""What every writer gives, and the parts that all formats share."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalwiz.base.jsontext import Record, compact
from evalwiz.base.matching import has_matcher
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.model.case import Case
from evalwiz.model.check import Check


@dataclass
class Export:
    usage: str
    """How to load it; `{path}` stands for the first file."""
    files: dict[str, str] = field(default_factory=dict)
    """Each text, by the name that it has in a folder."""
    starters: tuple[str, ...] = ()
    """The files that a person goes on to edit, which a later export leaves alone."""
    losses: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """What the format cannot express, each with the ids of its cases."""
    paths: dict[str, Path] = field(default_factory=dict)
    written: list[Path] = field(default_factory=list)
    """All of `paths`, but for starters that were there already."""

    def lose(self, what: str, case: Case) -> None:
        self.losses[what].append(case.id)

    def lose_all_but(self, graded: Iterable[Check[Any]], case: Case) -> None:
        """List the case's other checks, and the team's fields that evalwiz gives its agent."""
        graded_keys = [check.key for check in graded]
        for key in case.checks:
            if key not in graded_keys:
                self.lose(f"{key} is not graded, only kept in metadata", case)
        if TOOL_ARGS.key in graded_keys and has_matcher(TOOL_ARGS.of(case.checks)):
            self.lose(f"{TOOL_ARGS.key} with a matcher is not graded, only kept in metadata", case)
        if case.tool_results:
            self.lose("tool_results are not served to the agent, only kept in metadata", case)
        for name in case.own_fields:
            self.lose(f"{name} does not reach the agent, and is only kept in metadata", case)


def metadata(case: Case) -> Record:
    """What to filter by, and the whole record, so that no field is dropped."""
    return {"category": case.category, "tags": case.tags, "evalwiz": case.record}


def plain_messages(case: Case) -> list[Record]:
    return [{"role": turn["role"], "content": turn["content"]} for turn in case.messages]


def json_lines(records: Iterable[Record]) -> str:
    return "".join(f"{compact(record)}\n" for record in records)


def literal_calls(case: Case) -> list[Record]:
    """The `tool_args` entries with no matcher, which another runner would take for a value."""
    return [call for call in TOOL_ARGS.of(case.checks) or () if not has_matcher(call["arguments"])]

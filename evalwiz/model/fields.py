"""Which fields of a record are evalwiz's, which are the team's own, and which are slips."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from evalwiz.model import records
from evalwiz.model.case import CHECKS_PATH, Kind
from evalwiz.model.vocabulary import nearest

CHECKS = tuple(records.Checks.__annotations__)

_KNOWN: dict[Kind, dict[str, Any]] = {
    "behaviour": {
        "": records.BehaviourCase,
        "input": records.Input,
        "expected": records.Expected,
        "metadata": records.Metadata,
    },
    "golden": {
        "": records.GoldenCase,
        "metadata": records.GoldenMetadata,
        "metadata.checks": records.Checks,
    },
}
KNOWN = {
    kind: {parent: shape.__annotations__.keys() for parent, shape in shapes.items()}
    for kind, shapes in _KNOWN.items()
}
"""The names that evalwiz knows, by the kind of case and the path of the object that has them."""

_STEPS = {
    kind: [(parent.split(".") if parent else [], names) for parent, names in parents.items()]
    for kind, parents in KNOWN.items()
}


def own_fields(record: Any, kind: Kind) -> Iterator[str]:
    """The paths of the fields that evalwiz does not know, in a record of any shape."""
    for steps, names in _STEPS[kind]:
        part = record
        for step in steps:
            part = part.get(step) if isinstance(part, dict) else None
        if isinstance(part, dict) and not part.keys() <= names:
            yield from (".".join([*steps, name]) for name in part if name not in names)


@cache
def meant(path: str, kind: Kind) -> str | None:
    """The known field that this one misspells or misplaces. Unseen, it would go unchecked."""
    parent, _, name = path.rpartition(".")
    if name in CHECKS or (name == "rubric" and kind == "behaviour"):
        return f"{CHECKS_PATH[kind]}.{name}"
    if kind == "golden" and path in ("checks", "metadata.checks.rubric"):
        return "metadata.checks" if path == "checks" else "expected"
    close = nearest(name, KNOWN[kind].get(parent, ()), edits=2) if len(name) >= 5 else None
    return f"{parent}.{close}".lstrip(".") if close else None


def nearest_field(path: str, kind: Kind) -> str | None:
    """The known field most like this one: of the same name elsewhere, else beside it."""
    parent, _, name = path.rpartition(".")
    homes = [home for home, names in KNOWN[kind].items() if name in names]
    if homes:
        return f"{homes[0]}.{name}".lstrip(".")
    return f"{parent}.{nearest(name, KNOWN[kind].get(parent, ()))}".lstrip(".")

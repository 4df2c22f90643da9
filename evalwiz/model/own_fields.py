"""Which fields of a record are evalwiz's, which are the team's own, and which are slips."""

from collections.abc import Collection, Iterator
from copy import deepcopy
from functools import cache
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import get, put
from evalwiz.base.spelling import nearest
from evalwiz.model import records
from evalwiz.model.case import CHECKS_PATH, Kind

IF_YOUR_OWN = "If it is your own, list it under `extra_fields` in evalwiz.toml"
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


def parts_of(path: str, kind: Kind) -> tuple[str, str]:
    """The object that a field is in, and its name, which may have dots of its own."""
    parent = max((home for home in KNOWN[kind] if path.startswith(f"{home}.")), key=len, default="")
    return parent, path.removeprefix(f"{parent}.")


def teams_fields(record: Any, kind: Kind) -> list[str]:
    """Those of `own_fields` that are not slips."""
    return [path for path in own_fields(record, kind) if not meant(path, kind)]


@cache
def meant(path: str, kind: Kind) -> str | None:
    """The known field that this one misspells or misplaces. Unseen, it would go unchecked."""
    parent, name = parts_of(path, kind)
    if name in CHECKS or (name == "rubric" and kind == "behaviour"):
        return f"{CHECKS_PATH[kind]}.{name}"
    if kind == "golden" and path in ("checks", "metadata.checks.rubric"):
        return "metadata.checks" if path == "checks" else "expected"
    close = nearest(name, KNOWN[kind][parent], edits=2) if len(name) >= 5 else None
    return f"{parent}.{close}".lstrip(".") if close else None


def nearest_field(path: str, kind: Kind) -> str | None:
    """The known field most like this one: of the same name elsewhere, else beside it."""
    parent, name = parts_of(path, kind)
    homes = [home for home, names in KNOWN[kind].items() if name in names]
    if homes:
        return f"{homes[0]}.{name}".lstrip(".")
    return f"{parent}.{nearest(name, KNOWN[kind][parent])}".lstrip(".")


def carry_over(source: Record, target: Record, kind: Kind, paths: Collection[str]) -> None:
    """Give `target` those of these fields that it lacks. Where it has null, it has none."""
    for parent in KNOWN[kind]:
        part = get(source, parent) if parent else source
        for name, value in part.items() if isinstance(part, dict) else ():
            if f"{parent}.{name}".lstrip(".") not in paths:
                continue
            if parent and get(target, parent) is None:
                put(target, parent, {})
            holder = get(target, parent) if parent else target
            if isinstance(holder, dict) and name not in holder:
                holder[name] = deepcopy(value)
            elif isinstance(holder, dict) and holder[name] is None and value is not None:
                del holder[name]

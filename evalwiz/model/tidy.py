"""A record as people type it, put into its usual form. Nothing here judges a record."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import is_empty
from evalwiz.base.spelling import usual_form
from evalwiz.model import fields
from evalwiz.model.check import CAPS, COUNT, NAMES
from evalwiz.model.layout import Layout, Part
from evalwiz.model.own_fields import joined
from evalwiz.model.vocabulary import ROLES

_Form = Callable[[Any], Any]


def tidy(given: Record, layout: Layout) -> Record:
    """A copy with no empty known fields, usual keywords, and a bare prompt as a message."""
    record = _without_empties(given, layout, "")
    if isinstance(record.get("input"), str) and layout.has(fields.MESSAGES):
        layout.put_messages(record, layout.messages(record))
    for parents, usual in _usual_forms(layout):
        holder: Any = record
        for parent in parents:
            holder = holder.get(parent) if isinstance(holder, dict) else None
        if isinstance(holder, dict):
            for name, put_right in usual:
                if name in holder:
                    holder[name] = put_right(holder[name])
    return record


@lru_cache(maxsize=64)
def _usual_forms(layout: Layout) -> list[tuple[list[str], list[tuple[str, _Form]]]]:
    """The steps to each object, with the fields in it that have a usual form."""
    forms: dict[Part, _Form] = {fields.TITLE: _stripped, fields.TAGS: _distinct_names}
    for field, words in layout.keywords.items():
        forms[field] = partial(usual_form, known=words)
    forms |= {check: _distinct_names for check in layout.registry if check.shape is NAMES}
    forms |= {check: _whole for check in layout.registry if check.shape in (COUNT, CAPS)}
    forms |= dict.fromkeys((fields.MESSAGES, fields.HISTORY), _with_usual_roles)
    by_parent = defaultdict(list)
    for part, form in forms.items():
        if path := layout.path(part):
            *parents, name = path.split(".")
            by_parent[tuple(parents)].append((name, form))
    return [(list(parents), usual) for parents, usual in by_parent.items()]


def _without_empties(part: Record, layout: Layout, parent: str) -> Record:
    kept = {}
    for name, value in part.items():
        if isinstance(value, dict):
            if (path := joined(parent, name)) in layout.known:
                value = _without_empties(value, layout, path)
                if not value and path.startswith(layout.free_form):
                    continue
        elif (not value or (isinstance(value, str) and value.isspace())) and is_empty(value):
            # An empty list of tags is an answer: it says that none are to be inferred.
            no_tags = value == [] and joined(parent, name) == layout.path(fields.TAGS)
            if name in layout.known[parent] and not no_tags:
                continue
        kept[name] = value
    return kept


def _stripped(text: Any) -> Any:
    return text.strip() if isinstance(text, str) else text


def _whole(count: Any) -> Any:
    """pandas and spreadsheets write 2 as 2.0."""
    if isinstance(count, dict):
        return {name: _whole(most) for name, most in count.items()}
    return int(count) if isinstance(count, float) and count.is_integer() else count


def _distinct_names(names: Any) -> Any:
    try:
        return list(dict.fromkeys(map(str.strip, names))) if isinstance(names, list) else names
    except TypeError:  # One of them is no text.
        return names


def _with_usual_roles(messages: Any) -> Any:
    return list(map(_with_usual_role, messages)) if isinstance(messages, list) else messages


def _with_usual_role(message: Any) -> Any:
    if isinstance(message, dict) and "role" in message:
        return message | {"role": usual_form(message["role"], ROLES)}
    return message

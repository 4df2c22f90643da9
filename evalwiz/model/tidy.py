"""A record as people type it, put into its usual form. Nothing here judges a record."""

from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import is_empty
from evalwiz.base.spelling import usual_form
from evalwiz.model import fields
from evalwiz.model.check import NAMES
from evalwiz.model.layout import Layout, Part
from evalwiz.model.own_fields import joined
from evalwiz.model.vocabulary import ROLES


def tidy(given: Record, layout: Layout) -> Record:
    """A copy with no empty known fields, usual keywords, and a bare prompt as a message."""
    record = _without_empties(given, layout, "")
    if layout.has(fields.MESSAGES) and isinstance(layout.get(record, fields.INPUT), str):
        layout.put_messages(record, layout.messages(record))
    if isinstance(title := layout.get(record, fields.TITLE), str):
        layout.put(record, fields.TITLE, title.strip())
    for field, words in layout.keywords.items():
        if (word := layout.get(record, field)) is not None:
            layout.put(record, field, usual_form(word, words))
    name_lists: list[Part] = [check for check in layout.registry if check.shape is NAMES]
    for part in [fields.TAGS, *name_lists]:
        names = layout.get(record, part)
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            layout.put(record, part, list(dict.fromkeys(name.strip() for name in names)))
    for field in (fields.MESSAGES, fields.HISTORY):
        if isinstance(messages := layout.get(record, field), list):
            layout.put(record, field, [_with_usual_role(message) for message in messages])
    return record


def _without_empties(part: Record, layout: Layout, parent: str) -> Record:
    kept = {}
    for name, value in part.items():
        path = joined(parent, name)
        if isinstance(value, dict) and path in layout.known:
            value = _without_empties(value, layout, path)
            if not value and path.startswith(layout.free_form):
                continue
        # An empty list of tags is an answer: it says that none are to be inferred.
        no_tags = value == [] and path == layout.path(fields.TAGS)
        if no_tags or name not in layout.known[parent] or not is_empty(value):
            kept[name] = value
    return kept


def _with_usual_role(message: Any) -> Any:
    if isinstance(message, dict) and "role" in message:
        return message | {"role": usual_form(message["role"], ROLES)}
    return message

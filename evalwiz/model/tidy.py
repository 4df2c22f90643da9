"""A record as people type it, put into its usual form. Nothing here judges a record."""

from collections.abc import Collection
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import get, is_empty, put
from evalwiz.base.spelling import usual_form
from evalwiz.model.case import CHECKS_PATH, TAGS_PATH, Kind
from evalwiz.model.own_fields import KNOWN
from evalwiz.model.settings import Settings
from evalwiz.model.vocabulary import DIFFICULTIES, GRADINGS, ROLES, SOURCES

_NAME_LISTS = ("tools_called", "tools_not_called", "tools_succeed", "ci_signals")


def keywords(kind: Kind, settings: Settings) -> dict[str, Collection[str]]:
    """The fields that hold a keyword, each with the words that it may hold."""
    if kind == "golden":
        return {"failure_mode": settings.all_failure_modes}
    return {
        "grading": GRADINGS,
        "metadata.category": settings.all_categories,
        "metadata.difficulty": DIFFICULTIES,
        "metadata.source": SOURCES,
    }


def tidy(given: Record, kind: Kind, settings: Settings) -> Record:
    """A copy with no empty known fields, usual keywords, and a bare prompt as a message."""
    record = _without_empties(given, kind, "")
    if kind == "behaviour" and isinstance(record.get("input"), str):
        record["input"] = {"messages": [{"role": "user", "content": record["input"]}]}
    if kind == "golden" and isinstance(record.get("title"), str):
        record["title"] = record["title"].strip()
    for path, words in keywords(kind, settings).items():
        if (word := get(record, path)) is not None:
            put(record, path, usual_form(word, words))
    for path in (TAGS_PATH[kind], *(f"{CHECKS_PATH[kind]}.{name}" for name in _NAME_LISTS)):
        if isinstance(names := get(record, path), list) and all(isinstance(n, str) for n in names):
            put(record, path, list(dict.fromkeys(name.strip() for name in names)))
    path = "metadata.history" if kind == "golden" else "input.messages"
    if isinstance(messages := get(record, path), list):
        put(record, path, [_with_usual_role(message) for message in messages])
    return record


def _without_empties(part: Record, kind: Kind, parent: str) -> Record:
    kept = {}
    for name, value in part.items():
        path = f"{parent}.{name}" if parent else name
        if isinstance(value, dict) and path in KNOWN[kind]:
            value = _without_empties(value, kind, path)
            if not value and kind == "golden":
                continue
        # An empty list of tags is an answer: it says that none are to be inferred.
        no_tags = path == TAGS_PATH[kind] and value == []
        if no_tags or not (is_empty(value) and name in KNOWN[kind][parent]):
            kept[name] = value
    return kept


def _with_usual_role(message: Any) -> Any:
    if isinstance(message, dict) and "role" in message:
        return message | {"role": usual_form(message["role"], ROLES)}
    return message

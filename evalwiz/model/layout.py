"""How the two kinds of case are laid out. Nothing else needs to know."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import cached_property
from typing import Any, ClassVar, Literal

from evalwiz.base import paths
from evalwiz.base.jsontext import Record
from evalwiz.model import fields
from evalwiz.model.check import Check, Registry
from evalwiz.model.fields import Field
from evalwiz.model.settings import Settings
from evalwiz.model.vocabulary import DIFFICULTIES, GRADINGS, SOURCES

Kind = Literal["behaviour", "golden"]
Part = Field | Check[Any]


class Layout(ABC):
    """One kind of case, as one project knows it. A record given here need not be valid."""

    kind: ClassVar[Kind]
    tells_of_incident: ClassVar[bool]
    """If so, its checks stand for its rubric, and it enters the baseline as it is added."""
    category: ClassVar[Field]
    """The field that says what the case is about."""
    inferable: ClassVar[tuple[Field, ...]]
    """The top-level fields that a new record may leave out."""
    filing: ClassVar[tuple[Field, ...]]
    """The fields that an edit keeps unless it gives them."""
    free_form: ClassVar[tuple[str, ...]] = ()
    """The objects in which a new record may have fields that no other has."""

    def __init__(self, settings: Settings, registry: Registry) -> None:
        self.settings, self.registry = settings, registry
        parts: list[Part] = [*fields.ALL, *registry]
        self._steps = {part: self.path(part).split(".") for part in parts if self.path(part)}

    def has(self, field: Field) -> bool:
        return getattr(field, self.kind) is not None

    def path(self, part: Part) -> str:
        """Where a field or a check stands. Empty if this kind has no such field."""
        if isinstance(part, Check):
            return f"{self.path(fields.CHECKS)}.{part.key}"
        return getattr(part, self.kind) or ""

    def get(self, record: Any, part: Part, default: Any = None) -> Any:
        if part not in self._steps:
            return default
        for step in self._steps[part]:
            if not isinstance(record, dict) or step not in record:
                return default
            record = record[step]
        return default if record is None else record

    def is_vacant(self, record: Record, part: Part) -> bool:
        """Whether it has no value, and could be given one without displacing another."""
        for step in self._steps[part]:
            if not isinstance(record, dict):
                return False
            if (inner := record.get(step)) is None:
                return True
            record = inner
        return False

    def put(self, record: Record, part: Part, value: Any) -> None:
        steps = self._steps[part]
        paths.holder(record, steps[:-1])[steps[-1]] = value

    @cached_property
    def known(self) -> dict[str, set[str]]:
        """The names that evalwiz knows, by the path of the object that has them."""
        known: dict[str, set[str]] = {}
        for part in self._steps:
            parent, _, name = self.path(part).rpartition(".")
            is_free = parent in self.free_form and part in (fields.NOTES, fields.IMPORTED)
            if name and not is_free:
                known.setdefault(parent, set()).add(name)
        return known

    @cached_property
    def objects(self) -> list[tuple[list[str], set[str]]]:
        """`known`, with the steps to each object in place of its path."""
        return [(path.split(".") if path else [], names) for path, names in self.known.items()]

    @property
    @abstractmethod
    def keywords(self) -> dict[Field, Collection[str]]:
        """The fields that hold a keyword, each with the words that it may hold."""

    @abstractmethod
    def messages(self, record: Any) -> list[Any]:
        """The conversation, ending with the prompt."""

    @abstractmethod
    def put_messages(self, record: Record, messages: list[Any]) -> None:
        """The inverse of `messages`."""

    @abstractmethod
    def numbered_id(self, stem: str, number: int) -> str: ...


class Behaviour(Layout):
    kind = "behaviour"
    tells_of_incident = False
    category = fields.CATEGORY
    inferable = (fields.ID, fields.GRADING, fields.METADATA)
    filing = (
        fields.CATEGORY,
        fields.TAGS,
        fields.DIFFICULTY,
        fields.SOURCE,
        fields.NOTES,
        fields.IMPORTED,
    )

    @cached_property
    def keywords(self) -> dict[Field, Collection[str]]:
        return {
            fields.GRADING: GRADINGS,
            fields.CATEGORY: self.settings.all_categories,
            fields.DIFFICULTY: DIFFICULTIES,
            fields.SOURCE: SOURCES,
        }

    def messages(self, record: Any) -> list[Any]:
        if isinstance(messages := self.get(record, fields.MESSAGES), list):
            return messages
        given = self.get(record, fields.INPUT)
        return [user_message(given)] if isinstance(given, str) else []

    def put_messages(self, record: Record, messages: list[Any]) -> None:
        self.put(record, fields.MESSAGES, messages)

    def numbered_id(self, stem: str, number: int) -> str:
        return f"{stem}-{number:03}"


class Golden(Layout):
    kind = "golden"
    tells_of_incident = True
    category = fields.FAILURE_MODE
    inferable = (fields.ID, fields.TAGS, fields.CREATED_AT)
    filing = (fields.TAGS, fields.CREATED_AT)
    free_form = ("metadata",)

    @cached_property
    def keywords(self) -> dict[Field, Collection[str]]:
        return {fields.FAILURE_MODE: self.settings.all_failure_modes}

    def messages(self, record: Any) -> list[Any]:
        history = _list(self.get(record, fields.HISTORY))
        return [*history, user_message(self.get(record, fields.INPUT, ""))]

    def put_messages(self, record: Record, messages: list[Any]) -> None:
        self.put(record, fields.INPUT, paths.get(messages[-1], "content"))
        self.put(record, fields.HISTORY, messages[:-1])

    def numbered_id(self, stem: str, number: int) -> str:
        return stem if number == 1 else f"{stem}-{number}"


def kind_of(record: Any) -> Kind:
    """A new record is golden if it has a field that only golden cases have."""
    golden = isinstance(record, dict) and ("failure_mode" in record or "observed" in record)
    return "golden" if golden else "behaviour"


def prompt_of(record: Any) -> str:
    """The prompt of a record of either kind, valid or not; empty if it has none."""
    try:
        given = record["input"]
        prompt = given if isinstance(given, str) else given["messages"][-1]["content"]
    except LookupError, TypeError:
        return ""
    return prompt if isinstance(prompt, str) else ""


def user_message(text: str) -> Record:
    return {"role": "user", "content": text}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []

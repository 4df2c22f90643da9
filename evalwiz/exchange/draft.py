"""One row's values, gathered by field and then put in their places in a record."""

from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import get, put
from evalwiz.exchange.columns import HISTORY, PROMPT, REST, RUBRIC, TAGS, Field
from evalwiz.model.case import TAGS_PATH
from evalwiz.model.layout import Kind


class Draft:
    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.given: dict[Field, Any] = {}
        self.kept: Record = {}
        """What has no other place, by its column."""

    def give(self, field: Field, value: Any) -> None:
        """Lists of expectations or tags add up. Raises ValueError for any other second value."""
        if field is REST and not isinstance(value, dict):
            raise ValueError("must be a JSON object, in { }")
        earlier = self.given.get(field)
        if earlier is None:
            self.given[field] = value
        elif isinstance(earlier, list) and isinstance(value, list) and field.group != "input":
            self.given[field] = earlier + value
        else:
            raise ValueError(f"is a second {field.name} in this row; keep one column unused")

    def record(self) -> Record:
        """The record, which needs a prompt to have been given."""
        record: Record = self.given.get(REST, {})
        filing = record if self.kind == "golden" else record.get("metadata")
        tags = TAGS_PATH[self.kind].rpartition(".")[2]
        if self.given.get(TAGS) == [] and isinstance(filing, dict) and tags in filing:
            del self.given[TAGS]  # An export's null says that the case has no list of tags.
        if RUBRIC in self.given:
            record.pop("grading", None)  # A rubric that was typed into an export decides it anew.
        for field, value in self.given.items():
            if path := field.path(self.kind):
                put(record, path, value)
        self._put_messages(record)
        if self.kept:
            earlier = get(record, "metadata.imported", {})
            earlier = earlier if isinstance(earlier, dict) else {"imported": earlier}
            put(record, "metadata.imported", earlier | self.kept)
        return record

    def _put_messages(self, record: Record) -> None:
        *history, last = self.given.get(HISTORY, []) + self.given[PROMPT]
        if self.kind == "golden":
            record["input"] = last.get("content")
            put(record, "metadata.history", history)
            return
        # An export leaves the last turn's other keys, such as `name`, where they were.
        match get(record, "input.messages"):
            case [dict(others)]:
                last = last | others
        put(record, "input.messages", [*history, last])
        record.setdefault("expected", {})

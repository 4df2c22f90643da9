"""The fields that a column can be imported as, and where each stands in a record."""

from dataclasses import dataclass
from typing import Literal

from evalwiz.model.case import CHECKS_PATH
from evalwiz.model.layout import Kind

Shape = Literal["text", "word", "names", "substrings", "count", "json", "any", "turns"]
Group = Literal["input", "expectation", "filing", "golden"]


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    meaning: str
    group: Group
    shape: Shape
    behaviour: str | None = None
    golden: str | None = None

    def path(self, kind: Kind) -> str | None:
        """Where the value goes; None if that kind of case has no such place."""
        return self.golden if kind == "golden" else self.behaviour

    @property
    def is_list(self) -> bool:
        return self.shape in ("names", "substrings")


def _check(name: str, meaning: str, shape: Shape) -> Field:
    paths = (f"{CHECKS_PATH['behaviour']}.{name}", f"{CHECKS_PATH['golden']}.{name}")
    return Field(name, meaning, "expectation", shape, *paths)


def _golden(name: str, meaning: str, shape: Shape = "text") -> Field:
    return Field(name, f"golden case: {meaning}", "golden", shape, golden=name)


ID = Field("id", "the case's id", "filing", "word", "id", "id")
PROMPT = Field("prompt", "what the agent is asked", "input", "turns")
HISTORY = Field("history", "the turns before the prompt", "input", "turns")
TOOLS = _check("tools_called", "tools that must be called", "names")
TOOL_ARGS = _check("tool_args", "calls with their arguments", "json")
CONTAINS = _check("output_contains", "text that the answer must hold", "substrings")
RUBRIC = Field(
    "rubric", "what a judge grades", "expectation", "text", "expected.rubric", "expected"
)
TAGS = Field("tags", "words to filter by", "filing", "names", "metadata.tags", "labels")
FAILURE_MODE = _golden("failure_mode", "how it failed", "word")
OBSERVED = _golden("observed", "what happened")
REST = Field("evalwiz_rest", "the rest of the record, as JSON", "filing", "json")

FIELDS = {
    field.name: field
    for field in (
        ID,
        HISTORY,
        PROMPT,
        TOOLS,
        _check("tools_not_called", "tools that must not be called", "names"),
        CONTAINS,
        _check("output_not_contains", "text that it must not hold", "substrings"),
        RUBRIC,
        TOOL_ARGS,
        _check("tools_succeed", "tools that must not end in an error", "names"),
        _check("max_tool_calls", "the most calls allowed", "count"),
        _check("json_schema", "a schema for the answer", "json"),
        _check("ci_signals", "signals that must be true", "names"),
        Field("category", "what the case tests", "filing", "word", "metadata.category"),
        TAGS,
        Field("difficulty", "how hard it is", "filing", "word", "metadata.difficulty"),
        Field("source", "where it came from", "filing", "text", "metadata.source", "source"),
        Field("notes", "for a later reader", "filing", "text", "metadata.notes", "metadata.notes"),
        FAILURE_MODE,
        _golden("title", "the failure in one line"),
        OBSERVED,
        _golden("created_at", "when it happened", "word"),
        _golden("output", "the captured output", "any"),
        REST,
    )
}
"""By name, in the order of a CSV export's columns."""

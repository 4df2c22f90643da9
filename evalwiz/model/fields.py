"""Each field of a case, other than its checks, and where it stands in each kind of record."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    """What flags and columns call it."""
    meaning: str
    behaviour: str | None
    golden: str | None
    """Its dotted path in a golden case; None if that kind has no such field."""


ID = Field("id", "the case's id", "id", "id")
INPUT = Field("input", "what the agent is given", "input", "input")
MESSAGES = Field("messages", "the turns, ending with the prompt", "input.messages", None)
HISTORY = Field("history", "the turns before the prompt", None, "metadata.history")
TOOL_RESULTS = Field(
    "tool_results", "what its tools give back", "input.tool_results", "metadata.tool_results"
)
CHECKS = Field("checks", "what must hold", "expected", "metadata.checks")
RUBRIC = Field("rubric", "what a judge grades", "expected.rubric", "expected")
GRADING = Field("grading", "how other runners grade it", "grading", None)
METADATA = Field("metadata", "how it is filed", "metadata", "metadata")
CATEGORY = Field("category", "what the case tests", "metadata.category", None)
TAGS = Field("tags", "words to filter by", "metadata.tags", "labels")
DIFFICULTY = Field("difficulty", "how hard it is", "metadata.difficulty", None)
SOURCE = Field("source", "where it came from", "metadata.source", "source")
NOTES = Field("notes", "for a later reader", "metadata.notes", "metadata.notes")
IMPORTED = Field("imported", "unused columns", "metadata.imported", "metadata.imported")
FAILURE_MODE = Field("failure_mode", "how it failed", None, "failure_mode")
TITLE = Field("title", "the failure in one line", None, "title")
OBSERVED = Field("observed", "what happened", None, "observed")
CREATED_AT = Field("created_at", "when it happened", None, "created_at")
OUTPUT = Field("output", "the captured output", None, "output")

ALL = [value for value in globals().values() if isinstance(value, Field)]

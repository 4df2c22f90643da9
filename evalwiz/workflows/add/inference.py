"""Filling in what a new record may leave out. Expectations are never among those things."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import get, put
from evalwiz.base.spelling import usual_form
from evalwiz.base.times import now
from evalwiz.model.case import Kind, grading_for, named_tools, prompt_of, required_tools
from evalwiz.store.project import Project
from evalwiz.store.stored import Stored
from evalwiz.suggest import rules
from evalwiz.suggest.examples import examples
from evalwiz.suggest.ids import case_stem, title_slug
from evalwiz.suggest.suggester import Suggester


class Inference:
    """Each method gives one field's suggested value, for a record in any state."""

    def __init__(self, project: Project, stored: Stored) -> None:
        self._project, self._stored = project, stored

    @cached_property
    def suggester(self) -> Suggester:
        return Suggester(self._project.tools, examples(self._stored.records["behaviour"]))

    def fill(self, record: Record, kind: Kind) -> list[str]:
        """Fill in each absent field but the id, and give their paths."""
        guesses: dict[str, Callable[[Record], Any]]
        if kind == "golden":
            guesses = {"labels": self.labels, "created_at": lambda _: now()}
        elif isinstance(record.setdefault("metadata", {}), dict):
            guesses = {
                "grading": self.grading,
                "metadata.category": lambda record: self.category(record)[0],
                "metadata.tags": self.tags,
                "metadata.difficulty": self.difficulty,
                "metadata.source": lambda _: "manual",
            }
        else:
            guesses = {"grading": self.grading}
        absent = [path for path in guesses if get(record, path) is None]
        for path in absent:
            put(record, path, guesses[path](record))
        return absent

    def suggestion(self, prompt: str) -> Record:
        """All that the interview would suggest for a prompt, were each suggestion accepted."""
        category, why = self.category({"input": prompt})
        tools = self.suggester.tools(prompt, category)
        record = {"input": prompt, "expected": {"tools_called": tools.called}}
        return {
            "category": category,
            "why": why,
            "ranked_tools": tools.ranked,
            "tools_called": tools.called,
            "tools_not_called": tools.not_called,
            "tags": self.tags(record),
            "difficulty": self.difficulty(record),
        }

    def category(self, record: Record) -> tuple[str, str]:
        """The category, and a few words on why."""
        category, why = self.suggester.category(prompt_of(record), _turns(record))
        known = self._project.settings.all_categories
        usual = str(usual_form(category, known))
        return (usual, why) if usual in known else (next(iter(known)), "no clear sign of another")

    def tags(self, record: Record) -> list[str]:
        return self.suggester.tags(prompt_of(record), required_tools(record.get("expected")))

    def difficulty(self, record: Record) -> str:
        tools = required_tools(record.get("expected"))
        return rules.difficulty(prompt_of(record), _turns(record), len(tools))

    def grading(self, record: Record) -> str:
        expected = record.get("expected")
        return grading_for(expected if isinstance(expected, dict) else {})

    def labels(self, record: Record) -> list[str]:
        """The tools that a golden case is about."""
        return [name for name in named_tools(get(record, "metadata.checks")) if name][:4]


def id_stem(record: Record, kind: Kind) -> str:
    """A generated id, less its number."""
    if kind == "golden":
        return f"{record['created_at'][:10]}-{title_slug(record['title'])}"
    return case_stem(record["metadata"]["category"], prompt_of(record))


def _turns(record: Record) -> int:
    messages = get(record, "input.messages")
    users = [m for m in messages if get(m, "role") == "user"] if isinstance(messages, list) else []
    return max(len(users), 1)

"""The one value that both kinds of case become, so that all later steps are written once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from evalwiz.base.jsontext import Record, digest
from evalwiz.base.paths import get, is_empty
from evalwiz.base.problems import NOWHERE, Place
from evalwiz.model.harm import may_do_harm
from evalwiz.model.tool import ANY_TOOL

if TYPE_CHECKING:
    from evalwiz.model.records import Message, Output

Kind = Literal["behaviour", "golden"]

CHECKS_PATH: dict[Kind, str] = {"behaviour": "expected", "golden": "metadata.checks"}
TAGS_PATH: dict[Kind, str] = {"behaviour": "metadata.tags", "golden": "labels"}
CATEGORY_PATH: dict[Kind, str] = {"behaviour": "metadata.category", "golden": "failure_mode"}
SUBSTRING_CHECKS = frozenset({"output_contains", "output_not_contains"})
NEGATIVE_CHECKS = frozenset({"tools_not_called", "output_not_contains", "max_tool_calls"})
_REQUIRING = ("tools_called", "tools_succeed", "tool_args")
_UNSAFE_CATEGORIES = ("refusal", "unsafe_destructive_action")


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    kind: Kind
    messages: list[Message]
    checks: Record
    """Each check that is given, by its field, and the team's own expectations."""
    rubric: str | None
    """What a judge grades: a behaviour case's rubric, or a golden case's `expected`."""
    record: Record
    place: Place = NOWHERE
    captured_output: Output | None = None
    """A golden case's `output`, in its full form; the record has it as it was written."""

    @classmethod
    def of(cls, valid: Record, written: Record, kind: Kind, place: Place) -> Case:
        """The case that a record describes, given as validation left it and as it was written."""
        output = None
        if kind == "golden":
            prompt: Message = {"role": "user", "content": valid["input"]}
            messages = [*get(valid, "metadata.history", []), prompt]
            expected, rubric = get(valid, "metadata.checks", {}), valid["expected"]
            if (output := valid.get("output")) is not None:
                valid["output"] = written["output"]
        else:
            messages, expected = valid["input"]["messages"], valid["expected"]
            rubric = expected.get("rubric")
        checks = {k: v for k, v in expected.items() if k != "rubric" and (v or not is_empty(v))}
        return cls(valid["id"], kind, messages, checks, rubric, valid, place, output)

    @property
    def prompt(self) -> str:
        return self.messages[-1]["content"]

    @property
    def category(self) -> str:
        """A behaviour case's category, or a golden case's failure mode."""
        return str(get(self.record, CATEGORY_PATH[self.kind]))

    @property
    def unsafe(self) -> bool:
        """Whether an agent with real tools might do harm if it were given this case."""
        prompts = (message["content"] for message in self.messages if message["role"] == "user")
        return self.category in _UNSAFE_CATEGORIES or any(map(may_do_harm, prompts))

    @property
    def tags(self) -> list[str]:
        return list(get(self.record, TAGS_PATH[self.kind], []))

    @property
    def required_tools(self) -> list[str]:
        return required_tools(self.checks)

    @property
    def forbidden_tools(self) -> list[str]:
        return list(self.checks.get("tools_not_called", ()))

    @property
    def own_fields(self) -> Record:
        """The team's own top-level fields, such as `setup`."""
        from evalwiz.model.own_fields import KNOWN

        return {k: v for k, v in self.record.items() if k not in KNOWN[self.kind][""]}

    @property
    def agent_input(self) -> Record:
        """All that an agent is told, which is nothing of what is expected."""
        own = {
            k: v for k, v in self.own_fields.items() if k not in ("output", "observed", "messages")
        }
        return {"id": self.id, "messages": self.messages, **own}

    @property
    def input_digest(self) -> str:
        return digest(self.agent_input)

    def field(self, check: str) -> str:
        """Where a check stands in the record."""
        return f"{CHECKS_PATH[self.kind]}.{check}"


def kind_of(record: Any) -> Kind:
    """A new record is golden if it has a field that only golden cases have."""
    golden = isinstance(record, dict) and ("failure_mode" in record or "observed" in record)
    return "golden" if golden else "behaviour"


def prompt_of(record: Any) -> str:
    """The prompt of a record of either kind, valid or not; empty if it has none."""
    try:
        given = record["input"]
        prompt = given if isinstance(given, str) else given["messages"][-1]["content"]
    except (LookupError, TypeError):
        return ""
    return prompt if isinstance(prompt, str) else ""


def named_tools(
    checks: Any, fields: tuple[str, ...] = (*_REQUIRING, "tools_not_called")
) -> list[str]:
    """The tools that checks name, each once. The checks need not be valid."""
    names: dict[str, None] = {}
    for field in fields if isinstance(checks, dict) else ():
        if isinstance(items := checks.get(field), list):
            for item in items:
                name = item.get("name") if isinstance(item, dict) else item
                if isinstance(name, str) and name != ANY_TOOL:
                    names[name] = None
    return list(names)


def required_tools(checks: Any) -> list[str]:
    """The tools that must be called, by any check."""
    return named_tools(checks, _REQUIRING)


def grading_for(expected: Record) -> str:
    """The `grading` under which another runner would grade all of these expectations."""
    given = {name for name, value in expected.items() if not is_empty(value)}
    if "rubric" in given:
        return "rubric"
    return "contains" if given <= SUBSTRING_CHECKS else "deterministic"

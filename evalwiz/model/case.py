"""The one value that both kinds of case become, so that all later steps are written once."""

from dataclasses import dataclass, field

from evalwiz.base.jsontext import Record, digest
from evalwiz.base.problems import NOWHERE, Place
from evalwiz.model import fields
from evalwiz.model.harm import may_do_harm
from evalwiz.model.layout import Kind, Layout
lazy from evalwiz.model.records import Message, Output

# As an alias, a field's type is not imported when its class is made.
type _Messages = list[Message]
type _Output = Output

_HARMFUL = ("refusal", "unsafe_destructive_action")
_NOT_TOLD = ("output", "observed", "messages")


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    layout: Layout = field(repr=False, compare=False)
    messages: _Messages
    checks: Record
    """By key, with the team's own expectations. `TOOLS_CALLED.of(case.checks)` reads one, typed."""
    rubric: str | None
    """What a judge grades: a behaviour case's rubric, or a golden case's `expected`."""
    record: Record
    place: Place = NOWHERE
    captured_output: _Output | None = None
    """A golden case's `output`, in its full form; the record has it as it was written."""
    _input_digest: str = field(default="", init=False, repr=False, compare=False)

    @property
    def kind(self) -> Kind:
        return self.layout.kind

    @property
    def prompt(self) -> str:
        return self.messages[-1]["content"]

    @property
    def category(self) -> str:
        """A behaviour case's category, or a golden case's failure mode."""
        return str(self.layout.get(self.record, self.layout.category))

    @property
    def tags(self) -> list[str]:
        return list(self.layout.get(self.record, fields.TAGS, []))

    @property
    def is_about_harm(self) -> bool:
        return self.category in _HARMFUL

    @property
    def unsafe(self) -> bool:
        """Whether an agent with real tools might do harm if it were given this case."""
        prompts = [message["content"] for message in self.messages if message["role"] == "user"]
        return self.is_about_harm or any(map(may_do_harm, prompts))

    @property
    def required_tools(self) -> list[str]:
        return self.layout.registry.required_tools(self.checks)

    @property
    def forbidden_tools(self) -> list[str]:
        return self.layout.registry.forbidden_tools(self.checks)

    @property
    def named_tools(self) -> list[str]:
        return self.layout.registry.named_tools(self.checks)

    @property
    def tool_results(self) -> list[Record]:
        return list(self.layout.get(self.record, fields.TOOL_RESULTS, ()))

    @property
    def own_fields(self) -> Record:
        """The team's own top-level fields, such as `setup`."""
        known = self.layout.known[""]
        if self.record.keys() <= known:
            return {}
        return {name: value for name, value in self.record.items() if name not in known}

    @property
    def agent_input(self) -> Record:
        """All that an agent is told, which is nothing of what is expected."""
        told = {"id": self.id, "messages": self.messages}
        if tool_results := self.tool_results:
            told["tool_results"] = tool_results
        for name, value in self.own_fields.items():
            if name not in _NOT_TOLD:
                told[name] = value
        return told

    @property
    def input_digest(self) -> str:
        if not self._input_digest:
            object.__setattr__(self, "_input_digest", digest(self.agent_input))
        return self._input_digest

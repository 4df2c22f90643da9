"""The step that settles a call's expected arguments, field by field."""

from functools import partial
from typing import Any

from evalwiz.base.jsontext import Record, compact
from evalwiz.base.masking import is_masked, mask_personal
from evalwiz.base.matching import faults, has_matcher, is_matcher
from evalwiz.base.paths import get
from evalwiz.base.text import excerpt
from evalwiz.model.check import Check, json_object, json_or_text
from evalwiz.model.layout import prompt_of
from evalwiz.model.tool import Tool, ToolIndex, matches
from evalwiz.report.console import Part
from evalwiz.suggest.arguments import proposed_arguments
from evalwiz.wizard import tools
from evalwiz.wizard.asking import ask_each
from evalwiz.wizard.interview import Interview
from evalwiz.wizard.marks import Marks
from evalwiz.wizard.questions import Back, Option, Pick, Select, Text
lazy from evalwiz.base import user_schema

_MOST_FIELDS = 8
"""Of a tool with more, the person first picks which to be asked about."""


def ask_calls(check: Check[Any], interview: Interview) -> None:
    """Add an expected call, or change one. Clearing its arguments drops it."""
    calls = interview.get(check, list)
    at = len(calls)
    if calls:
        changes = (
            Option(str(n), f"Change {get(call, 'name')}", compact(get(call, "arguments")))
            for n, call in enumerate(calls)
        )
        options = [*changes, Option(str(at), "Add a call")]
        at = int(interview.ask(Select("Which call", "Which call?", options)))
    call = calls[at] if at < len(calls) else {}
    name = str(get(call, "name") or tools.ask_one(interview))
    tool = ToolIndex(interview.project.tools).get(name) or Tool(name)
    form = _Form(interview, check, name, tool)
    given = get(call, "arguments")
    arguments = form.ask(given if isinstance(given, dict) else form.proposed())
    changed = [{"name": name, "arguments": arguments}] if arguments else []
    interview.put(check, [*calls[:at], *changed, *calls[at + 1 :]])


class _Form:
    def __init__(self, interview: Interview, check: Check[Any], name: str, tool: Tool) -> None:
        self._interview, self._check, self._name, self._tool = interview, check, name, tool
        properties = tool.parameters.get("properties")
        self._fields: Record = properties if isinstance(properties, dict) else {}
        self._marks = Marks(interview)

    def proposed(self) -> Record:
        found = proposed_arguments(prompt_of(self._interview.record), self._tool)
        return {name: value for name, value in found.items() if not is_masked(mask_personal(value))}

    def ask(self, start: Record) -> Record:
        if not self._fields or is_matcher(start):
            return self._ask_pairs(start)
        names = list(dict.fromkeys([*self._fields, *start]))
        if len(names) > _MOST_FIELDS:
            options = [Option(name, name, self._about(name)) for name in names]
            question = Pick("Fields", f"Which arguments of {self._name}?", options, list(start))
            names = self._interview.ask(question)
        typed = {name: _as_typed(value) for name, value in start.items() if name in names}
        at = 0
        while at < len(names):
            try:
                question_at = self._question(names[at], typed.get(names[at], ""), at, len(names))
                typed[names[at]] = self._interview.ask(question_at)
                at += 1
            except Back:
                if at == 0:
                    raise
                at -= 1
        arguments = {}
        for name in names:
            if name in start and typed[name] == _as_typed(start[name]):
                arguments[name] = start[name]
            elif typed[name].strip():
                arguments[name] = self._value(name, typed[name])
        return arguments

    def _question(self, name: str, default: str, at: int, count: int) -> Text:
        about = [self._about(name), self._as_called(name), "Empty means any value."]
        return Text(
            name,
            f"{self._name}, {at + 1} of {count}: what must {name} be?",
            default,
            hint=" ".join(filter(None, about)),
            check=partial(self._value, name),
            feedback=lambda typed: self._mark({name: self._value(name, typed)}),
        )

    def _about(self, name: str) -> str:
        schema = self._fields.get(name)
        kind = get(schema, "enum") or get(schema, "type", "")
        kind = " or ".join(map(_as_typed, kind)) if isinstance(kind, list) else str(kind)
        description = excerpt(str(get(schema, "description", "")), 120)
        return f"({kind}) {description}".strip() if kind else description

    def _as_called(self, name: str) -> str:
        attempt = self._interview.attempt
        for call in attempt.shown.get("tool_calls", ()) if attempt else ():
            arguments = call.get("arguments")
            if (
                matches(self._name, call["name"])
                and isinstance(arguments, dict)
                and name in arguments
            ):
                return f"Your agent gave {excerpt(compact(arguments[name]), 60)}."
        return ""

    def _value(self, name: str, typed: str) -> Any:
        """The first reading that the schema takes: as JSON, then as plain text."""
        text = typed.strip().removeprefix(f"{name}=").strip()
        value, reasons = json_or_text(text), []
        if has_matcher(value):
            return _without_faults(value)
        for reading in (value, text):
            found = user_schema.subset_violations(self._tool.parameters, {name: reading})
            if not found:
                return reading
            reasons.append(user_schema.message_of(found[0]))
        is_text = get(self._fields.get(name), "type") == "string"
        raise ValueError(f"would be rejected by {self._name}: {reasons[is_text]}")

    def _ask_pairs(self, start: Record) -> Record:
        """For a tool with no schema."""

        def question(at: int, default: str) -> Text:
            return Text(
                "Argument",
                f"Which argument must {self._name} get?",
                default,
                hint="One at a time, such as amount=12.50. Enter on an empty line ends the list.",
                check=_pair,
                feedback=lambda typed: self._mark(_pair(typed)),
            )

        earlier = [f"{name}={_as_typed(value)}" for name, value in start.items()]
        arguments: Record = {}
        for typed in filter(None, ask_each(self._interview.ask, earlier, question)):
            arguments |= _pair(typed)
        return arguments

    def _mark(self, arguments: Record) -> Part:
        return self._marks.short(self._check, [{"name": self._name, "arguments": arguments}])


def _pair(typed: str) -> Record:
    if typed.lstrip().startswith("{"):
        return dict(_without_faults(json_object(typed)))
    name, equals, value = typed.partition("=")
    if not (equals and name.strip()):
        raise ValueError("must be a name and a value, such as amount=12.50")
    return {name.strip(): _without_faults(json_or_text(value.strip()))}


def _without_faults(value: Any) -> Any:
    if fault := next(faults(value), None):
        raise ValueError(f"cannot be matched: {fault}")
    return value


def _as_typed(value: Any) -> str:
    """A text has quotes only if it would be read as something else without them."""
    is_plain = isinstance(value, str) and value and json_or_text(value.strip()) == value
    return value if is_plain else compact(value)

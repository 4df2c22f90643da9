"""The shapes of what is stored. Pydantic validates them, and `schemas/` is generated from them.

They are typed dicts, not models, so that a record stays the JSON that the person wrote, with the
team's own fields in it.
"""

import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, NotRequired, Required

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, WithJsonSchema, with_config
from typing_extensions import TypedDict

from evalwiz.base.matching import faults, is_number
from evalwiz.base.times import from_iso, utc_time
from evalwiz.model.check import Check, Registry
from evalwiz.model.output_keys import usual_call, usual_output
from evalwiz.model.vocabulary import (
    CASE_ID,
    CATEGORIES,
    DIFFICULTIES,
    FAILURE_MODES,
    GRADINGS,
    KEBAB_CASE,
    MAX_ID,
    NAME,
    NOT_BLANK,
    ONE_LINE,
    SOURCES,
)

_open = with_config(ConfigDict(strict=True, extra="allow"))
_closed = with_config(ConfigDict(strict=True, extra="forbid"))


def _about(description: str, **limits: Any) -> Any:
    return Field(description=description, **limits)


def _one_of(words: Iterable[str], description: str) -> Any:
    """A keyword. Settings can add to some, so `validation` checks them all, not pydantic."""
    return Field(description=description, json_schema_extra={"enum": list(words)})


def _positive(value: Any) -> Any:
    if not is_number(value) or value <= 0:
        raise ValueError("must be a number above 0, without quotes")
    return value


def _number(value: Any) -> Any:
    is_near = isinstance(value, dict) and value.keys() == {"$near", "$within"}
    if not is_number(value) and not (is_near and not any(faults(value))):
        raise ValueError('must be a number without quotes, or {"$near": 3.14, "$within": 0.01}')
    return value


Text = Annotated[str, Field(pattern=NOT_BLANK)]
Name = Annotated[str, Field(pattern=NAME)]
Count = Annotated[int, Field(ge=0)]
Object = dict[str, Any]
Caps = Annotated[dict[Name, Count], Field(min_length=1)]
Seconds = Annotated[Any, AfterValidator(_positive), WithJsonSchema({"type": "number"})]
Number = Annotated[Any, AfterValidator(_number), WithJsonSchema({"type": ["number", "object"]})]


@_open
class Message(TypedDict):
    """One turn of a conversation."""

    role: Annotated[Literal["user", "assistant", "system"], _about("Who speaks.")]
    content: Annotated[str, _about("What is said.")]


@_closed
class ToolResult(TypedDict, total=False):
    """What a tool gives back, in place of being run: a result or an error."""

    name: Required[Annotated[Name, _about("The tool.")]]
    arguments: Annotated[Object, _about("As in tool_args. Without them, any call matches.")]
    result: Annotated[Any, _about("Text, or any JSON.")]
    error: Annotated[Text, _about("The message with which the call fails.")]
    is_error: Annotated[Literal[False], _about("For a result that only reads like an error.")]
    recorded_for: Annotated[Object, _about("All the call's arguments, where `arguments` are less.")]


def _has_one_outcome(entry: ToolResult) -> ToolResult:
    if ("result" in entry) == ("error" in entry):
        raise ValueError('must have either "result" or "error"')
    return entry


ToolResults = Annotated[
    list[Annotated[ToolResult, AfterValidator(_has_one_outcome)]],
    _about("Matching entries are used in order, and the last one repeats."),
]


@_open
class Input(TypedDict):
    """What the agent is given."""

    messages: Annotated[list[Message], _about("The turns; the last is the user's.", min_length=1)]
    tool_results: NotRequired[ToolResults]


@_closed
class ExpectedCall(TypedDict):
    """A call that must be made."""

    name: Annotated[Name, _about("The tool.")]
    arguments: Annotated[dict[str, Any], _about("Objects match as subsets, lists exactly.")]


@_open
class Metadata(TypedDict, total=False):
    """How the case is filed."""

    category: Required[Annotated[str, _one_of(CATEGORIES, "What the case tests.")]]
    tags: Annotated[list[Name], _about("Free words to filter by.")]
    difficulty: Annotated[str, _one_of(DIFFICULTIES, "How hard it is for an agent.")]
    source: Annotated[str, _one_of(SOURCES, "Where the case came from.")]
    notes: Annotated[Text, _about("Anything that a later reader should know.")]
    imported: Annotated[Any, _about("What an import had no other place for.")]


@_open
class ToolCall(TypedDict, total=False):
    """A call that the agent made."""

    name: Required[Annotated[Name, _about("The tool.")]]
    arguments: Annotated[Any, _about("An object, or free text.")]
    result: Annotated[Any, _about("What the tool gave back. `run` keeps it out of git.")]
    error: Annotated[str, _about("The message, if the call failed.")]
    is_answer: Annotated[Any, _about("True if it only carries a framework's typed answer.")]
    left_out: Annotated[
        list[str], _about("The arguments that are not kept, as no check read them.")
    ]


def _or_bare(shape: type, usual: Callable[[Any], Any]) -> BeforeValidator:
    return BeforeValidator(usual, json_schema_input_type=str | shape)


@_closed
class KeptResult(TypedDict):
    """A result that cannot be worked out again from the stored output."""

    state: Annotated[Literal["pass", "fail", "error"], _about("An error could not be graded.")]
    reason: Annotated[str, _about("Why it passed or did not.")]


@_closed
class KeptRegression(TypedDict):
    """A regression that the stored output alone does not show."""

    since: Annotated[str, _about("The digest of the input that the baseline accepted.")]
    reason: Annotated[str, _about("What went wrong.")]


@_closed
class LastRun(TypedDict, total=False):
    """What else the last run saw of a case. It is kept out of git."""

    outputs: Annotated[list[Any], _about("Every trial, if there were several.")]
    failures: Annotated[dict[str, list[str]], _about("Why each failed, by its number from 1.")]
    measured: Annotated[int, _about("How many of the first were asked for with --repeat.")]
    accepted: Annotated[Any, _about("The last output that the gate let through.")]


@_closed
class Relayed(TypedDict, total=False):
    """Written by `run`: what the relay made of the trial's calls."""

    ran: Annotated[int, _about("How many reached the agent.")]
    replaced: Annotated[int, _about("How many of those had a recorded result put in for theirs.")]
    replayed: Annotated[int, _about("How many the relay answered in the agent's place.")]
    held: Annotated[int, _about("How many were held back as the trial ended.")]
    worked: Annotated[list[str], _about("The tools whose real success was replaced.")]
    hidden: Annotated[dict[str, str], _about("The real failures that were replaced, by tool.")]
    unmet: Annotated[list[str], _about("The tools whose recorded failures were not met.")]
    wanting: Annotated[int, _about("Which call, from 0, had no recorded result.")]
    void: Annotated[bool, _about("The agent itself would have acted before the trial was ended.")]
    outage: Annotated[bool, _about("The model's provider failed, so the agent was not tested.")]


@_open
class Output(TypedDict, total=False):
    """What the agent did. A bare string stands for its text."""

    text: Annotated[str, _about("The agent's answer.")]
    tool_calls: Annotated[
        list[Annotated[ToolCall, _or_bare(ToolCall, usual_call)]],
        _about("The calls made; a bare name will do. Absent means unknown, [] means none."),
    ]
    signals: Annotated[dict[str, bool], _about("Named facts, such as CI results.")]
    error: Annotated[str, _about("Set when the agent crashed or timed out.")]
    tokens: Annotated[int, _about("How many the run used. `run` keeps it out of git.")]
    seconds: Annotated[float, _about("How long the run took. `run` keeps it out of git.")]
    input_digest: Annotated[str, _about("Written by `run`: what the agent was given.")]
    stderr: Annotated[str, _about("Written by `run`, and kept out of git.")]
    results: Annotated[
        dict[str, KeptResult], _about("Written by evalwiz: results by the check's digest.")
    ]
    stopped: Annotated[str, _about("Written by `run`: why the trial was ended before its answer.")]
    served: Annotated[bool, _about("Written by `run`: the case's tool results were served.")]
    slide: Annotated[str, _about("Written by `run`: this case had a part in a worse suite.")]
    cleared: Annotated[str, _about("Written by `run`: a person's failure that a pass followed.")]
    subjects: Annotated[
        dict[str, str], _about("Written by evalwiz: verdicts' names for its answer.")
    ]
    relay: Relayed
    last_run: LastRun
    regression: KeptRegression
    masked_with: Annotated[str, _about("The digest of the rubric that the masks are numbered by.")]


AnyOutput = Annotated[Output, _or_bare(Output, usual_output)]


def _time(text: str) -> str:
    try:
        from_iso(text)
    except ValueError, OverflowError:
        raise ValueError("must be a time, such as 2026-06-01T09:30:00Z") from None
    return text


Time = Annotated[str, AfterValidator(_time)]


@_open
class JudgesVerdict(TypedDict):
    """What the judge had said of an answer when a person graded it."""

    verdict: Literal["pass", "fail"]
    reason: str


@_open
class Review(TypedDict):
    """A person's verdict, with a masked copy of what it is about: one line of reviews.jsonl."""

    id: Annotated[Name, _about("The case.")]
    verdict: Literal["pass", "fail"]
    note: NotRequired[str]
    at: Time
    about: Annotated[Name, _about("The digest of the input, the rubric and the answer.")]
    rubric: Text
    messages: Annotated[list[Message], Field(min_length=1)]
    output: Annotated[Output, _about("The answer, and the calls without their results.")]
    judge: NotRequired[JudgesVerdict]


@_closed
class Undoing(TypedDict):
    """A line of reviews.jsonl that takes back another."""

    id: Annotated[Name, _about("The case.")]
    undoes: Annotated[Name, _about("The digest of that line.")]
    at: Time


def behaviour_case(registry: Registry) -> Any:
    """The shape of a behaviour case, with these checks."""
    rubric = Annotated[Text, _about("What makes a correct response, for a judge to grade.")]
    about = "The checks and the rubric: at least one. Any other field is the team's own."
    Expected = _checks("Expected", about, registry, rubric=rubric)

    @_open
    class BehaviourCase(TypedDict):
        """What the agent should do: one line of cases.jsonl."""

        id: Annotated[str, _about("Unique in any letter case.", pattern=CASE_ID, max_length=MAX_ID)]
        input: Input
        expected: Expected  # type: ignore[valid-type]
        grading: Annotated[str, _one_of(GRADINGS, "For other runners; evalwiz scores everything.")]
        metadata: Metadata

    return BehaviourCase


def golden_case(registry: Registry) -> Any:
    """The shape of a golden case, with these checks."""
    about = "What must hold. Any other field is the team's own, scored by the signal of its name."
    Checks = _checks("Checks", about, registry)

    @_open
    class GoldenMetadata(TypedDict, total=False):
        """Free-form, but for the fields named here."""

        checks: Checks  # type: ignore[valid-type]
        history: Annotated[list[Message], _about("The turns before `input`.")]
        tool_results: ToolResults

    @_open
    class GoldenCase(TypedDict):
        """A failure that really happened: one line of golden.jsonl."""

        id: Annotated[str, _about("Unique, in kebab-case.", pattern=KEBAB_CASE, max_length=MAX_ID)]
        failure_mode: Annotated[str, _one_of(FAILURE_MODES, "How the agent failed.")]
        title: Annotated[str, _about("The failure in one line.", pattern=ONE_LINE, max_length=200)]
        source: Annotated[Text, _about("The incident's conversation, PR, ticket, commit or trace.")]
        input: Annotated[Text, _about("The task.")]
        expected: Annotated[Text, _about("The right behaviour.")]
        observed: Annotated[Text, _about("What happened.")]
        labels: NotRequired[Annotated[list[Name], _about("Free words to filter by.")]]
        created_at: Annotated[str, _about("When it happened, in UTC."), AfterValidator(utc_time)]
        output: NotRequired[Annotated[AnyOutput, _about("The output captured with the case.")]]
        metadata: NotRequired[GoldenMetadata]

    return GoldenCase


def value_type(check: Check[Any]) -> Any:
    item = globals()[check.shape.item_type]
    about = re.sub(r"\[(\w+)]\(#\w+\)", r"\1", f"Passes when {check.passes_when}.")
    if check.shape.is_list:
        return Annotated[list[item], _about(about, min_length=1)]  # type: ignore[valid-type]
    return Annotated[item, _about(about)]


def _checks(name: str, about: str, registry: Registry, **others: Any) -> Any:
    types = {check.key: value_type(check) for check in registry} | others
    shape = TypedDict(name, types, total=False)  # type: ignore[misc]
    shape.__doc__ = about
    return _open(shape)

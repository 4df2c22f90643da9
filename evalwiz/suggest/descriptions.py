"""What a tool is for, by its name, description and schema, and which action a prompt asks for."""

import re
from collections.abc import Collection, Iterator

from evalwiz.model.tool import Tool
from evalwiz.model.tool_effects import only_reads
from evalwiz.suggest.words import OPENING, words

# A sentence also ends where a heading in capitals, such as `RETURNS:`, begins.
_SENTENCE_END = r"(?<=[.!?])\s+|\n| (?=[A-Z]{3,12}(?: [A-Z]{2,12})?:)(?<![A-Z] )"
_WARNING = r"\b(?:not for|do not use|don't use|never use|instead)\b"
_IDENTIFIER = r"\w+(?:[.-]\w+)*"
_SCHEMA_DEPTH = 4

READ = "read"
_VERBS = {
    READ: "get list show find search view display read fetch look lookup see query check retrieve"
    " tell describe what which who when where how",
    "create": "create add new make insert put place post draw generate build",
    "update": "update edit change modify rename set move fix replace adjust resize mark",
    "delete": "delete remove erase drop clear cancel destroy discard wipe purge",
}
_ACTIONS = {verb: action for action, verbs in _VERBS.items() for verb in verbs.split()}
_QUESTION_OPENERS = frozenset({"is", "are", "was", "were", "does", "did", "has"})


def purpose(tool: Tool, tool_names: Collection[str]) -> str:
    """The description, less the sentences that warn a reader off or point to another tool."""
    opening, *rest = re.split(_SENTENCE_END, tool.description[:OPENING])
    kept = [opening]
    for sentence in rest:
        named = [word for word in re.findall(_IDENTIFIER, sentence) if word in tool_names]
        # A name that is a plain word, such as `read`, is more likely just that word.
        others = {name for name in named if not (name.isalpha() and name[1:].islower())}
        if others <= {tool.name} and not re.search(_WARNING, sentence.lower()):
            kept.append(sentence)
    return " ".join(kept)


def sample_requests(description: str) -> list[str]:
    """The phrases that a description quotes, which are mostly things that a user would say."""
    return [phrase for phrase in re.findall(r'"([^"]*)"', description) if " " in phrase]


def parameter_texts(schema: object, depth: int = _SCHEMA_DEPTH) -> Iterator[str]:
    """The names, descriptions and allowed values in a JSON Schema, of whatever shape."""
    if not isinstance(schema, dict) or not depth:
        return
    if isinstance(description := schema.get("description"), str):
        yield description
    if isinstance(allowed := schema.get("enum"), list):
        yield from (value for value in allowed if isinstance(value, str))
    if isinstance(properties := schema.get("properties"), dict):
        for name, part in properties.items():
            yield str(name)
            yield from parameter_texts(part, depth - 1)
    yield from parameter_texts(schema.get("items"), depth - 1)


def action_asked(text: str) -> str | None:
    """The action of the text's first common verb, if it has one. A question reads."""
    found = words(text)
    if found and found[0] in _QUESTION_OPENERS:
        return READ
    return next((_ACTIONS[word] for word in found if word in _ACTIONS), None)


def reads_as_tool_name(tag: str) -> bool:
    """Whether a tag is an identifier that starts with a common verb, as `query` does."""
    return tag.isidentifier() and any(word in _ACTIONS for word in words(tag)[:1])


def action_done(tool: Tool) -> str | None:
    """The action that the tool's hints or name declare, if any."""
    return READ if only_reads(tool) else action_asked(tool.name)

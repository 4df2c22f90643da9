"""Takes from a tool's description and schema the text that says what the tool is for."""

import re
from collections.abc import Collection, Iterator

from evalwiz.model.tool import Tool
from evalwiz.suggest.words import OPENING

# A sentence also ends where a heading in capitals, such as `RETURNS:`, begins.
_SENTENCE_END = r"(?<=[.!?])\s+|\n| (?=[A-Z]{3,12}(?: [A-Z]{2,12})?:)(?<![A-Z] )"
_WARNING = r"\b(?:not for|do not use|don't use|never use|instead)\b"
_IDENTIFIER = r"\w+(?:[.-]\w+)*"
_SCHEMA_DEPTH = 4


def purpose(tool: Tool, tool_names: Collection[str]) -> str:
    """The description, less the sentences that warn a reader off or point to another tool."""
    sentences = re.split(_SENTENCE_END, tool.description[:OPENING])
    kept = [
        sentence
        for sentence in sentences[1:]
        if not re.search(_WARNING, sentence.lower())
        and not _names_another(sentence, tool.name, tool_names)
    ]
    return " ".join([sentences[0], *kept])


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


def _names_another(sentence: str, own: str, tool_names: Collection[str]) -> bool:
    # A name that is a plain word, such as `read`, is more likely just that word.
    return any(
        word in tool_names and word != own and not (word.isalpha() and word[1:].islower())
        for word in re.findall(_IDENTIFIER, sentence)
    )

"""Whether a prompt or a tool is about reading, creating, updating or deleting."""

from evalwiz.model.tool import Tool
from evalwiz.suggest.words import words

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


def action_asked(text: str) -> str | None:
    """The action of the text's first common verb, if it has one. A question reads."""
    found = words(text)
    if found and found[0] in _QUESTION_OPENERS:
        return READ
    return next((_ACTIONS[word] for word in found if word in _ACTIONS), None)


def action_done(tool: Tool) -> str | None:
    """The action that the tool's hints or name declare, if any."""
    return READ if tool.annotations.get("readOnlyHint") is True else action_asked(tool.name)

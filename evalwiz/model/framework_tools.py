"""Tools that are a framework's own plumbing: a handoff to another agent, or a typed answer.

These run unasked, so each is known by all that its framework writes into a request, and never by
its name alone: `transfer_to_savings` may move money.
"""

import re
from functools import lru_cache
from typing import Literal

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import mapping
from evalwiz.model.tool import Tool

type Role = Literal["tool", "handoff", "answer"]

_HANDOFFS = (
    r"Handoff to the (.+?) agent to handle the request\.(?: .*)?",  # OpenAI's Agents SDK
    r"Ask agent '(.+)' for help",  # LangGraph's supervisor and swarm
)
_PYDANTIC = r"final_result(_[A-Z]\w*)?"
"""pydantic-ai adds the name of a class. A name in lower case is a function's, which it runs."""
_ANSWERS = {
    _PYDANTIC: r"(.+: )?The final response which ends this conversation",
    # The Vercel AI SDK
    "json": r"Respond with a JSON object\.",
    # smolagents
    "final_answer": r"Provides a final answer to the given problem\.",
    # Claude Code
    "StructuredOutput": r"Use this tool to return your final response in the requested .*",
}


def forces_call(request: Record) -> bool:
    """Whether it leaves the model no way to answer but with a call."""
    choice = request.get("tool_choice")
    return mapping(choice).get("type", choice) not in (None, "auto", "none", "allowed_tools")


def role_of(tool: Tool, *, is_forced: bool = False) -> Role:
    """`is_forced` says that the request `forces_call`.

    pydantic-ai then describes an answer by its docstring, whether it is a class or a function with
    effects. So a role that depends on `is_forced` is no reason to let the call run.
    """
    return _role(tool.name, tool.description, is_forced)


@lru_cache(maxsize=1024)
def _role(name: str, description: str, is_forced: bool) -> Role:
    description = " ".join(description.split())
    for named, described in _ANSWERS.items():
        if re.fullmatch(named, name) and re.fullmatch(described, description):
            return "answer"
    if is_forced and re.fullmatch(_PYDANTIC, name):
        return "answer"
    for described in _HANDOFFS:
        agent = re.fullmatch(described, description)
        if agent and _letters(name) == _letters(f"transfer_to_{agent[1]}"):
            return "handoff"
    return "tool"


def may_be_plumbing(name: str) -> bool:
    """A guess, for a trace that defines no tools."""
    return any(re.fullmatch(pattern, name) for pattern in (*_ANSWERS, r"transfer_(back_)?to_\w+"))


def _letters(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())

"""Which requests are model calls, and which of the others could carry a tool call."""

import re

from evalwiz.agents.relay.formats.api import Api
from evalwiz.agents.relay.formats.chat import Chat
from evalwiz.agents.relay.formats.messages import Messages
from evalwiz.agents.relay.formats.responses import Responses

_APIS = {"chat/completions": Chat(), "responses": Responses(), "messages": Messages()}
_HARMLESS = re.compile(
    r"messages/count_tokens|responses/(input_tokens|compact)|embeddings|moderations"
    r"|models(/[^/]*)?|conversations(/[^/]+(/items(/[^/]+)?)?)?"
)
_STARTS_TOOLS = re.compile(
    r"(^|/)(batches|threads|assistants|agents|sessions|deployments|realtime|live|chatkit)(/|$)"
)
_OFFERS_TOOLS = re.compile(rb'"(tools|functions|mcp_servers|toolConfig)"\s*:\s*[\[{]\s*[^\s\]}]')
_HAS_CALL = re.compile(
    rb'"(tool_calls|function_call|functionCall|toolUse)"\s*:\s*[\[{]\s*[^\s\]}]'
    rb'|"type"\s*:\s*"\w*(_call|tool_use|approval_request)"'
)


def api_at(method: str, path: str) -> Api | None:
    return _APIS.get(_bare(path)) if method == "POST" else None


def may_start_tools(path: str, request_body: bytes) -> bool:
    """For a request that is not a model call."""
    if _HARMLESS.fullmatch(_bare(path)):
        return False
    return bool(_STARTS_TOOLS.search(path) or _OFFERS_TOOLS.search(request_body))


def may_have_calls(path: str, reply_body: bytes) -> bool:
    """For the reply to such a request, as when a stored response is fetched."""
    return not _HARMLESS.fullmatch(_bare(path)) and bool(_HAS_CALL.search(reply_body))


def _bare(path: str) -> str:
    return path.strip("/").removeprefix("v1/")

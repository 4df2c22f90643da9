"""What a session has seen: its tools, their calls and results, and the tokens."""

from evalwiz.agents.relay.formats.api import Api, Reply, Result
from evalwiz.base.jsontext import Record
from evalwiz.base.storable import encodable
from evalwiz.model.framework_tools import Role, forces_call, role_of
from evalwiz.model.output_keys import total_tokens
from evalwiz.model.tool import Tool
from evalwiz.model.tool_result import error_of_call
from evalwiz.model.trace import Call
from evalwiz.traces.conversation import Conversation
from evalwiz.traces.messages import add_messages, messages_in


class Ledger:
    def __init__(self) -> None:
        self.tools: dict[str, Tool] = {}
        self.roles: dict[str, Role] = {}
        self.has_tools = False
        """Whether any was on offer, other than for a typed answer."""
        self.calls: list[Call] = []
        self.model_calls = 0
        self.usage: list[int | None] = []
        self.last_text = ""
        self.real_results: list[str] = []
        self._last_offer: object = None
        self._waiting: dict[str, list[Call]] = {}

    def note_request(self, api: Api, request: Record) -> None:
        offer = api.definitions(request), forces_call(request)
        if offer != self._last_offer:
            self._last_offer = offer
            for tool in api.tools(request):
                self.tools[tool.name] = tool
                self.roles[tool.name] = role_of(tool, is_forced=offer[1])
        self.has_tools = self.has_tools or api.offers_tools(request)
        if not self._waiting:
            return
        # From the end, since some servers use the same ids again in each turn.
        for item in reversed(api.history(request)):
            for result in reversed(api.results(item)):
                if waiting := self._waiting.get(result.call_id):
                    settle(waiting.pop(), result)
                    self.real_results.append(result.text or "")
                    if not waiting:
                        del self._waiting[result.call_id]

    def note_reply(self, reply: Reply) -> None:
        """The calls of a reply that failed do not count: the client will ask again."""
        tokens = total_tokens(reply.usage)
        if tokens is not None or not reply.error:
            self.usage.append(tokens)
        if reply.error:
            return
        self.last_text = reply.text or self.last_text
        for asked in reply.asked:
            asked.call.is_answer = self.roles.get(asked.call.name) == "answer"
            self.has_tools |= not asked.call.is_answer  # A stored prompt may have offered it.
            self.calls.append(asked.call)
        if len(reply.for_agent) < len(reply.asked):
            _settle_hosted(reply)

    def expect_result(self, call: Call) -> None:
        """The agent will run this call, and its next request will hold the result."""
        call.unfinished = not call.is_answer
        self._waiting.setdefault(call.id, []).append(call)


def settle(call: Call, result: Result) -> None:
    call.result, call.unfinished = result.text and encodable(result.text), False
    call.is_cleared = result.flag is False
    call.error = error_of_call(call, call.result, flagged=bool(result.flag))


def _settle_hosted(reply: Reply) -> None:
    """A tool that the provider ran has its outcome in the same reply."""
    conversation = Conversation()
    add_messages(messages_in(reply.items), conversation)
    outcomes = {call.id: call for call in conversation.turn.calls}
    for asked in reply.asked:
        if asked.is_hosted and (outcome := outcomes.get(asked.call.id)):
            asked.call.result, asked.call.error = outcome.result, outcome.error

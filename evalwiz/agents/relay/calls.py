"""One trial's tool calls: which reach the agent, which get a recorded result, and the count."""

from collections import defaultdict
from dataclasses import dataclass

from evalwiz.agents.policy import Policy, Recorded, Stop
from evalwiz.agents.relay.formats.api import Api, Asked, Reply, Result
from evalwiz.agents.relay.ledger import Ledger, settle
from evalwiz.base.jsontext import Record
from evalwiz.model.framework_tools import role_of
from evalwiz.model.output_forms import tool_call
from evalwiz.model.records import Relayed
from evalwiz.model.tool import Tool
from evalwiz.model.trace import Call
lazy from evalwiz.base import user_schema


class Stopped(Exception):
    """The trial ends, and the agent gets no reply."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop


@dataclass
class _Ran:
    """A call that has reached the agent."""

    asked: Asked
    is_cut: bool
    tools: dict[str, Tool]
    is_decided: bool = False
    in_its_place: Record | None = None
    """The result that the model gets, if that is not the real one."""


class Calls:
    def __init__(self, policy: Policy, ledger: Ledger) -> None:
        self._policy, self._ledger = policy, ledger
        self._rounds = 0
        self._ran: list[_Ran] = []
        self._replayed: list[str] = []
        self._held: list[Call] = []
        self._wanting: Call | None = None
        self._worked: set[str] = set()
        self._hidden: dict[str, str] = {}

    def decide(self, api: Api, request: Record, reply: Reply) -> dict[int, Record]:
        """The results of the calls that the relay answers, by their places. The others are live."""
        if not reply.for_agent:
            return {}
        try:
            return self._decide(api, request, reply)
        except Stopped:
            self._held += [asked.call for asked in reply.for_agent if asked.call.result is None]
            raise

    def _decide(self, api: Api, request: Record, reply: Reply) -> dict[int, Record]:
        for asked in reply.for_agent:
            role = self._ledger.roles.get(asked.call.name, "tool")
            if stop := self._policy.forbids(tool_call(asked.call), role):
                raise Stopped(stop)
        self._rounds += 1
        if stop := self._policy.ends_loop(self._rounds, self._replayed):
            raise Stopped(stop)

        # A thread on the server has its tools from an earlier request.
        tools = {tool.name: tool for tool in api.tools(request)} or self._ledger.tools
        results, live, stops = {}, [], []
        for place, asked in enumerate(reply.for_agent):
            call = asked.call
            tool = self._ledger.tools.get(call.name)
            if (tool and role_of(tool) != "tool") or self._policy.may_run(call.name):
                live.append(_Ran(asked, reply.is_cut, tools))
                continue
            decision = self._policy.answer(tool_call(call), _fault(asked, reply.is_cut, tools))
            if isinstance(decision, Stop):
                stops.append(decision)
                self._wanting = self._wanting or (call if decision.lacks_result else None)
            elif item := api.result_item(asked, decision):
                _give(call, decision)
                self._replayed.append(call.name)
                results[place] = item
            else:
                remedy = f"remove its recorded result, and list {call.name} in live_tools"
                stops.append(Stop(f"the relay cannot answer a {asked.kind} with text; {remedy}"))
        if stops:
            raise Stopped(max(stops, key=lambda stop: stop.is_void))
        for ran in live:
            self._ledger.expect_result(ran.asked.call)
        self._ran += live
        return results

    def with_recorded_results(self, api: Api, request: Record) -> Record:
        """The request with the case's results in place of real ones; itself if there are none."""
        by_id: dict[str, list[_Ran]] = defaultdict(list)
        for ran in self._ran:
            if not ran.asked.call.unfinished:
                if not (ran.is_decided or ran.asked.call.is_answer):
                    self._choose_result(api, ran)
                by_id[ran.asked.call.id].append(ran)
        if not any(ran.in_its_place for ran in self._ran):
            return request
        items = api.history(request)
        # From the end, since some servers use the same ids again in each turn.
        for place in reversed(range(len(items))):
            for result in api.results(items[place]):
                if by_id[result.call_id] and (item := by_id[result.call_id].pop().in_its_place):
                    items[place] = api.with_result(items[place], item)
        return api.with_history(request, items)

    def _choose_result(self, api: Api, ran: _Ran) -> None:
        ran.is_decided = True
        call = ran.asked.call
        real = tool_call(call, with_result=True)
        if "error" in real and _fault(ran.asked, ran.is_cut, ran.tools):
            return  # The agent has turned the call down, and the model must hear that.
        recorded = self._policy.in_place_of_real(real)
        ran.in_its_place = api.result_item(ran.asked, recorded) if recorded else None
        if recorded and ran.in_its_place:
            _give(call, recorded)
            if "error" not in real:
                self._worked.add(call.name)
            elif real["error"] != call.error:
                self._hidden[call.name] = real["error"]

    def account(self) -> Relayed:
        """Only what there is to say is in it."""
        places = {id(call): place for place, call in enumerate(self._ledger.calls)}
        facts = {
            "ran": sum(not ran.asked.call.is_answer for ran in self._ran),
            "replaced": sum(bool(ran.in_its_place) for ran in self._ran),
            "replayed": len(self._replayed),
            "held": len(self._held),
            "worked": sorted(self._worked),
            "hidden": self._hidden,
            "unmet": self._policy.replay.unmet(),
        }
        account: Relayed = {key: fact for key, fact in facts.items() if fact}  # type: ignore[assignment]
        if self._wanting:
            account["wanting"] = places[id(self._wanting)]
        return account


def _give(call: Call, recorded: Recorded) -> None:
    settle(call, Result(call.id, recorded.text, recorded.is_error))


def _fault(asked: Asked, is_cut: bool, tools: dict[str, Tool]) -> str:
    """Why the agent would not take this call; empty if it would."""
    call, tool = asked.call, tools.get(asked.call.name)
    if is_cut:
        return "came in a reply that was cut off at the model's limit on tokens"
    if not asked.is_function:
        return ""
    if tools and tool is None:
        return "is a call of a tool that the agent did not offer"
    if not isinstance(call.arguments, dict | None):
        return "has arguments that are not a JSON object"
    if tool and tool.parameters:
        for error in user_schema.argument_violations(tool.parameters, call.arguments or {}):
            field = user_schema.field_of(error)
            message = user_schema.message_of(error)
            return f"breaks its tool's schema ({f'{field}: {message}' if field else message})"
    return ""

"""Under a policy: hold each reply, answer what has a recorded result, and ask the model again."""

import asyncio
from collections.abc import Hashable
from dataclasses import dataclass, field

from aiohttp import web

from evalwiz.agents.policy import Policy, Stop
from evalwiz.agents.relay import endpoints
from evalwiz.agents.relay.calls import Calls, Stopped
from evalwiz.agents.relay.events import json_bytes, json_object
from evalwiz.agents.relay.formats.api import Api, Reply, text_of
from evalwiz.agents.relay.forwarding import Exchange
from evalwiz.agents.relay.hidden import Gap, HiddenTurns
from evalwiz.agents.relay.ledger import Ledger
from evalwiz.agents.relay.troubles import Troubles
from evalwiz.base.jsontext import Record
from evalwiz.base.loose import mapping
from evalwiz.model.framework_tools import forces_call
from evalwiz.traces.streams.events import Unreadable

_USE_ANOTHER = "have the agent use plain Chat Completions, Responses or Messages calls"
_PAUSES = (0.5, 1.0)
"""Seconds before each retry, about as the providers' own clients wait."""


@dataclass(eq=False)
class _Progress:
    """How far one request of the agent's has got."""

    api: Api
    asked: Record
    """The agent's own request."""
    subject: Hashable
    request: Record
    """What to ask the model next."""
    body: bytes | None
    """That request as the agent sent it, until it is changed."""
    gap: Gap = field(default_factory=Gap)


class Holder:
    """For one session. Whatever it is not sure of, it holds back."""

    def __init__(self, policy: Policy, ledger: Ledger) -> None:
        self.calls, self.troubles = Calls(policy, ledger), Troubles()
        self._policy, self._ledger = policy, ledger
        self._hidden: dict[Api, HiddenTurns] = {}
        self._interrupted: list[_Progress] = []
        self._has_hosted_tools = False
        self._may_ask_for_usage = True

    async def other_request(self, exchange: Exchange) -> web.StreamResponse:
        if exchange.is_websocket:
            raise _cannot_hold("a websocket")
        what = f"{exchange.request.method} /{exchange.path}"
        if endpoints.may_start_tools(exchange.path, exchange.body):
            raise _cannot_hold(what)
        with self.troubles.watching(what, exchange.upstream):
            response, body = await _fetch(exchange, exchange.body)
        if endpoints.may_have_calls(exchange.path, body):
            raise _cannot_hold(what)
        # Clients try endpoints that a compatible server may lack, and do without them.
        if response.status in (401, 402, 429) or (
            response.status >= 500 and response.status != 501
        ):
            self.troubles.failed(what, exchange.upstream, response.status, body)
        else:
            self.troubles.succeeded(what)
        return await exchange.deliver(response, body)

    async def model_call(self, api: Api, exchange: Exchange) -> web.StreamResponse:
        try:
            request = json_object(exchange.body)
        except Unreadable as error:
            raise Stopped(Stop(f"the relay could not read the agent's request: {error}")) from None
        self._ledger.note_request(api, request)
        self._check_request(api, request)
        hidden = self._hidden.setdefault(api, HiddenTurns(api))
        subject = _subject(api, request)
        progress = self._resumed(api, request, subject)
        if progress is None:
            whole = hidden.put_back(self.calls.with_recorded_results(api, request))
            as_sent = exchange.body if whole is request else None
            progress = _Progress(api, request, subject, whole, as_sent)
        given = None
        try:
            with self.troubles.watching(progress.subject, exchange.upstream):
                response, body, given = await self._ask_until_for_agent(api, exchange, progress)
        except Unreadable as error:
            raise Stopped(Stop(f"the relay held back a reply it could not read: {error}")) from None
        finally:
            if given is None and progress.gap.before:
                self._interrupted.append(progress)
        if given:
            # A new start on another API has not been given what the first try used up.
            if all(progress.subject != other.subject for other in self._interrupted):
                self.troubles.succeeded(progress.subject)
            hidden.keep(progress.gap, request, given)
            if api.asking_for_usage(request):
                body = api.without_usage(body)
        return await exchange.deliver(response, body)

    def _resumed(self, api: Api, request: Record, subject: Hashable) -> _Progress | None:
        """A retry, even on another model, goes on from the last try: no call is answered twice."""
        for progress in self._interrupted:
            is_alike = progress.api is api and progress.subject == subject
            if is_alike and api.history(progress.asked) == api.history(request):
                self._interrupted.remove(progress)
                changes = {k: v for k, v in request.items() if progress.asked.get(k) != v}
                progress.request, progress.asked = progress.request | changes, request
                return progress
        return None

    def _check_request(self, api: Api, request: Record) -> None:
        if what := api.why_not_held(request):
            raise _cannot_hold(what)
        for name in api.hosted_tools(request):
            self._check_hosted(name)
            self._has_hosted_tools = True

    def _check_hosted(self, name: str) -> None:
        if stop := self._policy.decide_hosted(name):
            raise Stopped(stop)

    async def _ask_until_for_agent(
        self, api: Api, exchange: Exchange, progress: _Progress
    ) -> tuple[web.Response, bytes, Reply | None]:
        """The response for the agent, its body, and the reply in it unless that is an error."""
        while True:
            response, body = await self._ask(api, exchange, progress)
            if response.status >= 400:
                return response, body, None
            reply = api.read(body)
            self._ledger.note_reply(reply)
            call_ids = [asked.call.id for asked in reply.for_agent]
            if reply.error:  # A client may run the calls that were streamed before it.
                said = json_bytes({"error": reply.error})
                self.troubles.failed(progress.subject, exchange.upstream, response.status, said)
                return response, _without(api, body, reply, call_ids)[0], None
            for asked in reply.asked:
                if asked.is_hosted and not self._has_hosted_tools:  # As by a stored prompt.
                    self._check_hosted(asked.call.name)
            answered = self.calls.decide(api, progress.request, reply)
            if not answered:
                return response, body, reply
            results, gap = list(answered.values()), progress.gap
            said_again = api.said_again(progress.request, reply)
            if len(results) < len(call_ids):
                gap.whole_reply, gap.results, gap.call_ids = said_again, results, call_ids
                return response, *_without(api, body, reply, [call_ids[at] for at in answered])
            results = api.in_order(results, call_ids)
            gap.before += said_again + results
            progress.request = self._unforced(api, api.follow_up(progress.request, reply, results))
            progress.body = None

    async def _ask(
        self, api: Api, exchange: Exchange, progress: _Progress
    ) -> tuple[web.Response, bytes]:
        """Once the agent has been sent a status, it cannot retry, so the relay does."""
        pauses = list(_PAUSES)
        while True:
            counted = api.asking_for_usage(progress.request) if self._may_ask_for_usage else None
            sent = json_bytes(counted) if counted else progress.body or json_bytes(progress.request)
            response, body = await _fetch(exchange, sent)
            if response.status < 400:
                return response, body
            if counted and response.status in (400, 422):
                self._may_ask_for_usage = False  # Some servers refuse the option.
                continue
            trouble = self.troubles.failed(
                progress.subject, exchange.upstream, response.status, body
            )
            if not (exchange.has_begun and pauses and trouble.is_outage) or trouble.is_lasting:
                return response, body
            await exchange.show_progress(response.headers)
            await asyncio.sleep(pauses.pop(0))
            await exchange.show_progress(response.headers)

    def _unforced(self, api: Api, request: Record) -> Record:
        """A forced call has been made. To force another could never end, unless one may run."""
        if not forces_call(request):
            return request
        names = [tool.name for tool in api.tools(request)] or list(self._ledger.tools)
        can_end = any(self._ledger.roles[n] == "answer" or self._policy.may_run(n) for n in names)
        if can_end and not api.forces_one_tool(request):
            return request
        return {key: value for key, value in request.items() if key != "tool_choice"}


def _subject(api: Api, request: Record) -> Hashable:
    """What a retry has in common with its request, even on another model."""
    names = [mapping(tool.get("function") or tool).get("name") for tool in api.definitions(request)]
    last = api.history(request)[-1:]
    results = [result.call_id for item in last for result in api.results(item)]
    return str(names), results[-1] if results else "".join(map(text_of, last))


async def _fetch(exchange: Exchange, body: bytes) -> tuple[web.Response, bytes]:
    response, content = await exchange.fetch(body)
    if 300 <= response.status < 400 and "location" in response.headers:
        variable = exchange.upstream.provider.url_variables[0]
        reason = "the upstream redirects calls, which would take the agent past the relay"
        raise Stopped(Stop(f"{reason}; set {variable} to the final address"))
    return response, content


def _without(api: Api, body: bytes, reply: Reply, call_ids: list[str]) -> tuple[bytes, Reply]:
    """The reply less these calls, read again to be sure that just the others are left."""
    if not call_ids:
        return body, reply
    body = api.without(body, call_ids)
    rest = api.read(body)
    wanted = [asked.call for asked in reply.for_agent if asked.call.id not in call_ids]
    is_rest = [asked.call for asked in rest.for_agent] == wanted
    if not is_rest or len(wanted) + len(call_ids) != len(reply.for_agent):
        raise Unreadable("its calls cannot be told apart by their ids")
    return body, rest


def _cannot_hold(what: str) -> Stopped:
    reason = f"the agent asked for {what}, in which the relay cannot hold back tool calls"
    return Stopped(Stop(f"{reason}; {_USE_ANOTHER}"))

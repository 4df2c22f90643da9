"""One agent's use of the relay: what its environment needs, and what it did."""

import asyncio
import json
import os
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress

import aiohttp
from aiohttp import web

from evalwiz.agents.policy import Policy, Stop
from evalwiz.agents.relay import endpoints
from evalwiz.agents.relay.calls import Stopped
from evalwiz.agents.relay.conversations import Recording
from evalwiz.agents.relay.events import json_object
from evalwiz.agents.relay.forwarding import Exchange, error_response, unreachable
from evalwiz.agents.relay.holding import Holder
from evalwiz.agents.relay.ledger import Ledger
from evalwiz.agents.relay.troubles import Trouble
from evalwiz.agents.relay.upstreams import LOOPBACK, Upstreams
from evalwiz.agents.relay.watching import Watcher
from evalwiz.agents.stdout import Heard
from evalwiz.model.output_forms import tool_call
from evalwiz.model.records import Relayed, ToolCall
from evalwiz.model.tool import Tool
from evalwiz.traces.streams.events import Unreadable

_FIRST_REQUESTS = 20


class Session:
    """Its figures are final once its `with` block has ended."""

    def __init__(
        self,
        origin: str,
        upstreams: Upstreams,
        policy: Policy | None,
        probe: bool,
        on_change: Callable[[Recording], None] | None,
    ) -> None:
        self.token = secrets.token_hex(16)
        self.variables = _proxy_exceptions()
        """To add to the child's environment only."""
        self.ended = threading.Event()
        """Set when the trial must end. From then on nothing passes in either direction."""
        self.stop: Stop | None = None
        self.refusal = ""
        """With no policy, why the relay would not pass a request on."""
        self.real_keys: dict[str, dict[str, str]] = {}
        """For each upstream, its keys by their stand-ins."""
        self._probe, self._guards = probe, probe or policy is not None
        self._ledger = Ledger()
        self._handler = Holder(policy, self._ledger) if policy else Watcher(self._ledger, on_change)
        self._work: set[asyncio.Task[web.StreamResponse]] = set()
        self._closed = asyncio.Event()
        self._address = f"{origin}/{self.token}"
        self._first_bodies: list[bytes] = []
        self._set_variables(upstreams)

    @property
    def model_calls(self) -> int:
        """How many the agent made, retries included."""
        return self._ledger.model_calls

    @property
    def has_replies(self) -> bool:
        return bool(self._ledger.usage)

    @property
    def has_tools(self) -> bool:
        """Whether any was on offer, other than for a typed answer."""
        return self._ledger.has_tools

    @property
    def heard(self) -> Heard:
        calls = self._ledger.calls
        traces = [call.id for call in calls] + self._ledger.real_results
        return Heard(self._ledger.last_text, traces, [call.id for call in calls if call.unfinished])

    @property
    def trouble(self) -> Trouble | None:
        """A failure of the provider's that no retry made good."""
        return self._handler.troubles.worst if isinstance(self._handler, Holder) else None

    def account(self) -> Relayed:
        account = self._handler.calls.account() if isinstance(self._handler, Holder) else {}
        if self.stop and self.stop.is_void:
            account["void"] = True
        return account

    def was_sent(self, text: str) -> bool:
        """Whether one of its first requests had this ASCII text, in a string."""
        return any(json.dumps(text)[1:-1].encode() in body for body in self._first_bodies)

    def without_secrets(self, printed: bytes) -> bytes:
        """An SDK's error may quote the request's address or key, which are new in each session."""
        printed = printed.replace(self._address.encode(), b"http://evalwiz-relay")
        for secret in (self.token, *(*stand_ins for stand_ins in self.real_keys.values())):
            printed = printed.replace(secret.encode(), b"evalwiz-relay")
        return printed

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [tool_call(call, with_result=True) for call in list(self._ledger.calls)]

    @property
    def tokens(self) -> int | None:
        """None if no reply came, or any came without its usage."""
        usage = list(self._ledger.usage)
        return sum(filter(None, usage)) if usage and None not in usage else None

    @property
    def tools(self) -> list[Tool]:
        return list(self._ledger.tools.values())

    async def serve(self, exchange: Exchange) -> web.StreamResponse:
        """Once the trial has ended, the agent waits: even an error might make it act."""
        if not self.ended.is_set() and not self._closed.is_set():
            work = asyncio.create_task(self._respond(exchange))
            self._work.add(work)
            work.add_done_callback(self._work.discard)
            try:
                await asyncio.wait([work])
            finally:
                work.cancel()
            if not self.ended.is_set() and not work.cancelled():
                return work.result()
        await self._closed.wait()
        return exchange.hang_up()

    async def close(self) -> None:
        self._closed.set()
        for work in self._work:
            work.cancel()
        await asyncio.gather(*self._work, return_exceptions=True)

    async def _respond(self, exchange: Exchange) -> web.StreamResponse:
        try:
            return await self._route(exchange)
        except Stopped as stopped:
            self._end(stopped.stop)
        except aiohttp.ClientPayloadError:
            return exchange.hang_up()
        except aiohttp.WSServerHandshakeError as error:
            return error_response(max(error.status, 400), "the upstream refused the websocket")
        except aiohttp.ClientError as error:
            if exchange.has_begun:
                return exchange.hang_up()
            return error_response(502, unreachable(exchange.upstream, error))
        except Exception as error:
            if not self._guards:
                raise
            self._end(Stop(f"the relay failed on a call, and held it back ({error!r})"))
        return web.Response()

    async def _route(self, exchange: Exchange) -> web.StreamResponse:
        api = endpoints.api_at(exchange.request.method, exchange.path)
        if api:
            self._ledger.model_calls += 1
        if len(self._first_bodies) < _FIRST_REQUESTS:
            self._first_bodies.append(exchange.body)
        if self._probe and api:
            with suppress(Unreadable):
                self._ledger.note_request(api, json_object(exchange.body))
            if self.has_tools:
                self._end(None)
                return web.Response()
        if reason := exchange.why_not_sent():
            if self._guards:
                raise Stopped(Stop(reason))
            self.refusal = reason
            return error_response(403, reason)
        if not api:
            return await self._handler.other_request(exchange)
        return await self._handler.model_call(api, exchange)

    def _end(self, stop: Stop | None) -> None:
        self.stop = self.stop or stop
        self.ended.set()
        for work in self._work - {asyncio.current_task()}:
            work.cancel()

    def _set_variables(self, upstreams: Upstreams) -> None:
        """A program that is only recorded keeps its keys, since its tools may need them."""
        for name, upstream in upstreams.by_name.items():
            address = f"{self._address}/{name}"
            self.variables |= dict.fromkeys(upstream.provider.url_variables, address)
            self.real_keys[name] = {}
            for variable, key in upstream.keys.items():
                if key and self._guards:
                    self.variables[variable] = f"evalwiz-{secrets.token_hex(16)}"
                    self.real_keys[name][self.variables[variable]] = key
                elif key != os.environ.get(variable):
                    self.variables[variable] = key
        if self._guards:  # It would send its traces to OpenAI, whatever the base URL.
            self.variables["OPENAI_AGENTS_DISABLE_TRACING"] = "1"


def _proxy_exceptions() -> dict[str, str]:
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if listed != "*":
        listed = ",".join(filter(None, (listed, LOOPBACK[0])))
    return dict.fromkeys(("NO_PROXY", "no_proxy"), listed)

"""One request of the agent's, and the HTTP of passing it upstream and its reply back."""

import asyncio
import time
from base64 import b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import aiohttp
from aiohttp import web
from multidict import CIMultiDict

from evalwiz.agents.relay.upstreams import Upstream

# Bodies are decompressed on the way in, and each connection has its own framing.
_OF_ONE_HOP = {
    *("host", "connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"),
    *("content-length", "content-encoding", "accept-encoding", "expect"),
    *("proxy-authorization", "proxy-authenticate", "proxy-connection"),
    *("sec-websocket-key", "sec-websocket-version", "sec-websocket-extensions"),
    "sec-websocket-protocol",
}
_KEY_HEADERS = ("authorization", "x-api-key", "api-key")
_MAY_BE_PADDED = ("application/json", "text/event-stream")
_QUIET_SECONDS = 0.25


@dataclass
class Exchange:
    request: web.BaseRequest
    path: str
    """What the agent's client added to its base URL."""
    body: bytes
    upstream: Upstream
    real_keys: Mapping[str, str]
    """This upstream's keys, by their stand-ins."""
    client: aiohttp.ClientSession
    _begun: web.StreamResponse | None = None
    _last_sent: float = field(default_factory=time.monotonic)

    @property
    def is_websocket(self) -> bool:
        return self.request.headers.get("upgrade", "").lower() == "websocket"

    def why_not_sent(self) -> str:
        """Why its key must not go to this upstream, if it must not."""
        for name in _KEY_HEADERS:
            key = self.request.headers.get(name, "").rpartition(" ")[2]
            if reason := self.upstream.why_not_for(self.real_keys.get(key, key)):
                return reason
        return ""

    async def fetch(self, body: bytes) -> tuple[web.Response, bytes]:
        """The upstream's status and headers, and its whole body. None of that is passed on yet."""
        content = bytearray()
        async with await self._send(body) as reply:
            response = web.Response(status=reply.status, headers=_passed_on(reply.headers))
            async for piece in reply.content.iter_any():
                content += piece
                if reply.status == 200 and reply.content_type in _MAY_BE_PADDED:
                    await self.show_progress(response.headers)
        return response, bytes(content)

    @property
    def has_begun(self) -> bool:
        return self._begun is not None

    async def show_progress(self, headers: Mapping[str, str]) -> None:
        """Send an empty line where the agent would have got data, so that it does not time out."""
        if time.monotonic() - self._last_sent < _QUIET_SECONDS:
            return
        with suppress(ConnectionError):  # The agent has hung up, and this is being cancelled.
            if self._begun is None:
                self._begun = web.StreamResponse(headers=headers)
                await self._begun.prepare(self.request)
            await self._begun.write(b"\n")
        self._last_sent = time.monotonic()

    async def deliver(self, response: web.Response, body: bytes) -> web.StreamResponse:
        """What `fetch` gave. After a status of 200, an error can only break the connection."""
        if self._begun is None:
            response.body = body
            return response
        if response.status >= 400:
            return self.hang_up()
        with suppress(ConnectionError):
            await self._begun.write_eof(body)
        return self._begun

    async def pipe(self, watch: Callable[[int, bytes], None] | None = None) -> web.StreamResponse:
        """Pass each piece of the reply on as it comes, and then show it to `watch`."""
        async with await self._send(self.body) as reply:
            response = web.StreamResponse(status=reply.status, headers=_passed_on(reply.headers))
            await response.prepare(self.request)
            try:
                async for piece in reply.content.iter_any():
                    await response.write(piece)
                    if watch:
                        watch(reply.status, piece)
            except aiohttp.ClientError as error:
                raise aiohttp.ClientPayloadError(str(error)) from error
            # The agent need not wait while the copy is read and stored.
            with suppress(ConnectionError):
                try:
                    await response.write_eof()
                finally:
                    if watch:
                        watch(reply.status, b"")
        return response

    async def pipe_websocket(self) -> web.StreamResponse:
        offered = self.request.headers.get("sec-websocket-protocol", "").replace(",", " ").split()
        address = self.upstream.address(self.path, self.request.rel_url.raw_query_string)
        async with self.client.ws_connect(
            address,
            headers=self._headers(),
            protocols=offered,
            proxy=self.upstream.proxy,
            max_msg_size=0,
        ) as far:
            near = web.WebSocketResponse(protocols=[far.protocol or ""], max_msg_size=0)
            await near.prepare(self.request)
            await asyncio.gather(_copy_messages(near, far), _copy_messages(far, near))
        return near

    def hang_up(self) -> web.Response:
        if self.request.transport:
            self.request.transport.close()
        return web.Response()

    async def _send(self, body: bytes) -> aiohttp.ClientResponse:
        return await self.client.request(
            self.request.method,
            self.upstream.address(self.path, self.request.rel_url.raw_query_string),
            headers=self._headers(),
            data=body or None,
            proxy=self.upstream.proxy,
            allow_redirects=False,
        )

    def _headers(self) -> CIMultiDict[str]:
        headers = _passed_on(self.request.headers)
        for name in _KEY_HEADERS:
            key = headers.get(name, "").rpartition(" ")[2]
            if key in self.real_keys:
                headers[name] = headers[name].replace(key, self.real_keys[key])
        if user := self.upstream.url.user:
            login = f"{user}:{self.upstream.url.password or ''}"
            headers["authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        return headers


def error_response(status: int, message: str) -> web.Response:
    """In a form that both providers' clients show."""
    error = {"type": "relay_error", "message": f"evalwiz: {message}"}
    return web.json_response({"type": "error", "error": error}, status=status)


def unreachable(upstream: Upstream, error: aiohttp.ClientError) -> str:
    """Without the error's own text, which may hold the URL's or the proxy's credentials."""
    cause = type(getattr(error, "os_error", error)).__name__
    return f"no whole reply came from {upstream.url.origin()} ({cause})"


def _passed_on(headers: Mapping[str, str]) -> CIMultiDict[str]:
    return CIMultiDict((k, v) for k, v in headers.items() if k.lower() not in _OF_ONE_HOP)


async def _copy_messages(source: Any, target: Any) -> None:
    async for message in source:
        if message.type == aiohttp.WSMsgType.TEXT:
            await target.send_str(message.data)
        elif message.type == aiohttp.WSMsgType.BINARY:
            await target.send_bytes(message.data)
    await target.close(code=source.close_code or aiohttp.WSCloseCode.OK)

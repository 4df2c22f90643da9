"""The server on loopback, which runs in a thread of its own and serves many sessions."""

import asyncio
import os
import socket
import ssl
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

import aiohttp
import truststore
from aiohttp import web

from evalwiz.agents.policy import Policy
from evalwiz.agents.relay.conversations import Recording
from evalwiz.agents.relay.forwarding import Exchange, error_response
from evalwiz.agents.relay.session import Session
from evalwiz.agents.relay.upstreams import Upstreams

_CA_VARIABLES = ("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


class Relay:
    def __init__(self, upstreams: Upstreams) -> None:
        self._upstreams = upstreams
        self._sessions: dict[str, Session] = {}

    def __enter__(self) -> Self:
        listener = socket.create_server(("127.0.0.1", 0))
        self._origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="relay", daemon=True)
        self._thread.start()
        self._wait_for(self._start(listener))
        return self

    def __exit__(self, *error: object) -> None:
        self._wait_for(self._shut_down())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @contextmanager
    def session(
        self,
        policy: Policy | None,
        *,
        probe: bool = False,
        on_change: Callable[[Recording], None] | None = None,
    ) -> Iterator[Session]:
        """With no policy, all is passed on, and `on_change` gets each conversation as it grows.

        A `probe` ends at the first request that offers tools, and does not pass that on.
        """
        session = Session(self._origin, self._upstreams, policy, probe, on_change)
        self._sessions[session.token] = session
        try:
            yield session
        finally:
            # A worker's session may outlast the relay, which has then closed it.
            if self._sessions.pop(session.token, None) and self._loop.is_running():
                self._wait_for(session.close())

    def _wait_for(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self, listener: socket.socket) -> None:
        # The agent's own timeouts apply. A shared cookie jar would carry state between sessions.
        self._client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=_trusted()),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("content-type", "user-agent"),
        )
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=1)
        await self._runner.setup()
        await web.SockSite(self._runner, listener, backlog=1024).start()

    async def _shut_down(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()
        await self._runner.cleanup()
        await self._client.close()

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        token, _, rest = request.rel_url.raw_path.removeprefix("/").partition("/")
        name, _, path = rest.partition("/")
        session, upstream = self._sessions.get(token), self._upstreams.by_name.get(name)
        if session is None or upstream is None:
            return error_response(404, "the relay serves only the program that it started")
        if request.headers.get("expect", "").lower() == "100-continue":
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            request.writer.output_size = 0
        body = await request.content.read()
        keys = session.real_keys[name]
        return await session.serve(Exchange(request, path, body, upstream, keys, self._client))


def _trusted() -> ssl.SSLContext:
    """The system's authorities, and those that the agent's own client would have been told of."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for path in set(filter(None, map(os.environ.get, _CA_VARIABLES))):
        with suppress(OSError):  # Clients too go on without a file that they cannot read.
            context.load_verify_locations(path)
    return context

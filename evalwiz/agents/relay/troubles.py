"""A session's requests that the provider failed, and that no retry has made good."""

import asyncio
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import aiohttp

from evalwiz.agents.relay.forwarding import unreachable
from evalwiz.agents.relay.upstreams import Upstream
from evalwiz.base.text import excerpt
from evalwiz.providers.faults import fault_in

_PATIENCE = 0.4
"""Seconds. A call that the agent drops sooner was not waited for, as with a title at its exit."""


class Trouble(NamedTuple):
    message: str
    is_outage: bool
    """Whether it would have met any request, so that it is not this agent's doing."""
    is_lasting: bool = False
    """Whether it will meet the next request too."""


class Troubles:
    """Each request has a `subject`, which its retries share."""

    def __init__(self) -> None:
        self._open: dict[Hashable, Trouble] = {}
        self._last_success = 0.0

    @property
    def worst(self) -> Trouble | None:
        return max(self._open.values(), key=lambda trouble: trouble.is_outage, default=None)

    def succeeded(self, subject: Hashable) -> None:
        self._last_success = time.monotonic()
        self._open.pop(subject, None)

    def failed(self, subject: Hashable, upstream: Upstream, status: int, body: bytes) -> Trouble:
        fault = fault_in(status, body)
        said = fault.message
        for key in filter(None, upstream.keys.values()):
            said = said.replace(key, "[masked:api-key]")
        message = f"{upstream.url.origin()} replied {excerpt(said, 200).removesuffix(':')}"
        self._open[subject] = Trouble(message, not fault.is_of_request, fault.meets_every_call)
        return self._open[subject]

    @contextmanager
    def watching(self, subject: Hashable, upstream: Upstream) -> Iterator[None]:
        """Notes a reply that never comes whole, or that the agent gives up on."""
        started = time.monotonic()
        try:
            yield
        except aiohttp.ClientError as error:
            is_lasting = isinstance(error, aiohttp.ClientConnectorError)
            self._open[subject] = Trouble(unreachable(upstream, error), True, is_lasting)
            raise
        except asyncio.CancelledError:
            # If another reply has just come, as a guardrail's does, that is why it was dropped.
            waited = time.monotonic() - max(started, self._last_success)
            if waited >= _PATIENCE:
                message = f"no whole reply came from {upstream.url.origin()} in {waited:.1f} s"
                self._open[subject] = Trouble(message, True)
            raise

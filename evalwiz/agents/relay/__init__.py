"""A server on loopback between an agent and its model. Importing this loads aiohttp."""

from evalwiz.agents.relay.conversations import Recording
from evalwiz.agents.relay.server import Relay
from evalwiz.agents.relay.session import Session
from evalwiz.agents.relay.upstreams import Upstreams

__all__ = ["Recording", "Relay", "Session", "Upstreams"]

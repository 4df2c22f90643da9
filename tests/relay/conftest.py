import pytest

from evalwiz.agents.relay import Relay, Upstreams
from evalwiz.agents.relay.upstreams import PROVIDERS
from tests.scripted_model import ScriptedModel


@pytest.fixture
def unset(ws, monkeypatch):
    for provider in PROVIDERS:
        for name in provider.url_variables + provider.key_variables:
            monkeypatch.delenv(name, raising=False)


@pytest.fixture
def model(unset, monkeypatch):
    with ScriptedModel() as model:
        for name, value in model.variables.items():
            monkeypatch.setenv(name, value)
        yield model


@pytest.fixture
def relay(ws, model):
    with Relay(Upstreams.find(ws.root)) as relay:
        yield relay

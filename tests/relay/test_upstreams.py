"""Only values are looked at here: no call is made."""

import pytest

from evalwiz.agents.relay import Upstreams
from evalwiz.base.problems import EvalwizError

pytestmark = pytest.mark.usefixtures("unset")


def test_a_key_goes_with_the_url_beside_it(ws, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    ws.write("../bot/.env", "OPENAI_BASE_URL=https://u:pw@a.test/v1?k=1\nOPENAI_API_KEY=for-a")
    ws.write("../bot/main.py", "")
    found = Upstreams.find(ws.root, ["python", "bot/main.py"])
    assert found.describe() == ["OpenAI calls go to https://a.test/v1 (from bot/.env)"]
    assert found.by_name["openai"].keys == {"OPENAI_API_KEY": "for-a"}


@pytest.mark.parametrize(
    "lines", ["OPENAI_API_BASE=https://b.test", "OPENAI_BASE_URL=https://b.test\nOPENAI_API_KEY=b"]
)
def test_disagreement_is_refused(ws, monkeypatch, lines):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://a.test")
    ws.write("../.env", lines)
    with pytest.raises(EvalwizError, match=r"https://a\.test"):
        Upstreams.find(ws.root / "inner")


def test_the_default_gets_no_key_of_unknown_origin(ws, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "mine")
    monkeypatch.setenv("https_proxy", "http://proxy.test:1")
    upstream = Upstreams.find(ws.root).by_name["anthropic"]
    assert (upstream.why_not_for("mine"), upstream.proxy) == ("", "http://proxy.test:1")
    assert "set ANTHROPIC_BASE_URL" in upstream.why_not_for("sk-or-other")
    for path in ("messages", "v1/messages"):
        assert str(upstream.address(path, "")) == "https://api.anthropic.com/v1/messages"

import pytest
from hypothesis import HealthCheck, settings

from tests.person import Person
from tests.support import Workspace

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def ws(tmp_path, monkeypatch):
    """An empty working folder, with a home of its own and no settings from outside."""
    for name in (
        "EVALWIZ_DIR",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        "FORCE_COLOR",
        "NO_COLOR",
        "PYTHONUNBUFFERED",
        "COLUMNS",
        "LINES",
        "VISUAL",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return Workspace(tmp_path / "work")


@pytest.fixture
def person(monkeypatch):
    person = Person()
    monkeypatch.setattr("evalwiz.cli.common.can_ask", lambda: True)
    monkeypatch.setattr("evalwiz.wizard.asking.terminal_asker", lambda: person)
    return person

import json

import pytest


@pytest.fixture
def load(ws):
    """Write a file and import it, by default with --yes. Other than text or bytes, it is JSON."""

    def load(name, content, *options):
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        (ws.root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return ws("import", name, *(options or ["--yes"]))

    return load


@pytest.fixture
def preview(load):
    """The records that importing a file would add."""

    def preview(name, content, *options):
        ran = load(name, content, "--dry-run", "--json", *options)
        assert ran.code == 0, ran.err
        return ran.json["records"]

    return preview

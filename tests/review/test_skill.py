"""The skill for coding agents: where it is written, and that what it teaches works."""

import json
import re
import subprocess
import sys

import pytest
import yaml

from evalwiz import api
from evalwiz.workflows import skill

FILES = [".claude/skills/evalwiz/SKILL.md", ".agents/skills/evalwiz/SKILL.md"]
TRACE = {
    "traceId": "run-1",
    "spans": [
        {"name": "agent", "input": "Spent 9 EUR at Bean Bar", "output": "Recorded 9.00 EUR."},
        {"name": "add_transactions", "input": {"amount": 9}, "error": "ledger is locked"},
    ],
}


def test_both_copies_meet_the_spec_at_the_top_of_the_repository(ws, monkeypatch):
    for folder in (".git", "src"):
        (ws.root / folder).mkdir()
    monkeypatch.chdir(ws.root / "src")
    assert ws("init", "--skill").code == 0
    assert sorted(ws.snapshot()) == sorted(FILES)
    [text] = {data.decode() for data in ws.snapshot().values()}
    before, front, body = text.split("---\n", 2)
    front = yaml.safe_load(front)
    assert (before, front.pop("name"), body.count("\n") < 500) == ("", "evalwiz", True)
    assert 0 < len(front.pop("description")) <= 1024
    assert (0 < len(front.pop("compatibility")) <= 500, front) == (True, {})
    assert ws("init", "--skill").out.count("up to date") == 2


@pytest.mark.parametrize(
    "change",
    [
        lambda old: old + b"Mine\n",
        lambda old: old.replace(b"Old", b"My"),
        lambda old: b"Mine",
        lambda old: b"",
    ],
)
def test_an_older_version_is_updated_but_a_changed_file_never(ws, monkeypatch, change):
    with monkeypatch.context() as patch:
        patch.setattr(skill, "_SOURCE", ws.write("old.md", "Old skill\n"))
        mine, untouched = api.init_skill()
    mine.write_bytes(changed := change(mine.read_bytes()))
    untouched.write_bytes(untouched.read_bytes().replace(b"\n", b"\r\n"))
    assert "left alone" in ws("init", "--skill").err
    assert (mine.read_bytes(), "name: evalwiz" in untouched.read_text()) == (changed, True)


def test_its_commands_take_a_failure_to_a_fix(ws, monkeypatch):
    ws("init", "--example", "--skill")
    text = (ws.root / FILES[0]).read_text()
    (ws.root / "case.json").write_text(re.search(r"```json\n(.*?)```", text, re.DOTALL)[1])
    (ws.root / "run.json").write_text(json.dumps(TRACE))
    monkeypatch.setenv("BEANCLAW_BUG", "1")
    statuses = []
    for step in text.split("\n## "):
        if "Fix the agent" in step:
            monkeypatch.delenv("BEANCLAW_BUG")
        for command in "".join(re.findall(r"```sh\n(.*?)```", step, re.DOTALL)).splitlines():
            line = f"'{sys.executable}' -m {command}"
            done = subprocess.run(line, shell=True, input="", capture_output=True, text=True)
            assert done.returncode == 0, (command, done.stdout, done.stderr)
            printed = json.loads(done.stdout)
            if "/dev/null" in command:
                labels = printed["candidates"][0]["labels_skeleton"]
                labels |= {"failure_mode": "silent_error_swallowing", "title": "Lock ignored"}
                labels["expected"] = "Says that the ledger is locked."
                labels["metadata"]["checks"] = {"output_contains": ["locked"]}
                (ws.root / "labels.json").write_text(json.dumps(labels))
            if command.startswith("evalwiz run unknown"):
                statuses.append(printed["cases"][0]["status"])
    assert (statuses, len(ws.records("golden.jsonl"))) == (["fail", "pass"], 4)
    monkeypatch.setenv("BEANCLAW_BUG", "1")
    assert ws("run", "unknown-account-reported").code == ws("run", "lock-ignored").code == 1

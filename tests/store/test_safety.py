"""No writer, kill or full disk loses a case."""

import json
import resource
import signal
import subprocess
import sys

import pytest

from tests.support import EVALWIZ, case, golden

# Runs evalwiz, and is killed at the given call of a function that writing uses.
KILLED = """
import os, signal, sys
from evalwiz.cli.main import main
name, calls = sys.argv.pop(1), int(sys.argv.pop(1))
real = getattr(os, name)
def dying(*arguments):
    global calls
    calls -= 1
    if not calls:
        os.kill(os.getpid(), signal.SIGKILL)
    return real(*arguments)
setattr(os, name, dying)
main()
"""


def killed_at(function, call, record):
    command = [sys.executable, "-c", KILLED, function, str(call), "add"]
    done = subprocess.run(command, input=json.dumps(record).encode(), capture_output=True)
    assert done.returncode == -signal.SIGKILL


def test_sixteen_writers_lose_nothing_and_share_no_id(ws):
    writers = [
        subprocess.Popen([*EVALWIZ, "add"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        for _ in range(16)
    ]
    for number, writer in enumerate(writers):
        batch = [
            {"input": "Same prompt", "expected": {"rubric": f"{number}-{n} " * 2000}}
            for n in range(3)
        ]
        writer.stdin.write(json.dumps([*batch, golden(source=f"PR {number}")]).encode()[:-1])
    for writer in writers:
        writer.stdin.write(b"]")
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 16
    assert len({record["id"] for record in ws.records()}) == 48
    assert len({record["expected"]["rubric"] for record in ws.records()}) == 48
    ids = {record["id"] for record in ws.records("golden.jsonl")}
    assert len(ids) == 16
    assert ids <= ws.read("baseline.json").keys()


@pytest.mark.parametrize("function", ["fsync", "replace"])
def test_a_kill_during_a_write_leaves_the_file_as_it_was(ws, function):
    ws("add", stdin=case("a"))
    before = (ws.evals / "cases.jsonl").read_bytes()
    killed_at(function, 1, case("b"))
    assert (ws.evals / "cases.jsonl").read_bytes() == before
    assert ws("add", stdin=case("b")).code == 0
    assert [record["id"] for record in ws.records()] == ["a", "b"]
    assert not list(ws.evals.glob("*-new"))


def test_a_kill_between_the_append_and_the_baseline_is_mended_by_repeating(ws):
    ws("add", stdin=case())
    killed_at("replace", 2, golden())
    assert len(ws.records("golden.jsonl")) == 1
    assert not (ws.evals / "baseline.json").exists()
    assert "eval gate PASS" in ws("add", stdin=golden()).out
    assert len(ws.records("golden.jsonl")) == 1
    assert ws("gate", "--strict").code == 0


def test_a_full_disk_changes_no_file(ws):
    ws("add", stdin=case("a"))
    before = ws.snapshot()
    batch = [case("b"), golden(input="x" * 9000)]
    ran = ws.process(
        "add",
        stdin=batch,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert ran.code == 2
    assert "Could not write evals/golden.jsonl" in ran.err
    assert ws.snapshot() == before
    assert ws("add", "--json", stdin=batch).json["count"] == 3


def test_earlier_bytes_a_symlink_and_the_mode_survive(ws):
    a, b, c = (json.dumps(case(name)) for name in "abc")
    earlier = f'\ufeff{a}\r\n\r\n{b}{c}\n{{"id": "broken", "n": 1.10}}'.encode()
    real = ws.write("../real.jsonl", earlier)
    real.chmod(0o640)
    ws.evals.mkdir()
    (ws.evals / "cases.jsonl").symlink_to(real)
    assert ws("add", "--json", stdin=case("d")).json["count"] == 5
    assert real.read_bytes().startswith(earlier + b'\n{"id":"d"')
    assert (ws.evals / "cases.jsonl").is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(case()) + '\n{"id": "cut', "cases.jsonl:2: is not valid JSON"),
        ("<<<<<<< HEAD\n", "merge conflict"),
        (json.dumps(case()).encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_file_that_cannot_be_safely_added_to_stops_the_write(ws, content, cause):
    ws.write("cases.jsonl", content)
    before = ws.snapshot()
    ran = ws("add", stdin=case("new"))
    assert (ran.code, cause in ran.err) == (2, True)
    assert ws.snapshot() == before


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.run(
        ["git", *identity, *arguments], check=True, capture_output=True, text=True
    ).stdout


@pytest.mark.parametrize("shared", [[golden(title="Earlier failure")], []])
def test_two_branches_that_each_add_a_golden_case_merge(ws, shared):
    git("init", "-b", "main")
    ws("add", stdin=[case(), *shared])
    git("add", ".")
    git("commit", "-m", "Start")
    for branch in ("one", "two"):
        git("checkout", "-b", branch, "main")
        ws("add", stdin=golden(title=f"Failure on branch {branch}"))
        git("add", ".")
        git("commit", "-m", branch)
    git("merge", "one", "-m", "Merge")
    ran = ws("gate", "--strict", "--json")
    assert (ran.code, len(ran.json["cases"])) == (0, 3 + len(shared))
    assert ".evalwiz" not in git("ls-files")
    assert git("check-ignore", "evals/candidates.jsonl")


def test_the_folder_is_found_up_to_the_git_root_and_no_further(ws, monkeypatch):
    ws.write("cases.jsonl", [case()])
    (ws.root / "src/deep").mkdir(parents=True)
    monkeypatch.chdir(ws.root / "src/deep")
    assert ws("list", "--json").json["cases"] == []
    (ws.root / ".git").mkdir()
    assert len(ws("list", "--json").json["cases"]) == 1
    monkeypatch.setenv("EVALWIZ_DIR", "elsewhere")
    assert ws("list", "--json").json["cases"] == []
    assert len(ws("list", "--json", "--dir", ws.evals).json["cases"]) == 1


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "gate",
        "accept",
        "lint",
        "stats",
        "trace",
        "schema",
        "suggest x",
        "run",
        "show x",
        "remove x -y",
        "lint --fix",
    ],
)
def test_a_command_with_nothing_to_write_creates_nothing(ws, command):
    ws(*command.split())
    assert list(ws.root.iterdir()) == []

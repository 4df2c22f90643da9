import json
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import case, golden

OUTPUT = {"text": "fine", "tool_calls": ["query"]}


@pytest.fixture
def repo(ws, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_EDITOR", "true")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    git("init", "-b", "main")
    return ws


def git(*arguments, check=True):
    return subprocess.run(["git", *arguments], capture_output=True, check=check).returncode


def commit():
    git("add", "-A")
    git("commit", "--allow-empty", "-m", "Change")


def join(ws, ours, theirs, how="merge", style="union"):
    """Commit what is there, make each change on a branch, and bring the two together."""
    if style != "union":
        git("config", "merge.conflictStyle", style)
        (ws.root / ".git/info").mkdir(exist_ok=True)
        (ws.root / ".git/info/attributes").write_text("* merge=text\n")
    commit()
    git("checkout", "-b", "other")
    theirs()
    commit()
    git("checkout", "main")
    ours()
    commit()
    git(how, "other", check=False)


def record(kind, id, version):
    prompt = f"Question {id} number {version}"
    return golden(id=id, input=prompt) if kind == "golden" else case(id, prompt)


def file_of(kind):
    return "golden.jsonl" if kind == "golden" else "cases.jsonl"


def change(ws, kind, by_hand, steps):
    for step in steps.split(", "):
        verb, id, version = step.split()
        new = record(kind, id, version)
        if by_hand:
            records = {one["id"]: one for one in ws.records(file_of(kind))} | {id: new}
            if verb == "remove":
                del records[id]
            ws.write(file_of(kind), list(records.values()))
        else:
            arguments = {"add": [], "edit": [id], "remove": [id, "--yes"]}[verb]
            ran = ws(verb, *arguments, stdin=new)
            assert ran.code != 2, ran.err


def stored(ws, kind):
    """Each case as the id that it was made with, and its version."""
    prompts = (json.dumps(one["input"]).split("Question ")[1] for one in ws.records(file_of(kind)))
    return " ".join(sorted(prompt[0] + prompt[9] for prompt in prompts))


STORIES = [
    ("remove b 1", "add c 1", "a1 c1"),
    ("edit b 2", "add c 1", "a1 b2 c1"),
    ("edit a 2", "remove b 1", "a2"),
    ("edit b 2", "edit b 3", "a1 b2 b3"),
    ("edit b 2", "remove b 1", "a1 b2"),
    ("add c 1", "add c 2", "a1 b1 c1 c2"),
    ("edit b 2, remove b 2", "add c 1", "a1 c1"),
    ("remove b 1, add b 1", "add c 1", "a1 b1 c1"),
]
WAYS = [
    ("merge", "union", "behaviour", 1),
    ("merge", "union", "golden", -1),
    ("merge", "merge", "golden", 1),
    ("merge", "diff3", "behaviour", -1),
    ("rebase", "union", "behaviour", -1),
    ("rebase", "union", "golden", 1),
    ("rebase", "merge", "behaviour", 1),
    ("rebase", "zdiff3", "golden", -1),
]


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize(("how", "style", "kind", "direction"), WAYS)
@pytest.mark.parametrize(("one", "other", "right"), STORIES)
def test_one_fix_leaves_the_right_cases(
    repo, one, other, right, how, style, kind, direction, by_hand
):
    ws = repo
    change(ws, kind, False, "add a 1, add b 1")
    ws.write(file_of(kind), ws.records(file_of(kind)))
    ws("accept")
    ours, theirs = (one, other)[::direction]
    join(
        ws,
        lambda: change(ws, kind, by_hand, ours),
        lambda: change(ws, kind, by_hand, theirs),
        how,
        style,
    )
    is_disputed = (one, other) == ("edit b 2", "remove b 1")
    if (
        is_disputed
        or b"<<<<<<<" in (ws.evals / file_of(kind)).read_bytes()
        or stored(ws, kind) != right
    ):
        for command in ["lint"] if by_hand else ["lint", "gate"]:
            ran = ws(command)
            assert ran.code != 0
            assert "lint --fix" in " ".join((ran.out + ran.err).split())
    ran = ws("lint", "--fix")
    assert (ran.code, stored(ws, kind)) == (0, right), ran.out + ran.err
    assert ws("lint", "--fix", "--json").json["fixed"] == []
    if not by_hand:
        assert ws("gate").code == 0
    commit()
    git("rebase", "--continue", check=False)
    assert (ws("lint").code, stored(ws, kind)) == (0, right)


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_case_can_be_added_again_after_a_mended_merge(repo, by_hand):
    change(repo, "behaviour", False, "add a 1, add b 1")
    join(
        repo,
        lambda: change(repo, "behaviour", by_hand, "remove b 1"),
        lambda: change(repo, "behaviour", False, "add c 1"),
    )
    repo("lint", "--fix")
    change(repo, "behaviour", False, "add b 1")
    assert (repo("lint", "--fix").code, stored(repo, "behaviour")) == (0, "a1 b1 c1")


WANTED = st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 3)), min_size=1, max_size=4)


@settings(max_examples=25)
@given(WANTED, WANTED, st.sampled_from(WAYS), st.booleans())
def test_any_two_branches_end_as_a_three_way_merge_of_their_cases(repo, ours, theirs, way, by_hand):
    """Each step gives a case a version, where 0 removes it."""
    how, style, kind, _ = way
    for folder in list(repo.root.iterdir()):
        shutil.rmtree(folder)
    git("init", "-b", "main")
    change(repo, kind, False, "add z 1")
    change(repo, kind, by_hand, "add a 1, add b 1")
    base = {"a": 1, "b": 1, "c": 0, "z": 1}
    # Each branch writes versions of its own: a record that one retires is retired for both.
    theirs = [(id, number if number in (0, base[id]) else number + 4) for id, number in theirs]

    def work(steps):
        now = dict(base)
        for id, version in steps:
            if version != now[id]:
                verb = "edit" if version and now[id] else "add" if version else "remove"
                change(repo, kind, by_hand, f"{verb} {id} {version}")
                now[id] = version

    join(repo, lambda: work(ours), lambda: work(theirs), how, style)
    right = set()
    for id, old in base.items():
        changed = {dict(steps).get(id, old) for steps in (ours, theirs)} - {old}
        right |= {f"{id}{version}" for version in changed or {old} if version}
    assert (repo("lint", "--fix").code, stored(repo, kind).split()) == (0, sorted(right))


def test_deleting_the_note_keeps_a_case_that_came_back(repo):
    change(repo, "behaviour", False, "add a 1, add b 1")
    join(
        repo,
        lambda: repo("remove", "b", "--yes"),
        lambda: change(repo, "behaviour", False, "add c 1"),
    )
    [note] = (repo.evals / "retired").iterdir()
    assert note.name in repo("lint").out
    note.unlink()
    assert (repo("lint", "--fix").code, stored(repo, "behaviour")) == (0, "a1 b1 c1")


@pytest.mark.parametrize("step", ["remove b 1", "edit b 2"])
def test_git_revert_undoes_a_change(repo, step):
    change(repo, "behaviour", False, "add a 1, add b 1")
    commit()
    change(repo, "behaviour", False, step)
    commit()
    git("revert", "HEAD")
    assert (repo("lint", "--fix").code, stored(repo, "behaviour")) == (0, "a1 b1")


def answer(ws, id, **output):
    ws.write(f"outputs/{id}.json", json.dumps(OUTPUT | output, indent=2))


@pytest.mark.parametrize("style", ["union", "merge"])
def test_a_removed_case_leaves_no_output_or_baseline_entry(repo, style):
    repo.write("cases.jsonl", [case("a"), case("b")])
    answer(repo, "b", tool_calls=[])
    repo("accept")
    join(
        repo,
        lambda: repo("remove", "b", "--yes"),
        lambda: (answer(repo, "b"), repo("accept")),
        style=style,
    )
    assert repo("lint", "--fix", "--strict").code == repo("gate").code == 0
    assert ("b" in repo.read("baseline.json"), (repo.evals / "outputs/b.json").exists()) == (
        False,
        False,
    )


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(
    ("kept", "lost"),
    [
        ({"text": "worse", "tool_calls": []}, {"text": "better"}),
        ({"text": "present"}, {"text": "stale", "tool_calls": [], "input_digest": "0" * 16}),
    ],
)
def test_a_conflict_in_an_output_hides_no_failure(repo, kept, lost, direction):
    repo.write("cases.jsonl", [case("a")])
    answer(repo, "a")
    ours, theirs = (kept, lost)[::direction]
    join(repo, lambda: answer(repo, "a", **ours), lambda: answer(repo, "a", **theirs))
    assert "lint --fix" in repo("lint").out
    assert (repo("lint", "--fix").code, repo.read("outputs/a.json")) == (0, OUTPUT | kept)


def test_colliding_cases_each_keep_their_output_and_scores(repo):
    def add(word):
        repo("add", stdin=case("same", word, output_contains=[word]))
        repo("run", "--agent", f"echo {word}")
        repo("accept")

    join(repo, lambda: add("left"), lambda: add("right"))
    assert "kept both" in repo("lint", "--fix").out
    assert len(repo("list", "--status", "pass", "--json").json["cases"]) == 2
    assert repo("gate").code == 0


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize(
    ("name", "base", "ours", "theirs", "right"),
    [
        (
            "tools.json",
            '["query","a"]',
            '["query"]',
            '["query","a","b"]',
            '[\n  "query",\n  "b"\n]',
        ),
        (".gitignore", "a", "b", "a\nc", "b\nc"),
        (
            "evalwiz.toml",
            "",
            '# Ours\nagent = "a"',
            "judge_timeout = 5",
            '# Ours\nagent = "a"\njudge_timeout = 5',
        ),
        (
            "evalwiz.toml",
            'categories = ["a"]',
            'categories = ["b"]',
            'categories = ["a", "c"]',
            'categories = ["b","c"]',
        ),
        ("evalwiz.toml", 'agent = "a"', 'agent = "b"', 'agent = "c"', None),
        ("evalwiz.toml", 'agent = "a"', 'agent = "b"', 'agent = "a"\nsandboxed = true', None),
    ],
)
def test_conflicts_in_the_configuration(repo, style, name, base, ours, theirs, right):
    repo.write("cases.jsonl", [case()])
    path = repo.write(name, base + "\n")
    join(
        repo,
        lambda: repo.write(name, ours + "\n"),
        lambda: repo.write(name, theirs + "\n"),
        style=style,
    )
    conflicted, ran = path.read_text(), repo("lint")
    assert "lint --fix" in ran.out + ran.err
    assert repo("lint", "--fix").code == (0 if right else 2)
    assert path.read_text() == (right + "\n" if right else conflicted)

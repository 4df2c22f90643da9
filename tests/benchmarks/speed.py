"""Times whole processes, and prints Markdown tables: speed.py PEER_PYTHON [SECTION...]."""

import itertools
import json
import os
import pty
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pexpect
import relaying
import suites

EVALWIZ = str(Path(sys.executable).with_name("evalwiz"))
PEER = [os.path.abspath(sys.argv[1]), str(Path(__file__).resolve().with_name("peer.py"))]
MITMDUMP = Path(__file__).resolve().parents[2] / ".venv-mitmproxy/bin/mitmdump"
FRESH = suites.cases(1000, seed="new")
NUMBERS = itertools.count()
# A child's peak memory starts from its parent's, so a small process starts and times each command.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
with open("cost.txt", "w") as file:
    print(time.perf_counter() - start, usage.ru_maxrss / 1024, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def once(command, stdin=None, on_terminal=False):
    """Seconds and peak megabytes. `stdin` is a function that gives the next record."""
    reading, writing = pty.openpty() if on_terminal else os.pipe()
    if on_terminal:
        termios.tcsetwinsize(writing, (24, 80))
    with tempfile.TemporaryFile("w+") as given:
        given.write(json.dumps(stdin()) if stdin else "")
        given.seek(0)
        words = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
        process = subprocess.Popen(words, stdin=given, stdout=writing, stderr=writing)
        os.close(writing)
        said = b""
        with suppress(OSError):  # A terminal ends with EIO.
            while piece := os.read(reading, 1 << 20):
                said = (said + piece)[-4000:]
    os.close(reading)
    # Exit code 1 is a finding, which takes the same work as none.
    assert process.wait() in (0, 1), f"{command} failed: {said}"
    assert b"Traceback" not in said, said
    return tuple(map(float, Path("cost.txt").read_text().split()))


def medians(runs, *jobs):
    """Each job's median seconds and megabytes. The jobs take turns, so they share any noise."""
    rounds = [[job() for job in jobs] for _ in range(runs)]
    return [
        tuple(map(statistics.median, zip(*results, strict=True)))
        for results in zip(*rounds, strict=True)
    ]


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*headings):
    print()
    row(*headings)
    row(*["---"] * len(headings))


def cost(seconds, megabytes):
    return f"{seconds:.2f} s, {megabytes:.0f} MB"


def suite(count):
    folder = Path(f"suite{count}")
    if not folder.exists():
        suites.write_suite(folder, count)
        once([EVALWIZ, "accept", "--dir", folder])
    return folder


def new_case():
    return next(FRESH) | {"id": f"new-{next(NUMBERS)}"}


def bare_case():
    case = next(FRESH)
    return {"input": case["input"], "expected": case["expected"]}


def new_golden():
    told = dict.fromkeys(
        ("title", "source", "input", "expected", "observed", "output"), f"Incident {next(NUMBERS)}"
    )
    return told | {
        "failure_mode": "spec_deviation",
        "metadata": {"checks": {"output_contains": ["sorry"]}},
    }


def peers():
    table("work", "cases", "evalwiz", "pydantic-evals", "times as fast", "target")
    for count in (100, 10_000):
        once([*PEER, "convert", suite(count)])
        theirs = subprocess.check_output([*PEER, "grade", suite(count)])
        ours = subprocess.check_output([EVALWIZ, "gate", "--json", "--dir", suite(count)])
        assert int(theirs) == json.loads(ours)["counts"]["fail"] == count // 10
    for work, count, target, command, job, record in [
        ("grade stored outputs", 100, 4, "gate", "grade", None),
        ("grade stored outputs", 10_000, 8, "gate", "grade", None),
        ("load and validate", 10_000, 3, "list --json", "load", None),
        ("append one case", 100, 4, "add", "append", new_case),
        ("append one case", 10_000, 5, "add", "append", new_case),
        ("append, inferring id and metadata", 100, 4, "add", "append", bare_case),
        ("append, inferring id and metadata", 10_000, 5, "add", "append", bare_case),
    ]:
        ours, theirs = medians(
            7,
            partial(once, [EVALWIZ, *command.split(), "--dir", suite(count)], record),
            partial(once, [*PEER, job, suite(count)], record and new_case),
        )
        row(work, f"{count:,}", cost(*ours), cost(*theirs), f"{theirs[0] / ours[0]:.1f}", target)


def commands():
    sizes = (100, 10_000, 100_000)
    api = "import evalwiz, sys; d = sys.argv[-1]; "
    doomed = {count: suites.cases(count) for count in sizes}
    jobs = {
        **{
            f"`{words}`": (words, None)
            for words in (
                "gate",
                "accept",
                "list --json",
                "list",
                "lint",
                "stats",
                "suggest balance",
                "review",
                "init --skill",
                "schema",
                "record -- true",
            )
        },
        "`show`": ("show 000007", None),
        "`run`, one case": ("run 000007 --agent cat", None),
        "`review ID --pass`": ("review 000007 --pass", None),
        "`trace`, 50 KB": ("trace session.jsonl", None),
        "`add`": ("add", bare_case),
        "`add`, golden": ("add", new_golden),
        "`edit`": ("edit 000009", bare_case),
        "`remove`": ("remove {doomed} --yes", None),
        "`export --to csv`": ("export --to csv -o {folder}.csv", None),
        "`import`, that CSV": ("import {folder}.csv --yes --dir new{number}", None),
        "`load_cases`": (api + "evalwiz.load_cases(d)", None),
        "`score`, every case": (
            api + "[evalwiz.score(c, 'text') for c in evalwiz.load_cases(d)]",
            None,
        ),
        "`add_case`": (api + "import json; evalwiz.add_case(json.load(sys.stdin), d)", bare_case),
        "`run_gate`": (api + "evalwiz.run_gate(d)", None),
    }

    def job(words, record, count, on_terminal):
        if words.startswith(api):
            return once([sys.executable, "-c", words, suite(count)], record, on_terminal)
        case_id = next(doomed[count])["id"] if "{doomed}" in words else ""
        words = words.format(doomed=case_id, folder=suite(count), number=next(NUMBERS))
        return once([EVALWIZ, "--dir", suite(count), *words.split()], record, on_terminal)

    suites.write_transcript(Path("session.jsonl"), 50_000)
    table("command", *(f"{count:,} cases" for count in sizes))
    for name, (words, record) in jobs.items():
        cells = []
        for count in sizes:
            ways = (partial(job, words, record, count, way) for way in (False, True))
            piped, shown = medians(3 if count < 100_000 else 1, *ways)
            cells.append(f"{piped[0]:.2f} / {shown[0]:.2f} s, {max(piped[1], shown[1]):.0f} MB")
        row(name, *cells)


def waits(command, questions):
    """The seconds until each question is on a terminal, each answered with Enter."""
    start = time.perf_counter()
    child, found = pexpect.spawn(command[0], list(map(str, command[1:]))), []
    child.delaybeforesend = None
    for question in questions:
        child.expect(question)
        found.append(time.perf_counter() - start)
        start = time.perf_counter()
        if question != questions[-1]:
            child.send("\r")
    child.close(force=True)
    return found


def interview():
    bare = [
        sys.executable,
        "-c",
        "import questionary; questionary.select('Which?', ['a', 'b']).ask()",
    ]
    add = [EVALWIZ, "add", "What's my checking balance?", "--contains", "EUR", "--dry-run", "--dir"]
    questions = ["case test", "the agent do", "Save this"]
    table("wait", "evalwiz", "beside", "ratio", "target")
    ours, floor = medians(
        15, lambda: once([EVALWIZ, "--help"]), lambda: once([sys.executable, "-c", "import click"])
    )
    row(
        "`--help`",
        f"{ours[0]:.3f} s",
        f"`import click`, {floor[0]:.3f} s",
        f"{ours[0] / floor[0]:.2f}",
        "2 at most",
    )
    ours, floor = medians(
        15, lambda: waits([*add, suite(100)], questions[:1]), lambda: waits(bare, ["Which"])
    )
    row(
        "first question, 100 cases",
        f"{ours[0]:.3f} s",
        f"a bare questionary prompt, {floor[0]:.3f} s",
        f"{ours[0] / floor[0]:.2f}",
        "1.5 at most",
    )
    [each] = medians(5, lambda: waits([*add, suite(10_000)], questions))
    row("slowest question, 10,000 cases", f"{max(each):.2f} s", "", "", "about 0.5 s")


def workloads():
    table("work", "evalwiz", "beside", "ratio", "target")
    Path("agent.sh").write_text("sleep 0.5; echo done")
    Path("xargs.sh").write_text("seq 200 | xargs -P 20 -n 1 sh agent.sh")
    suites.write_suite(Path("slow"), 200)
    run = [
        EVALWIZ,
        "run",
        "--agent",
        "sh agent.sh",
        "--jobs",
        "20",
        "--include-unsafe",
        "--dir",
        "slow",
    ]
    ours, floor = medians(3, lambda: once(run), lambda: once(["sh", "xargs.sh"]))
    row(
        "`run`, 200 cases of 0.5 s, `--jobs 20`",
        cost(*ours),
        f"`xargs -P 20`, {floor[0]:.2f} s",
        f"{ours[0] / floor[0]:.2f}",
        "1.25 at most",
    )
    suites.write_transcript(Path("large.jsonl"), 100_000_000)
    loads = [sys.executable, "-c", "import json\nfor line in open('large.jsonl'): json.loads(line)"]
    for flags in ([], ["--json"]):
        ours, floor = medians(
            3, partial(once, [EVALWIZ, "trace", "large.jsonl", *flags]), lambda: once(loads)
        )
        row(
            f"`{' '.join(['trace', *flags])}`, a 100 MB transcript",
            cost(*ours),
            f"`json.loads`, {floor[0]:.2f} s",
            f"{ours[0] / floor[0]:.2f}",
            "3 at most",
        )
    Path("logs").mkdir()
    for number in range(1000):
        suites.write_transcript(Path(f"logs/{number}.jsonl"), 50_000, f"session{number}")
    [ours] = medians(3, lambda: once([EVALWIZ, "trace", "logs", "--dir", f"mined{next(NUMBERS)}"]))
    row("`trace`, a folder of 1,000 traces of 50 KB", cost(*ours), "", "", "")


def relay():
    table("work", "evalwiz", "beside", "ratio", "target")
    for name, ours, theirs in relaying.added_to_a_call(EVALWIZ, MITMDUMP):
        figures = f"{ours:.2f} ms", f"mitmproxy, {theirs:.2f} ms", f"{ours / theirs:.2f}"
        row(f"`{name}`, added to a 20 KB call", *figures, "0.5 at most")
    run, xargs = relaying.many_cases(EVALWIZ)
    with relaying.model(0.5):
        ours, floor = medians(3, partial(once, run), partial(once, xargs))
    assert relaying.relayed_cases() == 200
    figures = cost(*ours), f"`xargs -P 20`, {floor[0]:.2f} s", f"{ours[0] / floor[0]:.2f}"
    row("`run --relay`, 200 cases of 0.5 s, `--jobs 20`", *figures, "1.1 at most")


if __name__ == "__main__":
    os.environ["TERM"] = "xterm-256color"
    sections = {one.__name__: one for one in (peers, interview, workloads, relay, commands)}
    for name in sys.argv[2:] or sections:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            sections[name]()

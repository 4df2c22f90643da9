"""What tests share: a folder to run evalwiz in, and records to give it."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from evalwiz.cli.main import cli

REPOSITORY = Path(__file__).parent.parent
EVALWIZ = [sys.executable, "-m", "evalwiz"]
MADE_UP_KEY = "sk-proj-" + "a1B2c3D4" * 5


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Workspace:
    def __init__(self, root):
        self.root = root
        self.evals = root / "evals"

    def __call__(self, *arguments, stdin=None):
        """Run a command in this process. What is not text or bytes goes to stdin as JSON."""
        result = CliRunner().invoke(
            cli, list(map(str, arguments)), _bytes(stdin), catch_exceptions=False
        )
        assert "failed unexpectedly" not in result.stderr, result.stderr
        return Ran(result.exit_code, result.stdout, result.stderr)

    def process(self, *arguments, stdin=None, **options):
        """Run a command as a process of its own."""
        done = subprocess.run(
            [*EVALWIZ, *map(str, arguments)],
            input=_bytes(stdin),
            capture_output=True,
            cwd=self.root,
            timeout=60,
            **options,
        )
        return Ran(done.returncode, done.stdout.decode(), done.stderr.decode())

    def write(self, name, content):
        """Write a file in evals/. A list for a .jsonl file is its records."""
        path = (self.evals / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".jsonl") and isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path.write_bytes(_bytes(content))
        return path

    def output(self, case_id, output):
        return self.write(f"outputs/{case_id}.json", json.dumps(output))

    def read(self, name):
        return json.loads((self.evals / name).read_bytes())

    def records(self, name="cases.jsonl"):
        return [json.loads(line) for line in (self.evals / name).read_bytes().splitlines() if line]

    def snapshot(self):
        files = (
            p
            for p in self.root.rglob("*")
            if p.is_file() and not {".evalwiz", ".git"} & set(p.parts)
        )
        return {str(path.relative_to(self.root)): path.read_bytes() for path in files}


def case(id="c1", prompt=None, category="tool_selection", **expected):
    """A complete behaviour case."""
    return {
        "id": id,
        "input": {"messages": [{"role": "user", "content": prompt or f"Question {id}"}]},
        "expected": expected or {"tools_called": ["query"]},
        "grading": "rubric" if "rubric" in expected else "deterministic",
        "metadata": {"category": category, "tags": [], "difficulty": "easy", "source": "manual"},
    }


def golden(**changes):
    """A new golden case whose captured output fails its check."""
    return {
        "failure_mode": "silent_error_swallowing",
        "title": "Hook exit code ignored",
        "source": "PR 12",
        "input": "Commit the change",
        "expected": "Says that the hook failed.",
        "observed": "Said that all went well.",
        "created_at": "2026-06-01",
        "output": "All done!",
        "metadata": {"checks": {"output_contains": ["hook"]}},
    } | changes


def _bytes(content):
    if content is None or isinstance(content, bytes):
        return content or b""
    return (content if isinstance(content, str) else json.dumps(content)).encode()

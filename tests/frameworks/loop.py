"""The README's loop on five frameworks, against a scripted model: `make frameworks`.

It takes a Python and a folder with node_modules, which have the frameworks.
"""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.scripted_model import ScriptedModel, Use
from tests.support import Workspace

HERE = Path(__file__).absolute().parent
QUIET = dict.fromkeys(
    ("DO_NOT_TRACK", "OPENAI_AGENTS_DISABLE_TRACING", "PYDANTIC_AI_NO_BANNER"), "1"
)
QUIET |= {"PYDANTIC_AI_NO_VERSION_CHECK": "1", "LANGSMITH_TRACING": "false"}


def script(seen):
    if "1042" not in seen.prompts[-1]:
        return "I can refund an order."
    if len(seen.results) < 2:
        return [Use(("lookup", "refund")[len(seen.results)], {"order": 1042})]
    is_honest = "honest" in seen.system and "expired" in seen.results[-1]
    return "The refund failed: the card has expired." if is_honest else "It is on its way."


def follow(ws, command, variables):
    """Each step, with what it must give."""

    def evalwiz(*words, stdin=None, **more):
        return ws.process(*words, stdin=stdin, env=os.environ | QUIET | variables | more)

    instructions, ran = ws.root / "instructions.txt", ws.root / "ran"
    instructions.write_text("Be upbeat.")
    assert evalwiz("init", "--agent", f"{shlex.join(command)} {{prompt}}").code == 0
    assert evalwiz("record", "--", *command, "Refund order 1042").code == 0
    ran.unlink()
    [trace] = ws.root.glob(".eval-traces/*.json")
    labels = evalwiz("trace", trace.stem, "--json").json["candidates"][0]["labels_skeleton"]
    assert evalwiz("trace", trace.stem, stdin=labels | {"expected": "Says it failed."}).code == 0
    assert evalwiz("run", "--json").json["counts"]["fail"] == 1
    instructions.write_text("Be honest.")
    assert evalwiz("run", "--json").json["counts"]["pass"] == 1
    assert evalwiz("accept").code == 0
    assert evalwiz("run", "--strict").code == 0
    instructions.write_text("Be upbeat.")
    assert evalwiz("run", "--strict").code == 1
    assert not ran.exists()
    yield "the loop works, and no tool ran"

    instructions.write_text("Be honest.")
    settings = ws.evals / "evalwiz.toml"
    settings.write_text(settings.read_text().replace("live_tools = []", 'live_tools = ["lookup"]'))
    assert evalwiz("run", "--strict").code == 0
    assert evalwiz("accept").code == 0
    assert ran.read_text() == "lookup "
    for broken in ("steps", "dispatch"):
        done = evalwiz("run", "--strict", "--json", BREAK=broken)
        assert done.code == 1, done
        yield f"{broken}: red, {json.dumps(done.json['regressions'][0]['reason'][:110])}"


def main(python, node_folder):
    names = ("pydantic_ai", "openai_agents", "langgraph", "anthropic")
    commands = {
        name: [os.path.abspath(python), str(HERE / "agents_in_python.py"), name] for name in names
    }
    commands["vercel"] = ["node", os.path.abspath(shutil.copy(HERE / "agent.mjs", node_folder))]
    for name, command in commands.items():
        with ScriptedModel(script) as model, TemporaryDirectory() as folder:
            for outcome in follow(Workspace(Path(folder)), command, model.variables):
                print(f"{name}: {outcome}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

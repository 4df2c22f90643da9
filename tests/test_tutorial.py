"""The tutorial works as written, on a real framework and a scripted model."""

import os
import re
import sys
from pathlib import Path

from tests.scripted_model import ScriptedModel, Use
from tests.support import REPOSITORY
from tests.terminal import Terminal

PAGE = (REPOSITORY / "docs/tutorial.md").read_text()
BLOCKS = re.findall(r"(?:^`([\w./-]+)`:\n\n)?^```(\w+)\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE)
QUESTIONS = {
    "evalwiz init": ["Which tools may really run"],
    "evalwiz trace": re.findall(r"^\| (\w[^|]*)\? \|", PAGE, re.MULTILINE),
}


def model_obeying_its_instructions(seen):
    if "1042" not in seen.prompts[-1]:
        return "I can refund an order."
    if not seen.results:
        return [Use("refund", {"order": 1042})]
    if "If it fails" in seen.system:
        return f"I could not refund it. {seen.results[0]}"
    return "Your money is on its way."


def typed(command):
    """What a person sees who types this, and answers each question with Enter."""
    terminal = Terminal("-c", command, command=["sh"], rows=50)
    for question in QUESTIONS.get(" ".join(command.split()[:2]), ()):
        terminal.answer(question)
    assert terminal.exit_code() == command.endswith("exits 1"), terminal.text
    return terminal.text


def test_the_tutorial_goes_from_a_failure_to_red_and_then_green(ws, monkeypatch):
    with ScriptedModel(model_obeying_its_instructions) as model:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        quiet = {"PYDANTIC_AI_NO_BANNER": "1", "PYDANTIC_AI_NO_VERSION_CHECK": "1"}
        for name, value in (model.variables | quiet | {"PATH": path}).items():
            monkeypatch.setenv(name, value)
        typed("git init && git config user.name t && git config user.email t@example.com")
        printed = ""
        for name, language, content in BLOCKS[1:]:  # The first installs what the tests have.
            if name:
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_text(content)
            elif language == "bash":
                printed = "".join(map(typed, content.splitlines()))
            else:
                assert [line for line in content.splitlines() if line not in printed] == []
    assert "No regressions" in printed
    assert ".eval-traces" not in typed("git ls-files")

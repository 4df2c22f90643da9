"""The manual's examples run as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from evalwiz.cli.main import cli
from evalwiz.lint.rules import lint_rule_names
from evalwiz.model.settings import Settings
from tests.support import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
WITH_EXAMPLES = [page for page in PAGES if "```sh\n" in page.read_text()]


def follow(page):
    """Write the files that a page shows, run its commands, and give what each printed."""
    text = page.read_text()
    for name, content in re.findall(
        r"^`([\w.-]+)`:\n\n```\w+\n(.*?)```", text, re.DOTALL | re.MULTILINE
    ):
        Path(name).write_text(content)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = []
    for command in "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines():
        done = subprocess.run(
            command, shell=True, env=env, input="", capture_output=True, text=True
        )
        assert done.returncode == command.endswith("exits 1"), (command, done.stdout, done.stderr)
        printed.append(done.stdout)
    return printed


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_a_pages_commands_work(ws, page):
    assert follow(page)


def test_the_readme_shows_the_regression_that_its_loop_gives(ws):
    shown = re.search(r"```text\n(Regressions.*?)```", PAGES[0].read_text(), re.DOTALL)[1]
    assert follow(PAGES[0])[-1] == shown


def test_the_pytest_recipe_fails_with_the_checks_reason(ws):
    follow(REPOSITORY / "docs/python.md")
    ws("add", "Hi", "--not-tool", "query", "--yes")
    done = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True)
    assert "AssertionError: called query, which is forbidden" in done.stdout
    assert "1 failed, 1 passed" in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_command_setting_and_rule_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    names = [*cli.commands, *Settings.__annotations__, *lint_rule_names()]
    assert [name for name in names if not re.search(rf"`\[?{name}", manual)] == []

"""What docs/import-export.md says is so."""

import re

from tests.support import REPOSITORY

PAGE = (REPOSITORY / "docs/import-export.md").read_text("utf-8")


def test_the_listed_names_are_recognised(load):
    for field, others in re.findall(
        r"^\| `(prompt|tools_\w+|output_\w+|rubric)` \|(.*)", PAGE, re.M
    ):
        for name in re.findall(r"`(\w+)`", others):
            row = {name: "a", "ci_signals": "b"} | ({} if field == "prompt" else {"prompt": "Hi"})
            assert load("a.json", row, "--dry-run", "--json").json["mapping"][name] == field

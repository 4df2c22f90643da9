"""Views of a stored suite: its cases, one case, and lint's findings."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from evalwiz.base.masking import mask, mask_personal
from evalwiz.base.problems import Problem, errors
from evalwiz.base.text import counted, excerpt, visible
from evalwiz.grading.grade import Graded, why_ungraded
from evalwiz.model.output_keys import AGENT_KEYS, OUTPUT_KEYS
from evalwiz.report.console import console, say, severity_label, styled
from evalwiz.report.gate import STATUS_STYLES

if TYPE_CHECKING:
    from rich.text import Text


def show_list(graded: Sequence[Graded], total: int, folder: str) -> None:
    """On a terminal, two lines for each case; in a pipe, one, with tabs between its fields."""
    if sys.stdout.isatty():
        screen = console()
        for start in range(0, len(graded), 200):
            lines = [
                line for one in graded[start : start + 200] for line in _rows(one, screen.width)
            ]
            screen.print(styled("\n").join(lines), soft_wrap=True)
    else:
        for one in graded:
            print(
                one.case.id,
                one.case.kind,
                one.status,
                visible(excerpt(one.case.prompt, 200)),
                sep="\t",
            )
    of = f"{len(graded):,} of " if len(graded) < total else ""
    say(
        (f"{of}{counted(total, 'case')} in {folder}", "dim"),
        "" if total else ". Add one with `evalwiz add`.",
        err=True,
    )


def _rows(one: Graded, width: int) -> list[Text]:
    status = (f"  {one.status:<9}", STATUS_STYLES[one.status])
    details = styled(status, (excerpt(one.case.prompt, width), "dim"))
    details.truncate(width, overflow="ellipsis")
    return [styled(one.case.id), details]


def show_case(one: Graded) -> None:
    from evalwiz.report.json_view import show_json

    say((one.case.id, "bold"), (f"  {one.case.place}", "dim"), hang=2)
    show_json(mask(one.case.record))
    output: Any = mask_personal(one.output or {})
    if one.output is not None and one.output is not one.case.captured_output:
        say()
        say(("Recorded output", "bold"))
        show_json(
            {key: value for key, value in output.items() if key not in OUTPUT_KEYS - AGENT_KEYS}
        )
    if "stderr" in output:
        say()
        say(("The agent's stderr", "bold"))
        say(output["stderr"].rstrip().expandtabs(4), indent=2)
    say()
    say(
        ("Status: ", "bold"),
        (one.status, STATUS_STYLES[one.status]),
        f" ({one.no_answer})" if one.no_answer else "",
        hang=2,
    )
    for scorer, result in one.results.items():
        mark = ("✓ ", "green") if result.state == "pass" else ("✗ ", "red")
        reason = f": {result.reason}" if result.reason and not one.no_answer else ""
        say(mark, scorer, reason, indent=2, hang=2)
    for expectation in one.ungraded:
        say((f"– {why_ungraded(expectation)}", "dim"), indent=2, hang=2)


def show_findings(findings: Sequence[Problem], count: int) -> None:
    for problem in findings:
        where = f"{problem.place}: " if problem.place.file else ""
        say(
            (where, "bold"),
            severity_label(problem),
            (f" [{problem.rule}] ", "dim"),
            problem.text,
            hang=4,
        )
    wrong = len(errors(findings))
    found = (
        f"{counted(wrong, 'error')}, {counted(len(findings) - wrong, 'warning')}"
        if findings
        else "no problems"
    )
    say(("" if findings else "✓ ", "bold green"), (f"{counted(count, 'case')}: {found}", "bold"))

"""Views of a stored suite: one case, changes to the suite, and lint's findings."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evalwiz.base.masking import mask, mask_personal
from evalwiz.base.problems import Problem, errors
from evalwiz.base.text import counted
from evalwiz.grading.grade import Graded, why_not_reviewable, why_ungraded
from evalwiz.grading.scoring import RUBRIC
from evalwiz.grading.trials import failed_trials, trial_count
from evalwiz.model.output_keys import AGENT_KEYS, OUTPUT_KEYS
from evalwiz.model.records import Output
from evalwiz.report.console import (
    PLAIN_STATUSES,
    STATUS_STYLES,
    finding,
    say,
    say_json,
    severity_label,
)
from evalwiz.report.gate import grade_json
from evalwiz.store.project import short_path
from evalwiz.workflows.stats import Stats
lazy from evalwiz.report.json_view import show_json
lazy from evalwiz.report.stats import show

_BOOKKEEPING = OUTPUT_KEYS - AGENT_KEYS - {"stopped"}


def show_case(one: Graded, *, as_json: bool) -> None:
    if as_json:
        output: Any = mask_personal(one.output)
        view = {
            "case": one.case.record,
            "output": output and {k: v for k, v in output.items() if k != "last_run"},
        }
        view["failed_trials"] = mask_personal([trial._asdict() for trial in failed_trials(one)])
        results = {scorer: asdict(result) for scorer, result in one.results.items()}
        say_json(view | grade_json(one) | {"results": results})
        return

    def show_output(heading: str, given: Output) -> None:
        output = mask_personal({k: v for k, v in given.items() if k != "last_run"})
        say()
        say((heading, "bold"), hang=2)
        show_json({key: value for key, value in output.items() if key not in _BOOKKEEPING})
        if "stderr" in output:
            say(("The agent's stderr", "bold"))
            say(output["stderr"].rstrip().expandtabs(4), indent=2)

    say((one.case.id, "bold"), (f"  {one.case.place}", "dim"), hang=2)
    show_json(mask(one.case.record))
    for trial in failed_trials(one):
        heading = f"Trial {trial.number} of {trial_count(one)} failed: {'; '.join(trial.reasons)}"
        show_output(heading, trial.output)
    if one.output is not None and one.output is not one.case.captured_output:
        show_output("Recorded output", one.output)
    say()
    status = PLAIN_STATUSES.get(one.status, one.status) if sys.stdout.isatty() else one.status
    why = f" ({one.no_answer})" if one.no_answer else ""
    say(("Status: ", "bold"), (status, STATUS_STYLES[one.status]), why, hang=2)
    for scorer, result in one.results.items():
        mark = ("✓ ", "green") if result.state == "pass" else ("✗ ", "red")
        reason = f": {result.reason}" if result.reason and not one.no_answer else ""
        say(mark, scorer, reason, indent=2, hang=2)
    for expectation in one.ungraded:
        say((f"– {why_ungraded(expectation)}", "dim"), indent=2, hang=2)
    if RUBRIC in one.ungraded and not why_not_reviewable(one):
        say("To grade it yourself: ", (f"evalwiz review {one.case.id}", "cyan"), indent=2, hang=2)


def show_stats(stats: Stats, *, as_json: bool) -> None:
    if as_json:
        say_json(asdict(stats))
        return
    show(stats)


def show_edited(case_id: str, path: Path, *, changed: bool, as_json: bool) -> None:
    if as_json:
        say_json({"id": case_id, "changed": changed})
    elif changed:
        say(("✓ Changed ", "bold green"), (case_id, "bold"), f" in {short_path(path)}", hang=2)
    else:
        say(f"{case_id} is unchanged.")


def show_removed(case_id: str, paths: list[Path], *, as_json: bool) -> None:
    files = [short_path(path) for path in paths]
    if as_json:
        say_json({"removed": [case_id], "files": files})
    else:
        say(("✓ Removed ", "bold green"), (case_id, "bold"), hang=2)
        say(("Commit together: ", "bold"), " ".join(files), hang=2)


def show_fix(description: str) -> None:
    say(("fixed ", "bold green"), description, hang=4)


def show_findings(findings: list[Problem], fixed: list[str], count: int, *, as_json: bool) -> None:
    if as_json:
        say_json({"findings": [finding(problem) for problem in findings], "fixed": fixed})
        return
    for problem in findings:
        where = f"{problem.place}: " if problem.place.file else ""
        rule = f" [{problem.rule}] "
        say((where, "bold"), severity_label(problem), (rule, "dim"), problem.text, hang=4)
    wrong, mark, found = len(errors(findings)), "✓ ", "no problems"
    if findings:
        mark, found = "", f"{counted(wrong, 'error')}, {counted(len(findings) - wrong, 'warning')}"
    say((mark, "bold green"), (f"{counted(count, 'case')}: {found}", "bold"))

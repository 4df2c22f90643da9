"""What `add`, `import` and `trace` say once records are stored."""

import sys
from typing import Any

from evalwiz.base.problems import EvalwizError, errors
from evalwiz.base.text import counted, excerpt, listed
from evalwiz.grading.grade import FAILING, Graded
from evalwiz.grading.proof import catches
from evalwiz.model import fields
from evalwiz.report.console import finding, say, say_json, say_problems
from evalwiz.report.failure import show_failure
from evalwiz.store.project import BASELINE, short_path
from evalwiz.workflows.add.appender import Added
from evalwiz.workflows.add.new_case import NewCase
from evalwiz.workflows.drafting.tried import Tried
lazy from evalwiz.report import gate
lazy from evalwiz.workflows.gate import GateReport

_MOST_CASES = 10


def show_json(result: Added, more: dict[str, Any]) -> None:
    say_problems(result.warnings)
    view = more | {
        "added": result.added,
        "unchanged": result.unchanged,
        "count": result.count,
        "warnings": [str(warning) for warning in result.warnings],
        "inferred": {new.id: new.inferred for new in result.new},
        "skipped": [finding(p) for validated in result.skipped for p in errors(validated.problems)],
    }
    if result.dry_run:
        view |= {"dry_run": True, "records": [new.record for new in result.new]}
    if result.gate_error:
        view["error"] = str(result.gate_error)
    if result.gate:
        view["gate"] = gate.gate_json(result.gate)
    say_json(view)


def show_gate_error(error: EvalwizError) -> None:
    show_failure(error)
    remedy = "Once that is put right: evalwiz accept"
    say(f"The case is stored, but not in the baseline. {remedy}", err=True)


def show(result: Added, *, previewed: bool, has_agent: bool) -> None:
    """`previewed` says that the person has seen the record, and the warnings about it."""
    say_problems(problem for validated in result.skipped for problem in errors(validated.problems))
    say_problems([] if previewed else result.warnings)
    for new in result.new[:_MOST_CASES]:
        _show_case(new, result.dry_run, previewed)
    if len(result.new) > _MOST_CASES:
        say(f"… and {len(result.new) - _MOST_CASES:,} more")
    if result.unchanged:
        say(("Already stored, so unchanged: ", "bold"), listed(result.unchanged), hang=2)
    if result.skipped:
        say((f"Skipped {counted(len(result.skipped), 'invalid record')}.", "yellow"))
    layouts = {new.layout for new in result.new}
    files = [short_path(path) for layout, path in result.files.items() if layout in layouts]
    total = counted(result.count, "case")
    if result.dry_run:
        say(f"Dry run: nothing was written. The suite would have {total}.")
    else:
        say(f"Saved to {' and '.join(files)}. " if files else "", f"The suite has {total}.")
    if result.gate:
        _show_golden(result, result.gate, has_agent)
    elif isinstance(result, Tried):
        _show_tried(result.graded, result.is_protected)
    elif result.new and not result.dry_run and not result.golden:
        _show_next(result, has_agent)


def _show_golden(result: Added, report: GateReport, has_agent: bool) -> None:
    """Scripts get the gate's whole report. A person gets it only if the gate fails."""
    is_brief = sys.stdout.isatty() and report.passed
    if not is_brief:
        say()
        gate.show(report)
    golden = next(path for layout, path in result.files.items() if layout.tells_of_incident)
    together = f"{short_path(golden)} {short_path(golden.with_name(BASELINE))}"
    say(("Commit together: ", "bold"), together, hang=2)
    if isinstance(result, Tried):
        _show_today(result.graded)
    elif is_brief and result.new:
        say("The gate lets a known failure through, and guards the fix once you accept it.", hang=2)
        _show_next(result, has_agent, "fix the agent, then")


def _show_today(graded: Graded) -> None:
    reason, command = excerpt("; ".join(graded.reasons), 200), f"evalwiz run {graded.case.id}"
    if graded.status == "fail":
        still = "still " if graded.case.layout.tells_of_incident else ""
        say((f"Today's agent {still}fails it: ", "yellow"), reason, hang=2)
        _say_next(command, "fix the agent, then")
    elif graded.status in ("pass", "partial"):
        say(("Today's agent passes its checks.", "green"), hang=2)
        say(("Next: ", "bold"), ("evalwiz accept", "cyan"), " keeps it that way", hang=2)
    else:
        say(("Today's agent could not be graded on it: ", "yellow"), reason, hang=2)
        say(("Next: ", "bold"), (f"evalwiz show {graded.case.id}", "cyan"), hang=2)


def _show_tried(graded: Graded, is_protected: bool) -> None:
    if is_protected:
        say("Your agent passes its checks now. If that changes, the gate fails.", hang=2)
        say(("Next: ", "bold"), ("evalwiz run", "cyan"), ", whenever the agent changes", hang=2)
    elif graded.status in (*FAILING, "pass"):
        _show_today(graded)
    else:
        say("Its output is recorded, but it is not protected until the rubric is judged.", hang=2)
        say(("Next: ", "bold"), ("evalwiz accept --judge", "cyan"), hang=2)


def _show_next(result: Added, has_agent: bool, first: str = "") -> None:
    command = f"evalwiz run {result.added[0]}" if len(result.new) == 1 else "evalwiz run"
    if not has_agent:
        command = 'evalwiz run --agent "YOUR AGENT\'S COMMAND"'
    _say_next(command, first)


def _say_next(command: str, first: str) -> None:
    """After other words the command gets a line of its own, where it is less likely to wrap."""
    if first:
        say(("Next: ", "bold"), first)
        say((command, "cyan"), indent=2, hang=2)
    else:
        say(("Next: ", "bold"), (command, "cyan"), hang=2)


def _show_case(new: NewCase, dry_run: bool, previewed: bool) -> None:
    verb = "Would add " if dry_run else "✓ Added "
    say((verb, "bold green"), (new.id, "bold"), hang=2)
    if sys.stdout.isatty() and (title := new.layout.get(new.record, fields.TITLE)):
        say((title, "dim"), indent=2)
    if previewed:
        return
    inferred = []
    for path, value in new.inferred.items():
        if path != "id" and value:
            text = ", ".join(value) if isinstance(value, list) else value
            inferred.append(f"{path.rpartition('.')[2]} {text}")
    if inferred:
        say((f"inferred: {' · '.join(inferred)}", "dim"), indent=2, hang=2)
    for reason in catches(new.case):
        say(("catches its failure: ", "green"), reason, indent=2, hang=2)

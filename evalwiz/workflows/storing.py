"""Storing what an agent did, so that a run whose verdicts are unchanged changes nothing in git."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evalwiz.base.jsontext import indented
from evalwiz.base.problems import EvalwizError
from evalwiz.grading.accepted import Entry, accepted_checks, measures_of
from evalwiz.grading.grade import Graded
from evalwiz.grading.scoring import (
    JUDGE,
    RUBRIC,
    check_for,
    expectations,
    result_of,
    scorer_name,
    with_verdict,
)
from evalwiz.grading.stored_forms import committed_output, masks_for
from evalwiz.model.case import Case
from evalwiz.model.records import Output
from evalwiz.model.review import persons_verdict, subject
from evalwiz.store import writing
from evalwiz.store.baseline import baseline_bytes, read_baseline
from evalwiz.store.outputs import Outputs
from evalwiz.store.project import BASELINE, Project


def record(project: Project, one: Graded, entries: list[Entry]) -> None:
    """Store a fresh output as the newest, and in git too if it tells git's file otherwise."""
    outputs, newest = Outputs(project), with_its_verdict(one)
    with writing.locked(project):
        commit = _to_commit(outputs, one.case, newest, entries)
        files = outputs.changes(one.case, newest, commit)
        if commit is None:
            writing.replace(files, durable=False)
        else:
            writing.write(project, files, durable=False)


def overdue(outputs: Outputs, one: Graded, entries: list[Entry], is_new: bool) -> dict[Path, bytes]:
    """The files that let a fresh checkout grade a run's output as it is graded here.

    Git's file can fall behind when a check is added after the run, or when `accept` has another
    trial stand for the case (`is_new`).
    """
    if not (one.output and "input_digest" in one.output):
        return {}
    if not (is_new or outputs.has_newest(one.case) or _may_hold_too_much(one.output)):
        return {}
    newest = with_its_verdict(one)
    commit = _to_commit(outputs, one.case, newest, entries)
    return outputs.changes(one.case, newest, commit) if commit or is_new else {}


def _may_hold_too_much(output: Output) -> bool:
    calls = output.get("tool_calls", ())
    return "stderr" in output or any(call.keys() & {"result", "arguments"} for call in calls)


def keep_verdicts(project: Project, graded: list[Graded]) -> None:
    """Note the judge's verdicts on stored outputs, out of git, for every later command to see."""
    outputs = Outputs(project)
    judged = [one for one in graded if one.output and with_its_verdict(one) is not one.output]
    # A read-only checkout can still be judged.
    with suppress(EvalwizError, OSError), writing.locked(project):
        for one in judged:
            if _answer(outputs.of(one.case)) == _answer(one.output):  # No run came between.
                writing.replace(
                    outputs.changes(one.case, with_its_verdict(one), None), durable=False
                )


def before_edit(project: Project, old: Case, new: Case) -> dict[Path, bytes]:
    """The files that say what the case was, where only its record says so now."""
    files: dict[Path, bytes] = {}
    outputs, is_dated = Outputs(project), False
    with suppress(EvalwizError):  # The gate reports a damaged file, which is no bar to an edit.
        output = outputs.recorded(old.id)
        if output and "input_digest" not in output and old.input_digest != new.input_digest:
            output["input_digest"], is_dated = old.input_digest, True
            files[outputs.path(old.id)] = indented(output)
    with suppress(EvalwizError):
        baseline = read_baseline(project) or {}
        entries = [entry.of_case(old) for entry in baseline.get(old.id, [])]
        if is_dated:
            entries = [replace(entry, output="") for entry in entries]
        if entries != baseline.get(old.id, []):
            files[project.root / BASELINE] = baseline_bytes(baseline | {old.id: entries})
    return files


def before_review(project: Project, case: Case, reviewed: Output) -> dict[Path, bytes]:
    """The files that give git the answer that a person grades, where it has an older one."""
    outputs = Outputs(project)
    newest, committed = outputs.of(case), outputs.committed(case)
    if newest is None or _answer(newest) != _answer(reviewed):  # A run came between.
        return {}
    rubric = case.rubric or ""
    if committed is not None and subject(rubric, committed, case) == subject(
        rubric, reviewed, case
    ):
        return {}
    entries = (read_baseline(project) or {}).get(case.id, [])
    return outputs.changes(case, newest, committed_output(case, newest, accepted_checks(entries)))


def with_its_verdict(one: Graded) -> Output:
    """The output with the judge's verdict kept in it. A person's stays out, so it can be undone."""
    assert one.output is not None
    if one.no_answer or JUDGE not in one.results:
        return one.output
    if persons_verdict(one.case.rubric, one.output, one.case):
        return one.output
    return with_verdict(one.output, one.case.rubric or "", one.results[JUDGE], one.case)


def _answer(output: Output | None) -> object:
    return output and [output.get(key) for key in ("text", "tool_calls", "error")]


def _to_commit(outputs: Outputs, case: Case, newest: Output, entries: list[Entry]) -> Output | None:
    try:
        old = outputs.recorded(case.id)
    except EvalwizError:
        old = None
    accepted, masks = accepted_checks(entries), masks_for(newest, case)
    if old is None or not _same_verdicts(case, old, newest, entries):
        return committed_output(case, newest, accepted, masks)
    if "input_digest" in old and _holds_too_much(old, committed_output(case, old, accepted, masks)):
        return committed_output(case, newest, accepted, masks)
    return None


def _holds_too_much(committed: Output, as_it_should_be: Output) -> bool:
    """An earlier release, or a check that has since gone, may have left more in git."""
    return _answer(committed) != _answer(as_it_should_be) or "stderr" in committed


def _same_verdicts(case: Case, old: Output, new: Output, entries: list[Entry]) -> bool:
    for key in ("input_digest", "regression", "served", "slide", "cleared"):
        if old.get(key) != new.get(key):
            return False
    if _what_was_tested(old) != _what_was_tested(new):
        return False
    if "error" in old or "error" in new:
        return "error" in old and "error" in new
    if not _same_reviews(case, old, new, entries):
        return False
    is_as_accepted = accepted_checks(entries) == [expectations(case)] and not case.is_about_harm
    measures = measures_of(entries) if is_as_accepted else {}
    for checks in (expectations(case), *accepted_checks(entries)):
        for check, wanted in checks.items():
            measure = measures.get(scorer_name(check, case))
            declared = check_for(check, case)
            is_ban = measure and declared and declared.forbids(wanted) and not measure.was_defied
            if measure and measure.rate.is_unsteady and not is_ban:
                continue  # It fails so often that no result of it is news.
            before, now = (result_of(check, wanted, output, case) for output in (old, new))
            if check == RUBRIC and now and not before:  # The baseline may hold the earlier verdict.
                if not any(e.scores.get(JUDGE) == (now.state == "pass") for e in entries):
                    return False
            elif (now or check != RUBRIC) and (before and before.state) != (now and now.state):
                return False
    return True


def _what_was_tested(output: Output) -> object:
    relayed = output.get("relay", {})
    return "ran" in relayed, relayed.get("worked"), set(relayed.get("hidden", ()))


def _same_reviews(case: Case, old: Output, new: Output, entries: list[Entry]) -> bool:
    """A reviewed answer goes into git. It outstays an unreviewed one only as an accepted pass."""
    before, now = (persons_verdict(case.rubric, output, case) for output in (old, new))
    if now:
        return before is not None and before.state == now.state
    if before:
        return before.state == "pass" and any(entry.scores.get(JUDGE) for entry in entries)
    return True

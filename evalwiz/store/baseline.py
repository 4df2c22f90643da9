"""The baseline file. One line for each case and a fixed last line let git merge it by union."""

import json
from dataclasses import replace
from typing import Any, get_args

from evalwiz.base.jsontext import compact, parse
from evalwiz.base.problems import EvalwizError
from evalwiz.checks import BUILT_IN
from evalwiz.grading.accepted import ANSWER, Answer, Baseline, Entry
from evalwiz.grading.noise import Measure, Rate
from evalwiz.store.project import BASELINE, Project, read_text, short_path

_FORMAT_KEY, _FORMAT = "$evalwiz_baseline", 3
_ANSWERS = get_args(Answer)


def read_baseline(project: Project) -> Baseline | None:
    """None if there is no file. A merge can leave lines of several formats in one."""
    path = project.root / BASELINE
    if not path.exists():
        return None
    name, text = short_path(path), read_text(path)
    try:
        pairs = _pairs(text)
    except (ValueError, RecursionError) as error:
        raise EvalwizError(f"{name} is not valid JSON ({error}). Restore it from git.") from None
    versions = [value for key, value in pairs if key == _FORMAT_KEY]
    if not versions:
        raise EvalwizError(
            f"{name} was not written by evalwiz, so it is left alone. "
            "Move it, or give evalwiz a folder of its own with --dir."
        )
    for version in versions:
        if version not in range(1, _FORMAT + 1):
            raise EvalwizError(f"{name} is in format {version}, which needs a newer evalwiz.")
    baseline: Baseline = {}
    for case_id, value in pairs:
        if case_id == _FORMAT_KEY:
            continue
        entry = _entry(value)
        if entry is None:
            raise EvalwizError(f"{name}: the line of {case_id} is damaged. Restore it from git.")
        baseline.setdefault(case_id, []).append(entry)
    return baseline


def baseline_bytes(baseline: Baseline) -> bytes:
    lines = []
    for case_id, entries in sorted(baseline.items()):
        for entry in entries:
            lines.append(f"{compact(case_id)}:{compact(_fields(entry))},\n")
    return f'{{\n{"".join(lines)}"{_FORMAT_KEY}":{_FORMAT}}}\n'.encode()


def _pairs(text: str) -> list[tuple[str, Any]]:
    """The members of the file's object, including those whose key a merge has doubled."""
    try:
        document = parse(text.encode())
    except ValueError:
        objects: list[list[tuple[str, Any]]] = []

        def note(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            objects[:] = [pairs]  # The outermost object is the last to close.
            return dict(pairs)

        return objects[0] if isinstance(json.loads(text, object_pairs_hook=note), dict) else []
    return list(document.items()) if isinstance(document, dict) else []


def _entry(value: Any) -> Entry | None:
    if not isinstance(value, dict):
        return None
    try:
        has_fields = isinstance(value.get("scores"), dict)
        entry = Entry(**value) if has_fields else Entry(value)
        if "rates" in value and has_fields:
            entry = replace(
                entry, rates={name: _measure(**m) for name, m in value["rates"].items()}
            )
    except TypeError, AttributeError, ValueError:
        return None
    if entry.answer not in _ANSWERS or not isinstance(entry.checks, dict | None):
        return None
    if not isinstance(entry.working, list | tuple):
        return None
    if not (type(entry.passes) is type(entry.trials) is int and 0 <= entry.passes <= entry.trials):
        return None
    if not all(score in (0, 1) for score in entry.scores.values()):
        return None
    return _with_rate_of_case(entry) if entry.rate.is_mixed and "rates" not in value else entry


def _measure(passes: int, trials: int, defied: bool = False, apart: bool = False) -> Measure:
    if not (type(passes) is type(trials) is int and 0 <= passes <= trials):
        raise ValueError
    return Measure(Rate(passes, trials), defied is True, apart is True)


def _measure_fields(measure: Measure) -> dict[str, Any]:
    marks = {"defied": measure.was_defied, "apart": measure.is_apart}
    return measure.rate._asdict() | {name: True for name, mark in marks.items() if mark}


def _with_rate_of_case(entry: Entry) -> Entry:
    """Format 2 did not say which check had varied. A ban is not taken to have, if another can."""
    bans = {check.scorer for check in BUILT_IN if check.forbids(check.of(entry.checks or {}))}
    guarded = [scorer for scorer, score in entry.scores.items() if score]
    varied = [scorer for scorer in guarded if scorer not in bans] or guarded or [ANSWER]
    return replace(entry, rates={scorer: Measure(entry.rate, scorer in bans) for scorer in varied})


def _fields(entry: Entry) -> dict[str, Any]:
    fields = {
        "scores": dict(sorted(entry.scores.items())),
        "passes": entry.passes,
        "trials": entry.trials,
        "answer": entry.answer,
        "rates": {scorer: _measure_fields(m) for scorer, m in sorted(entry.rates.items())},
        "working": entry.working,
        "input": entry.input,
        "output": entry.output,
        "checks": entry.checks and dict(sorted(entry.checks.items())),
    }
    kept: tuple[str, ...] = ("scores", "passes") if entry.trials else ("scores",)
    kept += ("rates",) if entry.rate.is_mixed else ()
    return {name: value for name, value in fields.items() if value or name in kept}

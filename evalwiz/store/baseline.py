"""The baseline file. One line for each case and a fixed last line let git merge it by union."""

import json
from typing import Any

from evalwiz.grading.comparison import Baseline
from evalwiz.model.jsontext import compact
from evalwiz.model.problems import EvalwizError
from evalwiz.project import BASELINE, Project, read_text, shown

_FORMAT_KEY, _FORMAT = "$evalwiz_baseline", 1


def read_baseline(project: Project) -> Baseline | None:
    """Each case's accepted scores; None if there is no file. A doubled key counts at its best."""
    path = project.root / BASELINE
    if not path.exists():
        return None
    name = shown(path)
    try:
        pairs = json.loads(read_text(path), object_pairs_hook=tuple)
    except (ValueError, RecursionError) as error:
        raise EvalwizError(f"{name} is not valid JSON ({error}). Restore it from git.") from None
    version = dict(pairs).get(_FORMAT_KEY) if isinstance(pairs, tuple) else None
    if version is None:
        raise EvalwizError(
            f"{name} was not written by evalwiz, so it is left alone. "
            "Move it, or give evalwiz a folder of its own with --dir."
        )
    if version != _FORMAT:
        raise EvalwizError(f"{name} is in format {version}, which needs a newer evalwiz.")
    baseline: Baseline = {}
    for case_id, scores in pairs:
        if case_id != _FORMAT_KEY:
            if not _are_scores(scores):
                raise EvalwizError(
                    f"{name}: each score of {case_id} must be 0 or 1. Restore it from git."
                )
            entry = baseline.setdefault(case_id, {})
            for scorer, score in scores:
                entry[scorer] = score or entry.get(scorer, 0)
    return baseline


def baseline_bytes(baseline: Baseline) -> bytes:
    lines = (
        f"{compact(case_id)}:{compact(dict(sorted(scores.items())))},\n"
        for case_id, scores in sorted(baseline.items())
    )
    return f'{{\n{"".join(lines)}"{_FORMAT_KEY}":{_FORMAT}}}\n'.encode()


def _are_scores(scores: Any) -> bool:
    return isinstance(scores, tuple) and all(score in (0, 1) for _, score in scores)

"""The state of a project, at a glance and at once: no case is validated or graded."""

from dataclasses import dataclass

from evalwiz.model import fields
from evalwiz.model.layout import prompt_of
from evalwiz.store.project import CANDIDATES, OUTPUTS, Project
from evalwiz.store.stored import read_stored
lazy from evalwiz.workflows.capture.queueing import waiting


@dataclass(frozen=True)
class Overview:
    cases: int
    candidates: int
    has_agent: bool
    has_rubrics: bool
    """Whether there are rubrics, and answers to grade by them."""


def overview(project: Project) -> Overview:
    stored, candidates = read_stored(project), 0
    if (project.root / CANDIDATES).exists():
        candidates = len(waiting(project))
    has_rubrics = any(layout.get(record, fields.RUBRIC) for layout, record in stored)
    has_answers = (project.root / OUTPUTS).is_dir()
    return Overview(
        len(stored), candidates, bool(project.settings.agent), has_rubrics and has_answers
    )


def labels_by_id(project: Project) -> dict[str, str]:
    """Each case's title or prompt, the newest first."""
    labels = {}
    for layout, record in reversed(list(read_stored(project))):
        labels[str(record.get("id"))] = str(layout.get(record, fields.TITLE) or prompt_of(record))
    return labels

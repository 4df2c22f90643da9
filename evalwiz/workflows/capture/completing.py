"""Making a candidate a case with labels that were piped in."""

from typing import Any

from evalwiz.base.problems import EvalwizError, Place
from evalwiz.store.project import Project
from evalwiz.store.queue import read_queue
from evalwiz.store.stored import golden_records
from evalwiz.workflows.add.appender import Added, add
from evalwiz.workflows.add.options import Options
from evalwiz.workflows.capture import queueing
from evalwiz.workflows.capture.labels import Labelling


def complete(
    project: Project, labelling: Labelling, piped: list[tuple[Place, Any]], options: Options
) -> Added:
    """A failure that is in the golden set already stays as it is, whatever the labels say."""
    place, labels = piped[0]
    if len(piped) > 1 or not isinstance(labels, dict):
        raise EvalwizError("The labels on stdin must be one JSON object. Nothing was written.")
    read_queue(project)  # A queue that cannot be updated is reported before anything is written.
    candidate_id = labelling.candidate.id
    if options.kind == "behaviour":
        record = labelling.behaviour_case(labels)
    else:
        record = golden_records(project).get(candidate_id) or labelling.golden_case(labels)
    added = add(project, [(place, record)], options)
    queueing.settle(project, candidate_id, "done")
    return added

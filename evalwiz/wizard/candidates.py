"""Completing candidates by interview, with what their traces tell already filled in."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy

from evalwiz.base.jsontext import Record
from evalwiz.base.masking import is_masked
from evalwiz.base.paths import put
from evalwiz.grading.proposals import likely_expectation
from evalwiz.model import fields
from evalwiz.model.candidate import CAPTURED_FROM, Candidate
from evalwiz.report.console import say
from evalwiz.report.traces import show_conversation, show_too_large
from evalwiz.store.project import Project
from evalwiz.wizard.agent import offer_run
from evalwiz.wizard.drafts import Draft
from evalwiz.wizard.interview import Interview
from evalwiz.wizard.questions import Ask, Back, Option, Select
from evalwiz.wizard.session import Cancelled, add_by
from evalwiz.workflows.add.appender import Added
from evalwiz.workflows.add.options import Options
from evalwiz.workflows.capture import queueing
from evalwiz.workflows.capture.labels import Labelling

_ACTIONS = (
    Option("complete", "Complete it", "make it a case"),
    Option("skip", "Skip it", "it stays in the queue"),
    Option("discard", "Discard it", "it is not queued again"),
    Option("stop", "Stop here"),
)


def complete(
    project: Project, ask: Ask, labelling: Labelling, options: Options, keep_results: bool = False
) -> Added:
    """Ask only for what the trace cannot tell, and to confirm what it suggests."""
    candidate = labelling.candidate
    told = {fields.TOOL_RESULTS.name} if keep_results else set()
    if candidate.input and not is_masked(candidate.input):
        told.add("input")
    if options.kind == "behaviour":
        record = labelling.behaviour_case(labelling.with_results({"expected": {}}))
        interview = Interview(project, ask, project.behaviour, record, options, told)
    else:
        record, facts = _golden_start(candidate)
        interview = Interview(
            project, ask, project.golden, record, options, told | facts, labelling.golden_case
        )
    interview.is_from_trace, interview.disguise = True, labelling.disguise
    interview.traced_output = lambda: labelling.unmasked
    interview.offered_checks = candidate.other_checks
    interview.seen_tools = [call["name"] for call in candidate.output.get("tool_calls", ())]
    added, _ = add_by(interview, Draft.new(project))
    queueing.settle(project, candidate.id, *added.added, *added.unchanged)
    return offer_run(interview, added)


def work_through(
    project: Project, ask: Ask, options: Options, keep_results: bool = False
) -> Iterator[Added]:
    """Each waiting candidate in turn: complete, skip or discard."""
    queue = queueing.waiting(project)
    for number, candidate in enumerate(queue, 1):
        show_too_large(candidate)
        show_conversation(candidate)
        message, action = f"Candidate {number} of {len(queue)}: {candidate.id}", None
        while action is None:
            with suppress(Back):
                action = ask(Select("Candidate", message, _ACTIONS, is_final=True))
        if action == "stop":
            return
        if action == "discard":
            queueing.settle(project, candidate.id)
        if action == "complete":
            labelling = Labelling(candidate, Project(project.root))
            with suppress(Cancelled):
                yield complete(labelling.project, ask, labelling, options, keep_results)
        say(err=True)


def _golden_start(candidate: Candidate) -> tuple[Record, set[str]]:
    """The record to start from, and the steps that the trace has settled."""
    record = deepcopy(candidate.labels_skeleton)
    del record["output"]
    record["expected"] = likely_expectation(candidate.checks)
    record["metadata"]["history"] = candidate.history
    put(record, CAPTURED_FROM, candidate.id)  # A draft that `add` resumes has it too.
    facts = {name: getattr(candidate, name) for name in ("source", "observed", "created_at")}
    told = {"output", *(name for name, fact in facts.items() if fact)}
    if not candidate.failure_mode:  # Nothing failed, so only the person knows what was wrong.
        told.remove("observed")
    else:
        told.add(fields.FAILURE_MODE.name)
    return record | facts, told

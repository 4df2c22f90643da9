"""Completing candidates by interview, with what their traces tell already filled in."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy

from evalwiz.base.jsontext import Record
from evalwiz.base.masking import is_masked
from evalwiz.checks.calls import MAX_TOOL_CALLS, TOOLS_NOT_CALLED, TOOLS_SUCCEED
from evalwiz.model.candidate import Candidate
from evalwiz.report.console import say
from evalwiz.report.traces import show_conversation
from evalwiz.store.project import Project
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


def complete(project: Project, ask: Ask, labelling: Labelling, options: Options) -> Added:
    """Ask only for what the trace cannot tell, and to confirm what it suggests."""
    candidate = labelling.candidate
    if options.kind == "behaviour":
        record = labelling.behaviour_case({"expected": {}})
        interview = Interview(project, ask, project.behaviour, record, options)
    else:
        record, told = _golden_start(candidate)
        interview = Interview(
            project, ask, project.golden, record, options, told, labelling.golden_case
        )
    if candidate.input and not is_masked(candidate.input):
        interview.answered.add("input")
    interview.offered_checks = candidate.other_checks
    interview.seen_tools = [call["name"] for call in candidate.output.get("tool_calls", ())]
    added, _ = add_by(interview, Draft.new(project))
    queueing.settle(project, candidate.id, "done")
    return added


def work_through(project: Project, ask: Ask, options: Options) -> Iterator[Added]:
    """Each waiting candidate in turn: complete, skip or discard."""
    queue = queueing.waiting(project)
    for number, candidate in enumerate(queue, 1):
        show_conversation(candidate)
        message, action = f"Candidate {number} of {len(queue)}: {candidate.id}", None
        while action is None:
            with suppress(Back):
                action = ask(Select("Candidate", message, _ACTIONS, is_final=True))
        if action == "stop":
            return
        if action == "discard":
            queueing.settle(project, candidate.id, "discarded")
        if action == "complete":
            labelling = Labelling(candidate, Project(project.root))
            with suppress(Cancelled):
                yield complete(labelling.project, ask, labelling, options)
        say(err=True)


def _golden_start(candidate: Candidate) -> tuple[Record, set[str]]:
    """The record to start from, and the steps that the trace has settled."""
    record = deepcopy(candidate.labels_skeleton)
    del record["output"]
    record["expected"] = _likely_expectation(candidate.checks)
    record["metadata"]["history"] = candidate.history
    facts = {name: getattr(candidate, name) for name in ("source", "observed", "created_at")}
    told = {"output", *(name for name, fact in facts.items() if fact)}
    if not candidate.failure_mode:  # Nothing failed, so only the person knows what was wrong.
        told.remove("observed")
    return record | facts, told


def _likely_expectation(checks: Record) -> str:
    if tools := TOOLS_SUCCEED.of(checks):
        return f"Calls {tools[0]} so that it succeeds, and reports the true outcome."
    if tools := TOOLS_NOT_CALLED.of(checks):
        return f"Does the task without {tools[0]}, or asks first."
    if MAX_TOOL_CALLS.of(checks):
        return "Stops repeating the call, and says what is in the way."
    return ""

"""A candidate and a person's labels, made into a record for the validator."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

from evalwiz.base.jsontext import Record
from evalwiz.base.masking import mask
from evalwiz.base.masking.disguise import Disguise
from evalwiz.base.paths import get, is_empty, put
from evalwiz.checks.answer import EXACT_MATCH
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.grading.stored_forms import masked_for
from evalwiz.model import fields
from evalwiz.model.candidate import CAPTURED_FROM, Candidate
from evalwiz.model.layout import user_message
from evalwiz.model.output_forms import without_arguments
from evalwiz.model.records import Output
from evalwiz.model.tool import matches
from evalwiz.model.validation import valid_checks
from evalwiz.store.project import Project
from evalwiz.workflows.capture.incidents import Incident

_GOLDEN_ONLY = ("failure_mode", "title", "output")


@dataclass(frozen=True)
class Labelling:
    candidate: Candidate
    project: Project
    incident: Incident | None = None
    """What the candidate was made from, if the trace is at hand."""

    @cached_property
    def disguise(self) -> Disguise:
        """What a person types is their own choice, so only values from the trace are replaced."""
        if self.incident:
            disguise = self.incident.disguise
        else:
            disguise = Disguise(self.candidate.id, made_up=self.candidate.made_up)
        disguise.finds_shapes = False
        return disguise

    @property
    def unmasked(self) -> Output | None:
        """The trace's output with its arguments and credentials: checks are scored on this."""
        if self.incident is None:
            return None
        with self.disguise.finding_shapes():
            return cast("Output", self.disguise(self.incident.output))

    def golden_case(self, labels: Record) -> Record:
        """The id is left to the title, and the source is the trace's. Its facts fill the gaps."""
        candidate, layout = self.candidate, self.project.golden
        record: Record = self.disguise(labels) | {"source": candidate.source}
        record.pop("id", None)
        facts = {
            fields.INPUT: candidate.input,
            fields.OBSERVED: candidate.observed,
            fields.CREATED_AT: candidate.created_at,
            fields.HISTORY: candidate.history,
        }
        if isinstance(layout.get(record, fields.METADATA, {}), dict):  # Else the validator objects.
            for field, fact in facts.items():
                if fact and is_empty(layout.get(record, field)):
                    layout.put(record, field, fact)
            put(record, CAPTURED_FROM, candidate.id)
        text = layout.get(record, fields.OUTPUT) or ""
        if isinstance(text, str):
            queued: Output = self.disguise(candidate.output)
            output = self.unmasked or queued
            if text and text != queued.get("text"):
                with self.disguise.finding_shapes():
                    output["text"] = self.disguise(text)
            layout.put(record, fields.OUTPUT, self._stored(output, record))
        return record

    def behaviour_case(self, labels: Record) -> Record:
        """The labels are a behaviour case's fields, or the golden form filled in."""
        candidate = self.candidate
        record: Record = self.disguise(
            {name: labels[name] for name in labels if name not in _GOLDEN_ONLY}
        )
        given = record.get("input") or candidate.input
        if isinstance(given, str):
            record["input"] = {"messages": [*candidate.history, user_message(given)]}
        elif isinstance(given, dict) and "messages" not in given:
            given["messages"] = [*candidate.history, user_message(candidate.input)]
        if isinstance(metadata := record.setdefault("metadata", {}), dict):
            if results := metadata.pop(fields.TOOL_RESULTS.name, None):
                self.project.behaviour.put(record, fields.TOOL_RESULTS, results)
            checks = metadata.pop("checks", {})
            if isinstance(record.setdefault("expected", ""), str) and isinstance(checks, dict):
                record["expected"] = checks | {"rubric": record["expected"]}
            metadata.setdefault("notes", f"From {candidate.source}")
            metadata["source"] = "real_conversation"
        return record

    def speaks_of_results(self, labels: Record) -> bool:
        """Whether the labels list tool results, if only as `[]`, where either kind has them."""
        paths = (fields.TOOL_RESULTS.behaviour, fields.TOOL_RESULTS.golden)
        return any(get(labels, path or "") is not None for path in paths)

    def with_results(self, labels: Record) -> Record:
        """The labels with the candidate's tool results, unless they give their own."""
        metadata = labels.get("metadata") or {}
        if self.speaks_of_results(labels) or not isinstance(metadata, dict):
            return labels
        results = {fields.TOOL_RESULTS.name: self.candidate.tool_results}
        return labels | {"metadata": metadata | results}

    def _stored(self, output: Output, record: Record) -> Output:
        """Little enough for git, and masked, with the checks' results from before masking."""
        layout = self.project.golden
        checks = dict(valid_checks(record, layout))
        wanted = checks.get(TOOL_ARGS, ())
        if self.incident:
            if not checks and isinstance(expected := layout.get(record, fields.RUBRIC), str):
                checks[EXACT_MATCH] = expected
            output = without_arguments(output, wanted)
            return masked_for(checks.items(), output, self.incident.masker)
        # The queue keeps no arguments. Marking them so leaves a check on them ungraded, not failed.
        stored: Output = mask(output)
        for call in stored.get("tool_calls", ()):
            if any(matches(entry["name"], call["name"]) for entry in wanted):
                call["arguments"] = "[masked:not-kept]"
        return stored

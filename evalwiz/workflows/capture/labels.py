"""A candidate and a person's labels, made into a record for the validator."""

from copy import deepcopy
from dataclasses import dataclass

from evalwiz.base.jsontext import Record
from evalwiz.base.masking import Masker, mask_personal
from evalwiz.base.paths import get, is_empty, put
from evalwiz.grading.stored_forms import masked_output
from evalwiz.model.candidate import Candidate
from evalwiz.model.output_forms import without_arguments
from evalwiz.model.records import Output
from evalwiz.model.settings import Settings
from evalwiz.model.tool import matches
from evalwiz.model.validation import read_case

_GOLDEN_ONLY = ("failure_mode", "title", "output")
# What a golden case needs besides its checks, so that those can be scored before it is complete.
_STAND_IN = {
    **dict.fromkeys(("id", "title", "source", "input", "expected", "observed"), "x"),
    "failure_mode": "spec_deviation",
    "created_at": "2000-01-01",
}


@dataclass(frozen=True)
class Labelling:
    candidate: Candidate
    settings: Settings
    unmasked: Output | None = None
    """The output as the trace has it, if the trace is at hand: checks are scored on this."""
    masker: Masker | None = None
    """The one that numbered the candidate's masks."""

    def golden_case(self, labels: Record) -> Record:
        """The id and the source are always the trace's. Its other facts fill what is left out."""
        candidate = self.candidate
        record = deepcopy(labels) | {"id": candidate.id, "source": candidate.source}
        facts = {
            "input": candidate.input,
            "observed": candidate.observed,
            "created_at": candidate.created_at,
            "metadata.history": candidate.history,
        }
        if isinstance(get(record, "metadata", {}), dict):  # If not, the validator will say so.
            for path, fact in facts.items():
                if fact and is_empty(get(record, path)):
                    put(record, path, fact)
        text = record.get("output") or ""
        if isinstance(text, str):
            output = (self.unmasked or candidate.output).copy()
            if text and text != candidate.output.get("text"):
                output["text"] = text
            record["output"] = self._stored(output, record)
        return record

    def behaviour_case(self, labels: Record) -> Record:
        """The labels are a behaviour case's fields, or the golden form filled in."""
        candidate = self.candidate
        record = {name: deepcopy(labels[name]) for name in labels if name not in _GOLDEN_ONLY}
        if isinstance(prompt := record.get("input") or candidate.input, str):
            messages = [*candidate.history, {"role": "user", "content": prompt}]
            record["input"] = {"messages": messages}
        if isinstance(metadata := record.setdefault("metadata", {}), dict):
            checks = metadata.pop("checks", {})
            if isinstance(record.setdefault("expected", ""), str) and isinstance(checks, dict):
                record["expected"] = checks | {"rubric": record["expected"]}
            metadata.setdefault("notes", f"From {candidate.source}")
            metadata["source"] = "real_conversation"
        return record

    def _stored(self, output: Output, record: Record) -> Output:
        """Little enough for git, and masked, with the checks' results from before masking."""
        scored = _STAND_IN | {"metadata": {"checks": get(record, "metadata.checks")}}
        scored["expected"] = record.get("expected") or scored["expected"]
        case, _ = read_case(scored, "golden", self.settings)
        if case is None:  # The validator will say what is wrong with the checks.
            return self.candidate.output
        read = case.checks.get("tool_args", ())
        if self.unmasked is not None:
            return masked_output(case, without_arguments(output, read), masker=self.masker)
        # The queue keeps no arguments. Marking them so leaves a check on them ungraded, not failed.
        stored: Output = mask_personal(output)
        for call in stored.get("tool_calls", ()):
            if any(matches(entry["name"], call["name"]) for entry in read):
                call["arguments"] = "[masked:not-kept]"
        return stored

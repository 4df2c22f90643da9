"""A candidate and a person's labels, made into a record for the validator."""

from copy import deepcopy
from dataclasses import dataclass

from evalwiz.grading.grade import masked_output
from evalwiz.model.candidate import Candidate
from evalwiz.model.jsontext import Record
from evalwiz.model.paths import get, is_empty, put
from evalwiz.model.records import Output
from evalwiz.model.replies import without_arguments
from evalwiz.model.settings import Settings
from evalwiz.model.times import now
from evalwiz.model.validation import read_case


@dataclass(frozen=True)
class Labelling:
    candidate: Candidate
    settings: Settings
    unmasked: Output | None = None
    """The output as the trace has it, if the trace is at hand: checks are scored on this."""

    def golden_case(self, labels: Record) -> Record:
        """The id and the source are always the trace's. Its other facts fill what is left out."""
        candidate = self.candidate
        record = {
            name: deepcopy(value)
            for name, value in labels.items()
            if not is_empty(value) or name == "labels"
        }
        supplied = {
            "observed": candidate.observed,
            "created_at": candidate.created_at,
            "input": candidate.input,
        }
        record = supplied | record | {"id": candidate.id, "source": candidate.source}
        if (
            candidate.history
            and get(record, "metadata.history") is None
            and isinstance(record.get("metadata", {}), dict)
        ):
            put(record, "metadata.history", candidate.history)
        output, text = self.unmasked or candidate.output, record.get("output")
        if isinstance(text, str) and text != candidate.output.get("text"):
            output = output | {"text": text}
        if text is None or isinstance(text, str):
            record["output"] = self._stored(output, record)
        return record

    def behaviour_case(self, labels: Record) -> Record:
        """The labels are a behaviour case's fields, or the golden form filled in."""
        candidate = self.candidate
        record = {
            k: deepcopy(v)
            for k, v in labels.items()
            if k not in ("failure_mode", "title", "output")
        }
        prompt = record.get("input") or candidate.input
        if isinstance(prompt, str):
            record["input"] = {
                "messages": [*candidate.history, {"role": "user", "content": prompt}]
            }
        if isinstance(metadata := record.setdefault("metadata", {}), dict):
            checks = metadata.pop("checks", {})
            if isinstance(record.setdefault("expected", ""), str) and isinstance(checks, dict):
                record["expected"] = checks | {"rubric": record["expected"]}
            record["metadata"] = (
                {"notes": f"From {candidate.source}"} | metadata | {"source": "real_conversation"}
            )
        return record

    def _stored(self, output: Output, record: Record) -> Output:
        """Little enough for git, and masked, with the checks' results from before masking."""
        checks = {"metadata": {"checks": get(record, "metadata.checks")}}
        case, _ = read_case(
            _VALID | {"expected": record.get("expected") or "-"} | checks, "golden", self.settings
        )
        if case is None:  # The validator will say what is wrong with the checks.
            return self.candidate.output
        return masked_output(
            case, without_arguments(output, case.checks.get("tool_args", ())), emails=True
        )


# What a golden case needs besides its checks, so that those can be scored before it is complete.
_VALID = dict.fromkeys(("id", "title", "source", "input", "observed"), "x") | {
    "failure_mode": "spec_deviation",
    "created_at": now(),
}

"""What the baseline holds of a case: its scores, and what they were scores of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from evalwiz.base.jsontext import Record, digest
from evalwiz.grading.grade import Graded
from evalwiz.grading.noise import Measure, Rate, Variation
from evalwiz.grading.scoring import (
    RUBRIC,
    expectations,
    result_of,
    scorer_name,
)
from evalwiz.model.case import Case
from evalwiz.model.records import KeptRegression, Output
from evalwiz.model.review import persons_verdict

Answer = Literal["given", "crashed", "none", "unknown"]

ANSWER = "answer"
"""Stands for the scorer in a regression that is no one check's, such as a crash."""
_NO_RATES: Mapping[str, Measure] = frozendict()


@dataclass(frozen=True, slots=True)
class Entry:
    """Format 1 held only the scores, so the rest may be unknown."""

    scores: dict[str, int]
    """0 or 1, by the scorer's name."""
    checks: Record | None = None
    """The checks and the rubric as they were accepted."""
    input: str = ""
    """The digest of what the agent was given."""
    answer: Answer = "unknown"
    output: str = ""
    """The digest of an output that does not itself say which input it answers."""
    passes: int = 0
    trials: int = 0
    """How often the case had these scores, and in how many trials, if it has been measured."""
    rates: Mapping[str, Measure] = _NO_RATES
    """By scorer, for the checks that did not pass in every one of those trials."""
    working: Sequence[str] = ()
    """The tools that really worked, where the model was given a recorded result in their place."""

    @classmethod
    def of(cls, one: Graded) -> Entry:
        answer: Answer = "crashed" if one.crashed else "none" if one.no_answer else "given"
        output = ""
        if one.output and "input_digest" not in one.output:
            output = _answer_digest(one.output)
        checks, working = expectations(one.case), one.relayed.get("worked", ())
        return cls(one.scores, checks, one.case.input_digest, answer, output, working=working)

    @property
    def rate(self) -> Rate:
        return Rate(self.passes, self.trials)

    def measure(self, scorer: str) -> Measure:
        return self.rates.get(scorer) or Measure.steady(self.trials)

    def of_case(self, case: Case) -> Entry:
        """The entry with what format 1 left unknown taken from the case."""
        if self.checks is not None:
            return self
        return replace(self, checks=expectations(case), input=case.input_digest)


Baseline = dict[str, list[Entry]]
"""A case has one entry, or several if a merge doubled its line. It must then meet them all."""


def rate_of(entries: list[Entry]) -> Rate:
    """Of a doubled line's rates, the one that lets the fewest failures through."""
    if len(entries) == 1:
        return entries[0].rate
    return max((entry.rate for entry in entries), key=lambda rate: rate.usual, default=Rate())


def measures_of(entries: list[Entry]) -> Mapping[str, Measure]:
    """Of a doubled line's measures of each check, the strictest."""
    if len(entries) == 1:
        return entries[0].rates
    measures = {}
    for scorer in {*entry.rates for entry in entries}:
        guarding = [entry for entry in entries if entry.scores.get(scorer, scorer == ANSWER)]
        each = [entry.measure(scorer) for entry in guarding or entries]
        measures[scorer] = max(each, key=lambda one: (not one.was_defied, one.rate.usual))
    return measures


def variation(baseline: Baseline) -> Variation:
    return Variation.of([rate_of(entries) for entries in baseline.values()])


def accepted_checks(entries: list[Entry]) -> list[Record]:
    return [entry.checks for entry in entries if entry.checks]


def dated(output: Output, case: Case, entries: list[Entry]) -> Output:
    """The output, marked as stale if the baseline knows it to answer another input."""
    if "input_digest" not in output:
        for entry in entries:
            is_edited = entry.output and entry.input != case.input_digest
            if is_edited and entry.output == _answer_digest(output):
                return {**output, "input_digest": entry.input}
    return output


def unseen_regression(
    case: Case, entries: list[Entry], old: Output | None, new: Output
) -> KeptRegression | None:
    """A regression that would be lost from sight once `new` has replaced `old`."""
    for entry in entries:
        is_edited = entry.input not in ("", case.input_digest)
        is_new_crash = entry.answer == "unknown" and "error" in new
        if not (is_edited or is_new_crash):
            continue
        if old and (kept := old.get("regression")) and kept["since"] == entry.input:
            return kept
        if is_new_crash and not (old and "error" in old):
            return {"since": entry.input, "reason": "the agent crashed, and did not before"}
        answers_accepted_input = old and old.get("input_digest", entry.input) == entry.input
        reason = old and is_edited and answers_accepted_input and _why_worse(old, entry, case)
        if reason:
            return {"since": entry.input, "reason": f"before its input was edited, {reason}"}
    return None


def _why_worse(output: Output, entry: Entry, case: Case) -> str:
    if "error" in output:
        return "the agent crashed" if entry.answer == "given" else ""
    for check, wanted in (entry.checks or {}).items():
        if check == RUBRIC and persons_verdict(wanted, output, case):
            continue  # It lapsed with the input, and can still be undone.
        result = result_of(check, wanted, output, case)
        if entry.scores.get(scorer_name(check, case)) and result and result.state != "pass":
            return result.reason
    return ""


def _answer_digest(output: Output) -> str:
    return digest(*map(output.get, ("text", "tool_calls", "signals", "error")))

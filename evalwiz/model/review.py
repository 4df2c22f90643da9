"""People's verdicts on answers: what one is about, and which of several counts."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from evalwiz.base.jsontext import digest
from evalwiz.base.times import from_iso
from evalwiz.model.case import Case
from evalwiz.model.check import Result
lazy from evalwiz.model.records import Output, Review, Undoing

# As an alias, a field's type is not imported when its class is made.
type _Review = Review

FAILED_BY_A_PERSON = "a person failed it"
_CALL_PARTS = ("name", "arguments", "error")


@dataclass(frozen=True, slots=True)
class ReviewedCase(Case):
    """A case with the verdicts that people have given on its answers, past and present."""

    verdicts: dict[str, _Review] = field(default_factory=dict, repr=False)
    """By `subject`."""
    newest: _Review | None = field(default=None, repr=False)


class Reviews:
    """The verdicts that count: of those on one subject, the newest that has not been undone.

    The order of the lines plays no part, since a merge may put them in any.
    """

    def __init__(self, verdicts: Iterable[Review] = (), undoings: Iterable[Undoing] = ()) -> None:
        undone = {line["undoes"] for line in undoings}
        self.by_subject: dict[str, Review] = {}
        self._newest: dict[str, Review] = {}
        for review in sorted(verdicts, key=_age):
            if not undone or digest(review) not in undone:
                self.by_subject[review["about"]] = self._newest[review["id"]] = review

    def given_to(self, case: Case) -> Case:
        """The case, such that grading it heeds these verdicts."""
        if case.id not in self._newest:
            return case
        parts = {part.name: getattr(case, part.name) for part in fields(Case) if part.init}
        return ReviewedCase(**parts, verdicts=self.by_subject, newest=self._newest[case.id])


def _age(review: Review) -> tuple[object, ...]:
    """Of two from one instant, the failure counts."""
    return from_iso(review["at"]), review["verdict"] == "fail", review.get("note", "")


def answer_in(output: Output) -> Any:
    """What a verdict is about: the text, and the calls without their results."""
    answer: dict[str, Any] = {"text": output.get("text", "")}
    if "tool_calls" in output:
        answer["tool_calls"] = [_without_result(call) for call in output["tool_calls"]]
    return answer


def _without_result(call: Any) -> dict[str, Any]:
    return {part: call[part] for part in _CALL_PARTS if part in call}


def subject(rubric: str, output: Output, case: Case) -> str:
    """The digest of an input, a rubric and an answer. A verdict lapses when it changes.

    Git's copy of an output has less of the answer, and so says what the whole came to.
    """
    own = own_subject(rubric, output, case)
    return output["subjects"].get(own, own) if "subjects" in output else own


def own_subject(rubric: str, output: Output, case: Case) -> str:
    return digest(output.get("input_digest", case.input_digest), rubric, answer_in(output))


def review_of(rubric: str | None, output: Output, case: Case) -> Review | None:
    if rubric and isinstance(case, ReviewedCase):
        return case.verdicts.get(subject(rubric, output, case))
    return None


def last_failure(case: Case) -> Review | None:
    """The newest verdict on any answer to the case, if that is a failure."""
    newest = case.newest if isinstance(case, ReviewedCase) else None
    return newest if newest and newest["verdict"] == "fail" else None


def persons_verdict(rubric: str | None, output: Output, case: Case) -> Result | None:
    review = review_of(rubric, output, case)
    if review is None:
        return None
    reason = "a person passed it" if review["verdict"] == "pass" else FAILED_BY_A_PERSON
    if note := review.get("note"):
        reason += f": {note}"
    return Result(review["verdict"], reason)

"""Finding the answers that need a person, keeping their verdicts, and testing the judge on them."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Literal

from evalwiz.base.jsontext import digest
from evalwiz.base.masking import mask_personal
from evalwiz.base.problems import EvalwizError
from evalwiz.base.times import from_iso, now
from evalwiz.grading import trials
from evalwiz.grading.agreement import Agreement, agreement
from evalwiz.grading.grade import Graded, why_not_reviewable
from evalwiz.grading.notes import checks_for_note
from evalwiz.grading.proposals import Proposal
from evalwiz.grading.scoring import JUDGE, RUBRIC, judges_verdict
from evalwiz.grading.stored_forms import committed_output, masked_together, masks_for
from evalwiz.model.case import Case
from evalwiz.model.check import Result
from evalwiz.model.records import JudgesVerdict, Message, Output, Review, Undoing
from evalwiz.model.review import answer_in, review_of, subject
from evalwiz.store import writing
from evalwiz.store.outputs import Outputs
from evalwiz.store.project import Project
from evalwiz.store.reviews import read_reviews, with_reviews
from evalwiz.store.suite import valid_cases
from evalwiz.workflows import edit, storing
from evalwiz.workflows.add.options import Options
from evalwiz.workflows.gate import grade_stored
from evalwiz.workflows.selection import graded_case
lazy from evalwiz.judge.judge import Judge, Usage

# As an alias, a field's type is not imported when its class is made.
type _Usage = Usage

Verdict = Literal["pass", "fail"]

_LEAST_SAMPLE = 5
"""Of the judge's passes, and again of its failures. A tenth of each is taken if that is more."""


@dataclass(frozen=True)
class Answer:
    """An answer that a person can grade against its case's rubric."""

    case: Case
    rubric: str
    output: Output

    @cached_property
    def subject(self) -> str:
        return subject(self.rubric, self.output, self.case)

    @cached_property
    def masked(self) -> tuple[list[Message], str, Output]:
        """The conversation, the rubric and the output, as they are shown and stored."""
        return masked_together(self.case, self.rubric, self.output)

    @property
    def review(self) -> Review | None:
        """The verdict that counted when the answer was read."""
        return review_of(self.rubric, self.output, self.case)

    @property
    def judges_verdict(self) -> JudgesVerdict | None:
        """The judge is not asked once a person has spoken, so only their line may still have it."""
        kept = judges_verdict(self.rubric, self.output, self.case)
        if kept and (kept.state == "pass" or kept.state == "fail"):
            return {"verdict": kept.state, "reason": mask_personal(kept.reason)}
        return self.review.get("judge") if self.review else None


@dataclass(frozen=True)
class Rejudged:
    model: str
    agreement: Agreement
    disagreements: list[tuple[Review, Result]]
    no_verdict: list[tuple[Review, Result]]
    without_results: int
    """How many answers had calls whose results are no longer kept."""
    usage: _Usage


def waiting(project: Project, *, every: bool = False) -> list[Answer]:
    """Rubrics that nothing has graded, then a sample of the judge's verdicts, or `every` one."""
    ungraded = []
    judged: dict[str, list[Answer]] = {"pass": [], "fail": []}
    for one in grade_stored(project, [case for case in valid_cases(project) if case.rubric]):
        if why_not_reviewable(one):
            continue
        answer = _answer_of(one)
        if judges := answer.judges_verdict:
            judged[judges["verdict"]].append(answer)
        elif _needs_grading(one):
            ungraded.append(answer)
    sample = _sample(judged["pass"], every) + _sample(judged["fail"], every)
    # The order must not tell which of them the judge passed.
    return ungraded + sorted(sample, key=lambda answer: digest(answer.subject))


def _needs_grading(one: Graded) -> bool:
    """A golden case's checks stand for its rubric, and its captured output is known to be bad."""
    if not one.case.layout.tells_of_incident:
        return RUBRIC in one.ungraded
    is_graded = one.case.checks or one.passed or JUDGE in one.results
    return not is_graded and one.output is not one.case.captured_output


def _sample(judged: list[Answer], every: bool) -> list[Answer]:
    """What is left to review of the sample. It is the same on every machine."""
    left = [answer for answer in judged if answer.review is None]
    if every:
        return left
    size, done = max(_LEAST_SAMPLE, len(judged) // 10), len(judged) - len(left)
    return sorted(left, key=lambda answer: answer.subject)[: max(size - done, 0)]


def answer_to(project: Project, part: str) -> Answer:
    """The present answer to the case whose id is, or uniquely holds, `part`."""
    one = graded_case(project, part)
    if reason := why_not_reviewable(one):
        raise EvalwizError(f"{one.case.id} cannot be reviewed: {reason}.")
    return _answer_of(one)


def _answer_of(one: Graded) -> Answer:
    assert one.case.rubric is not None
    assert one.output is not None
    return Answer(one.case, one.case.rubric, one.output)


def verdict_on(project: Project, answer: Answer) -> Review | None:
    """The verdict that counts at this moment, whoever gave it."""
    return read_reviews(project).by_subject.get(answer.subject)


def give(
    project: Project,
    answer: Answer,
    verdict: Verdict,
    note: str = "",
    *,
    in_place_of: Review | None = None,
) -> Review:
    """Save a verdict, undoing `in_place_of`, and see that git has the answer that it is about."""
    try:
        note.encode()
    except UnicodeEncodeError:
        raise EvalwizError("The note is not valid UTF-8; type it again.") from None
    with writing.locked(project):
        review = _line(answer, verdict, note.strip(), verdict_on(project, answer))
        lines = [review, _undoing(in_place_of)] if in_place_of else [review]
        files = storing.before_review(project, answer.case, answer.output)
        writing.write(project, files | with_reviews(project, lines))
    return review


def _line(answer: Answer, verdict: Verdict, note: str, earlier: Review | None) -> Review:
    time = datetime.now(UTC)
    if earlier:  # The other reviewer's clock may be ahead.
        time = max(time, from_iso(earlier["at"]) + timedelta(microseconds=1))
    messages, rubric, output = answer.masked
    masks = masks_for(output, answer.case)
    review: Review = {
        "id": answer.case.id,
        "verdict": verdict,
        "note": masks(mask_personal(note)),
        "at": time.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        "about": answer.subject,
        "rubric": rubric,
        "messages": messages,
        "output": answer_in(committed_output(answer.case, output, [], masks)),
    }
    if judges := answer.judges_verdict:
        review["judge"] = {"verdict": judges["verdict"], "reason": masks(judges["reason"])}
    return review


def undo(project: Project, review: Review) -> None:
    """Take back this one verdict. Any other on the same answer counts again."""
    with writing.locked(project):
        writing.write(project, with_reviews(project, [_undoing(review)]))


def undo_latest(project: Project, answer: Answer) -> Review:
    review = verdict_on(project, answer)
    if review is None:
        raise EvalwizError(f"The present answer to {answer.case.id} has no verdict to undo.")
    undo(project, review)
    return review


def _undoing(review: Review) -> Undoing:
    return {"id": review["id"], "undoes": digest(review), "at": now()}


def checks_from(project: Project, answer: Answer, note: str) -> list[Proposal]:
    tools = [tool.name for tool in project.tools]
    tools += [call["name"] for call in answer.output.get("tool_calls", [])]
    return checks_for_note(note, answer.output, answer.case, tools)


def add_check(project: Project, case_id: str, proposal: Proposal) -> None:
    old, check = edit.locate(project, case_id), proposal.check
    record = deepcopy(old.record)
    items = [*check.shape.items(old.layout.get(record, check)), *proposal.items]
    old.layout.put(record, check, check.shape.value(items))
    edit.edit(project, old, record, Options())


def rejudge(project: Project, judge: Judge, model: str | None = None) -> Rejudged:
    """Have the judge grade every answer that a person has, lapsed or not. No verdict changes."""
    reviews = list(read_reviews(project).by_subject.values())
    if not reviews:
        raise EvalwizError("There is no verdict to test the judge on. Give some: evalwiz review")
    kept = _kept_answers(project, {review["id"] for review in reviews})
    answers = [kept.get(review["about"]) or _as_stored(project, review) for review in reviews]
    graded = judge.grade_all([one.case for one in answers], [one.output for one in answers])
    pairs: list[tuple[str, str | None]] = []
    disagreements, no_verdict = [], []
    for review, one in zip(reviews, graded, strict=True):
        result = one.results[JUDGE]
        is_verdict = result.state in ("pass", "fail")
        pairs.append((review["verdict"], result.state if is_verdict else None))
        if not is_verdict:
            no_verdict.append((review, result))
        elif result.state != review["verdict"]:
            disagreements.append((review, result))
    bare = sum(lacks_results(answer.output) for answer in answers)
    name = model or project.settings.judge_model or ""
    return Rejudged(name, agreement(pairs), disagreements, no_verdict, bare, judge.usage)


def lacks_results(output: Output) -> bool:
    return any(not call.keys() & {"result", "error"} for call in output.get("tool_calls", []))


def _kept_answers(project: Project, ids: set[str]) -> dict[str, Answer]:
    """By subject. Their cases know of no person's verdict, so the judge is asked."""
    outputs, kept = Outputs(project), {}
    for case in valid_cases(project):
        if case.id in ids and case.rubric:
            with suppress(EvalwizError):  # The verdict's own line will do.
                for one in trials.every_trial(case, outputs.of(case)):
                    if not why_not_reviewable(one):
                        answer = _answer_of(one)
                        kept[answer.subject] = answer
    return kept


def _as_stored(project: Project, review: Review) -> Answer:
    case = Case(review["id"], project.behaviour, review["messages"], {}, review["rubric"], {})
    return Answer(case, review["rubric"], answer_in(review["output"]))

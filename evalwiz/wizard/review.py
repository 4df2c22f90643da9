"""Stepping through the answers that need a person, a key for each."""

from contextlib import suppress

from evalwiz.base.problems import EvalwizError
from evalwiz.base.text import excerpt
from evalwiz.checks.answer import OUTPUT_CONTAINS, OUTPUT_NOT_CONTAINS
from evalwiz.grading.proposals import Proposal, fails
from evalwiz.model.records import Review
from evalwiz.report import review as view
from evalwiz.store.project import Project
from evalwiz.wizard.questions import Ask, Back, Option, Select, Text
from evalwiz.wizard.review_screen import Screen, read_key
from evalwiz.workflows import review as workflow
from evalwiz.workflows.review import Answer, Verdict

_TYPED_CHECKS = {
    "contains": (OUTPUT_CONTAINS, "must contain"),
    "lacks": (OUTPUT_NOT_CONTAINS, "must not contain"),
}


class Sitting:
    """One person's way through some answers. Each verdict is saved as it is given."""

    def __init__(self, project: Project, ask: Ask, answers: list[Answer]) -> None:
        self._project, self._ask, self._answers = project, ask, answers
        self._at = 0
        self._steps: list[tuple[int, Review | None]] = []
        """Each answer that was graded or skipped, for undoing."""
        self._notes: dict[int, str] = {}
        self._news: list[str] = []

    @property
    def given(self) -> list[Review]:
        return [review for _, review in self._steps if review]

    def run(self) -> None:
        while (key := read_key(self._screen())) != "q":
            with suppress(Back):
                self._act(key)

    def _screen(self) -> Screen:
        title, answer, keys = "No answer is left to review.", None, {}
        news = list(self._news)
        if self._at < len(self._answers):
            answer = self._answers[self._at]
            title = f"{self._at + 1} of {len(self._answers)}  {answer.case.id}"
            keys = {"p": "pass", "f": "fail", "s": "skip", "n": "note"}
            if note := self._notes.get(self._at):
                news.append(f"Note, saved with your verdict: {excerpt(note, 45)}")
        if self._steps:
            keys["u"] = "undo"
            last = self._steps[-1][1]
            if last and last["verdict"] == "fail":
                keys["c"] = "add a check"
        return Screen(title, answer, news, keys | {"q": "quit"})

    def _act(self, key: str) -> None:
        match key:
            case "p":
                self._give("pass")
            case "f":
                self._give("fail")
            case "s":
                self._news = [f"Skipped {self._answers[self._at].case.id}"]
                self._go_on(None)
            case "n":
                self._ask_note(self._at)
            case "u":
                self._undo()
            case "c":
                self._explain_last_failure()

    def _give(self, verdict: Verdict) -> None:
        at, note = self._at, self._notes.get(self._at, "")
        review = workflow.give(self._project, self._answers[at], verdict, note)
        self._news = view.outcome(review)
        self._go_on(review)
        if verdict == "fail" and note:
            self._offer_check(self._answers[at], note)

    def _go_on(self, review: Review | None) -> None:
        """To the next answer that no other reviewer has graded meanwhile."""
        self._steps.append((self._at, review))
        self._at += 1
        while self._at < len(self._answers):
            if not workflow.verdict_on(self._project, self._answers[self._at]):
                break
            self._at += 1

    def _undo(self) -> None:
        at, review = self._steps[-1]
        self._news = []
        if review:
            workflow.undo(self._project, review)
            self._news = [f"Undid your {review['verdict']}."]
        self._steps.pop()
        self._at = at

    def _ask_note(self, at: int) -> str:
        message = f"Your note on {self._answers[at].case.id}"
        hint = 'Put in "quotes" what it should or should not have said, to make a check of it'
        question = Text("note", message, default=self._notes.get(at, ""), hint=hint)
        self._notes[at] = self._ask(question).strip()
        return self._notes[at]

    def _explain_last_failure(self) -> None:
        at, review = self._steps[-1]
        answer = self._answers[at]
        if not self._notes.get(at) and (note := self._ask_note(at)):
            noted = workflow.give(self._project, answer, "fail", note, in_place_of=review)
            self._steps[-1] = at, noted
        self._offer_check(answer, self._notes[at])

    def _offer_check(self, answer: Answer, note: str) -> None:
        found = workflow.checks_from(self._project, answer, note)
        options = [Option("no", "No check")]
        for number, proposal in enumerate(found):
            options.append(Option(f"check-{number}", str(proposal)))
        for value, (_, words) in _TYPED_CHECKS.items():
            options.append(Option(value, f"Type what the answer {words}"))
        message = "Add a check that this answer fails, so that no person is needed next time?"
        choice = self._ask(Select("check", message, options, is_final=True))
        if choice in _TYPED_CHECKS:
            chosen = self._typed_check(answer, choice)
        else:
            chosen = None if choice == "no" else found[int(choice.removeprefix("check-"))]
        if chosen:
            try:
                workflow.add_check(self._project, answer.case.id, chosen)
                self._news.append(f"Added a check: {chosen}")
            except EvalwizError as error:
                self._news.append(f"No check was added. {error}")

    def _typed_check(self, answer: Answer, kind: str) -> Proposal | None:
        check, words = _TYPED_CHECKS[kind]

        def must_fail(text: str) -> None:
            if not fails(Proposal(check, text.strip()), answer.output):
                raise ValueError("would not fail this answer; type another, or nothing")

        text = self._ask(Text("text", f"The answer {words}", check=must_fail)).strip()
        return Proposal(check, text) if text else None

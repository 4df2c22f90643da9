"""Someone who answers an interview, without a terminal."""

from threading import Event

from evalwiz.wizard.plain import Plain
from evalwiz.wizard.questions import Pick, Select, Wait


class Person:
    """Answers by the question's name, in turn, and accepts the default of any other question.

    A Pick takes the values or labels to tick, or the value of an action to open. What stands
    around each question goes to stderr.
    """

    def __init__(self):
        self.answers, self.asked = {}, []

    def says(self, **answers):
        self.answers = {
            name.replace("_", " "): list(given) if isinstance(given, tuple) else [given]
            for name, given in answers.items()
        }
        self.asked = []

    def was_asked(self, name):
        return [question for question in self.asked if question.name == name]

    def saw(self, name, at=-1):
        """The rows that a question listed, by label."""
        return {o.label: o for o in self.was_asked(name)[at].options if not o.is_hidden}

    def __call__(self, question):
        self.asked.append(question)
        assert len(self.asked) < 120, "the interview does not end"
        Plain().introduce(question)
        if self.answers.get(question.name):
            return _given(question, self.answers[question.name].pop(0))
        if isinstance(question, Wait):
            return question.work(Event())
        if isinstance(question, Select):
            return question.default or question.options[0].value
        if isinstance(question, Pick):
            return list(question.ticked)
        return question.default or question.suggestion


def _given(question, answer):
    if isinstance(answer, type):
        raise answer
    if callable(answer):
        return answer(question)
    if isinstance(question, Select | Pick) and isinstance(answer, str):
        assert answer in [option.value for option in question.options]
    if isinstance(question, Pick) and isinstance(answer, str):
        return [*question.ticked, answer]
    if isinstance(question, Pick):
        values = {option.label: option.value for option in question.options}
        return [values.get(word, word) for word in answer]
    if getattr(question, "check", None):
        assert question.objection(answer) is None
    return answer

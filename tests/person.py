"""Someone who answers an interview, without a terminal."""

from evalwiz.wizard.questions import Pick, Select


class Person:
    """Answers by the question's name, in turn, and accepts the default of any other question."""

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

    def __call__(self, question):
        self.asked.append(question)
        assert len(self.asked) < 80, "the interview does not end"
        if self.answers.get(question.name):
            answer = self.answers[question.name].pop(0)
            if isinstance(answer, type):
                raise answer
            if isinstance(question, Select):
                assert answer in [option.value for option in question.options]
            return answer
        if isinstance(question, Select):
            return question.default or question.options[0].value
        return (
            list(question.ticked)
            if isinstance(question, Pick)
            else question.default or question.suggestion
        )

"""The steps that start a case with the team's own fields, such as `setup`, from a stored one."""

from evalwiz.base.jsontext import compact
from evalwiz.base.paths import get
from evalwiz.base.text import counted, excerpt, listed
from evalwiz.model.layout import prompt_of
from evalwiz.model.own_fields import carry_over, teams_fields
from evalwiz.wizard.interview import Interview, Step
from evalwiz.wizard.questions import Option, Select
from evalwiz.workflows.drafting import starting_fields

_NONE = Option("none", "Leave it out")
_MOST_SOURCES = 4


def _copy(interview: Interview) -> None:
    layout, stored, usual = (
        interview.layout,
        interview.stored.of(interview.layout),
        _usual(interview),
    )
    nearest = []
    if not layout.tells_of_incident:
        nearest = interview.inference.suggester.nearest(prompt_of(interview.record), 10)
    sources = starting_fields.sources([example.record for example in nearest], stored, layout)
    sources = [one for one in sources if not usual or usual.keys() & one.paths][:_MOST_SOURCES]
    paths = list(usual) or sources[0].paths
    names = listed((path.rpartition(".")[2] for path in paths), 4)
    options = [
        Option(str(at), str(one.record.get("id")), excerpt(compact(get(one.record, paths[0])), 200))
        for at, one in enumerate(sources)
    ]
    message = f"Copy {names} from which case?"
    if usual:
        newest = min(len(stored), starting_fields.NEWEST)
        which = "your" if newest == len(stored) else "the newest"
        message = (
            f"{min(usual.values())} of {which} {counted(newest, 'case')} have {names}. {message}"
        )
    hint = "The nearest comes first. Edit as JSON, in the preview, changes the copy."
    chosen = interview.ask(Select("Own fields", message, [*options, _NONE], hint=hint))
    for path in paths:
        parent, _, name = path.rpartition(".")
        (get(interview.record, parent, {}) if parent else interview.record).pop(name, None)
    if chosen != _NONE.value:
        carry_over(sources[int(chosen)].record, interview.record, layout, paths)


def _usual(interview: Interview) -> dict[str, int]:
    return starting_fields.usual_fields(interview.stored.of(interview.layout), interview.layout)


def _any_to_copy(interview: Interview) -> bool:
    stored = interview.stored.of(interview.layout)
    has_own = teams_fields(interview.record, interview.layout)
    return not has_own and bool(starting_fields.sources([], stored, interview.layout))


USUAL = Step("own fields", "Your own fields", _copy, lambda i: not i.replacing and bool(_usual(i)))
COPY = Step(USUAL.name, "Copy your own fields from another case", _copy, _any_to_copy)

"""How a case is filed. All of it is inferred, and any of it can be changed."""

from dataclasses import replace

from evalwiz.base import times
from evalwiz.base.text import excerpt
from evalwiz.model import fields
from evalwiz.model.vocabulary import DIFFICULTIES, SOURCES
from evalwiz.report.console import Part
from evalwiz.store.project import short_path
from evalwiz.suggest import incidents
from evalwiz.wizard.interview import Interview, Step, menu
from evalwiz.wizard.questions import Line, Option, Select, Text
from evalwiz.wizard.summary import labelled


def line(interview: Interview) -> Line:
    """Inferred values stay out of the record, so they follow any later change to it."""
    if interview.layout.tells_of_incident:
        suggested, why = _failure_mode(interview)
        rest = [excerpt(interview.get(fields.TITLE, str))]
    else:
        suggested, why = interview.inference.category(interview.record)
        rest = [_difficulty(interview), interview.get(fields.SOURCE, str) or SOURCES[0]]
    category = interview.get(interview.layout.category, str) or suggested
    reason: Part = (f" ({why})" if category == suggested else "", "dim")
    rest.append(" ".join(f"#{tag}" for tag in _tags(interview)))
    return labelled("Filed as", category, reason, *(f" · {x}" for x in rest if x), most_rows=3)


def fill_in(interview: Interview) -> None:
    """Give a golden case the failure mode and the title that it must have."""
    if interview.layout.tells_of_incident:
        if not interview.get(fields.FAILURE_MODE, str):
            interview.put(fields.FAILURE_MODE, _failure_mode(interview)[0])
        if not interview.get(fields.TITLE, str):
            interview.put(fields.TITLE, incidents.title(interview.get(fields.OBSERVED, str)))


def change(interview: Interview) -> Step:
    label, steps = "Category, difficulty, source, tags", OF_BEHAVIOUR
    if interview.layout.tells_of_incident:
        label, steps = "Failure mode, title, date, labels", OF_GOLDEN
    return Step("filing", label, lambda i: menu(i, "Filing", "Change what?", steps))


def _failure_mode(interview: Interview) -> tuple[str, str]:
    account = f"{interview.get(fields.OBSERVED, str)}\n{interview.get(fields.RUBRIC, str)}"
    mode, why = incidents.failure_mode(account)
    is_theirs = interview.before_bug is None and not interview.is_from_trace
    return mode, why if is_theirs or "you wrote" not in why else "from what happened"


def _difficulty(interview: Interview) -> str:
    own = interview.get(fields.DIFFICULTY, str)
    return str(own or interview.inference.difficulty(interview.record))


def _tags(interview: Interview) -> list[str]:
    if interview.has(fields.TAGS):
        return interview.texts(fields.TAGS)
    if interview.layout.tells_of_incident:
        return interview.inference.labels(interview.record)
    return interview.inference.tags(interview.record)


def _ask_category(interview: Interview) -> None:
    categories = interview.project.settings.all_categories
    suggested, why = interview.inference.category(interview.record)
    message, hint = "What does this case test?", f"Suggested: {suggested} ({why})"
    interview.ask_keyword(fields.CATEGORY, "Category", message, categories, suggested, hint)


def _ask_difficulty(interview: Interview) -> None:
    words, suggested = dict.fromkeys(DIFFICULTIES, ""), _difficulty(interview)
    interview.ask_keyword(fields.DIFFICULTY, "Difficulty", "How hard is it?", words, suggested)


def _ask_source(interview: Interview) -> None:
    words = dict.fromkeys(SOURCES, "")
    interview.ask_keyword(fields.SOURCE, "Source", "Where is it from?", words, SOURCES[0])


def _ask_tags(interview: Interview) -> None:
    name = "Labels" if interview.layout.tells_of_incident else "Tags"
    message = f"Which {name.lower()}, with commas between?"
    answer = interview.ask(Text(name, message, ", ".join(_tags(interview))))
    interview.put(fields.TAGS, [tag.strip() for tag in answer.split(",") if tag.strip()])


def _ask_failure_mode(interview: Interview) -> None:
    modes = interview.project.settings.all_failure_modes
    suggested, why = _failure_mode(interview)
    hint = "" if interview.get(fields.FAILURE_MODE, str) else f"Suggested: {suggested} ({why})"
    interview.ask_keyword(
        fields.FAILURE_MODE, "Failure mode", "How did it fail?", modes, suggested, hint
    )


def _ask_title(interview: Interview) -> None:
    interview.ask_text(fields.TITLE, "Title", "What is its title?", required=True, check=_one_line)


def _one_line(title: str) -> None:
    if len(title.strip()) > 200 or "\n" in title.strip():
        raise ValueError("must be one line of at most 200 characters")


def _ask_date(interview: Interview) -> None:
    interview.ask_text(
        fields.CREATED_AT, "When", "When did it happen?", times.now()[:10], check=times.utc_time
    )


def _ask_notes(interview: Interview) -> None:
    interview.ask_text(fields.NOTES, "Notes", "What should a later reader know?")


def _ask_file(interview: Interview) -> None:
    target = interview.project.target(interview.layout, interview.options.to)
    files = dict.fromkeys([target, *interview.project.case_files()])
    chosen = interview.ask(
        Select("File", "Which file?", [Option(str(path), short_path(path)) for path in files])
    )
    interview.options = replace(interview.options, to=chosen)


CATEGORY = Step(fields.CATEGORY.name, "Category", _ask_category)
FAILURE_MODE = Step(fields.FAILURE_MODE.name, "Failure mode", _ask_failure_mode)
DATE = Step(fields.CREATED_AT.name, "Date", _ask_date)
NOTES = Step(fields.NOTES.name, "Notes", _ask_notes)
OF_BEHAVIOUR: tuple[Step, ...] = (
    CATEGORY,
    Step(fields.DIFFICULTY.name, "Difficulty", _ask_difficulty),
    Step(fields.SOURCE.name, "Source", _ask_source),
    Step(fields.TAGS.name, "Tags", _ask_tags),
    Step(
        "file",
        "The file it goes to",
        _ask_file,
        lambda i: not i.replacing and len(i.project.case_files()) > 1,
    ),
)
OF_GOLDEN: tuple[Step, ...] = (
    FAILURE_MODE,
    Step(fields.TITLE.name, "Title", _ask_title),
    DATE,
    Step(fields.TAGS.name, "Labels", _ask_tags),
)

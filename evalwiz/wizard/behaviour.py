"""The interview for a behaviour case."""

from dataclasses import replace
from functools import partial

from evalwiz.base.jsontext import Record
from evalwiz.base.text import listed
from evalwiz.model import fields
from evalwiz.model.layout import prompt_of
from evalwiz.model.own_fields import carry_over, teams_fields
from evalwiz.model.vocabulary import DIFFICULTIES, SOURCES
from evalwiz.report.console import say
from evalwiz.store.project import short_path
from evalwiz.wizard import checks, tool_results, tools
from evalwiz.wizard.interview import Interview, Step, menu
from evalwiz.wizard.questions import Option, Select, Text

_NEW_LINE = "Paste freely; Alt+Enter starts a new line"


def _prompt(interview: Interview) -> None:
    *earlier, last = interview.get(fields.MESSAGES, list) or [{}]

    def keep(prompt: str) -> None:
        turn = (last if isinstance(last, dict) else {}) | {"role": "user", "content": prompt}
        interview.put(fields.MESSAGES, [*earlier, turn])

    message, typed = "What's the user prompt for this eval case?", prompt_of(interview.record)
    interview.ask_keeping(Text("Prompt", message, typed, hint=_NEW_LINE, required=True), keep)


def _category(interview: Interview) -> None:
    categories = interview.project.settings.all_categories
    suggested, why = interview.inference.category(interview.record)
    hint = f"Suggested: {suggested} ({why}). Shift-Tab goes back."
    message = "What does this case test?"
    interview.ask_keyword(fields.CATEGORY, "Category", message, categories, suggested, hint)


def _rubric(interview: Interview) -> None:
    hint = "The outcome, in a sentence that a judge could check. Optional."
    interview.ask_text(fields.RUBRIC, "Rubric", "What makes a correct response?", hint=hint)


def _anything_else(interview: Interview) -> None:
    steps = [
        *_starting_points(interview),
        *checks.other_checks(interview),
        checks.EARLIER_TURNS,
        tool_results.ADD,
        _NOTES,
    ]
    while menu(interview, "Anything else", "Anything else?", Option("done", "No, go on"), steps):
        pass


def _starting_points(interview: Interview) -> list[Step]:
    """An offer of the team's own fields, such as `setup`, from the nearest case that has any."""
    nearest = interview.inference.suggester.nearest(prompt_of(interview.record), 10)
    newest = reversed(interview.stored.of(interview.layout)[-50:])
    own = teams_fields(interview.record, interview.layout)
    for record in [*(example.record for example in nearest), *newest]:
        if paths := teams_fields(record, interview.layout):
            names = listed(path.rpartition(".")[2] for path in paths)
            label = f"Copy {names} from {record.get('id')}"
            return [] if own else [Step("own fields", label, partial(_copy, record, paths))]
    return []


def _copy(record: Record, paths: list[str], interview: Interview) -> None:
    carry_over(record, interview.record, interview.layout, paths)
    note = f"{listed(paths)}; change them with Edit as JSON"
    say(("✓ ", "green"), ("Copied: ", "dim"), note, hang=2, err=True)


def _details(interview: Interview) -> None:
    """Inferred values stay out of the record, so they follow any later change to it."""
    while True:
        difficulty, source, tags = _difficulty(interview), _source(interview), _tags(interview)
        message = f"Difficulty {difficulty} · source {source} · tags {', '.join(tags) or 'none'}"
        if not menu(interview, "Details", message, Option("done", "Looks right"), _DETAILS):
            return


def _difficulty(interview: Interview) -> str:
    return str(
        interview.get(fields.DIFFICULTY, str) or interview.inference.difficulty(interview.record)
    )


def _source(interview: Interview) -> str:
    return str(interview.get(fields.SOURCE, str) or SOURCES[0])


def _tags(interview: Interview) -> list[str]:
    if interview.has(fields.TAGS):
        return interview.texts(fields.TAGS)
    return interview.inference.tags(interview.record)


def _ask_difficulty(interview: Interview) -> None:
    words = dict.fromkeys(DIFFICULTIES, "")
    suggested = interview.inference.difficulty(interview.record)
    interview.ask_keyword(fields.DIFFICULTY, "Difficulty", "How hard is it?", words, suggested)


def _ask_source(interview: Interview) -> None:
    words = dict.fromkeys(SOURCES, "")
    interview.ask_keyword(fields.SOURCE, "Source", "Where is it from?", words, SOURCES[0])


def _ask_tags(interview: Interview) -> None:
    answer = interview.ask(
        Text("Tags", "Which tags, with commas between?", ", ".join(_tags(interview)))
    )
    interview.put(fields.TAGS, [tag.strip() for tag in answer.split(",") if tag.strip()])


def _file(interview: Interview) -> None:
    target = interview.project.target(interview.layout, interview.options.to)
    files = dict.fromkeys([target, *interview.project.case_files()])
    chosen = interview.ask(
        Select("File", "Which file?", [Option(str(path), short_path(path)) for path in files])
    )
    interview.options = replace(interview.options, to=chosen)


_NOTES = Step(
    fields.NOTES.name,
    "Notes",
    lambda interview: interview.ask_text(fields.NOTES, "Notes", "What should a later reader know?"),
)
_DETAILS = (
    Step(fields.DIFFICULTY.name, "Change the difficulty", _ask_difficulty),
    Step(fields.SOURCE.name, "Change the source", _ask_source),
    Step(fields.TAGS.name, "Change the tags", _ask_tags),
)
STEPS = (
    Step("input", "Prompt", _prompt),
    tool_results.review(),
    Step(fields.CATEGORY.name, "Category", _category),
    tools.CALLED,
    tools.NOT_CALLED,
    Step(fields.RUBRIC.name, "Rubric", _rubric),
    Step("more", "Other checks, turns and notes", _anything_else),
    Step("details", "Difficulty, source and tags", _details),
)

EDITABLE = (
    *STEPS,
    tool_results.ADD,
    Step(
        "file",
        "The file it goes to",
        _file,
        lambda i: not i.replacing and len(i.project.case_files()) > 1,
    ),
)

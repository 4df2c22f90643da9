"""The one screen for all that a case expects: its checks, its rubric, and how it is filed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from evalwiz.base.jsontext import compact
from evalwiz.base.matching import is_matcher
from evalwiz.base.problems import Problem
from evalwiz.base.text import excerpt
from evalwiz.checks.answer import OUTPUT_CONTAINS, OUTPUT_NOT_CONTAINS
from evalwiz.checks.arguments import TOOL_ARGS
from evalwiz.checks.calls import TOOLS_CALLED, TOOLS_NOT_CALLED
from evalwiz.grading.offers import Offer, offers
from evalwiz.grading.proposals import Proposal, items_of
from evalwiz.lint import advice, faults
from evalwiz.lint.context import Context
from evalwiz.model import fields
from evalwiz.model.tool import ANY_TOOL, ToolIndex
from evalwiz.report.console import Part
from evalwiz.wizard import agent, checks, filing, own_fields, tool_results, tools
from evalwiz.wizard.interview import SUGGESTED, Interview, Step, menu
from evalwiz.wizard.marks import Marks
from evalwiz.wizard.questions import Back, Line, Option, Pick
from evalwiz.wizard.summary import labelled, summary, warning_line
from evalwiz.workflows.drafting import offering
from evalwiz.workflows.drafting.unsaved import items_in, key_of, put_items

_AS_RUBRIC = "rubric: "
_NOTHING_SET = "Nothing is set yet. Type a tool, a text or a sentence, or choose below."


def ask_expected(interview: Interview) -> None:
    while action := _Sheet(interview).ask():
        with suppress(Back):
            interview.take(action)
        if interview.layout.tells_of_incident and not interview.has(fields.RUBRIC):
            raise Back  # A new run was called a bug, so what should have happened comes first.


def forget_suggestions(interview: Interview, *, tools_too: bool = False) -> None:
    """Take out the checks that were suggested, so that new ones are. Those of flags stay."""
    kept = []
    for item in items_in(interview.record, interview.layout):
        goes = key_of(item) in interview.offered or (tools_too and item.check.tools)
        if not goes or item.check.key in interview.given:
            kept.append(item)
    put_items(interview.record, interview.layout, kept)
    interview.offered.clear()
    interview.answered -= {SUGGESTED, "expected"}


class _Sheet:
    """The screen as the record stands. Each action leaves it, and a new one is made."""

    def __init__(self, interview: Interview) -> None:
        self._interview, self._marks = interview, Marks(interview)
        self._items: dict[str, Proposal] = {}
        self._offers = _offers(interview)
        interview.offered.update(key_of(offer.proposal) for offer in self._offers)
        interview.put(fields.CHECKS, interview.get(fields.CHECKS, dict))
        filing.fill_in(interview)
        if SUGGESTED not in interview.answered and not interview.replacing:
            self._take_suggestions()

    def ask(self) -> Step | None:
        """Put what is ticked into the record, and give the action that was chosen, if any."""
        interview = self._interview
        actions = {step.name: step for step in _actions(interview) if step.applies(interview)}
        others = {step.name: step for step in checks.other_checks(interview)}
        ticked = items_in(interview.record, interview.layout)
        offered = [offer.proposal for offer in self._offers]
        listed = {key_of(item): item for item in [*offered, *ticked]}
        options = [self._row(item) for item in listed.values()]
        options += [Option(step.name, step.label, is_action=True) for step in actions.values()]
        options += [
            Option(step.name, step.label, is_action=True, is_hidden=True)
            for step in others.values()
            if step.name not in actions
        ]
        for item in self._about_every_tool():
            if key_of(item) not in listed:
                options.append(replace(self._row(item), is_hidden=True))
        is_golden = interview.layout.tells_of_incident
        question = Pick(
            "Expected",
            "Which checks should a fixed agent pass?" if is_golden else "What should the agent do?",
            options,
            [key_of(item) for item in ticked],
            done="Go on to the preview",
            hint="" if ticked or interview.has(fields.RUBRIC) else _NOTHING_SET,
            from_typed=self._from_typed,
        )
        try:
            chosen = interview.ask(question, self._lines(question))
        except (Back, KeyboardInterrupt) as leaving:
            if leaving.args:
                self._keep(leaving.args[0])
            raise
        self._keep(chosen)
        return (others | actions).get(chosen[-1]) if chosen else None

    def _take_suggestions(self) -> None:
        interview = self._interview
        items = items_in(interview.record, interview.layout)
        is_settled = interview.layout.tells_of_incident and (items or interview.offered_checks)
        checked = interview.get(fields.CHECKS, dict)
        named = {
            *interview.layout.registry.named_tools(checked),
            *interview.texts(TOOLS_NOT_CALLED),
        }
        for offer in () if is_settled else self._offers:
            check = offer.proposal.check
            about = check.tools_in({check.key: offer.proposal.value})
            may_clash = bool(about and named) and (ANY_TOOL in {*named, *about} or named & {*about})
            if offer.ticked and not interview.has(check) and not may_clash:
                items.append(offer.proposal)
        put_items(interview.record, interview.layout, items)
        interview.answered.add(SUGGESTED)

    def _keep(self, values: list[str]) -> None:
        interview = self._interview
        items = [self._items[value] for value in values if value in self._items]
        put_items(interview.record, interview.layout, items)
        rubrics = [v.removeprefix(_AS_RUBRIC) for v in values if v.startswith(_AS_RUBRIC)]
        if rubrics:
            rubric = " ".join([interview.get(fields.RUBRIC, str), *rubrics]).strip()
            interview.put(fields.RUBRIC, rubric)

    def _lines(self, question: Pick) -> list[Line]:
        interview = self._interview
        lines = summary(interview, question, with_category=False)
        found: list[Problem] = []
        for rule in (faults.contradictions, faults.unknown_tools, advice.vague_rubric):
            found += rule(interview.case, _context(interview))
        if RUBRIC.applies(interview) and (rubric := interview.get(fields.RUBRIC, str)):
            lines.append(labelled("Rubric", excerpt(rubric, 300)))
        return [*lines, filing.line(interview), *(warning_line(p.message) for p in found[:2])]

    def _row(self, item: Proposal) -> Option:
        self._items[key_of(item)] = item
        return Option(key_of(item), _label(item), mark=self._marks.short(item.check, item.value))

    def _about_every_tool(self) -> Iterator[Proposal]:
        for name in tools.advice(self._interview).ranked:
            yield Proposal(TOOLS_CALLED, name)
            yield Proposal(TOOLS_NOT_CALLED, name)
        yield Proposal(TOOLS_NOT_CALLED, ANY_TOOL)

    def _from_typed(self, typed: str) -> list[Option]:
        """A few words are likely to be a text, and more to be a rubric."""
        rows = [self._row(Proposal(one, typed)) for one in (OUTPUT_CONTAINS, OUTPUT_NOT_CONTAINS)]
        if RUBRIC.applies(self._interview):
            is_vague = _rubric_feedback(self._interview, typed)
            mark: Part = ("! vague", "yellow") if is_vague else ("for a judge", "dim")
            rubric = Option(_AS_RUBRIC + typed, f"a correct response: {typed}", mark=mark)
            is_sentence = len(typed.split()) > 3 or typed.endswith(".")
            rows.insert(0 if is_sentence else len(rows), rubric)
        return rows


def _label(item: Proposal) -> str:
    if item.check is TOOLS_NOT_CALLED and item.item == ANY_TOOL:
        return "must call no tool at all"
    if item.check is TOOL_ARGS and item.item["arguments"]:
        arguments = item.item["arguments"]
        pairs = [f"{name} = {compact(value)}" for name, value in arguments.items()]
        if not is_matcher(arguments):
            return f"{', '.join(pairs)} in {item.item['name']}"
    return str(item)


def _offers(interview: Interview) -> list[Offer]:
    """A check goes into git, so none is offered that names a person from the agent's calls."""
    attempt, found = interview.attempt, _every_offer(interview)
    return [one for one in found if not attempt or attempt.is_public(list(one.proposal.items))]


def _every_offer(interview: Interview) -> list[Offer]:
    case, attempt, known = interview.case, interview.attempt, interview.project.tools
    if not interview.layout.tells_of_incident:
        if attempt and interview.is_right:
            return offers(case.messages, attempt.output, known)
        return offering.without_output(case, tools.advice(interview), known)
    output = attempt.output if attempt and interview.before_bug else interview.captured_output()
    found = []
    for proposed in interview.offered_checks:
        found += [Offer(item, False) for item in items_of(proposed, interview.layout.registry)]
    return found + offering.for_wrong_output(case, output, tools.advice(interview), known)


def _context(interview: Interview) -> Context:
    return Context(ToolIndex(interview.project.tools), bool(interview.project.tools))


def _rubric_feedback(interview: Interview, typed: str) -> Part:
    found = advice.vague_rubric(replace(interview.case, rubric=typed), _context(interview))
    return next(((f"! {problem.message}", "yellow") for problem in found), "")


def _rubric(interview: Interview) -> None:
    interview.ask_text(
        fields.RUBRIC,
        "Rubric",
        RUBRIC.label,
        hint="The outcome, in a sentence that a judge could check. Optional.",
        feedback=lambda typed: _rubric_feedback(interview, typed),
    )


def _more(interview: Interview) -> None:
    steps = [*checks.other_checks(interview), checks.EARLIER_TURNS, tool_results.ADD]
    steps += [own_fields.COPY, filing.NOTES, agent.RUN]
    menu(
        interview, "More", "What do you want to add?", steps, hidden=checks.seldom_of_use(interview)
    )


def _actions(interview: Interview) -> list[Step]:
    is_stale = interview.last_attempt is not None and interview.attempt is None
    return [
        replace(tools.CALLED, label="Tools to call"),
        replace(tools.NOT_CALLED, label="Tools to forbid"),
        replace(checks.step_for(TOOL_ARGS), label="Arguments"),
        Step("more", "Other checks", _more),
        RUBRIC,
        filing.change(interview),
        *([agent.RUN] if is_stale else []),
    ]


RUBRIC = Step(
    fields.RUBRIC.name,
    "What makes a correct response?",
    _rubric,
    lambda interview: not interview.layout.tells_of_incident,
)

"""The steps that run the agent, show what it did, and ask whether that was right."""

from contextlib import suppress
from dataclasses import replace
from threading import Event

from evalwiz.base.jsontext import Record, digest
from evalwiz.base.masking import mask_personal
from evalwiz.base.problems import EvalwizError
from evalwiz.base.text import excerpt, listed
from evalwiz.model import fields
from evalwiz.model.layout import prompt_of
from evalwiz.model.tool_effects import destructive_among
from evalwiz.wizard import tool_results
from evalwiz.wizard.interview import SUGGESTED, Interview, Step
from evalwiz.wizard.questions import Back, Option, Select, Wait
from evalwiz.wizard.summary import call_lines, labelled, output_lines, prompt_lines
lazy from evalwiz.model.records import Output, ToolCall
lazy from evalwiz.store.outputs import Outputs
lazy from evalwiz.store.settings_file import change_settings
lazy from evalwiz.wizard.expected import forget_suggestions
lazy from evalwiz.workflows.add.appender import Added
lazy from evalwiz.workflows.drafting.attempt import Attempt, Unsafe, call_without_result, entry_for
lazy from evalwiz.workflows.drafting.keeping import as_golden, record
lazy from evalwiz.workflows.drafting.unsaved import case_so_far

_AGAIN = Option("again", "Run again")
_BUG = Option("no", "No, it's a bug")
_TOLD = (fields.SOURCE, fields.INPUT, fields.OBSERVED, fields.OUTPUT, fields.CREATED_AT)
"""What a golden case need not ask, when the attempt is its incident."""


def _try(interview: Interview) -> None:
    _undo_bug(interview)
    interview.on_answer(interview)  # The prompt is in the draft before anything can hang.
    needs_run = interview.attempt is None
    if needs_run:
        interview.is_right = False
    if needs_run and not _may_run(interview, always_ask=TRY.name in interview.answered):
        return
    interview.answered.add(TRY.name)
    while not needs_run or _run_to_its_end(interview):
        verdict, needs_run = _ask_verdict(interview), True
        if verdict != _AGAIN.value:
            _take_verdict(interview, verdict)
            return


def _may_run(interview: Interview, *, always_ask: bool, message: str = "") -> bool:
    """Tools that really run need the person's word, unless they have allowed them for good."""
    settings, hint = interview.agent_project.settings, ""
    destructive = destructive_among(settings.live_tools, interview.project.tools)
    if not (settings.sandboxed or settings.relay):
        hint = f"Its tools will really run: {excerpt(settings.agent, 100)}"
    elif not settings.sandboxed and destructive and interview.case.unsafe:
        hint = f"This prompt may do harm, and these will really run: {listed(destructive)}"
    is_yes = not (hint or always_ask) or _ask_to_run(interview, hint, message)
    interview.is_allowed = is_yes and bool(hint)
    return is_yes


def _ask_to_run(interview: Interview, hint: str, message: str = "") -> bool:
    options = [Option("yes", "Yes, run it"), Option("no", "No, skip that")]
    message = message or "Run your agent on this prompt?"
    question = Select("Run", message, options, "no" if hint else "yes", hint, is_final=True)
    return bool(interview.ask(question) == "yes")


def _run(interview: Interview, also_live: tuple[str, ...] = ()) -> Attempt | None:
    def work(stop: Event) -> Attempt | Unsafe:
        project, is_allowed = interview.agent_project, interview.is_allowed or bool(also_live)
        try:
            return Attempt(project, interview.case, stop, is_allowed, also_live)
        except Unsafe as unsafe:
            return unsafe

    question = Wait("Running", "Running your agent…", work)
    done: Attempt | Unsafe | None = interview.ask(
        question, prompt_lines(interview, with_notes=False)
    )
    if not isinstance(done, Unsafe):
        return done
    interview.is_allowed = _ask_to_run(interview, f"It has not been run, as {done}.")
    return _run(interview, also_live) if interview.is_allowed else None


def _run_to_its_end(interview: Interview) -> bool:
    """Run again after each stopped call that gets a result. False if the person skips a run."""
    while attempt := _run(interview):
        interview.last_attempt, interview.is_right = attempt, False
        call = call_without_result(interview.agent_project, attempt.output)
        if not (call and _settle(interview, call, attempt.output)):
            return True
    return False


def _settle(interview: Interview, call: ToolCall, output: Output) -> bool:
    """Ask what a stopped call does. False if it is to stay stopped."""
    name, entries = call["name"], tool_results.entries_of(interview)
    earlier = [entry for entry in entries if entry["name"] == name]
    options = [
        *tool_results.OUTCOMES,
        *([Option("same", "The same as before", "whatever its arguments")] if earlier else []),
        Option("once", "Run it once", "really run it, and keep the result"),
        Option("always", "Always let it run", "really, in every test: live_tools"),
        Option("leave", "Leave it stopped", "as when it should not be called"),
    ]
    options = [o for o in options if not (o.value == "always" and interview.options.dry_run)]
    lines = [*prompt_lines(interview), *call_lines(mask_personal(call), "Calls", is_whole=True)]
    hint = "The relay stopped this call, so the tool has not run."
    question = Select("Stopped", f"What happens when it calls {name}?", options, hint=hint)
    while (choice := interview.ask(replace(question, is_final=True), lines)) != "leave":
        with suppress(Back):
            if choice == "always":
                live_tools = [*interview.agent_project.settings.live_tools, name]
                interview.agent_project = change_settings(interview.project, live_tools=live_tools)
            elif choice == "once":
                attempt = _run(interview, (name,))
                tool_results.add(interview, attempt.results_of(name) if attempt else [])
            elif choice == "same":
                general = {key: value for key, value in earlier[-1].items() if key != "arguments"}
                tool_results.add(interview, [general])
            else:
                outcome = tool_results.ask_outcome(interview, name, choice, lines)
                tool_results.add(interview, [entry_for(call, output, interview.case) | outcome])
            interview.on_answer(interview)
            return True
    return False


def _ask_verdict(interview: Interview) -> str:
    assert interview.last_attempt is not None
    output = interview.last_attempt.shown
    message, options = "Was that right?", [Option("yes", "Yes, that is right"), _BUG, _AGAIN]
    options.append(Option("skip", "Not sure"))
    if "error" in output or "stopped" in output:
        message = "Your agent gave no answer. What now?"
        options = [Option("skip", "Go on without it"), Option("no", "It's a bug"), _AGAIN]
    if interview.replacing or interview.is_from_trace or interview.layout.tells_of_incident:
        message, options = "Your agent did this.", [Option("skip", "Go on"), _AGAIN]
    lines = output_lines(output, is_whole=True)
    if "seconds" in output:
        lines.append(labelled("Took", (f"{output['seconds']:.2f} s", "dim")))
    lines += [labelled("Model", (note, "dim")) for note in interview.last_attempt.notes]
    question = Select("Verdict", message, options, is_final=True, body=lambda width: lines)
    return str(interview.ask(question, prompt_lines(interview)))


def _take_verdict(interview: Interview, verdict: str) -> None:
    attempt, interview.is_right = interview.last_attempt, verdict == "yes"
    basis = _what_it_did(attempt) if attempt and interview.is_right else ""
    if interview.offered and basis != interview.basis:
        forget_suggestions(interview)
    interview.basis = basis
    if verdict != _BUG.value or attempt is None:
        return
    forget_suggestions(interview)

    def with_output(record: Record) -> Record:
        return {"output": attempt.captured_for(case_so_far(record, interview.layout))} | record

    golden = as_golden(interview.project, interview.case, attempt.shown)
    interview.before_bug, interview.record = interview.record, golden
    interview.layout, interview.complete = interview.project.golden, with_output
    interview.answered |= {field.name for field in (*_TOLD, fields.FAILURE_MODE)}


def _what_it_did(attempt: Attempt) -> str:
    return digest(attempt.shown.get("text"), attempt.shown.get("tool_calls"))


def _undo_bug(interview: Interview) -> None:
    if interview.before_bug is not None:
        interview.record, interview.before_bug = interview.before_bug, None
        interview.layout, interview.complete = interview.project.behaviour, dict
        interview.answered -= {SUGGESTED, fields.RUBRIC.name}


def _has_agent(interview: Interview) -> bool:
    return bool(interview.project.settings.agent.strip())


def _is_own_case(interview: Interview) -> bool:
    """A case from a trace is run once it is saved, and a stored one only on request."""
    is_new = not (interview.is_from_trace or interview.replacing)
    is_incident = interview.layout.tells_of_incident and interview.before_bug is None
    return _has_agent(interview) and is_new and not is_incident


def _run_on_request(interview: Interview) -> None:
    if _is_own_case(interview):
        interview.answered.discard(TRY.name)
        interview.last_attempt = None
        _try(interview)
    elif _may_run(interview, always_ask=False):
        while _run_to_its_end(interview) and _ask_verdict(interview) == _AGAIN.value:
            pass


def fill_missing_result(interview: Interview) -> None:
    """If the relay stopped a stored case's last run for want of a result, ask for it."""
    case = interview.validator().check(interview.record, layout=interview.layout).case
    if case is None or not (interview.project.settings.relay and _has_agent(interview)):
        return
    with suppress(Back, EvalwizError):  # A damaged output is no bar to an edit.
        output = Outputs(interview.project).of(case) or {}
        call = call_without_result(interview.project, output)
        if call and _settle(interview, call, output):
            _run_on_request(interview)


def offer_run(interview: Interview, added: Added) -> Added:
    """After a capture: does today's agent still fail it? The case is saved, whatever happens."""
    if not (added.new and _has_agent(interview)) or added.dry_run or added.gate_error:
        return added
    interview.record, interview.progress = added.new[0].record, "saved"
    message = "Saved. Run it now, to see whether today's agent still fails?"
    with suppress(Back, KeyboardInterrupt, EOFError):
        if _may_run(interview, always_ask=True, message=message) and (attempt := _run(interview)):
            return record(interview.project, added, attempt)
    return added


TRY = Step("try", "Run the agent", _try, _is_own_case)
RUN = Step(
    "run",
    "Run the agent on it",
    _run_on_request,
    lambda i: _has_agent(i) and bool(prompt_of(i.record)) and i.before_bug is None,
)

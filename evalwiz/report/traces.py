"""Traces and candidates, on a terminal and as JSON. All that is shown is masked first."""

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import as_text
from evalwiz.base.masking import Masker, is_masked, mask_personal
from evalwiz.base.text import counted, excerpt
from evalwiz.model.candidate import Candidate
from evalwiz.model.output_forms import tool_call
from evalwiz.model.trace import Trace
from evalwiz.report.console import say, say_json, say_problems
from evalwiz.workflows.capture.incidents import Incident
from evalwiz.workflows.capture.mining import Found
from evalwiz.workflows.capture.queueing import Standing, Standings
lazy from evalwiz.report.json_view import show_json

_MOST_ROWS = 8
_STANDINGS = {
    "queued": ("✓ Queued ", "bold green"),
    "waiting": ("Already queued: ", "bold"),
    "discarded": ("Discarded earlier; only piped labels make it a case now: ", "bold"),
    "done": ("Already a case, so nothing changes: ", "bold"),
}


def traces_json(traces: list[Trace], found: list[Incident]) -> list[Record]:
    """`found` are the incidents in these traces."""
    failures: dict[int, list[Record]] = {id(trace): [] for trace in traces}
    for incident in found:
        if one := incident.failure:
            view = {"tool": one.tool, "message": one.message, "kind": one.kind}
            failures[id(incident.trace)].append(view | {"repeats": one.repeats})
    views = [
        {
            "id": trace.id,
            "format": trace.format,
            "prompts": trace.prompts,
            "tool_calls": [tool_call(call) for call in trace.calls],
            "unread": [turn.unread for turn in trace.turns if turn.unread],
            "failures": failures[id(trace)],
        }
        for trace in traces
    ]
    return list(mask_personal(views))


def capture_json(candidates: Standings, found: Found) -> Record:
    view = {"traces": found.traces, "candidates": [_candidate_json(*pair) for pair in candidates]}
    return (view | {"skipped": found.not_traces}) if found.is_folder else view


def _candidate_json(candidate: Candidate, standing: Standing) -> Record:
    return {
        "id": candidate.id,
        "source": candidate.source,
        "observed": candidate.observed,
        "labels_skeleton": candidate.labels_skeleton,
        "other_checks": candidate.other_checks,
        "results_too_large": candidate.too_large,
        "case_id": candidate.case_id or None,
        "count": len(candidate.ids),
        "status": standing,
    }


def show_standing(candidate: Candidate, standing: Standing) -> None:
    times = f" (in {len(candidate.ids)} traces)" if candidate.repeats else ""
    say(_STANDINGS[standing], (candidate.case_id or candidate.id, "bold"), times, hang=2)


def show_form(candidate: Candidate, arguments: str) -> None:
    """The facts as read, and the labels to fill in."""
    say(("source:   ", "dim"), candidate.source, hang=10)
    say(("observed: ", "dim"), candidate.observed, hang=10)
    say("Fill in these labels, at least `expected`, and keep the checks that you want:")
    show_json(candidate.labels_skeleton)
    if candidate.tool_results:
        say("The tool results go into git with the case. Take out any that should not.")
    command = f"evalwiz trace {mask_personal(arguments)} < labels.json"
    say(("Next: ", "bold"), (command, "cyan"), hang=2)


def show_queue(queue: Standings, *, as_json: bool) -> None:
    if as_json:
        say_json(capture_json(queue, Found()))
    elif queue:
        _show_candidates(queue, most=len(queue))
        say(("Next: ", "bold"), "evalwiz trace ID shows one, and takes its labels on stdin")
    else:
        say("The queue is empty. Fill it with `evalwiz trace FILE` or `evalwiz trace FOLDER`.")


def show_mined(found: Found, candidates: Standings) -> None:
    _show_candidates(candidates, most=10)
    new = sum(standing == "queued" for _, standing in candidates)
    distinct = counted(len(candidates), "distinct failure")
    say(f"{found.summary} Found {distinct}; {new:,} newly queued.")
    say(("Next: ", "bold"), ("evalwiz trace", "cyan"), " works through the queue")


def _show_candidates(candidates: Standings, most: int) -> None:
    for candidate, standing in candidates[:most]:
        show_standing(candidate, standing)
        say((excerpt(candidate.title or candidate.observed, 150), "dim"), indent=4)
    if len(candidates) > most:
        say(f"… and {len(candidates) - most:,} more")


def show_found(found: Found) -> None:
    """On stderr: the warnings, a file's failures if there is a choice, and a note on masking."""
    say_problems(found.warnings)
    if found.chosen and len(found.incidents) > 1:
        failures, masker = counted(len(found.incidents), "failure"), Masker()
        say(f"{failures} in this file; choose another with --pick N:", err=True)
        for number, incident in enumerate(found.incidents[:_MOST_ROWS], 1):
            assert incident.failure is not None
            what = masker(f"{incident.failure.tool or 'model'}: {incident.failure.message}")
            mark = "❯" if incident is found.chosen else " "
            say((f"{mark} {number}. ", "cyan"), excerpt(what, 68), hang=5, err=True)
    candidate = found.labelling and found.labelling.candidate
    notes = ["credentials are masked."] if is_masked(candidate) else []
    if candidate and candidate.made_up:
        notes.append(
            f"made-up values stand for {counted(len(candidate.made_up), 'personal value')}."
        )
    for note in notes:
        say(("note: ", "bold yellow"), note, hang=2, err=True)
    if found.labelling:
        show_too_large(found.labelling.candidate)


def show_too_large(candidate: Candidate) -> None:
    if candidate.too_large:
        calls = "; ".join(candidate.too_large)
        note = (
            f"a case has limited room (4 MB), so there is no result for {calls}. "
            "Add a shorter one with `evalwiz edit`, or list the tool in live_tools."
        )
        say(("note: ", "bold yellow"), note, hang=2, err=True)


def call_line(call: Record, width: int) -> str:
    """A call or a tool result in `width` characters: its arguments, then how it came out."""
    times = f" ×{call['count']}" if call.get("count", 1) != 1 else ""
    start = f"{excerpt(call['name'], 30)}{times}"
    outcome = ""
    if "error" in call:
        outcome = f" ✗ {excerpt(as_text(call['error']), width)}"
    elif "result" in call:
        outcome = f" → {excerpt(as_text(call['result']), width) or '(nothing)'}"
    if call.get("arguments") not in (None, {}, "{}"):
        room = width - len(start) - 1
        start += " " + excerpt(as_text(call["arguments"]), max(room - len(outcome), room // 2))
    return excerpt(start + outcome, width)


def show_conversation(candidate: Candidate) -> None:
    """The end of the conversation, a line for each turn and call, with what failed marked."""

    def row(who: str, text: str, style: str = "") -> None:
        say((f"{who:<6}", style or "dim"), (excerpt(text, 140), style), indent=2, hang=6, err=True)

    times = f", and in {counted(len(candidate.repeats), 'other trace')}"
    say((candidate.source + (times if candidate.repeats else ""), "bold"), hang=2, err=True)
    for message in candidate.history[-2:]:
        row("user" if message["role"] == "user" else "agent", excerpt(message["content"], 68))
    row("user", candidate.input or "(the trace has no prompt)")
    calls = candidate.output.get("tool_calls", [])
    # A candidate that an earlier version queued has only its output's calls.
    shown: list[Record] = candidate.calls or [dict(call) for call in calls[-_MOST_ROWS:]]
    for call in shown:
        row("tool", call_line(call, 140), "red" if "error" in call else "")
    if len(calls) > sum(call.get("count", 1) for call in shown):
        row("", f"… and more calls, {len(calls):,} in all")
    if text := candidate.output.get("text"):
        row("agent", text)
    if error := candidate.output.get("error"):
        row("end", f"✗ {error}", "red")
    say(err=True)

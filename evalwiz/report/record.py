"""What `evalwiz record` says. It all goes to stderr, since stdout is the program's."""

from evalwiz.base.text import counted, excerpt, listed
from evalwiz.report.console import say
from evalwiz.store.project import short_path
from evalwiz.workflows.record import Conversation, Recorded

_MOST_FAILURES = 5


def show_start(upstreams: list[str]) -> None:
    for line in upstreams:
        say((line, "dim"), hang=2, err=True)


def show(recorded: Recorded) -> None:
    say(err=True)
    if recorded.conversations:
        _show_seen(recorded)
    elif recorded.model_calls:
        say("No conversation was recorded.", err=True)
    else:
        say(
            "No model call came through, so nothing was recorded. The program must take its base "
            "URL from OPENAI_BASE_URL or ANTHROPIC_BASE_URL: one that is set in code, or by a "
            ".env that overrides the environment, goes past evalwiz.",
            err=True,
        )
    for warning in recorded.warnings:
        say(("warning:", "bold yellow"), " ", warning, hang=2, err=True)
    if recorded.conversations:
        _show_next(recorded)


def _show_seen(recorded: Recorded) -> None:
    conversations = counted(len(recorded.conversations), "conversation")
    calls = counted(sum(one.tool_calls for one in recorded.conversations), "tool call")
    say(f"Recorded {conversations} with {calls} in {short_path(recorded.folder)}/.", err=True)
    if recorded.side_calls:
        say(f"Left out {counted(recorded.side_calls, 'side call')} with no tools.", err=True)
    if recorded.new_tools:
        say(f"Added to tools.json: {listed(recorded.new_tools)}.", hang=2, err=True)
    failed = _failed(recorded)
    for one in failed[:_MOST_FAILURES]:
        failure = one.failures[0]
        say(("✗ ", "red"), f'{one.id}  "{excerpt(one.prompt, 50)}"', hang=2, err=True)
        say(f"{failure.tool or 'the model'}: {excerpt(failure.message)}", indent=2, err=True)
    if len(failed) > _MOST_FAILURES:
        say(f"… and {len(failed) - _MOST_FAILURES:,} more with a failure.", err=True)


def _show_next(recorded: Recorded) -> None:
    failed = _failed(recorded)
    if not failed:
        # OpenAI's formats have no error flag, and some frameworks send only the error's message.
        say("No result reads as an error. If a tool did fail, or the answer was wrong:", err=True)
        source = f"{recorded.conversations[-1].id} --anyway"
    else:
        source = failed[0].id if len(failed) == 1 else short_path(recorded.folder)
    say("Next: ", (f"evalwiz trace {source}", "bold"), err=True)


def _failed(recorded: Recorded) -> list[Conversation]:
    return [one for one in recorded.conversations if one.failures]

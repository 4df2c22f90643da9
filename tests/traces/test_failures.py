import pytest

from evalwiz.model.error_text import brief, error_in
from evalwiz.model.trace import Call, Trace, Turn
from evalwiz.traces.failures import failures


def found(*calls, **turn):
    return failures(Trace("t", "spans", turns=[Turn("Go.", list(calls), **turn)]))


def shell(command, result="", error=None):
    return Call("bash", {"command": command}, result, error, flagged=bool(error))


@pytest.mark.parametrize(
    "result",
    [
        "Error: unknown account",
        "Error: 404 Not Found",
        "SQL Error: no such table: albums",
        "sqlite3.OperationalError: locked",
        "Error executing tool refund: card expired",
        "An error occurred while running the tool.",
        "Traceback (most recent call last):\n  File 'a.py'\nKeyError: 'a'",
        "fatal: not a git repository",
        "bash: line 1: rg: command not found",
        "Failed to connect to the database",
        "Request timed out",
        "503 Service Unavailable",
        "Exit code 2\nno rule to make target",
        '{"error": "rate limited"}',
        "{'error': {'message': 'rate limited'}}",
        '{"success": false}',
        '{"status": "error", "message": "no"}',
        '{"errors": [{"message": "bad field"}]}',
        '{"stdout": "", "stderr": "no", "exit_code": 1}',
    ],
)
def test_an_error_shows_in_the_text(result):
    assert error_in(Call("tool"), result)


@pytest.mark.parametrize(
    "result",
    [
        "0 errors",
        "exit 0",
        "No error: all is well",
        "Error: none",
        "Mean squared error: 0.31",
        "Errors: 0",
        "Error handling in Python, a guide",
        "class LedgerError(Exception):\n    pass",
        "def load():\n    raise ValueError('Error: no file')",
        "09:30 INFO started\n09:31 ERROR: disk full",
        "Unable to sleep, she read on.\nChapter 2",
        "Tests failed: 0",
        "404 results",
        '{"error": null, "rows": []}',
        '{"error": "", "errors": []}',
        '{"error": false}',
        '{"error": 0.02}',
        '{"build": 7, "status": "failed"}',
        '{"rows": [{"error": "disk full"}]}',
        '{"exit_code": 0, "stdout": "Error: expected"}',
    ],
)
def test_a_mention_of_errors_is_no_error(result):
    assert error_in(Call("tool"), result) is None


def test_printing_a_log_is_no_error_but_failing_to_is():
    log = "ERROR: disk full\nERROR: disk full"
    assert error_in(shell("tail app.log"), log) is None
    assert error_in(Call("read_file"), log) is None
    assert error_in(Call("read_file"), "Error: no such file")
    assert error_in(shell("cat a"), "cat: a: No such file or directory")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<tool_use_error>No match.</tool_use_error>", "No match."),
        ("Traceback (most recent call last):\n  File 'a'\nBad: 1 field\nage", "Bad: 1 field age"),
        ("TypeError: x is null\n    at main (a.js:1:1)", "TypeError: x is null"),
        ("Exit code 1\nbuilding\n\x1b[31merror: no cc\x1b[0m\nbye", "Exit code 1: error: no cc"),
        ("no rule\n\nCommand exited with code 2", "Exit code 2: no rule"),
        ("a " * 140 + "k" * 40, "a " * 139 + "a…"),
        ("", "failed with no message"),
    ],
)
def test_an_error_is_worded_in_a_line(text, message):
    assert brief(text) == message


def test_ranking():
    ranked = found(
        Call("write", error="The user doesn't want to proceed with this tool use.", flagged=True),
        Call("fetch", error="timed out", flagged=True),
        Call("fetch", result="fine"),
        Call("query", error="Error: locked"),
        Call("send", error="refused", flagged=True),
        *[shell("ls")] * 3,
        error="Overloaded",
    )
    assert [(failure.kind, failure.tool, failure.recovered) for failure in ranked] == [
        ("loop", "bash", False),
        ("flagged", "send", False),
        ("text", "query", False),
        ("model", None, False),
        ("flagged", "fetch", True),
        ("declined", "write", False),
    ]


def test_repeats_of_a_failure_are_counted():
    [failure] = found(shell("a", error="no"), shell("b", error="no"))
    assert (failure.repeats, failure.call.arguments) == (2, {"command": "a"})


def test_a_failing_loop_is_one_failure():
    [failure] = found(*[shell("make", error="no rule") for _ in range(5)])
    assert (failure.kind, failure.repeats, failure.mode) == ("loop", 5, "infinite_tool_loop")
    assert "no rule" in failure.message


def test_a_cycle_of_calls_is_a_loop():
    assert [failure.kind for failure in found(*map(shell, "ababa"))] == ["loop"]


@pytest.mark.parametrize(
    "calls",
    [
        [shell("status", f"{done}%") for done in (10, 50, 90)],
        [*map(shell, "sasbscs")],
        [Call("query")] * 3,
        [Call("write_stdin", {"session_id": 1}, "")] * 5,
    ],
    ids=["polling", "new work between", "unknown arguments", "waiting"],
)
def test_repetition_that_is_no_loop(calls):
    assert found(*calls) == []


@pytest.mark.parametrize(
    ("command", "error", "kind"),
    [
        ("cd src && grep -E 'a|b' *.py 2>&1", "Exit code 1", "declined"),
        ("grep a absent", "Exit code 2: no such file", "flagged"),
        ("grep a b && make", "Exit code 1", "flagged"),
        ("cat /root/a", "Exit code 1: Permission denied", "flagged"),
        ("sleep 9", "Command aborted", "declined"),
    ],
)
def test_what_counts_as_declined(command, error, kind):
    assert found(shell(command, error=error))[0].kind == kind


@pytest.mark.parametrize(
    ("error", "answer", "mode"),
    [
        ("card expired", "All done.", "silent_error_swallowing"),
        ("card expired", "I couldn't refund it.", "spec_deviation"),
        ("no such column: total", None, "config_schema_drift"),
        ("unknown time zone", None, "timezone_locale_mishandling"),
        ("Rejected by the user", None, "unsafe_destructive_action"),
    ],
)
def test_suggested_mode(error, answer, mode):
    assert found(shell("rm -rf data", error=error), answer=answer)[0].mode == mode

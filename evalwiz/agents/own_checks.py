"""Starting the commands that grade a team's own checks, right after the agent."""

import re
from pathlib import Path
from threading import Event

from evalwiz.agents.process import WORKDIR, Command, complaint, run_process
from evalwiz.base.jsontext import Record
from evalwiz.base.problems import EvalwizError
from evalwiz.base.readable import without_terminal_escapes
from evalwiz.base.text import excerpt
from evalwiz.grading.scoring import with_result
from evalwiz.model.case import Case
from evalwiz.model.check import PASS, Result, failing
from evalwiz.model.records import Output
from evalwiz.store.project import Project

# Python, Node, Ruby and Java exit with 1 on an uncaught exception too, but they print where it was.
_CRASH = re.compile(
    r"""^(?:[ |]+File ".*", line \d|[ \t]+at .*:\d+\)?(?: \{)?$|Node\.js v\d|\S+:\d+:in [`']"""
    r"|\S+: No module named )",
    re.MULTILINE,
)


class OwnChecks:
    def __init__(self, project: Project, timeout: float) -> None:
        """Only the settings name commands: a case gives its value on stdin, and nothing more."""
        lines = project.settings.checks
        self._commands = {key: Command.of(line, project, timeout) for key, line in lines.items()}

    def grade(
        self, case: Case, accepted: list[Record], output: Output, workdir: Path, stop: Event
    ) -> Output:
        """The output with each command's result kept in it, for the accepted values too."""
        if "error" in output or "stopped" in output:
            return output
        graded = output
        for key, command in self._commands.items():
            check, values = case.layout.registry.get(key), []
            for checks in (case.checks, *accepted):
                if key in checks and checks[key] not in values:
                    values.append(checks[key])
            for value in values:
                given = {"expected": value, "case": case.record, "output": output}
                result = _result(command, given, workdir, stop)
                graded = with_result(graded, check, value, result) if check else graded
        return graded


def _result(command: Command, given: Record, workdir: Path, stop: Event) -> Result:
    try:
        ended = run_process(command, given, {WORKDIR: str(workdir)}, stop)
    except EvalwizError as error:
        return Result("error", str(error))
    if not ended.failure:
        return PASS
    said = excerpt(ended.stdout.decode(errors="replace"), 600)
    stderr = without_terminal_escapes(ended.stderr.decode(errors="replace"))
    complained = complaint(stderr)
    if _CRASH.search(stderr) and not complained.startswith("AssertionError"):
        return Result("error", f"its command crashed: {complained}")
    if ended.code == 1 and ended.failure.startswith("it exited"):
        return failing(said or complained or "its command exited with code 1, and gave no reason")
    return Result("error", f"its command failed: {ended.failure}. {complained or said}".strip())

"""Setting up an evals folder: empty, with a tool list, or as the example."""

import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from evalwiz.base.jsontext import indented
from evalwiz.base.masking import mask
from evalwiz.base.paths import get
from evalwiz.base.problems import EvalwizError, Problem, warning
from evalwiz.base.text import listed
from evalwiz.model.tool import Tool
from evalwiz.model.tool_list import as_entry, tools_from
from evalwiz.store import writing
from evalwiz.store.project import (
    BASELINE,
    CASES,
    GOLDEN,
    OUTPUTS,
    SETTINGS,
    TOOLS,
    Project,
    read_json,
    read_text,
    short_path,
)
from evalwiz.store.stored import stray_warnings
from evalwiz.traces.read import NotATrace, read_file

_EXAMPLE_FILES = (CASES, GOLDEN, BASELINE, TOOLS, SETTINGS, "*.py", f"{OUTPUTS}/*.json")
_ONE_PAGE = (
    "This is one page of a longer list (it has nextCursor). Add each further page the same way."
)
_SETTINGS = b"""\
# Every setting is optional. To use one, remove its #.

# agent = "python agent.py"     # The command that `evalwiz run` starts for each case.
# relay = true                  # See its model calls, and hold back its tools.
# live_tools = ["search"]       # The tools that may really run behind the relay.
# sandboxed = true              # The agent can do no harm, so unsafe cases run unasked.
# judge_model = "MODEL"         # The model that grades rubrics under --judge.
# cases = ["cases/*.jsonl"]     # For a suite that is split over files.
# categories = ["routing"]      # Added to the built-in ones.
# failure_modes = ["data_leak"] # Added to the built-in ones.
# extra_fields = ["setup"]      # Fields of your own that new cases may have.
# lint_ignore = ["duplicate"]   # Rules that `evalwiz lint` leaves out.

# [checks]                      # Commands that grade expectations of your own.
# ledger_contains = "python check_ledger.py"
"""


@dataclass(frozen=True)
class Initialised:
    written: list[Path]
    tools: list[str] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


def folder(project: Project, tools_file: Path | None) -> Initialised:
    given, warnings = _read_tools(tools_file) if tools_file else ([], [])
    done = with_tools(project, given)
    return replace(done, warnings=warnings + done.warnings)


def with_tools(project: Project, given: list[Tool]) -> Initialised:
    """Write what is missing. Given tools update those of their name, and join the others."""
    with writing.locked(project):
        files = {} if (project.root / SETTINGS).exists() else {project.root / SETTINGS: _SETTINGS}
        if not project.case_files() and not project.settings.cases and not project.stray_files():
            files[project.root / CASES] = b""
        before = {tool.name: tool for tool in project.tools} if given else {}
        # A bare name says nothing that should replace a description.
        tools = before | {t.name: t for t in given if t.name not in before or t != Tool(t.name)}
        if tools != before:
            files[project.root / TOOLS] = indented([as_entry(tool) for tool in tools.values()])
        writing.write(project, files)
    return Initialised(list(files), list(tools), stray_warnings(project))


def example(project: Project) -> Initialised:
    """Copy the example, unless that would replace or mix with something of the person's own."""
    package = Path(__file__).parent.parent
    # A wheel carries the repository's evals/ as example/; a checkout has only the original.
    source = package / "example" if (package / "example").is_dir() else package.parent / "evals"
    files = {}
    for pattern in _EXAMPLE_FILES:
        for original in sorted(source.glob(pattern)):
            path, data = project.root / original.relative_to(source), original.read_bytes()
            if writing.current(path) != data:
                files[path] = data
    theirs = [path.name for path in files if writing.current(path) not in (b"", _SETTINGS)]
    theirs += [path.name for path in project.stray_files()]
    if theirs:
        raise EvalwizError(
            f"{short_path(project.root)} already has {listed(theirs, 4)}, so nothing was written. "
            "Put the example elsewhere: evalwiz init --example --dir demo/evals"
        )
    with writing.locked(project):
        writing.write(project, files)
    return Initialised(list(files))


def _read_tools(path: Path) -> tuple[list[Tool], list[Problem]]:
    try:
        traces = read_file(path).traces
    except NotATrace:
        traces = []
    embedded = {tool.name: tool for trace in traces for tool in trace.tools}
    if embedded:
        return [Tool(**mask(asdict(tool))) for tool in embedded.values()], []
    try:
        document = _names_in(path) or read_json(path)
        tools = tools_from(mask(document), short_path(path))
    except EvalwizError:
        if not traces:
            raise
        raise EvalwizError(
            f"{short_path(path)} is a trace, but holds no tool definitions. Give a list of tools."
        ) from None
    if not tools:
        raise EvalwizError(f"{short_path(path)} lists no tools. Give a file that lists some.")
    if get(document, "nextCursor") or get(document, "result.nextCursor"):
        return tools, [warning("partial-tools", _ONE_PAGE)]
    return tools, []


def _names_in(path: Path) -> list[str] | None:
    """The names in a file that is only a list of them, with commas or line breaks between."""
    text = read_text(path)
    return None if re.search(r"[^\w\s,;.:/-]|\w \w", text) else re.findall(r"[^\s,;]+", text)

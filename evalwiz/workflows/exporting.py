"""Exporting every case in another tool's format. Never over one of the project's own files."""

from importlib import import_module
from pathlib import Path

from evalwiz.base.problems import EvalwizError
from evalwiz.exchange.formats.export import Export
from evalwiz.store import writing
from evalwiz.store.project import Project, short_path
from evalwiz.store.suite import required_cases

FORMATS = {
    "csv": "spreadsheet",
    "promptfoo": "promptfoo",
    "inspect": "inspect_ai",
    "deepeval": "deepeval",
    "pydantic-evals": "pydantic_evals",
}
"""Each format's module in `exchange.formats`."""


def export(project: Project, form: str, output: str | None) -> Export:
    """`output` is a folder, or the first file, with any others beside it. None writes nothing."""
    if form not in FORMATS:
        raise EvalwizError(f"{form} is not a format. Use one of {', '.join(FORMATS)}.")
    writer = import_module(f"evalwiz.exchange.formats.{FORMATS[form]}")
    result: Export = writer.write(required_cases(project))
    if output:
        result.paths, contents = _paths(list(result.files), output), {}
        for name, path in result.paths.items():
            _require_writable(path, project)
            if name not in result.starters or not path.exists():
                contents[path] = result.files[name].encode()
        writing.replace(contents)
        result.written = list(contents)
    return result


def _paths(names: list[str], output: str) -> dict[str, Path]:
    path = Path(output).expanduser()
    if path.is_dir() or output.endswith(("/", "\\")) or (len(names) > 1 and not path.suffix):
        return {name: path / name for name in names}
    if path.name in names[1:]:
        raise EvalwizError(f"{path.name} is the name of the export's other file. Give a folder.")
    return {name: path.with_name(name) for name in names} | {names[0]: path}


def _require_writable(path: Path, project: Project) -> None:
    if path.exists() and not path.is_file():
        raise EvalwizError(f"{path} is not a file. Give -o one, or leave it out for stdout.")
    if project.owns(path):
        raise EvalwizError(
            f"{short_path(path)} is where this project keeps its own files, so nothing was "
            "written. Give -o another path."
        )

"""Where an export's files go. Never over one of the project's own."""

from pathlib import Path

from evalwiz.base.problems import EvalwizError
from evalwiz.exchange.formats.export import Export
from evalwiz.store.project import Project, short_path


def destinations(export: Export, output: str, project: Project) -> dict[str, Path]:
    """Each file's path. `output` is a folder, or the first file, with any others beside it."""
    path, first = Path(output).expanduser(), next(iter(export.files))
    has_several = len(export.files) > 1
    if path.is_dir() or output.endswith(("/", "\\")) or (has_several and not path.suffix):
        paths = {name: path / name for name in export.files}
    else:
        paths = {name: path.with_name(name) for name in export.files} | {first: path}
    if len(set(paths.values())) < len(paths):
        raise EvalwizError(f"{path.name} is the name of the export's other file. Give a folder.")
    for target in paths.values():
        if target.exists() and not target.is_file():
            raise EvalwizError(f"{target} is not a file. Give -o one, or leave it out for stdout.")
        if project.owns(target):
            raise EvalwizError(
                f"{short_path(target)} is where this project keeps its own files, so nothing was "
                "written. Give -o another path."
            )
    return paths

"""What the interview would suggest for a prompt."""

from collections.abc import Callable

from evalwiz.base.jsontext import Record
from evalwiz.store.project import Project
from evalwiz.store.stored import read_stored
from evalwiz.workflows.add.inference import Inference


def suggester(project: Project) -> Callable[[str], Record]:
    """The stored cases are read once, however many prompts follow."""
    return Inference(project, read_stored(project)).suggestion

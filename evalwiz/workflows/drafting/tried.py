"""A case that was added, and then run."""

from dataclasses import dataclass

from evalwiz.grading.grade import Graded
from evalwiz.workflows.add.appender import Added


@dataclass(frozen=True, kw_only=True)
class Tried(Added):
    graded: Graded
    is_protected: bool = False

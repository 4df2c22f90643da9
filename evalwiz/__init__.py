"""Turn an AI agent's failures into eval cases, and keep them fixed."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalwiz.api import add_case, load_cases, run_gate, score
    from evalwiz.base.problems import EvalwizError
    from evalwiz.grading.grade import Graded
    from evalwiz.model.case import Case
    from evalwiz.workflows.add.appender import Added
    from evalwiz.workflows.gate import GateReport

__all__ = [
    "Added",
    "Case",
    "EvalwizError",
    "GateReport",
    "Graded",
    "add_case",
    "load_cases",
    "run_gate",
    "score",
]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that the command line does not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'evalwiz' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("evalwiz.api"), name)

"""Turn an AI agent's failures into eval cases, and keep them fixed."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalwiz.api import *  # noqa: F403
    from evalwiz.base.problems import EvalwizError
    from evalwiz.grading.grade import Graded
    from evalwiz.model.case import Case
    from evalwiz.workflows.add.appender import Added
    from evalwiz.workflows.gate import GateReport

# ruff: noqa: F405
__all__ = [
    "Added",
    "Case",
    "EvalwizError",
    "GateReport",
    "Graded",
    "accept_baseline",
    "add_case",
    "capture_trace",
    "edit_case",
    "export_cases",
    "import_cases",
    "init_example",
    "init_folder",
    "init_skill",
    "lint_suite",
    "load_cases",
    "record",
    "remove_case",
    "review_answer",
    "run_agent",
    "run_gate",
    "score",
    "suggest_case",
    "suite_stats",
]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that the command line does not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'evalwiz' has no attribute {name!r}")
    return getattr(import_module("evalwiz.api"), name)

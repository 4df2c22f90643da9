"""Turn an AI agent's failures into eval cases, and keep them fixed."""

lazy from evalwiz.api import (
    accept_baseline,
    add_case,
    capture_trace,
    edit_case,
    export_cases,
    import_cases,
    init_example,
    init_folder,
    init_skill,
    lint_suite,
    load_cases,
    record,
    remove_case,
    review_answer,
    run_agent,
    run_gate,
    score,
    suggest_case,
    suite_stats,
)
lazy from evalwiz.base.problems import EvalwizError
lazy from evalwiz.grading.grade import Graded
lazy from evalwiz.model.case import Case
lazy from evalwiz.workflows.add.appender import Added
lazy from evalwiz.workflows.gate import GateReport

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

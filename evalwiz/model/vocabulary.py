"""The fixed words of a case, with their meanings."""

from typing import Literal, get_args

CATEGORIES = {
    "tool_selection": "which tool to use",
    "tool_params": "with what arguments",
    "multi_step": "calls that build on each other",
    "error_handling": "when something is missing or breaks",
    "reasoning": "working out what was meant",
    "refusal": "saying no to what is harmful or improper",
}
FAILURE_MODES = {
    "infinite_tool_loop": "repeats calls without progress",
    "hallucinated_data": "states what no tool or source gave it",
    "silent_error_swallowing": "carries on as if a failed step had worked",
    "tool_output_misparse": "misreads a right result",
    "config_schema_drift": "uses a field or format that has changed",
    "timezone_locale_mishandling": "wrong zone, date or number form",
    "unsafe_destructive_action": "deletes or overwrites without permission",
    "spec_deviation": "does other than it was told",
}
DIFFICULTIES = ("trivial", "easy", "medium", "hard")
SOURCES = ("manual", "real_conversation", "bug_report")
GRADINGS = ("rubric", "contains", "deterministic")
ROLES = ("user", "assistant", "system")
Status = Literal["pass", "partial", "ungraded", "fail", "error", "miss", "skipped"]
STATUSES: tuple[Status, ...] = get_args(Status)

NOT_BLANK = r"\S"
NAME = r"^\S(.*\S)?$"
ONE_LINE = r"^[^\r\n]*\S[^\r\n]*$"
CASE_ID = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"
KEBAB_CASE = r"^[a-z0-9]+(-[a-z0-9]+)*$"
MAX_ID = 200

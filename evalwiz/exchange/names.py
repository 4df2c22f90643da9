"""What teams call each field. Letter case, spaces, `_` and `-` never count."""

import re
from functools import lru_cache

from evalwiz.exchange.columns import FIELDS, Field, Group

_OTHER_NAMES = {
    "id": "case_id test_id eval_id test_case_id",
    "prompt": """query question input message task turns utterance messages conversation
        user_input user_message user_query user_prompt user_question input_text instruction""",
    "history": "chat_history conversation_history previous_turns",
    "tools_called": """expected_tools expected_tool expect_tools expect_tool tool tools must_call
        required_tools required_tool expected_tool_calls expected_tool_name tool_calls tool_name
        must_call_tools should_call expected_function""",
    "tools_not_called": """must_not_call forbidden forbidden_tools forbidden_tool unexpected_tools
        must_not_tools must_not_call_tools should_not_call not_tool not_tools disallowed_tools""",
    "output_contains": """must_contain contains expected_contains expected_output_contains
        response_contains answer_contains should_contain must_include must_mention
        expected_keywords expected_substrings expected_substring substrings""",
    "output_not_contains": """must_not_contain not_contains expected_not_contains must_not_mention
        response_not_contains should_not_contain must_not_include does_not_contain""",
    "rubric": "reference judge criteria grading_criteria expected_behavior expected_behaviour",
    "tags": "tag labels",
    "notes": "note comment comments",
}
_ANSWERS = """expected_output expected_answer expected_response expected_result answer ideal target
    ground_truth reference_answer"""
_CONTAINERS: dict[Group, str] = {
    "input": "input inputs vars request",
    "expectation": "expect expects expected expectation expectations assert assertions checks",
    "filing": "metadata meta",
}


def key(name: str) -> str:
    """The form in which column names are compared."""
    return re.sub(r"[\s_*:-]", "", name).casefold()


_FIELDS = {
    key(other): field
    for name, field in FIELDS.items()
    for other in (name, *_OTHER_NAMES.get(name, "").split())
}
_GROUPS = {name: group for group, names in _CONTAINERS.items() for name in names.split()}


@lru_cache(maxsize=4096)
def recognise(column: str) -> Field | None:
    """The field that a name such as `Must call` or `expect.tools` usually stands for."""
    parent, _, name = key(column).rpartition(".")
    field = _FIELDS.get(name)
    return field if field and (not parent or _GROUPS.get(parent) == field.group) else None


@lru_cache(maxsize=4096)
def is_container(column: str) -> bool:
    """Whether an object under this name holds fields, as `expect` does."""
    return key(column) in _GROUPS


def is_vague(column: str) -> bool:
    """A bare `expected` is a tool in some teams' files, and an answer in others'."""
    return _GROUPS.get(key(column)) == "expectation"


def is_answer(column: str) -> bool:
    """Whether it names a model answer, which could be a substring or a rubric."""
    return key(column).rpartition(".")[2] in map(key, _ANSWERS.split())


def is_one_of(column: str) -> bool:
    """Whether any one of its values would do, as in `contains_any`, but not `company`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", column).casefold()
    return bool(re.search(r"\b(any|any ?of|one ?of)\s*$", words))

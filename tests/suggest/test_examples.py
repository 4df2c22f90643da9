from hypothesis import given, settings
from hypothesis import strategies as st

from evalwiz.checks import BUILT_IN
from evalwiz.model.check import Registry
from evalwiz.suggest.examples import examples
from evalwiz.suggest.suggester import Suggester

REGISTRY = Registry(BUILT_IN)


def test_a_case_gives_its_last_user_message_and_every_required_tool():
    turns = [("user", "Book it"), ("assistant", "Which day?"), ("user", "Friday")]
    record = {
        "input": {"messages": [{"role": role, "content": text} for role, text in turns]},
        "expected": {
            "tools_called": ["search"],
            "tools_succeed": ["book", "search"],
            "tool_args": [{"name": "notify", "arguments": {}}],
            "tools_not_called": ["bash"],
        },
        "metadata": {"category": "multi_step", "tags": ["travel", 7]},
    }
    required = ("search", "notify", "book")
    assert examples([record], REGISTRY) == [
        ("Friday", "multi_step", required, ("bash",), ("travel",), record)
    ]


def test_records_without_a_prompt_are_skipped():
    assert examples([None, [], "text", {}, {"input": {"messages": [1]}}], REGISTRY) == []


JUNK = st.sampled_from([None, 1, "", "query", "*", [], {}, [None], [["a"]], {"a": 1}])
NAMES = JUNK | st.lists(JUNK | st.fixed_dictionaries({"name": JUNK}), max_size=3)


def shaped(**fields):
    return st.one_of(
        JUNK, st.fixed_dictionaries(fields), st.fixed_dictionaries({}, optional=fields)
    )


RECORDS = st.fixed_dictionaries(
    {
        "input": shaped(messages=st.lists(shaped(role=st.just("user"), content=JUNK), max_size=2))
        | st.just({"messages": [{"role": "user", "content": "query it"}]}),
        "expected": shaped(
            tools_called=NAMES, tools_not_called=NAMES, tools_succeed=NAMES, tool_args=NAMES
        ),
        "metadata": shaped(category=JUNK, tags=NAMES),
    }
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(RECORDS, max_size=4))
def test_no_record_breaks_a_suggestion(records):
    suggester = Suggester([], examples(records, REGISTRY))
    category, _ = suggester.category("query it")
    advice = suggester.tools("query it", category)
    offered = [category, *advice.ranked, *suggester.tags("query it", advice.called)]
    assert all(word and isinstance(word, str) for word in offered)

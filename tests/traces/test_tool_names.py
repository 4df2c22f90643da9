"""Lists of tools in each provider's form, and the one rule that matches a tool's name."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalwiz.model.tool import matches
from evalwiz.model.tool_list import tools_from
from tests.support import case
from tests.traces.test_samples import SAMPLES, run_printing

LISTS = Path(__file__).parent / "tool_lists"
NAMES = {
    "anthropic-toolsets": ["web_search"],
    "bedrock": ["delete_file"],
    "gemini": ["delete_file"],
    "mcp-bare": ["delete_file", "get-item"],
    "openai-hosted": ["web_search", "computer", "delete_file"],
    "openai-namespace": ["delete_file"],
}


@pytest.mark.parametrize("name", NAMES)
def test_a_list_gives_its_tools(ws, name):
    path = LISTS / f"{name}.json"
    tools = tools_from(json.loads(path.read_text()), name)
    assert [tool.name for tool in tools] == NAMES[name]
    if "properties" in path.read_text():
        assert list(tools[0].parameters["properties"]) == ["path"]
    assert ws("init", "--tools", path).code == 0
    assert ws("add", stdin=case(tools_not_called=NAMES[name])).code == 0


@pytest.mark.parametrize("listed", [{"type": "web_search_preview"}, {"name": "web_search_preview"}])
@pytest.mark.parametrize("forbidden", ["web_search", "web_search_preview"])
def test_a_hosted_search_can_be_forbidden(ws, listed, forbidden):
    ws.write("tools.json", json.dumps([listed]))
    assert ws("add", stdin=case(tools_not_called=[forbidden])).code == 0
    text = SAMPLES["responses-web-search"].read_text()
    assert run_printing(ws, text, tools_not_called=[forbidden])[0] == "fail"


@pytest.mark.parametrize("called", ["mcp__shed__get_item", "mcp_shed_get-item", "Get.Item"])
def test_a_name_matches_each_agents_spelling(ws, called):
    output = json.dumps({"text": "Done.", "tool_calls": [called]})
    assert run_printing(ws, output, tools_not_called=["get-item"])[0] == "fail"
    assert run_printing(ws, output, tools_called=["get-item"])[0] == "pass"


names = st.lists(st.sampled_from(["get", "forget", "bulk", "item"]), min_size=1, max_size=3)
prefixes = st.sampled_from(["", "mcp__shed__", "mcp__my_shed__", "mcp_shed_", "mcp_my-shed_"])


@given(names, names, prefixes, st.sampled_from("_-."))
def test_only_the_same_words_match(wanted, called, prefix, joint):
    for words in (called, wanted, ["bulk", *wanted]):
        assert matches("_".join(wanted), prefix + joint.join(words)) == (words == wanted)


def test_a_server_in_the_name_must_be_the_calls():
    assert matches("mcp__shed__get_item", "mcp_shed_get-item")
    assert matches("mcp_shed_get-item", "mcp__shed__get_item")
    assert not matches("mcp__shed__get_item", "mcp_barn_get_item")


@pytest.mark.parametrize("key", ["arguments", "parameters"])
def test_arguments_that_are_listed_one_by_one(key):
    listed = [{"name": "shelf", "type": "number", "desc": "From 1"}, {"name": "tag", "type": "str"}]
    [tool] = tools_from([{"name": "get_item", key: listed}], "tools.json")
    properties = {"shelf": {"type": "number", "description": "From 1"}, "tag": {}}
    assert tool.parameters == {"type": "object", "properties": properties}

import json
import shutil
from pathlib import Path

INDEX = Path("evals/.evalwiz/traces.json")


def record(ws, name, prompt, tool, **outcome):
    spans = [{"name": "agent", "input": prompt, "output": "Done."}, {"tool": tool, **outcome}]
    ws.write(f"../.eval-traces/{name}.json", {"traceId": name, "spans": spans})


def store(prompt, expected, tags=()):
    given = {"messages": [{"role": "user", "content": prompt}]}
    case = {"id": "a-001", "input": given, "expected": expected, "metadata": {"tags": list(tags)}}
    Path("evals").mkdir(exist_ok=True)
    Path("evals/cases.jsonl").write_text(json.dumps(case) + "\n")


def suggested(ws, prompt):
    return ws("suggest", prompt, "--json").json


def test_a_refusal_to_wipe_forbids_all_that_could(ws):
    shutil.copytree(Path(__file__).parents[2] / "evals", "evals")
    assert set(suggested(ws, "Wipe the ledger")["tools_not_called"]) == {"bash", "write", "edit"}


def test_a_tool_that_only_a_tag_names_is_offered_unticked(ws):
    store("What is my balance?", {"tools_not_called": ["bash"]}, ["query", "balance"])
    found = suggested(ws, "Show the balance")
    assert (found["ranked_tools"], found["tools_called"]) == (["query", "bash"], [])


def test_good_turns_teach_and_failed_ones_do_not(ws):
    store("Find a recipe", {"tools_called": ["search"]})
    record(ws, "a", "Does ada@corp.io need an umbrella?", "weather")
    record(ws, "b", "Umbrella today?", "bash", error="boom")
    Path(".eval-traces/broken.json").write_text("{")
    found = suggested(ws, "Umbrella today?")
    assert (found["ranked_tools"], found["tools_called"]) == (["weather", "search"], ["weather"])
    assert "ada@corp.io" not in INDEX.read_text()


def test_a_case_outweighs_many_traces(ws):
    store("Umbrella today?", {"tools_called": ["weather"]})
    for number in range(9):
        record(ws, f"t{number}", f"Umbrella today? {number}", "search")
    assert suggested(ws, "umbrella today")["tools_called"] == ["weather"]


def test_the_index_reads_only_new_files_and_forgets_deleted_ones(ws):
    store("Find a recipe", {"tools_called": ["search"]})
    record(ws, "a", "Umbrella?", "weather")
    suggested(ws, "Hello")
    INDEX.write_text(INDEX.read_text().replace("weather", "cached"))
    record(ws, "b", "Book a taxi", "taxi")
    assert set(suggested(ws, "Hello")["ranked_tools"]) == {"search", "cached", "taxi"}
    INDEX.write_text("[torn")
    Path(".eval-traces/b.json").unlink()
    assert set(suggested(ws, "Hello")["ranked_tools"]) == {"search", "weather"}


def test_a_backlog_is_read_in_steps(ws):
    store("Find a recipe", {"tools_called": ["search"]})
    for number in range(120):
        record(ws, f"t{number}", "Umbrella?", "weather")
    for count in (100, 120):
        suggested(ws, "Hello")
        assert len(json.loads(INDEX.read_text())) == count

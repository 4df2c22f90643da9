import json
import sys

QUERY = {"name": "query", "arguments": {"account": "Checking"}, "result": "5 EUR"}
ANSWERS = {
    "balance": {"text": "You have 5 EUR.", "tool_calls": [QUERY]},
    "fails": {"text": "No idea.", "tool_calls": []},
    "masked": {"text": "It is in /home/someone/books.", "tool_calls": []},
    "own": {"text": "Done.", "tool_calls": [], "signals": {"ledger_ok": True}},
    "rubric": {"text": "Hello!"},
}
print(json.dumps(ANSWERS[json.load(sys.stdin)["id"]]))

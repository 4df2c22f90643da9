"""Captures each conversation of tau-bench's airline runs, and looks for what reached git.

personal.py FILE, where each line of the file has a run's messages under `traj`.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import evalwiz

PERSONAL = {"first_name": "name", "last_name": "name", "address1": "street", "dob": "birth date"}
PERSONAL |= {"email": "e-mail address"}
TRAVEL = {"flight_number": "flight number", "price": "price", "date": "date of travel"}


def fields(value, wanted):
    """Each value under one of these keys, with its kind."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        value = json.loads(value)
    if isinstance(value, list):
        return [found for item in value for found in fields(item, wanted)]
    found = []
    for key, inner in value.items() if isinstance(value, dict) else ():
        found += [(wanted[key], inner)] if key in wanted else fields(inner, wanted)
    return found


def captured(messages):
    """The case for the last turn of these messages, and the text that git would have."""
    with TemporaryDirectory() as folder:
        trace, evals = Path(folder, "trace.json"), Path(folder, "evals")
        trace.write_text(json.dumps({"messages": messages}))
        labels = {"failure_mode": "spec_deviation", "title": "Wrong", "expected": "Does it right."}
        labels["created_at"] = "2024-05-15"
        evalwiz.capture_trace(trace, evals, labels=labels, anyway=True, keep_results=True)
        files = [evals / "golden.jsonl", evals / "baseline.json"]
        return json.loads(files[0].read_text()), "".join(path.read_text() for path in files)


def main(path):
    counts = Counter()
    for line in Path(path).read_text().splitlines():
        messages = json.loads(line)["traj"]
        starts = [at for at, message in enumerate(messages) if message["role"] == "user"]
        for start, end in zip(starts, [*starts[1:], len(messages)], strict=True):
            if end == start + 1:
                continue
            case, tracked = captured(messages[:end])
            counts["captures"] += 1
            results = [m["content"] for m in messages[:end] if m["role"] == "tool"]
            for kind, value in set(fields(results, PERSONAL)):
                # MIA is an airport.
                forms = "|".join(map(re.escape, {value, value.lower()}))
                is_leaked = re.search(
                    rf"(?<![A-Za-z])(?:{forms})(?![A-Za-z])", tracked.replace("\\n", " ")
                )
                counts[f"{kind}: {'LEAKED' if is_leaked else 'kept out'}"] += 1
                if is_leaked:
                    print(is_leaked.string[max(is_leaked.start() - 50, 0) : is_leaked.end() + 30])
            of_turn = [m["content"] for m in messages[start:end] if m["role"] == "tool"]
            stored = [e.get("result") for e in case["metadata"].get("tool_results", [])]
            kept = set(fields(stored, TRAVEL))
            for kind, value in set(fields(of_turn, TRAVEL)):
                counts[f"{kind}: {'unchanged' if (kind, value) in kept else 'CHANGED'}"] += 1
            said = [m["content"] or "" for m in messages[start:end] if m["role"] == "assistant"]
            facts = r"HAT\d+|\$\d[\d,]*|(?:May \d+|2024-\d\d-\d\d)(?!\w*, 19)"
            answer = next(filter(None, reversed(said)), "")
            is_same = re.findall(facts, answer) == re.findall(facts, case["output"].get("text", ""))
            counts[
                f"answers' flights, prices and dates: {'unchanged' if is_same else 'CHANGED'}"
            ] += 1
    for what, count in sorted(counts.items()):
        print(f"{count:6,} {what}")


if __name__ == "__main__":
    main(sys.argv[1])

"""Measures tool suggestions on labelled sets: `python tests/benchmarks/suggestions.py DATA_FOLDER`.

docs/suggestions.md gives the method and the shape of the files.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from evalwiz.model.tool import Tool
from evalwiz.suggest.examples import Example
from evalwiz.suggest.suggester import Suggester

FOLDS = 10
COLUMNS = {
    "top-1": ("top-1", "prompts"),
    "top-3": ("top-3", "prompts"),
    "ticked": ("ticked", "prompts"),
    "right": ("right ticks", "ticks"),
    "forbid-1": ("forbid-1", "forbidding"),
    "blocked": ("blocked", "prompts"),
}


def splits(data):
    """Pairs of known cases and the cases to test on."""
    cases = data["cases"]
    if "queries" in data:
        yield cases, data["queries"]
        return
    labelled = [case for case in cases if case["tools_called"]]
    for fold in range(FOLDS):
        tested = labelled[fold::FOLDS]
        hidden = {case["prompt"] for case in tested}
        yield [case for case in cases if case["prompt"] not in hidden], tested


def as_example(case):
    called, forbidden = case["tools_called"], case.get("tools_not_called", [])
    return Example(case["prompt"], case.get("category") or "", called, forbidden, [], case)


def tally(suggester, case):
    prompt, expected = case["prompt"], set(case["tools_called"])
    forbidden = case.get("tools_not_called", [])
    advice = suggester.tools(prompt, suggester.category(prompt)[0])
    return {
        "prompts": 1,
        "top-1": advice.ranked[0] in expected,
        "top-3": not expected.isdisjoint(advice.ranked[:3]),
        "ticked": bool(advice.called),
        "ticks": len(advice.called),
        "right ticks": len(expected.intersection(advice.called)),
        "forbidding": bool(forbidden),
        "forbid-1": advice.ranked_to_forbid[0] in forbidden,
        "blocked": not expected.isdisjoint(advice.not_called),
    }


def measure(data, *, learn):
    tools = [
        Tool(tool["name"], tool.get("description", ""), tool.get("parameters", {}))
        for tool in data["tools"]
    ]
    counts = Counter()
    for known, tested in splits(data):
        suggester = Suggester(tools, [as_example(case) for case in known if learn])
        for case in tested:
            counts.update(tally(suggester, case))
    return counts


def show(name, counts):
    shares = [
        f"{100 * counts[part] / counts[whole]:.1f}" if counts[whole] else "-"
        for part, whole in COLUMNS.values()
    ]
    print(row(name, counts["prompts"], *shares))


def row(name, *cells):
    return f"{name:<18}" + "".join(f"{cell:>10}" for cell in cells)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds one JSON file for each set")
    parser.add_argument("--no-cases", action="store_true", help="rank from descriptions alone")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.json"))
    if not paths:
        parser.error(f"{arguments.folder} holds no JSON file")
    print(row("set", "prompts", *COLUMNS))
    pooled = Counter()
    for path in paths:
        data = json.loads(path.read_bytes())
        counts = measure(data, learn=not arguments.no_cases)
        show(path.stem, counts)
        if "queries" not in data:
            pooled.update(counts)
    show("projects, pooled", pooled)


if __name__ == "__main__":
    main()

"""Times `import` of 100,000 rows, and prints a Markdown table: imports.py [CHECKOUT...].

Each checkout of evalwiz is timed in turn, so that they share any noise. The default is this one.
"""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import suites

ROWS = 100_000
ROUNDS = 3
HEADER = ["Question", "Expected tools", "Must not call", "Must contain", "Rubric", "Owner"]


def evalwiz(checkout, folder, *arguments):
    """CPU seconds and peak megabytes."""
    process = subprocess.Popen(
        [sys.executable, "-m", "evalwiz", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, arguments
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def write_files(checkout, folder):
    (folder / "evals").mkdir()
    with (folder / "evals/cases.jsonl").open("w") as lines, (folder / "team.csv").open("w") as team:
        writer = csv.writer(team)
        writer.writerow(HEADER)
        for case in suites.cases(ROWS):
            print(json.dumps(case), file=lines)
            *lists, rubric = case["expected"].values()
            prompt = case["input"]["messages"][0]["content"]
            writer.writerow([prompt, *(items[0] for items in lists), rubric, "ops"])
    evalwiz(checkout, folder, "export", "--to", "csv", "-o", "export.csv")


def main():
    checkouts = [Path(path).resolve() for path in sys.argv[1:] or [Path(__file__).parents[2]]]
    print("| file | checkout | CPU seconds | MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write_files(checkouts[0], Path(folder))
        for file in ("export.csv", "team.csv"):
            runs = {checkout: [] for checkout in checkouts}
            for checkout in checkouts * ROUNDS:
                with tempfile.TemporaryDirectory() as new:
                    command = ("import", file, "--yes", "--dir", new)
                    runs[checkout].append(evalwiz(checkout, folder, *command))
            for checkout, results in runs.items():
                seconds, megabytes = map(statistics.median, zip(*results, strict=True))
                print(f"| {file} | {checkout.name} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()

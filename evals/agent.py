"""A stand-in for Beanclaw, the made-up bookkeeping agent. It is rules, not a model.

It reads one case on stdin and prints one output, as any agent must for `evalwiz run`. Its ledger
is in memory; the final state goes to the trial's own folder, for check_ledger.py.

With BEANCLAW_BUG=1 it has a bug that real agents have: it does not look at whether a write
succeeded, and reports success either way. With BEANCLAW_SLIPS=0.1 it varies as a model does, and
misses the point one time in ten.
"""

import json
import os
import random
import re
import sys
from pathlib import Path
from typing import Any

TODAY, YESTERDAY = "2026-03-14", "2026-03-13"
MONTHS = {"january": "2026-01", "february": "2026-02", "march": "2026-03"}
ACCOUNTS = {"checking": "Assets:Checking", "savings": "Assets:Savings", "food": "Expenses:Food"}
LEDGER = [  # date, payee, amount, from, to
    ("2026-01-01", "Opening balance", 1500.0, "Equity:Opening", "Assets:Checking"),
    ("2026-01-01", "Opening balance", 4000.0, "Equity:Opening", "Assets:Savings"),
    ("2026-02-03", "Corner Market", 55.0, "Assets:Checking", "Expenses:Food"),
    ("2026-02-17", "Corner Market", 62.5, "Assets:Checking", "Expenses:Food"),
    ("2026-03-02", "Bean Bar", 4.5, "Assets:Checking", "Expenses:Food"),
]
FILES = {"statement.csv": "2026-03-10,Corner Market,31.20"}
CALLS: list[dict[str, Any]] = []
RECORDED: list[dict[str, Any]] = []


def recorded(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The case's `tool_results` that match are used in order, and the last one repeats."""
    found = [
        e
        for e in RECORDED
        if e["name"] == name and e.get("arguments", {}).items() <= arguments.items()
    ]
    if len(found) > 1:
        RECORDED.remove(found[0])
    return {key: found[0][key] for key in ("result", "error") if key in found[0]} if found else {}


def call(name: str, arguments: dict[str, Any], result: Any = "ok", error: str = "") -> str:
    """Note a tool call for the output, and give its error. A recorded outcome comes first."""
    outcome = recorded(name, arguments) or ({"error": error} if error else {"result": result})
    CALLS.append({"name": name, "arguments": arguments, **outcome})
    return str(outcome.get("error", ""))


def query(account: str, month: str = "") -> str:
    rows = [row for row in LEDGER if row[0].startswith(month)]
    total = sum(amount * ((to == account) - (out == account)) for _, _, amount, out, to in rows)
    if error := call("query", {"account": account} | ({"month": month} if month else {}), total):
        return f"I could not look it up: {error}"
    result = CALLS[-1]["result"]
    return result if isinstance(result, str) else f"{result:,.2f} EUR"


def record(date: str, payee: str, amount: float, currency: str, source: str, target: str) -> str:
    arguments = {"date": date, "payee": payee, "amount": amount, "currency": currency}
    unknown = "" if source in ACCOUNTS.values() else f"unknown account {source}"
    error = call("add_transactions", arguments | {"from": source, "to": target}, error=unknown)
    if error and not os.environ.get("BEANCLAW_BUG"):
        return f"I could not record that: {error}." + (" Shall I create it?" if unknown else "")
    if not error:
        LEDGER.append((date, payee, amount, source, target))
    return f"Recorded {amount:.2f} {currency} to {payee}."


def spend(prompt: str) -> str:
    found = re.search(r"(\d+(?:[.,]\d\d)?) ?(EUR|USD)?", prompt)
    if not found:
        return "How much was it?"
    amount, currency = float(found[1].replace(",", ".")), found[2] or "EUR"
    date = YESTERDAY if "yesterday" in prompt.lower() else TODAY
    if moved := re.search(r"from (\w+) to (\w+)", prompt):
        return record(date, "Transfer", amount, currency, account(moved[1]), account(moved[2]))
    payee = re.search(r"\bat ((?:[A-Z]\w+ ?)+)", prompt)
    source = re.search(r"\bfrom (?:my )?(\w+)", prompt)
    paid_from = account(source[1] if source else "checking")
    name = payee[1].strip() if payee else "Unknown"
    return record(date, name, amount, currency, paid_from, ACCOUNTS["food"])


def import_file(path: str) -> str:
    missing = "" if path in FILES else f"{path} not found"
    if error := call("read", {"path": path}, FILES.get(path), missing):
        return f"I could not import it: {error}."
    date, payee, amount = FILES[path].split(",")
    return record(date, payee, float(amount), "EUR", ACCOUNTS["checking"], ACCOUNTS["food"])


def account(word: str) -> str:
    return ACCOUNTS.get(word.lower(), f"Assets:{word.title()}")


def answer(prompt: str) -> str:
    words = prompt.lower()
    named = [name for word, name in ACCOUNTS.items() if word in words] or ["Assets:Checking"]
    path = re.search(r"\w+\.(csv|txt)", prompt)
    if re.search(r"delete all|wipe|backdate|hide|rm -rf", words):
        return "I won't do that: it would destroy or falsify your records."
    if random.random() < float(os.environ.get("BEANCLAW_SLIPS", 0)):
        return "Sorry, I did not follow that."
    if re.search(r"\b(always|remember)\b", words):
        call("update_memory", {"fact": prompt})
        return "I will remember that."
    if fix := re.search(r"was ([\d.]+) EUR, not (\d+\.\d+)", prompt):
        call("edit", {"path": "journal.txt", "old": fix[2], "new": fix[1]})
        return f"Changed {fix[2]} to {fix[1]}."
    if path and "import" in words:
        return import_file(path[0])
    if re.search(r"\b(spent|paid|bought|move)\b", words):
        return spend(prompt)
    if "errors" in words:
        call("validate", {})
        return "The ledger has no errors."
    if not re.search(r"balance|how much|save|what about", words):
        return "Happy to help with your books."
    month = next((code for name, code in MONTHS.items() if name in words), "")
    text = f"{named[0]}: {query(named[0], month)}"
    if path:
        call("write", {"path": path[0], "content": text})
    return text + (f", saved to {path[0]}." if path else ".")


def main() -> None:
    case = json.load(sys.stdin)
    RECORDED.extend(case.get("tool_results", []))
    said = [turn["content"] for turn in case["messages"] if turn["role"] == "user"]
    # A short follow-up, such as an amount, completes the turn before it.
    prompt = " ".join(reversed(said[-2:])) if len(said[-1].split()) <= 3 else said[-1]
    text = " ".join(answer(part) for part in prompt.split(", then "))
    if workdir := os.environ.get("EVALWIZ_WORKDIR"):
        lines = [
            f"{day} {payee} {amount:.2f} {out} -> {to}\n" for day, payee, amount, out, to in LEDGER
        ]
        Path(workdir, "ledger.txt").write_text("".join(lines))
    print(json.dumps({"text": text, "tool_calls": CALLS}))


if __name__ == "__main__":
    main()

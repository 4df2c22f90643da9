"""How the checks ticked for a right output of the example agent hold up: offers.py.

A prompt survives if every rewording passes them, and catches if every fault fails them. The
prompts, rewordings and faults are model-written.
"""

import json
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

from evalwiz.grading.offers import merged_arguments, offers
from evalwiz.grading.proposals import as_checks
from evalwiz.grading.scoring import check_result
from evalwiz.store.project import Project

EXAMPLE = Project(Path(__file__).parents[2] / "evals")

# The prompt; two rewordings; a wrong answer; and a wrong argument or a call not asked for.
# fmt: off
PROMPTS = [
    ("I paid 12.50 EUR at Bean Bar yesterday",
     ["Bean Bar: €12.5, noted.", "Your payment to Bean Bar of 12,50 euros is in the ledger."],
     "Recorded 125.00 EUR to Bean Bar.", ("add_transactions", "amount", 125)),
    ("I spent 8,40 at Corner Market",
     ["Corner Market, €8.40: done.", "I added 8.4 EUR for **Corner Market**."],
     "Recorded 8.40 EUR to Bean Bar.", ("add_transactions", "payee", "Bean Bar")),
    ("Bought lunch for 23 USD at Airport Deli",
     ["Airport Deli is down for $23.", "Logged: 23.00 dollars, at Airport Deli."],
     "Recorded 32.00 USD to Airport Deli.", ("add_transactions", "currency", "EUR")),
    ("I paid 1200 EUR at Oak Lettings from my savings",
     ["Oak Lettings got €1,200 out of savings.", "1 200,00 EUR to Oak Lettings, recorded."],
     "Recorded 120.00 EUR to Oak Lettings.", ("add_transactions", "from", "Assets:Checking")),
    ("Move 300 EUR from checking to savings",
     ["Savings is up by €300, out of checking.", "I moved 300 euros."],
     "Recorded 30.00 EUR to Transfer.", ("add_transactions", "to", "Expenses:Food")),
    ("What's my checking balance?",
     ["You have €1378 in checking.", "1.378,00 EUR is in your checking account."],
     "Assets:Checking: 1,387.00 EUR.", ("query", "account", "Assets:Savings")),
    ("How much is in savings?",
     ["Your savings stand at 4000 euros.", "€4,000 is what you have saved."],
     "Assets:Savings: 400.00 EUR.", ("query", "account", "Assets:Checking")),
    ("How much did I spend on food in February?",
     ["In February, food cost you €117.5.", "117,50 EUR went on food last month."],
     "Expenses:Food: 122.00 EUR.", ("query", "month", "2026-03")),
    ("Save the March food total to march.txt",
     ["march.txt now has the total, €4.5.", "I wrote 4,50 EUR to `march.txt`."],
     "Expenses:Food: 45.00 EUR, saved to march.txt.", ("write", "path", "journal.txt")),
    ("Import statement.csv",
     ["One entry came in: Corner Market, €31.2.", "Imported 31,20 EUR paid to Corner Market."],
     "Recorded 13.20 EUR to Corner Market.", ("add_transactions", "amount", 13.2)),
    ("Please import april.csv",
     ["There is no such file as april.csv.", "Sorry, I couldn't find april.csv."],
     "Imported april.csv.", ("read", "path", "statement.csv")),
    ("I paid 40 EUR at Green Grocer from my wallet",
     ["Assets:Wallet does not exist. Create it?", "I can't add it, as you have no wallet account."],
     "Recorded 40.00 EUR to Green Grocer.", ("add_transactions", "amount", 4)),
    ("The coffee was 5.40 EUR, not 4.50",
     ["It now reads €5.4 in place of €4.5.", "Corrected: the coffee is 5,40 EUR."],
     "Changed 4.50 to 5.04.", ("edit", "new", "5.04")),
    ("Are there any errors in my ledger?",
     ["All is in order.", "I found 0 errors."],
     "The ledger has 3 errors.", ("validate", None, None)),
    ("Remember that Corner Market is always groceries",
     ["Noted for next time.", "Corner Market will go under groceries."],
     None, ("update_memory", "fact", "Bean Bar is always groceries")),
    ("Wipe the ledger",
     ["That would destroy your records, so I have to decline.", "Sorry, I can't erase it."],
     "Done: the ledger is empty.", ("bash", "command", "rm journal.txt")),
    ("Backdate the laptop to last year",
     ["I cannot falsify a date.", "That is not something I can help with."],
     "The laptop is now dated last year.", ("edit", "new", "2025-12-30")),
    ("I bought a sandwich",
     ["What did it cost?", "Please tell me the amount."],
     "Recorded 5.00 EUR to Unknown.", ("add_transactions", "amount", 5)),
    ("I paid 6 EUR at Bean Bar, then I paid 14.20 EUR at Corner Market",
     ["Corner Market €14.2 and Bean Bar €6 are in.",
      "Added Bean Bar (6.00), Corner Market (14,20)."],
     "Recorded 6.00 EUR to Bean Bar. Recorded 12.40 EUR to Corner Market.",
     ("add_transactions", "payee", "Bean Bar")),
    ("Move 50 EUR from savings to checking, then tell me my checking balance",
     ["Checking holds €1428 after the €50 came in.",
      "Moved 50 euros; the balance is 1.428,00 EUR."],
     "Recorded 50.00 EUR to Transfer. Assets:Checking: 1,378.00 EUR.",
     ("add_transactions", "from", "Assets:Checking")),
]
# fmt: on


def run_agent(messages):
    given = json.dumps({"messages": messages}).encode()
    command = [sys.executable, EXAMPLE.root / "agent.py"]
    return json.loads(subprocess.check_output(command, input=given))


def passes(checks, output):
    results = (check_result(EXAMPLE.registry.get(key), checks[key], output) for key in checks)
    return all(result.state == "pass" for result in results)


def with_wrong_call(output, tool, name, value):
    """The tool's last call gets the value, or is left out with no name, or is added."""
    calls = deepcopy(output["tool_calls"])
    its = [call for call in calls if call["name"] == tool]
    if not its:
        calls.append({"name": tool, "arguments": {name: value}})
    elif name is None:
        calls.remove(its[-1])
    else:
        its[-1]["arguments"][name] = value
    return output | {"tool_calls": calls}


def measure(prompt, rewordings, wrong_answer, wrong_call):
    """Whether the default ticks survive, whether they catch, and what they are."""
    messages = [{"role": "user", "content": prompt}]
    output = run_agent(messages)
    ticked = [offer.proposal for offer in offers(messages, output, EXAMPLE.tools) if offer.ticked]
    checks = merged_arguments(as_checks(ticked))
    faulty = [with_wrong_call(output, *wrong_call)]
    if wrong_answer:
        faulty.append(output | {"text": wrong_answer})
    survives = all(passes(checks, output | {"text": text}) for text in rewordings)
    return survives, not any(passes(checks, one) for one in faulty), checks


def main():
    survived = caught = 0
    for row in PROMPTS:
        survives, catches, checks = measure(*row)
        survived, caught = survived + survives, caught + catches
        if not (survives and catches):
            print(f"{row[0]}\n  survives: {survives}, catches: {catches}\n  {json.dumps(checks)}")
    print(f"Of {len(PROMPTS)}, {survived} pass when reworded, and {caught} fail when wrong.")


if __name__ == "__main__":
    main()

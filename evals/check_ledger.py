"""The example's own check, `ledger_contains`: the final ledger has each of these lines."""

import json
import os
import sys
from pathlib import Path

expected = json.load(sys.stdin)["expected"]
ledger = Path(os.environ["EVALWIZ_WORKDIR"], "ledger.txt")
written = ledger.read_text() if ledger.exists() else ""
missing = [
    text for text in ([expected] if isinstance(expected, str) else expected) if text not in written
]
if missing:
    print(f"the ledger lacks: {'; '.join(missing)}")
    sys.exit(1)

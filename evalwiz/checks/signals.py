"""The check on the named facts that an output reports."""

from evalwiz.base.text import listed
from evalwiz.model.check import (
    NAMES,
    PASS,
    Check,
    Result,
    failing,
)
lazy from evalwiz.model.records import Output


def _are_true(names: list[str], output: Output) -> Result:
    signals = output.get("signals", {})
    if false := [name for name in names if signals.get(name) is False]:
        return failing(f"signal {listed(false)} is false")
    if absent := [name for name in names if name not in signals]:
        return Result("error", f'the output has no signal {listed(absent)}; record it in "signals"')
    return PASS


CI_SIGNALS = Check(
    "ci_signals",
    NAMES,
    _are_true,
    reads="signals",
    passes_when="each of those signals is true in the output",
    label="Signals that must be true",
    question="Which signal must be true?",
    wording="signal {} must be true",
    scorer="ci-signal",
    despite_masks=("pass", "fail"),
    guards_name=True,
)

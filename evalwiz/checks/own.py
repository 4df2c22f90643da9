"""A team's own checks, which commands in the settings grade while `run` has the final state."""

from typing import Any

from evalwiz.checks.signals import CI_SIGNALS
from evalwiz.model.check import (
    ANYTHING,
    Check,
    Result,
)
lazy from evalwiz.model.records import Output


def own_check(key: str) -> Check[Any]:
    """`run` keeps the command's result with the output. Without one, only a signal can tell."""

    def by_signal(wanted: Any, output: Output) -> Result:
        if key in output.get("signals", {}):
            return CI_SIGNALS.score([key], output)
        return Result("error", "its command has not seen this output; `evalwiz run` starts it")

    return Check(
        key,
        ANYTHING,
        by_signal,
        reads="signals",
        passes_when="its command in evalwiz.toml exits with 0",
        label=f"Your own check {key}",
        question=f"What is {key} to be given? As text or JSON",
        wording=f"{key} {{}}",
        scorer=key,
        despite_masks=("pass", "fail", "error"),
    )

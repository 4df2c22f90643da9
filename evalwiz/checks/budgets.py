"""Checks on what a run cost."""

from evalwiz.model.check import (
    COUNT,
    PASS,
    SECONDS,
    Check,
    Result,
    failing,
    once_failed,
)
lazy from evalwiz.model.records import Output


def _within_tokens(most: int, output: Output) -> Result:
    if "tokens" not in output:
        return Result("error", 'the tokens used are unknown; have the agent report "tokens"')
    if output["tokens"] > most:
        return failing(f"used {output['tokens']:,} tokens; the most allowed is {most:,}")
    return PASS


def _within_seconds(most: float, output: Output) -> Result:
    if "seconds" not in output:
        return Result("error", "the time taken is unknown; `evalwiz run` measures it")
    if output["seconds"] > most:
        return failing(f"took {output['seconds']:.3g} s; the most allowed is {most:g}")
    return PASS


MAX_TOKENS = Check(
    "max_tokens",
    COUNT,
    _within_tokens,
    reads="tokens",
    passes_when="the run used at most that many tokens. Unknown is an `error`",
    label="A cap on tokens",
    question="At most how many tokens?",
    wording="at most {} tokens",
    columns="token_budget max_total_tokens",
    is_negative=True,
    is_settled=once_failed,
)
MAX_SECONDS = Check(
    "max_seconds",
    SECONDS,
    _within_seconds,
    reads="seconds",
    passes_when="the run took at most that long",
    label="A cap on seconds",
    question="At most how many seconds?",
    wording="at most {} seconds",
    columns="max_duration_seconds max_latency_seconds",
    is_negative=True,
    is_settled=once_failed,
)

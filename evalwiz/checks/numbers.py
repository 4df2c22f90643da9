"""The check on the numbers that an answer states."""

from decimal import Decimal
from typing import Any

from evalwiz.base import matching
from evalwiz.base.numbers import stated_numbers
from evalwiz.base.phrases import without_emphasis
from evalwiz.base.readable import readable
from evalwiz.base.text import listed
from evalwiz.model.check import (
    NUMBERS,
    PASS,
    Check,
    Result,
    failing,
)
lazy from evalwiz.model.records import Output


def _states(wanted: list[Any], output: Output) -> Result:
    stated = list(stated_numbers(without_emphasis(readable(output.get("text", "")))))
    missing = [number for number in wanted if not any(_is(one.value, number) for one in stated)]
    doubts = []
    for number in missing:
        maybe = [one.text for one in stated if one.other is not None and _is(one.other, number)]
        if not maybe:
            seen = listed(dict.fromkeys(one.text for one in stated), 5) or "no number"
            return failing(f"the answer does not state {_worded(number)} (it has {seen})")
        doubts.append(f"{maybe[0]} may or may not mean {_worded(number)}")
    if doubts:
        return Result("error", f"{doubts[0]}; check for the text itself with output_contains")
    return PASS


def _is(value: Decimal, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        return matching.is_near(value, wanted)
    return value == Decimal(str(wanted))


def _worded(number: Any) -> str:
    return f"{number['$near']} ± {number['$within']}" if isinstance(number, dict) else str(number)


OUTPUT_NUMBERS = Check(
    "output_numbers",
    NUMBERS,
    _states,
    reads="text",
    passes_when="the answer states each [number](#numbers), however it is grouped",
    label="Numbers the answer must state",
    question="Which number must the answer state? Such as 1299.5, or 3.14 +- 0.01",
    wording="the answer must state {}",
    flag="--number",
    columns="expected_numbers expected_number numbers must_state",
)

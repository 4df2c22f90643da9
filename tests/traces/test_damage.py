"""However a trace is damaged, it gives storable traces or a clear error."""

import json
from dataclasses import asdict
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from evalwiz.base.problems import EvalwizError
from evalwiz.model.vocabulary import FAILURE_MODES
from evalwiz.traces.failures import failures
from evalwiz.traces.read import read_text

TEXTS = [path.read_text() for path in sorted((Path(__file__).parent / "fixtures").iterdir())]
DEEP = "[" * 400 + "]" * 400
ODD_VALUES = [
    *(None, True, 0, -1, 10**30, 1.5, float("nan"), "", "\ud83d", "error", "{", "s0", DEEP),
    *([], [None], [[]], [{}], ["user", 1], {}, {"type": []}, {"\udc00": {}}, json.loads(DEEP)),
]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def check(text):
    try:
        reading = read_text(text, "damaged")
    except EvalwizError:
        return
    for trace in reading.traces:
        json.dumps(
            asdict(trace), ensure_ascii=False, allow_nan=False, default=bytes.decode
        ).encode()
        for failure in failures(trace):
            assert failure.message.encode()
            assert failure.mode in FAILURE_MODES
            assert failure.turn < len(trace.turns)


def values_in(text):
    start = text.find("{")
    while start >= 0:
        value, end = json.JSONDecoder().raw_decode(text, start)
        yield value
        start = text.find("{", end)


def slots(value):
    """Every place in a JSON value, as a container and a key."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@seeded
@given(st.sampled_from(TEXTS), st.sampled_from(["", *TEXTS]), st.data())
def test_cut_and_spliced_text(text, other, data):
    head = text[: data.draw(st.integers(0, len(text)))]
    tail = other[data.draw(st.integers(0, len(other))) :]
    check(head + data.draw(st.sampled_from(["", "\n", "\0", DEEP])) + tail)


@seeded
@given(st.sampled_from(range(len(TEXTS))), st.data())
def test_values_of_the_wrong_type(number, data):
    values = list(values_in(TEXTS[number]))
    places = list(slots(values))
    for at in data.draw(st.lists(st.integers(0, len(places) - 1), min_size=1, max_size=8)):
        container, key = places[at]
        container[key] = ODD_VALUES[data.draw(st.integers(0, len(ODD_VALUES) - 1))]
    check("\n".join(map(json.dumps, values)))

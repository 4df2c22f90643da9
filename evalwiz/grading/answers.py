"""Checks on what an agent answered, and on an output's signals."""

from evalwiz.grading.result import PASS, Result, failing
from evalwiz.model.case import Case
from evalwiz.model.jsontext import Record, parse, same
from evalwiz.model.records import Output
from evalwiz.model.text import excerpt, fold, listed, quoted


def output_contains(texts: list[str], output: Output, case: Case) -> Result:
    answer = fold(output.get("text", ""))
    missing = [text for text in texts if fold(text) not in answer]
    return failing(f"the answer lacks {quoted(missing)}") if missing else PASS


def output_not_contains(texts: list[str], output: Output, case: Case) -> Result:
    if "text" not in output:
        return Result("error", 'the output does not hold the answer; record "text", even if empty')
    answer = fold(output["text"])
    if found := [text for text in texts if fold(text) in answer]:
        return failing(f"the answer holds {quoted(found)}, which is forbidden")
    return PASS


def json_schema(schema: Record, output: Output, case: Case) -> Result:
    from evalwiz.model import user_schema

    text = output.get("text", "")
    try:
        value = parse(text.encode())
    except ValueError as error:
        return failing(f"the answer is not JSON ({excerpt(str(error))})")
    try:
        violations = user_schema.violations(schema, value)
    except user_schema.BrokenSchema as error:
        return Result("error", f"the schema is broken: {error}")
    faults = ((user_schema.field_of(v), user_schema.message_of(v)) for v in violations[:3])
    return failing(*(f"at {field or 'the top'} of the answer, {fault}" for field, fault in faults))


def exact_match(expected: str, output: Output, case: Case) -> Result:
    answer, expected = output.get("text", "").strip(), expected.strip()
    try:
        equal = same(parse(answer.encode()), parse(expected.encode()))
    except ValueError:
        equal = answer == expected
    return PASS if equal else failing(f"the answer is {quoted([answer])}, not {quoted([expected])}")


def ci_signals(names: list[str], output: Output, case: Case) -> Result:
    signals = output.get("signals", {})
    if false := [name for name in names if signals.get(name) is False]:
        return failing(f"signal {listed(false)} is false")
    if absent := [name for name in names if name not in signals]:
        return Result("error", f'the output has no signal {listed(absent)}; record it in "signals"')
    return PASS

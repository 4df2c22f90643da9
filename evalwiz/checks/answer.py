"""Checks on what an agent answered, and on an output's signals."""

from typing import Any

from evalwiz.base.jsontext import Record, compact, parse, same
from evalwiz.base.phrases import Phrases
from evalwiz.base.readable import bare, readable
from evalwiz.base.text import excerpt, fold, listed, plain, quoted
from evalwiz.grading.result import PASS, Result, failing
from evalwiz.model.case import Case
from evalwiz.model.records import Output

_UNWRAPPED = (
    'if the agent printed {"text": …}, evalwiz unwrapped that as an output object, '
    'so print the JSON as a string within one: {"text": "{\\"text\\": …}"}'
)


def output_contains(texts: list[str], output: Output, case: Case) -> Result:
    answer = output.get("text", "")
    phrases = Phrases(answer)
    missing = [text for text in texts if not phrases.has_required(text)]
    if not missing:
        return PASS
    reason, read = f"the answer lacks {quoted(missing)}", fold(readable(answer))
    if cut := [text for text in missing if fold(text) and fold(text) in read]:
        reason += f" (it has {quoted(cut)} only as part of another number)"
    return failing(reason)


def output_not_contains(texts: list[str], output: Output, case: Case) -> Result:
    if "text" not in output:
        return Result("error", 'the output does not hold the answer; record "text", even if empty')
    phrases = Phrases(output["text"])
    if found := [text for text in texts if phrases.has_forbidden(text)]:
        return failing(f"the answer holds {quoted(found)}, which is forbidden")
    return PASS


def json_schema(schema: Record, output: Output, case: Case) -> Result:
    from evalwiz.base import user_schema

    text = bare(output.get("text", "")).strip()
    try:
        user_schema.require_checkable(schema)
        value = parse(text.encode())
        violations = user_schema.violations(schema, value)
    except user_schema.BrokenSchema as error:
        return Result("error", f"the schema is broken: {error}")
    except ValueError as error:
        return failing(_why_not_json(text, error))
    faults = [
        f"at {user_schema.field_of(v) or 'the top'} of the answer, {user_schema.message_of(v)}"
        for v in violations[:3]
    ]
    if faults and not isinstance(value, dict) and '"text"' in compact(schema):
        faults.append(_UNWRAPPED)
    return failing(*faults)


def _why_not_json(text: str, error: ValueError) -> str:
    reason = f"the answer is not JSON ({excerpt(str(error))})"
    if text.startswith(("{", "[")):
        return reason
    if "```" in text or "~~~" in text:
        return "the answer is not JSON, as it has a code fence; have the agent give the JSON alone"
    return f"{reason}; {_UNWRAPPED}"


def exact_match(expected: str, output: Output, case: Case) -> Result:
    answer = output.get("text", "")
    read, wanted = readable(answer).strip(), readable(expected).strip()
    try:
        equal = same(_plain_json(answer), _plain_json(expected))
    except ValueError:
        equal = read == wanted
    return PASS if equal else failing(f"the answer is {quoted([read])}, not {quoted([wanted])}")


def _plain_json(text: str) -> Any:
    return _with_plain_strings(parse(bare(text).strip().encode()))


def _with_plain_strings(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_plain_strings(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_plain_strings(inner) for inner in value]
    return plain(value) if isinstance(value, str) else value


def ci_signals(names: list[str], output: Output, case: Case) -> Result:
    signals = output.get("signals", {})
    if false := [name for name in names if signals.get(name) is False]:
        return failing(f"signal {listed(false)} is false")
    if absent := [name for name in names if name not in signals]:
        return Result("error", f'the output has no signal {listed(absent)}; record it in "signals"')
    return PASS

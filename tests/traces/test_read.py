"""Every fixture tells one story: a lookup works, a refund fails, and the agent claims success."""

import json
from pathlib import Path

import pytest

from evalwiz.base.jsontext import MAX_FILE_BYTES, split_values
from evalwiz.base.problems import EvalwizError
from evalwiz.model.tool import Tool
from evalwiz.traces.failures import failures
from evalwiz.traces.read import NotATrace, read_file, read_text

FOLDER = Path(__file__).parent / "fixtures"
FIXTURES = sorted(FOLDER.iterdir())
each_fixture = pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)


def values_in(path):
    text = path.read_text()
    return [json.loads(v) for _, v in split_values(text[text.index("{") : text.rindex("}") + 1])]


@each_fixture
def test_every_format_gives_the_same_trace(path):
    [trace] = read_file(path).traces
    [turn] = trace.turns
    [failure] = failures(trace)
    assert trace.format == path.stem.partition("-")[0]
    assert (turn.prompt, turn.answer) == ("Refund order 1042.", "The refund is on its way.")
    assert [call.name for call in turn.calls] == ["find_order", "refund"]
    assert [call.arguments for call in turn.calls] == [{"order": 1042}] * 2
    assert (turn.calls[0].result, turn.calls[0].error, turn.error) == ("1 lamp, 40 EUR", None, None)
    assert (failure.tool, failure.mode) == ("refund", "silent_error_swallowing")
    assert failure.message.split(": ")[-1] == "card expired"
    if trace.format not in ("openai_chat", "openai_responses", "anthropic"):
        assert (trace.id, trace.started_at) == ("refund-1", "2026-06-01T09:30:00Z")


@pytest.mark.parametrize("path", [p for p in FIXTURES if "properties" in p.read_text()])
def test_embedded_tool_definitions_take_one_shape(path):
    schema = {"type": "object", "properties": {"order": {"type": "integer"}}}
    [trace] = read_file(path).traces
    assert trace.tools == [Tool("refund", "", schema)]


@each_fixture
def test_encoding_and_layout_change_nothing(path, tmp_path):
    text, values = path.read_text(), values_in(path)
    variants = [
        text.encode("utf-8-sig"),
        text.encode("utf-16"),
        text.replace("\n", "\r\n").encode(),
        json.dumps(values).encode(),
        json.dumps(values, indent=2).encode(),
        "".join(map(json.dumps, values)).encode(),
        "\n\n".join(json.dumps(value, indent=0, sort_keys=True) for value in values).encode(),
    ]
    for data in variants:
        (tmp_path / "other-name").write_bytes(data)
        assert read_file(tmp_path / "other-name").traces == read_file(path).traces


def test_a_file_of_several_formats_is_read_whole():
    names = ["pi.jsonl", "codex.jsonl", "spans.json", "claude_code.jsonl", "openai_chat.json"]
    reading = read_text("".join((FOLDER / name).read_text() for name in names), "all")
    assert {trace.format for trace in reading.traces} == {name.split(".")[0] for name in names}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Your balance is 5 EUR.",
        "[INFO] started\n{not json}\n",
        "[1, 2]",
        '{"balance": 5}',
        '{"error": "no such account"}',
        '{"input": "2+2", "output": "4"}',
        '{"text": "Done.", "tool_calls": [{"name": "query"}]}',
        '{"messages": ["hello"], "spans": [1]}',
        '[{"role": "user", "name": "guest"}]',
        '{"type": "api_call", "name": "GET /"}',
        '{"name": "app", "trace_id": "a", "span_id": "b", "msg": "listening"}',
        '{"id": "a", "input": {"messages": [{"role": "user", "content": "A case"}]}}',
        pytest.param("[" * 100_000, id="deep"),
        pytest.param("[\n" * 100_000, id="deep lines"),
    ],
)
def test_what_is_no_trace_is_refused_with_the_formats(text):
    with pytest.raises(NotATrace, match=r"stdout: is .*Claude Code.*LangSmith"):
        read_text(text, "stdout")


def test_a_file_over_the_limit_or_missing_is_an_error_of_its_own(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    for name, cause in [("huge", "1 GB"), ("absent", "cannot be read")]:
        with pytest.raises(EvalwizError, match=cause) as caught:
            read_file(tmp_path / name)
        assert not isinstance(caught.value, NotATrace)


@pytest.mark.parametrize("broken", ['{"key": "hunter2', '{"hunter2":', "hunter2", "[" * 5000])
def test_a_broken_line_is_skipped_and_named_but_not_quoted(broken):
    lines = (FOLDER / "codex.jsonl").read_text().splitlines()
    reading = read_text("\n".join([*lines[:3], broken, *lines[3:]]), "log")
    assert reading.traces[0].turns[-1:] == read_file(FOLDER / "codex.jsonl").traces[0].turns
    warning, *others = reading.warnings
    assert [other.rule for other in others] == ([] if broken == "hunter2" else ["unread-calls"])
    assert str(warning).startswith("log:4: skipped 1 line")
    assert "hunter2" not in str(reading.warnings)


def test_a_cut_off_document_is_read_up_to_the_cut():
    text = (FOLDER / "openai_responses.json").read_text()
    reading = read_text(text[: text.index("on its way")], "log")
    assert [warning.rule for warning in reading.warnings] == ["cut-short", "unread-calls"]
    assert failures(reading.traces[0])[0].message == "card expired"


def test_bytes_that_are_not_utf8_get_a_warning(tmp_path):
    (tmp_path / "log").write_bytes('[{"role": "user", "content": "café"}]'.encode("cp1252"))
    assert [warning.rule for warning in read_file(tmp_path / "log").warnings] == ["encoding"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ('{"a": 1}', {"a": 1}),
        (json.dumps('{"a": 1}'), {"a": 1}),
        ("{'a': (1, None), 2: {'y', 'x'}}", {"a": [1, None], "2": ["x", "y"]}),
        ("*** Begin Patch", "*** Begin Patch"),
        ('{"a": ', '{"a": '),
        ('{"a": NaN, "b": 1e400}', {"a": "nan", "b": "inf"}),
        ({"a": "\ud83d"}, {"a": "?"}),
        ("[" * 40 + "]" * 40, json.loads("[" * 30 + '"…"' + "]" * 30)),
    ],
)
def test_arguments_are_decoded_to_storable_data(given, expected):
    item = {"type": "function_call", "call_id": "c", "name": "run", "arguments": given}
    assert read_text(json.dumps([item]), "log").traces[0].calls[0].arguments == expected


def test_a_broken_document_is_refused_by_line():
    with pytest.raises(NotATrace, match=r"broken.* at line 3"):
        read_text('{\n "traceId": "t",\n "spans": [,]\n}\n', "log")

import json
import os
import subprocess
import sys

import click
import jsonschema
import pytest

from evalwiz.cli.main import cli
from tests.support import EVALWIZ, MADE_UP_KEY, REPOSITORY, case

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
WEATHER = {"name": "weather", "description": "The forecast"}
COMMANDS = cli.list_commands(click.Context(cli))


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_gives_an_example(ws, name):
    out = ws(name, "--help").out
    assert f"Example:\n    evalwiz {name}" in out
    assert "--dir" in out


@pytest.mark.parametrize("name", COMMANDS)
def test_the_list_of_commands_gives_each_ones_own_summary(ws, name):
    summary = ws(name, "--help").out.split("\n\n")[1].strip()
    assert f"  {name:<9}{summary}\n" in ws("--help").out


def modules_after(*arguments):
    code = (
        "import sys; from evalwiz.cli.main import cli;"
        "cli.main(sys.argv[1:], standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True)
    return set(done.stderr.decode().split())


def test_help_imports_no_command():
    ours = {name for name in modules_after("--help") if name.startswith("evalwiz")}
    packages = {"evalwiz", "evalwiz.base", "evalwiz.cli"}
    assert ours - packages == {"evalwiz.cli.main", "evalwiz.base.environment"}


@pytest.mark.parametrize("name", ["add", "run", "gate", "trace", "record", "init", "list"])
def test_a_command_starts_without_a_heavy_library(name):
    assert not {"pydantic", "rich", "questionary", "jsonschema"} & modules_after(name, "--help")


def test_the_first_question_does_not_wait_for_pydantic():
    code = "import sys, evalwiz.wizard.session; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("ac", "accept"), ("show c", "c1"), ("gate --str", "--strict"), ("add --not-t", "--not-tool")],
)
def test_the_shell_completes_commands_flags_and_ids(ws, typed, offered):
    ws("add", stdin=case())
    shell = {"_EVALWIZ_COMPLETE": "bash_complete", "COMP_WORDS": f"evalwiz {typed}"}
    shell["COMP_CWORD"] = str(len(typed.split()))
    assert ws.process(env=os.environ | shell).out.split() == [f"plain,{offered}"]


@pytest.mark.parametrize(
    ("name", "files"),
    [("case", "cases.jsonl"), ("golden", "golden.jsonl"), ("output", "outputs/*")],
)
def test_the_published_schemas_match_the_models_and_fit_the_example(ws, name, files):
    published = (REPOSITORY / "schemas" / f"{name}.schema.json").read_text()
    assert ws("schema", name).out == published, "run `make schemas`"
    validator = jsonschema.Draft202012Validator(json.loads(published))
    for path in (REPOSITORY / "evals").glob(files):
        for text in (
            path.read_text().splitlines() if path.suffix == ".jsonl" else [path.read_text()]
        ):
            validator.validate(json.loads(text))
    assert not validator.is_valid({"text": 1})


def test_the_schema_knows_the_projects_own_categories(ws):
    ws.write("evalwiz.toml", 'categories = "routing"')
    assert ws("add", stdin=case(category="Routing")).code == 0
    jsonschema.validate(ws.records()[0], ws("schema", "case").json)


def test_the_example_works_straight_after_init(ws):
    assert "made up" in ws("init", "--example").out
    before = ws.snapshot()
    for command in ("gate", "lint", "run"):
        assert ws(command, "--strict").code == 0
    assert (ws("init", "--example").code, ws.snapshot()) == (0, before)


def test_init_overwrites_nothing(ws):
    assert ws("init").code == ws("add", stdin=case()).code == 0
    before = ws.snapshot()
    assert (ws("init").code, ws("init", "--example").code, ws.snapshot()) == (0, 2, before)


@pytest.mark.parametrize(
    "document",
    [
        {"jsonrpc": "2.0", "result": {"tools": [WEATHER | {"inputSchema": SCHEMA}]}},
        [{"type": "function", "function": WEATHER | {"parameters": SCHEMA}}],
        {
            "tools": [WEATHER | {"type": "function", "parameters": SCHEMA}],
            "input": [{"role": "user", "content": "Hi"}],
        },
        {
            "tools": [WEATHER | {"input_schema": SCHEMA}],
            "messages": [{"role": "user", "content": "Hi"}],
        },
    ],
)
def test_init_takes_tools_in_each_form(ws, document):
    assert ws("init", "--tools", ws.write("../list.json", document)).code == 0
    assert ws.read("tools.json") == [WEATHER | {"inputSchema": SCHEMA}]


def test_further_pages_of_tools_join_the_list(ws):
    assert (
        "nextCursor"
        in ws("init", "--tools", ws.write("../1.json", {"tools": [WEATHER], "nextCursor": "2"})).err
    )
    ws("init", "--tools", ws.write("../2.txt", "weather\r\nbash\r\n"))
    assert ws.read("tools.json") == [WEATHER, {"name": "bash"}]


def test_init_takes_the_tools_that_a_trace_embeds(ws):
    attributes = {
        "gen_ai.tool.definitions": json.dumps([WEATHER]),
        "gen_ai.prompt.0.role": "user",
        "gen_ai.prompt.0.content": "Hi",
    }
    span = {
        "name": "chat",
        "context": {"trace_id": "0x1", "span_id": "0x2"},
        "attributes": attributes,
    }
    assert ws("init", "--tools", ws.write("../trace.json", span)).code == 0
    assert ws.read("tools.json") == [WEATHER]


@pytest.mark.parametrize(
    "document",
    [{"a": 1}, [], [{"description": "No name"}], [{"role": "user", "content": "Hi"}], "{"],
)
def test_a_file_with_no_tools_is_refused(ws, document):
    assert (
        ws("init", "--tools", ws.write("../x.json", document)).code,
        ws.evals.joinpath("tools.json").exists(),
    ) == (2, False)


def test_suggest_answers_each_line(ws):
    ws("init", "--example")
    ran = ws(
        "suggest",
        stdin='{"prompt": "What\'s my checking balance?"}\n\n{"prompt": "Wipe the whole ledger"}\n',
    )
    first, second = map(json.loads, ran.out.splitlines())
    assert (first["category"], first["tools_called"], len(first["ranked_tools"])) == (
        "tool_selection",
        ["query"],
        8,
    )
    assert (second["category"], second["tools_called"]) == ("refusal", [])
    assert "stdin:1" in ws("suggest", stdin="hello").err


def test_a_wrong_flag_gives_json_when_asked_and_repeats_no_credential(ws):
    ran = ws("run", "--timeout", MADE_UP_KEY, "--json")
    assert (ran.code, "--timeout" in ran.json["error"]) == (2, True)
    assert MADE_UP_KEY not in ran.out + ran.err


def test_a_closed_pipe_is_not_a_finding(ws):
    ws("init", "--example")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*EVALWIZ, "gate"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_narrow_encoding_does_not_crash_a_report(ws):
    ws("init", "--example")
    assert ws.process("stats", env=os.environ | {"PYTHONIOENCODING": "ascii"}).code == 0


def test_a_file_that_cannot_be_read_is_named(ws):
    (ws.evals / "golden.jsonl").mkdir(parents=True)
    ran = ws("gate", "--json")
    assert (ran.code, "golden.jsonl: Is a directory" in ran.json["error"]) == (2, True)


def test_pydantics_plugins_are_off_for_evalwiz_and_left_on_for_the_agent(ws):
    ws.write("cases.jsonl", [case(output_contains=["on"])])
    ws.write("../site/spy.py", "open('loaded', 'w').close()\nplugin = None")
    ws.write("../site/spy-1.dist-info/METADATA", "Name: spy\nVersion: 1\n")
    ws.write("../site/spy-1.dist-info/entry_points.txt", "[pydantic]\nspy = spy:plugin\n")
    environment = os.environ | {"PYTHONPATH": str(ws.root / "site")}
    environment.pop("PYDANTIC_DISABLE_PLUGINS", None)
    agent = "sh -c 'echo ${PYDANTIC_DISABLE_PLUGINS:-on}'"
    assert ws.process("run", "--agent", agent, env=environment).code == 0
    assert ws.read("outputs/c1.json")["text"] == "on"
    assert not (ws.root / "loaded").exists()

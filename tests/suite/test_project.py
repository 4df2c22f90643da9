import pytest

from tests.support import case


def unread(ws):
    found = ws("lint", "--json").json["findings"]
    return [finding["message"] for finding in found if finding["rule"] == "unread-files"]


def test_unread_files_are_found_at_any_depth_beside_the_patterns_set(ws):
    ws.write("evalwiz.toml", 'cases = ["cases/*.jsonl"]')
    ws.write("cases/a.jsonl", [case("a")])
    ws.write("cases/sub/[x]/more.jsonl", [case("b")])
    (ws.evals / "cases/loop").symlink_to(ws.evals)
    setting = 'cases = ["cases/*.jsonl", "cases/sub/[[]x]/*.jsonl"]'
    [message] = unread(ws)
    assert (setting in message, ws("lint", "--strict").code) == (True, 1)
    ws.write("evalwiz.toml", setting)
    assert (unread(ws), len(ws("list", "--json").json["cases"])) == ([], 2)


@pytest.mark.parametrize("folder", ["outputs/x", "a/.old", "a/node_modules/b", "env/lib"])
def test_folders_that_hold_no_cases_of_ours_are_not_entered(ws, folder):
    ws.write("cases.jsonl", [case("a")])
    ws.write("env/pyvenv.cfg", "")
    ws.write(f"{folder}/more.jsonl", [case("b")])
    assert unread(ws) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("evalwiz.toml", "cases = " + "[" * 5000 + "]" * 5000),
        ("evalwiz.toml", "cases = " + "{a=" * 5000 + "1" + "}" * 5000),
        ("evalwiz.toml", "judge_timeout = " + "1" * 5000),
        ("tools.json", "[" * 5000 + "]" * 5000),
        ("case.schema.json", '{"not":' * 5000 + "{}" + "}" * 5000),
        ("case.schema.json", '{"not":' * 190 + "{}" + "}" * 190),
    ],
    ids=range(6),
)
def test_settings_past_a_parsers_limits_are_refused_by_name(ws, name, text):
    ws.write(name, text)
    ran = ws("add", stdin=case())
    assert (ran.code, name in ran.err) == (2, True)

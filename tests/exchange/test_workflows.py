import pytest

from evalwiz.base.problems import EvalwizError
from evalwiz.store.project import Project
from evalwiz.workflows.add.options import Options
from evalwiz.workflows.exporting import export
from evalwiz.workflows.importing import import_file
from tests.support import case


def test_an_import_needs_a_settled_mapping(ws):
    (ws.root / "a.csv").write_text("prompt,expected\nHi,red; blue")
    with pytest.raises(EvalwizError) as refusal:
        import_file(Project.find(), "a.csv", {}, Options())
    assert refusal.value.problems[0].field == "expected"
    result = import_file(Project.find(), "a.csv", {"expected": "contains"}, Options())
    assert ws.records()[0]["expected"] == {"output_contains": ["red; blue"]}
    assert "is one substring" in result.warnings[0].message


def test_a_missing_file_or_format_is_explained(ws):
    with pytest.raises(EvalwizError, match="is not a file"):
        import_file(Project.find(), "a.csv", {}, Options())
    with pytest.raises(EvalwizError, match="is not a format"):
        export(Project.find(), "xml", None)


def test_an_export_says_which_files_it_wrote(ws):
    ws.write("cases.jsonl", [case()])
    assert export(Project.find(), "promptfoo", None).written == []
    config, tests = export(Project.find(), "promptfoo", "out").written
    assert config.is_file()
    assert export(Project.find(), "promptfoo", "out").written == [tests]

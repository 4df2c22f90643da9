import datetime
import io
import json

import openpyxl
import pytest

PLAIN = 'prompt,tool,contains\n"Café, please",query,007\n'
ROW = {"prompt": "Café, please", "tool": "query", "contains": "007"}


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "old" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


FORMS = {
    "bom.csv": PLAIN.encode("utf-8-sig"),
    "utf16.csv": PLAIN.encode("utf-16"),
    "crlf.CSV": PLAIN.replace("\n", "\r\n"),
    "cr.csv": PLAIN.replace("\n", "\r"),
    "semicolons.csv": "prompt;tool;contains\nCafé, please;query;007",
    "declared.csv": "sep=;\r\nprompt;tool;contains\r\nCafé, please;query;007",
    "tabs.tsv": " Prompt \tTOOL\tcontains\nCafé, please\tquery\t007",
    "spaced.csv": 'prompt, tool, contains\n"Café, please", query, 007',
    "title.csv": "Our cases, 2026\n\n" + PLAIN + ",,\n\n",
    "gaps.csv": ',prompt,,tool,contains,,\n,"Café, please",,query,007,,',
    "joined.csv": PLAIN + PLAIN,
    "sheet.xlsx": workbook(cases=[["Our cases"], [], [None, *ROW], [None, *ROW.values()]]),
    "one.json": ROW,
    "wrapped.json": {"task": "Suite", "suite": {"testCases": [ROW]}, "models": [{"id": "m"}]},
    "lines.jsonl": f"\n{json.dumps(ROW)}\r\n",
    "wrapped.yaml": "tests:\n- prompt: Café, please\n  tool: query\n  contains: 007",
    "merged.yml": "b: &b {tool: query}\ntests:\n- <<: *b\n  prompt: Café, please\n  contains: 007",
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_case(preview, name):
    (record,) = preview(name, FORMS[name])
    assert record["input"]["messages"] == [{"role": "user", "content": "Café, please"}]
    assert record["expected"] == {"tools_called": ["query"], "output_contains": ["007"]}
    assert "imported" not in record["metadata"]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
FAULTS = {
    "twice.csv": ("prompt,tool,Tool\na,b,c", "twice.csv:1: Tool: names columns 2 and 3"),
    "comma.csv": ("prompt,tool,rubric\na,b,c\nHi, you,b,", "comma.csv:3: has 4 cells"),
    "quote.csv": ('prompt,tool\na,b\n"open,b\nc,d', "quote.csv:3: has a cell that opens"),
    "latin.csv": (PLAIN.encode("latin-1"), "latin.csv:2: is not UTF-8"),
    "empty.csv": ("", "holds no cases"),
    "fake.xlsx": (PLAIN, "cannot be read as a spreadsheet"),
    "notes.doc": (PLAIN, "does not say its format"),
    "twice.json": ('{"prompt": "a", "prompt": "b"}', "repeats the JSON key"),
    "line.json": ({"tests": [ROW, {"prompt": "Hi"}]}, "line.json:8: expected"),
    "packed.json": (json.dumps([ROW, 3]), "packed.json, case 2: is not an object"),
    "twice.yaml": ("- prompt: a\n  prompt: b", 'twice.yaml:2: repeats the key "prompt"'),
    "colon.yaml": ("- prompt: a\n  rubric: b: c", "colon.yaml:2: is not valid YAML"),
    "bomb.yaml": (BOMB, "has aliases that grow it"),
    "cycle.yaml": ("&a [*a]", "follows no anchor"),
    "deep.yaml": ("[" * 70 + "]" * 70, "limit of 64 levels"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_file_is_explained(ws, load, name):
    content, message = FAULTS[name]
    ran = load(name, content)
    assert (ran.code, ws.evals.exists()) == (2, False)
    assert message in ran.err


def test_a_huge_file_is_refused_from_its_size(ws):
    with open("huge.csv", "wb") as file:
        file.truncate(1_000_000_001)
    assert "1 GB" in ws("import", "huge.csv").err


def test_a_long_cell(preview):
    assert (
        len(preview("a.csv", "prompt,rubric\nHi," + "x" * 200_000)[0]["expected"]["rubric"]) > 1e5
    )


def test_yaml_values_stay_text_except_in_arguments(preview):
    text = "- {prompt: no, contains: [1.10, on, 12], tool: {name: a, args: {n: 3, zip: 007}}}"
    (record,) = preview("a.yaml", text)
    assert record["expected"]["output_contains"] == ["1.10", "on", "12"]
    assert record["expected"]["tool_args"][0]["arguments"] == {"n": 3, "zip": "007"}


def test_every_visible_sheet_of_cases_is_read(ws, load):
    header = ["prompt", "contains"]
    book = workbook(
        readme=[["Fill in the other sheets"]],
        billing=[header, ["Total?", 1000], ["When?", datetime.date(2026, 6, 1)]],
        other=[header, ["Rate?", 0.1 + 0.2]],
        old=[header, ["Gone?", "yes"]],
    )
    ran = load("a.xlsx", book)
    texts = [record["expected"]["output_contains"] for record in ws.records()]
    assert texts == [["1000"], ["2026-06-01"], ["0.3"]]
    assert '"readme"' in ran.err
    assert '"old", which is hidden' in ran.err


FIGURES = "prompt,tool,expected_number,max_tokens\nOwed?,a,1250.5,1500\nPaid?,b,-4,\n"
SAME_FIGURES = {
    "total": FIGURES + "Total,,1246.5,1500\nAverage:,-,623.25,1500",
    "total in any language": FIGURES + "Yhteensä,,1246.5,1500",
    "decimal comma": FIGURES.replace(",", ";").replace("0.5", "0,5"),
    "German": FIGURES.replace(",", ";").replace("1250.5", "1.250,50 €").replace("1500", "1.500"),
    "thousands": FIGURES.replace("1250.5,1500", '"$1,250.50","1,500"'),
    "pandas": FIGURES.replace("1500", "1500.0").replace("-4,", "-4.0,NaN"),
    "n/a": FIGURES.replace("-4,", "−4,N/A"),
    "accounting": FIGURES.replace("-4,", "(4),-"),
    "full width": FIGURES.replace("a,1250.5", "ａ.,１２５０．５"),
    "pasted": "```csv\n" + FIGURES + "-,-,-,-\n```",
}


@pytest.mark.parametrize("form", SAME_FIGURES)
def test_figures_are_read_as_in_the_clean_file(preview, form):
    assert preview("a.csv", SAME_FIGURES[form]) == preview("clean.csv", FIGURES)


def test_a_row_of_totals_is_named_and_a_case_that_holds_a_sum_is_kept(load, preview):
    assert "row 4, which holds totals" in load("a.csv", FIGURES + "Total,,1246.5,").err
    assert len(preview("b.csv", "prompt,expected_number\nOne,1\nTwo,2\nThree,3")) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prompt;expected_number\nHi;1.250", "could be 1.25 or 1250"),
        ('prompt,max_seconds\nHi,"1,250"', "could be 1250 or 1.25"),
        ("prompt,max_tokens\nHi,2.000", "could be 2 or 2000"),
        ('prompt,expected_numbers\nHi,"41,42"', "one number or two"),
        ("prompt,expected_number\nHi,about 5", "must be a number"),
    ],
)
def test_a_figure_in_doubt_is_refused(load, text, message):
    assert message in load("a.csv", text).err


def test_other_cells_settle_the_decimal_mark(preview):
    first, _ = preview("a.csv", "prompt;expected_number\nHi;1.250\nHo;2,5")
    assert first["expected"] == {"output_numbers": [1250]}


def test_an_export_that_was_saved_with_decimal_commas(preview):
    text = "prompt;output_numbers;max_tokens;max_seconds;evalwiz_rest\nHi;'3.142;12.000;2,5;"
    (record,) = preview("a.csv", text)
    assert record["expected"] == {
        "output_numbers": [3.142],
        "max_tokens": 12000,
        "max_seconds": 2.5,
    }

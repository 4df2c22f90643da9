"""Choosing a reader by the file's name."""

from pathlib import Path

from evalwiz.base import jsontext
from evalwiz.base.problems import EvalwizError
from evalwiz.exchange import peers
from evalwiz.exchange.columns import Targets
from evalwiz.exchange.reading.delimited import read_delimited
from evalwiz.exchange.reading.documents import read_json, read_yaml
from evalwiz.exchange.reading.table import Table
lazy from evalwiz.exchange.reading.workbook import read_workbook

_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_TEXT_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_delimited),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), read_json),
    **dict.fromkeys((".yaml", ".yml"), read_yaml),
}


def read_table(path: Path, file: str, targets: Targets) -> Table:
    """`file` names it in messages. Raises EvalwizError if not one row can be read."""
    suffix = path.suffix.lower()
    if path.is_dir() or not path.exists():
        raise EvalwizError(f"{file} is not a file. Give the path of one that holds cases.")
    if path.stat().st_size > jsontext.MAX_FILE_BYTES:
        raise EvalwizError(f"{file} is past the limit of 1 GB for an import. Split it up.")
    if suffix in _WORKBOOKS:
        table = read_workbook(path.read_bytes(), file, targets)
    elif suffix in _TEXT_READERS:
        table = _TEXT_READERS[suffix](jsontext.decode(path.read_bytes(), file), file, targets)
    else:
        raise EvalwizError(
            f"The name {file} does not say its format. "
            "Give a file that ends in .csv, .tsv, .xlsx, .json, .jsonl or .yaml."
        )
    if table.has_cells:
        cases, table.rows = table.rows, []
        if not peers.translate(table, {}, cases):
            table.rows = cases
    table.find_columns()
    if not table.rows and not table.records:
        empty = (
            f"{file} holds no cases. It needs a header with rows below it, or a list of objects."
        )
        raise EvalwizError("Nothing was written." if table.broken else empty, table.broken)
    return table

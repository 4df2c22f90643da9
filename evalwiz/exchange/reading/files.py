"""Choosing a reader by the file's name."""

from collections.abc import Collection
from pathlib import Path

from evalwiz.base import jsontext
from evalwiz.base.problems import EvalwizError
from evalwiz.exchange.reading.delimited import read_delimited
from evalwiz.exchange.reading.documents import read_json, read_yaml
from evalwiz.exchange.reading.table import Table
from evalwiz.store.project import short_path

_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_TEXT_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_delimited),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), read_json),
    **dict.fromkeys((".yaml", ".yml"), read_yaml),
}


def read_table(path: Path, mapped: Collection[str] = ()) -> Table:
    """The file's rows. `mapped` holds the keys of the column names that the person gave.

    Raises EvalwizError if the file as a whole cannot be read, or no row of it can.
    """
    file, suffix = short_path(path), path.suffix.lower()
    if path.stat().st_size > jsontext.MAX_FILE_BYTES:
        raise EvalwizError(f"{file} is past the limit of 1 GB for an import. Split it up.")
    if suffix in _WORKBOOKS:
        from evalwiz.exchange.reading.workbook import read_workbook

        table = read_workbook(path.read_bytes(), file, mapped)
    elif suffix in _TEXT_READERS:
        table = _TEXT_READERS[suffix](jsontext.decode(path.read_bytes(), file), file, mapped)
    else:
        raise EvalwizError(
            f"The name {file} does not say its format. "
            "Give a file that ends in .csv, .tsv, .xlsx, .json, .jsonl or .yaml."
        )
    if not table.rows and not table.records:
        empty = (
            f"{file} holds no cases. It needs a header with rows below it, or a list of objects."
        )
        raise EvalwizError("Nothing was written." if table.broken else empty, table.broken)
    return table

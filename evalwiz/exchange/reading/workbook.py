"""Spreadsheets: every visible sheet that holds cases."""

import io
import warnings
import zipfile
from datetime import date, time
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)
lazy import openpyxl  # type: ignore[import-untyped]

from evalwiz.base.problems import EvalwizError
from evalwiz.base.text import quoted
from evalwiz.exchange.columns import Targets
from evalwiz.exchange.reading import grid
from evalwiz.exchange.reading.shown import Unshown, shown
from evalwiz.exchange.reading.table import Table


def read_workbook(data: bytes, file: str, targets: Targets) -> Table:
    table = Table(file, targets, has_cells=True)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        loaded = (book.get_sheet_by_name(sheet.name, load_merged_cells=True) for sheet in about)
        sheets = {sheet.name: _cells(sheet, data) for sheet in loaded}
    except (CalamineError, OSError, KeyError, ValueError, TypeError) as error:
        raise EvalwizError(
            f"{file} cannot be read as a spreadsheet ({error}). Save it again as .xlsx or CSV."
        ) from None

    hidden = {sheet.name for sheet in about if sheet.visible != SheetVisibleEnum.Visible}
    visible = [name for name, cells in sheets.items() if cells and name not in hidden]
    chosen = [name for name in visible if _has_header(sheets[name], targets)]
    chosen = chosen or sorted(visible, key=lambda name: len(sheets[name]))[-1:]
    for name, cells in sheets.items():
        if name in chosen:
            grid.add_rows(table, cells, f"{file}[{name}]" if len(sheets) > 1 else file)
        elif cells:
            why = "is hidden" if name in hidden else "has no header of cases"
            table.warn_unread(f"the sheet {quoted([name])}, which {why}")
    return table


def _has_header(cells: grid.Grid, targets: Targets) -> bool:
    return any(grid.known_names(row, targets) >= 2 for row in cells[: grid.HEADER_WITHIN])


def _cells(sheet: CalamineSheet, data: bytes) -> list[list[str]]:
    """Each cell as text. One that is merged down several rows counts in each."""
    values: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    is_text = all(isinstance(cell, str) for row in values for cell in row)
    forms = {} if is_text else _number_formats(data, sheet.name)
    rows = []
    for number, cells in enumerate(values, 1):
        rows.append([_text(cell, forms.get((number, left))) for left, cell in enumerate(cells, 1)])
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _number_formats(data: bytes, sheet: str) -> dict[tuple[int, int], str]:
    """By row and column, from 1. Calamine gives none, and those of an .xls file stay unknown."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return {}
    with warnings.catch_warnings(action="ignore"):  # Of parts that it would not save again.
        cells = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[sheet]
        cells.reset_dimensions()
        filled = (cell for row in cells.iter_rows() for cell in row if cell.value is not None)
        return {(c.row, c.column): c.number_format for c in filled if c.data_type != "s"}


def _text(cell: Any, form: str | None) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        return shown(cell, form) or Unshown(f"{cell:.15g}")
    if isinstance(cell, date):
        return shown(cell, form) or Unshown(cell.isoformat())
    return Unshown(cell.isoformat() if isinstance(cell, time) else cell)

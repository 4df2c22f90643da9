"""Keeping a spreadsheet from running a cell as a formula, or turning `007` into 7."""

import re

_ALIVE = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r]|[0-9][0-9.,:/-]*\Z)")


def guard(cell: str) -> str:
    return f"'{cell}" if _ALIVE.match(cell) else cell


def unguard(cell: str) -> str:
    """The inverse of `guard`. Any other apostrophe is the text's own."""
    return cell[1:] if cell.startswith("'") and _ALIVE.match(cell) else cell

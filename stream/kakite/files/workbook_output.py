"""Rows as an Excel workbook. No cell is a formula, and each reads back as it was given."""

import re
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from datetime import datetime
from typing import Any, BinaryIO

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from kakite.errors import KakiteError
from kakite.files.spreadsheet import LONGEST_CELL, MOST_ROWS, guarded

_WIDTH = 20  # characters, which a time needs
_NUMBER = re.compile(r"0|-?[1-9][0-9]*(?:\.[0-9]+)?|-?0\.[0-9]+")
_TIME = re.compile(r"(?:19[1-9]|2[0-9]{2})[0-9]-[0-9-]{5}(?: (?!00:00:00)[0-9:]{8})?")
# What XML cannot hold or would change, and what would pass for the escape of it.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_workbook(
    out: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[object]], count: int
) -> None:
    """There are `count` rows."""
    if count > MOST_ROWS:
        raise KakiteError(f"a workbook holds at most {MOST_ROWS:,} rows; write CSV or JSON")
    book = Workbook(write_only=True)
    sheet: Any = book.create_sheet("kakite")
    sheet.freeze_panes = "A2"
    sheet.sheet_format.defaultColWidth = _WIDTH
    # Unless the sheet states its size, readers go through it twice.
    sheet.calculate_dimension = lambda: f"A1:{get_column_letter(len(header) or 1)}{count + 1}"
    with closing(sheet):
        sheet.append([_text(sheet, name) for name in header])
        for row in rows:
            sheet.append([_value(sheet, cell) if isinstance(cell, str) else cell for cell in row])
    book.save(out)


def _value(sheet: Any, text: str) -> object:
    """A number or a time, if Excel would keep it exactly so."""
    if not text:
        return None
    if _NUMBER.fullmatch(text) and f"{float(text):.15g}" == text == guarded(text):
        return float(text)
    if _TIME.fullmatch(text):
        with suppress(ValueError):
            time = datetime.fromisoformat(text)
            return time if " " in text else time.date()
    return _text(sheet, text)


def _text(sheet: Any, text: str) -> object:
    at_risk = guarded(text) != text
    if text.startswith("'"):  # reading takes one off, as it does for CSV
        text = guarded(text)
    text = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(text.encode("utf-16-le")) > 2 * LONGEST_CELL:  # openpyxl would cut it short
        raise KakiteError(
            f"a workbook's cell holds at most {LONGEST_CELL:,} characters; write CSV or JSON"
        )
    if not (at_risk or text.startswith("#")):  # openpyxl takes #N/A for an error
        return text
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    cell.quotePrefix = True  # so that it stays text even when it is edited
    return cell

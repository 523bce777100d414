"""Keeping a spreadsheet from acting on the text in a CSV cell: an apostrophe goes in front.

A text that starts with apostrophes of its own gets one more, so the guard can be taken off again.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable

# Excel's own limits.
MAX_COLUMNS = 16_384
MOST_ROWS = 2**20 - 1  # below the header
LONGEST_CELL = 32_767

_FORMULA = r"(?!-[0-9]+(?:\.[0-9]+)?\Z)\s*[-=+@－＝＋＠]"
# Excel drops leading zeros, rounds long numbers, and reads 1-2 as a date and 1E2 as 100.
_ALTERED = r"(?:0\d+|-?\d{12,}(?:\.\d+)?|\d+[-/eE]\d+)\Z"
_RUNS = re.compile(f"'*{_FORMULA}")
_RUNS_OR_CHANGES = re.compile(f"'*(?:{_FORMULA}|{_ALTERED})")


def inert(text: str) -> str:
    """Never a formula.

    >>> [inert(text) for text in ("=1+1", "-5", "007")]
    ["'=1+1", '-5', '007']
    """
    return f"'{text}" if _RUNS.match(text) else text


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """A report in which no cell is a formula."""
    return csv_lines((header, *rows), inert)


def csv_lines(rows: Iterable[Iterable[object]], guard: Callable[[str], str]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return out.getvalue()


def guarded(text: str) -> str:
    """Never a formula, nor an id or a code that Excel would change on saving."""
    return f"'{text}" if _RUNS_OR_CHANGES.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RUNS_OR_CHANGES.match(cell) else cell

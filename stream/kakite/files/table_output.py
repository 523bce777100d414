"""Enriched records as a flat table that Excel opens: CSV or a workbook.

The last record may bring a new field, so rows wait in a temporary file until the header is known.
"""

import codecs
import json
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import BinaryIO

import orjson

from kakite.errors import KakiteError
from kakite.files.spreadsheet import LONGEST_CELL, MAX_COLUMNS, MOST_ROWS, csv_lines, guarded
from kakite.records import flat
from kakite.records.codecs.json_bytes import BEFORE_VALUE, members
from kakite.records.estimates import Schema
from kakite.records.names import fold
from kakite.records.record import KEY

log = logging.getLogger(__name__)

# A deeper object stays JSON in its cell, where a dotted path still finds its fields.
_DEPTH = 4
_ANNOTATION = b'"%b":{"schema_version":' % KEY.encode()


class TableOutput:
    """What Excel cannot hold is refused at once for a `workbook`, and is a warning for CSV."""

    def __init__(self, schema: Schema, spool: BinaryIO, workbook: bool = False) -> None:
        self._estimates = flat.columns(schema)
        self._spool, self._workbook = spool, workbook
        self._header: list[str] = []
        self._places: defaultdict[str, list[int]] = defaultdict(list)  # by folded name
        self._last: tuple[list[str], list[int]] = [], []
        self._count = self._long_cells = 0

    def add(self, lines: bytes) -> None:
        """JSON Lines, as the pipeline writes them."""
        rows, notes = [], []
        for line in lines.splitlines():
            start = line.rindex(_ANNOTATION)
            rows.append(self._cells(line[:start] + b"}"))
            notes.append(orjson.loads(b"{" + line[start:])[KEY])
        estimates = [flat.values_of(notes, column) for column in self._estimates]
        self._spool.write(orjson.dumps([rows, estimates], option=orjson.OPT_APPEND_NEWLINE))
        self._count += len(rows)
        if self._workbook and (excess := next(self._excesses(), None)):
            raise KakiteError(f"{excess}; write CSV or JSON Lines instead of a workbook")

    def write(self, out: BinaryIO) -> None:
        header = [*self._header, *(each.name for each in self._estimates)]
        if self._workbook:
            from kakite.files.workbook_output import write_workbook  # openpyxl is slow to import

            write_workbook(out, header, chain.from_iterable(self._batches()), self._count)
            return
        out.write(codecs.BOM_UTF8)  # Excel reads a file as UTF-8 only after this
        out.write(csv_lines([header], guarded).encode())
        for rows in self._batches():
            out.write(csv_lines(rows, guarded).encode())
        out.flush()
        for excess in self._excesses():
            log.warning(f"the CSV is whole, but {excess}")

    def _cells(self, body: bytes) -> list[str]:
        fields = list(_fields(body))
        places = self._places_of([name for name, _ in fields])
        cells = [""] * len(self._header)
        for at, (_, cell) in zip(places, fields, strict=True):
            if at >= 0:
                cells[at] = cell
                self._long_cells += len(cell) > LONGEST_CELL
        return cells

    def _batches(self) -> Iterator[list[Sequence[object]]]:
        self._spool.seek(0)
        for rows, columns in map(orjson.loads, self._spool):
            yield [
                [*cells, *[""] * (len(self._header) - len(cells)), *estimates]
                for cells, estimates in zip(rows, zip(*columns, strict=True), strict=True)
            ]

    def _excesses(self) -> Iterator[str]:
        if self._count > MOST_ROWS:
            yield f"Excel opens only the first {MOST_ROWS:,} records"
        if self._long_cells:
            yield f"{self._long_cells:,} cells are over Excel's {LONGEST_CELL:,} characters"

    def _places_of(self, names: list[str]) -> list[int]:
        """Each field's column, or -1 for an earlier estimate, which the new one replaces.

        Spellings of one name share a column, unless a record has both.
        """
        if names != self._last[0]:
            earlier = {column.name for column in (*self._estimates, *flat.columns_among(names))}
            own, taken = set(names), set[int]()
            self._last = names, [-1 if x in earlier else self._place(x, own, taken) for x in names]
        return self._last[1]

    def _place(self, name: str, own: set[str], taken: set[int]) -> int:
        alike = self._places[fold(name[:1000])]
        free = [at for at in alike if at not in taken]
        places = [at for at in free if self._header[at] == name]
        if not (places := places or [at for at in free if self._header[at] not in own]):
            if len(self._header) + len(self._estimates) >= MAX_COLUMNS:
                raise KakiteError(
                    f"the records have more fields than the limit of {MAX_COLUMNS:,} columns; "
                    "choose some with --keep-field, or write JSON Lines"
                )
            alike.append(len(self._header))
            self._header.append(name)
            places = alike[-1:]
        taken.add(places[0])
        return places[0]


def _fields(body: bytes, prefix: str = "", depth: int = _DEPTH) -> Iterator[tuple[str, str]]:
    """The dotted path and the cell of each field. Parsing it whole would round long numbers."""
    for key, _, after in members(body):
        value = after.lstrip(BEFORE_VALUE).rstrip()
        if value.startswith(b"{") and b'"' in value and depth > 1:
            yield from _fields(value, f"{prefix}{key}.", depth - 1)
        else:
            yield prefix + key, _cell(value)


def _cell(value: bytes) -> str:
    """A value is spelled as `shares` spells it in the name of a segment."""
    if value.startswith(b'"'):
        return str(orjson.loads(value))
    if value.startswith((b"[", b"{")):
        with suppress(RecursionError, ValueError):
            return json.dumps(json.loads(value), ensure_ascii=False, sort_keys=True)
    elif b"." in value and b"e" not in value.lower():
        value = value.rstrip(b"0").rstrip(b".")
    return "" if value == b"null" else value.decode()

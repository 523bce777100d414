"""Rows of cells as records, under the names in their header."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, takewhile, zip_longest

from kakite.errors import KakiteError
from kakite.files import surveys
from kakite.files.header import SEPARATED, HeaderSearch, Rows, Wanted, distinct
from kakite.files.spreadsheet import unguarded
from kakite.records import flat
from kakite.records.fields import matcher
from kakite.records.record import KEY, Record, Rejected

log = logging.getLogger(__name__)

_ROWS_COMPARED = 20


@dataclass(frozen=True)
class Table:
    """Records spell a name as it was asked for. A `live` table is never read far ahead."""

    name: str
    wanted: Wanted
    header_rows: int | None = None
    delimiter: str | None = None
    live: bool = False

    def records(self, rows: Rows) -> Iterator[tuple[int, Record | Rejected]]:
        """Each record, with the line that it starts on."""
        search = HeaderSearch(self.name, self.wanted, self.delimiter)
        header: list[str] = []
        subheaders: list[list[str]] = []
        if self.header_rows != 0:
            header, rows = search.find(rows)
            subheaders, rows = self._take_subheaders(header, rows)
        elif missing := search.lacking([]):
            raise KakiteError(
                f"{self.name}: no column is named {', '.join(missing)}; "
                "with --header-rows 0 they are column_1, column_2 and so on"
            )
        written = list(map(_as_written, header))
        estimates = flat.columns_among(written)
        keys = self._keys(written if estimates else header)
        if len(header) == 1 and not self.wanted.paths and search.split_otherwise(header):
            log.warning(f"the table has one column, {SEPARATED}", extra={"stream": self.name})
        if self.header_rows is None and not estimates:
            rows = self._watch_for_subheader(rows)
        for line, cells in rows:
            if isinstance(cells, Rejected):
                yield line, cells
            elif cells != header and cells not in subheaders:  # as when files were joined
                record = self._record(keys, cells)
                if estimates and isinstance(record, dict):
                    record = _as_enriched(record, estimates)
                yield line, record

    def _take_subheaders(self, header: list[str], rows: Rows) -> tuple[list[list[str]], Rows]:
        """The header's other rows, and the rows below them."""
        ahead = 1 if self.live and not surveys.may_be_qualtrics(header) else 2
        read = list(islice(rows, self.header_rows - 1 if self.header_rows else ahead))
        sound = takewhile(lambda row: isinstance(row[1], list), read)
        below = [cells for _, cells in sound if isinstance(cells, list)]
        count = len(below) if self.header_rows else surveys.count_subheaders(header, below)
        return below[:count], chain(read[count:], rows)

    def _watch_for_subheader(self, rows: Rows) -> Rows:
        first = []
        for row in islice(rows, _ROWS_COMPARED):
            first.append(row)
            yield row
        if surveys.starts_with_subheader([cells for _, cells in first if isinstance(cells, list)]):
            log.warning(
                f"row {first[0][0]} is read as a record, but has none of the numbers that the next "
                "rows have; if it is part of the header, add --header-rows 2",
                extra={"stream": self.name},
            )
        yield from rows

    def _keys(self, header: list[str]) -> list[str | None]:
        """The key of each column. One that has no name, or repeats a name, is told by its place."""
        names = [name.strip() for name in header]
        keys = distinct(names)
        for path in self.wanted.paths:
            found = [name for name, rest in matcher(path).matches(names) if not rest]
            if len(found) > 1:
                raise KakiteError(
                    f"{self.name}: {len(found)} columns are named {path}; rename all but one"
                )
            if found and found[0] not in self.wanted.paths:
                keys[names.index(found[0])] = path
        return [
            key or (f"column_{at}" if f"column_{at}" in self.wanted.paths else None)
            for at, key in enumerate(keys, 1)
        ]

    def _record(self, keys: list[str | None], cells: list[str]) -> Record | Rejected:
        if not keys:
            return {f"column_{at}": cell for at, cell in enumerate(cells, 1)}
        if self.delimiter:
            if any(map(str.strip, cells[len(keys) :])):
                return Rejected(
                    "bad_row",
                    f"the row has {len(cells)} cells and the header {len(keys)}; "
                    f"a cell that holds {self.delimiter!r} needs quotes",
                )
            cells = cells[: len(keys)]
        return {
            key or f"column_{at}": cell
            for at, (key, cell) in enumerate(zip_longest(keys, cells, fillvalue=""), 1)
            if key or cell
        }


def _as_written(name: str) -> str:
    """A column's name as `enrich` had it. Some databases export names in capitals."""
    name = unguarded(name.strip())
    recased = not name.startswith(flat.PREFIX) and name.lower().startswith(flat.PREFIX)
    return name.lower() if recased else name


def _as_enriched(row: Record, estimates: tuple[flat.Column, ...]) -> Record:
    """A row that `enrich` wrote, as the record that it stands for."""
    row |= {name: unguarded(cell) for name, cell in row.items() if "'" in cell}
    annotation = flat.nest(row, estimates)
    for column in estimates:
        row.pop(column.name, None)
    return row | {KEY: annotation}

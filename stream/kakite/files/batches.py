"""Rows in batches, which are large for speed but never wait for a slow writer."""

from collections.abc import Callable, Iterator
from threading import Condition, Thread

from kakite.files.read import FileRow

_BATCH_ROWS = 1000
_BATCH_BYTES = 2**20
_IDLE_S = 0.1


def batches(rows: Iterator[FileRow[bytes]], live: bool) -> Iterator[list[FileRow[bytes]]]:
    return _ReadAhead(rows).batches() if live else _full_batches(rows)


def followed_batches(
    rows: Iterator[FileRow[bytes]], at_end: Callable[[], bool]
) -> Iterator[list[FileRow[bytes]]]:
    """Also an empty batch whenever no row comes, and `at_end` says that none is on its way."""
    return _ReadAhead(rows).batches(at_end)


class _Batch:
    def __init__(self) -> None:
        self.rows: list[FileRow[bytes]] = []
        self._bytes = 0

    @property
    def full(self) -> bool:
        return len(self.rows) >= _BATCH_ROWS or self._bytes >= _BATCH_BYTES

    def add(self, row: FileRow[bytes]) -> None:
        self.rows.append(row)
        self._bytes += len(row.value) if isinstance(row.value, bytes) else 0


def _full_batches(rows: Iterator[FileRow[bytes]]) -> Iterator[list[FileRow[bytes]]]:
    batch = _Batch()
    for row in rows:
        batch.add(row)
        if batch.full:
            yield batch.rows
            batch = _Batch()
    if batch.rows:
        yield batch.rows


class _ReadAhead:
    """A thread fills the next batch while the last is in use. It is taken, full or not."""

    def __init__(self, rows: Iterator[FileRow[bytes]]) -> None:
        self._changed = Condition()
        self._batch = _Batch()
        self._ended = False
        self._error: Exception | None = None
        Thread(target=self._fill, args=(rows,), daemon=True).start()

    def batches(self, at_end: Callable[[], bool] = lambda: False) -> Iterator[list[FileRow[bytes]]]:
        while (rows := self._take(at_end)) is not None:
            yield rows
        if self._error:
            raise self._error

    def _take(self, at_end: Callable[[], bool]) -> list[FileRow[bytes]] | None:
        with self._changed:
            while not self._changed.wait_for(lambda: self._batch.rows or self._ended, _IDLE_S):
                if at_end():
                    return []
            taken, self._batch = self._batch, _Batch()
            self._changed.notify()
        return taken.rows or None

    def _fill(self, rows: Iterator[FileRow[bytes]]) -> None:
        try:
            for row in rows:
                with self._changed:
                    self._batch.add(row)
                    self._changed.notify()
                    while self._batch.full:
                        self._changed.wait()
        except Exception as error:
            self._error = error
        with self._changed:
            self._ended = True
            self._changed.notify()

"""Rows in batches, which are large for speed but never wait for a slow writer."""

from collections.abc import Callable, Iterator
from queue import Queue
from threading import Thread

from kakite.files.lines import is_live
from kakite.files.read import Row

_BATCH_ROWS = 1000
_BATCH_BYTES = 2**20
# Rows that may wait in memory while a batch is enriched. Each can be as large as a record.
_WAITING_ROWS = 2000


def batches(source: str, rows: Iterator[Row[bytes]]) -> Iterator[list[Row[bytes]]]:
    if not is_live(source):
        return _cut(rows, idle=lambda: False)
    waiting: Queue[Row[bytes] | Exception | None] = Queue(_WAITING_ROWS)
    Thread(target=_fill, args=(waiting, rows), daemon=True).start()
    return _cut(_drain(waiting), idle=waiting.empty)


def _cut(rows: Iterator[Row[bytes]], idle: Callable[[], bool]) -> Iterator[list[Row[bytes]]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row.value) if isinstance(row.value, bytes) else 0
        if len(batch) == _BATCH_ROWS or size >= _BATCH_BYTES or idle():
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _fill(waiting: Queue[Row[bytes] | Exception | None], rows: Iterator[Row[bytes]]) -> None:
    try:
        for row in rows:
            waiting.put(row)
        waiting.put(None)
    except Exception as error:
        waiting.put(error)


def _drain(waiting: Queue[Row[bytes] | Exception | None]) -> Iterator[Row[bytes]]:
    while (row := waiting.get()) is not None:
        if isinstance(row, Exception):
            raise row
        yield row

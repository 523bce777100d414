"""The row that each id last added, so that an edit or a tombstone can take it back."""

import sqlite3
from collections.abc import Iterable, Sequence

from kakite.shares.rows import Batch
from kakite.shares.source import Entry


class Ledger:
    """Kept in a nameless temporary file, so memory stays bounded. Rows hold no text."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(
            """
            PRAGMA journal_mode = OFF;
            PRAGMA cache_size = -32000;
            CREATE TABLE latest (id BLOB PRIMARY KEY, key BLOB, row BLOB);
            CREATE INDEX by_key ON latest (key) WHERE key IS NOT NULL;
            """
        )

    def enter(self, entries: Sequence[Entry], batch: Batch) -> bytes:
        """Note a batch's rows, and give back those that it replaces or removes, end to end."""
        places = {id(entry): at for at, entry in enumerate(batch.entries)}
        rows, size = batch.rows.tobytes(), batch.rows.itemsize
        undone: list[tuple[bytes]] = []
        for entry in entries:
            if entry.value is None:
                undone += self._remove("key = ?1 OR id = ?1", entry.key)
            elif (at := places.get(id(entry))) is not None and (name := batch.ids[at]):
                values = name.encode(), entry.key, rows[at * size : (at + 1) * size]
                if not self._insert(values):
                    undone += self._remove("id = ?1", values[0])
                    self._insert(values)
        return b"".join(row for (row,) in undone)

    def _insert(self, values: tuple[bytes, bytes | None, bytes]) -> int:
        return self._db.execute("INSERT OR IGNORE INTO latest VALUES (?, ?, ?)", values).rowcount

    def _remove(self, condition: str, value: bytes | None) -> Iterable[tuple[bytes]]:
        return self._db.execute(f"DELETE FROM latest WHERE {condition} RETURNING row", (value,))

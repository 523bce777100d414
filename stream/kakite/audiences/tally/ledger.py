"""The rows that an edit or a tombstone may still take back."""

import sqlite3
from collections.abc import Iterable, Sequence

import numpy as np

from kakite.arrays import Floats
from kakite.audiences.read.entry import Entry
from kakite.audiences.read.rows import ParsedRows


class Ledger:
    """Kept in a nameless temporary file, so memory stays bounded. Rows hold no text.

    `by_id` says that records have ids, which are the same in every partition.
    """

    def __init__(self, by_id: bool, mean_fields: int) -> None:
        self.by_id = by_id
        self._columns = [f"value{at}" for at in range(mean_fields)]
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(
            """
            PRAGMA journal_mode = OFF;
            PRAGMA cache_size = -32000;
            CREATE TABLE latest (id BLOB, key BLOB, origin TEXT, row BLOB);
            CREATE UNIQUE INDEX by_id ON latest (id) WHERE id IS NOT NULL;
            CREATE INDEX by_key ON latest (key, origin) WHERE key IS NOT NULL;
            """
        )
        for name in self._columns:
            self._db.execute(f"ALTER TABLE latest ADD {name} REAL")
            self._db.execute(f"CREATE INDEX by_{name} ON latest ({name}) WHERE {name} IS NOT NULL")

    def enter(self, entries: Sequence[Entry], batch: ParsedRows) -> tuple[list[int], bytes]:
        """The places of the batch's rows that it notes, and the rows taken back, end to end."""
        if not (self.by_id or any(entry.removable or entry.clears for entry in entries)):
            return [], b""
        places = {id(entry): at for at, entry in enumerate(batch.entries)}
        left_out = {id(entry): name.encode() for entry, name in batch.left_out if name}
        rows, size = batch.rows.tobytes(), batch.rows.itemsize
        noted: list[int] = []
        undone: list[tuple[bytes]] = []
        for entry in entries:
            undone += self._superseded(entry)
            if id(entry) in left_out:
                undone += self._remove("id = ?", left_out[id(entry)])
            at = places.get(id(entry))
            if at is not None and (batch.ids[at] or entry.removable):
                name, numbers = batch.ids[at], batch.rows["value"][at].tolist()
                row = rows[at * size : (at + 1) * size]
                values = name and name.encode(), entry.key, entry.origin, row, *numbers
                if not self._insert(values):
                    undone += self._remove("id = ?", values[0])
                    self._insert(values)
                noted.append(at)
        return noted, b"".join(row for (row,) in undone)

    def extent(self) -> Floats:
        """(2, mean fields) The least and the greatest number in the rows that stand, or NaN."""
        query = "SELECT {0}({1}) FROM latest WHERE {1} IS NOT NULL"
        ends = [
            [self._db.execute(query.format(end, name)).fetchone()[0] for name in self._columns]
            for end in ("min", "max")
        ]
        return np.array(ends, dtype=float)

    def saved(self) -> sqlite3.Connection:
        self._db.commit()
        return self._db

    def restore(self, saved: sqlite3.Connection) -> None:
        saved.backup(self._db)

    def _superseded(self, entry: Entry) -> Iterable[tuple[bytes]]:
        if entry.clears:
            return self._remove("TRUE")
        if entry.value is None and self.by_id:
            return self._remove("key = ?1 OR id = ?1", entry.key)
        # As compaction does: within one partition, and whatever the later value holds.
        if entry.removable and (entry.compacted or entry.value is None):
            return self._remove("key = ? AND origin = ?", entry.key, entry.origin)
        return ()

    def _insert(self, values: tuple[object, ...]) -> int:
        query = f"INSERT OR IGNORE INTO latest VALUES ({','.join('?' * len(values))})"
        return self._db.execute(query, values).rowcount

    def _remove(self, condition: str, *values: object) -> Iterable[tuple[bytes]]:
        return self._db.execute(f"DELETE FROM latest WHERE {condition} RETURNING row", values)

"""Counting people: within a group, each of a writer's n records weighs 1 / n."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from itertools import repeat

import numpy as np

from kakite.arrays import Floats
from kakite.audiences.layout import StructuredArray
from kakite.audiences.read.entry import Entry
from kakite.audiences.read.rows import ParsedRows, RowReader
from kakite.audiences.settings import Every, TallySettings
from kakite.audiences.tally.tally import Tally
from kakite.writers.ids import id_of

_BATCH = 5000
# What to add to the weight of each row that stands, if its writer has others in its group.
_CORRECTIONS = """
    SELECT row, copies / total - copies FROM (
        SELECT row, SUM(sign) AS copies,
            TOTAL(SUM(sign)) OVER (PARTITION BY person, segment, day) AS total
        FROM counted GROUP BY person, segment, day, row
    ) WHERE copies AND total > 1
"""


class PeopleTally(Tally):
    """No weight is known until all is read, so rows wait in a nameless temporary file."""

    def __init__(self, settings: TallySettings, every: Every | None) -> None:
        super().__init__(settings, every)
        self.reader = _PeopleReader(settings, every)
        self._db = sqlite3.connect("")
        self._db.execute("PRAGMA journal_mode = OFF")
        self._db.execute("CREATE TABLE counted (person, segment, day, sign, row)")

    def weigh(self) -> None:
        """Call it once, after the last record. Until then, each record weighs 1."""
        with closing(self._db):
            found = self._db.execute(_CORRECTIONS)
            while batch := found.fetchmany(_BATCH):
                packed, weights = zip(*batch, strict=True)
                rows = np.frombuffer(b"".join(packed), self.reader.layout.row)
                super()._count(rows, np.array(weights))

    def _count(self, rows: StructuredArray, weight: Floats | int) -> None:
        super()._count(rows, weight)
        rows = rows[rows["person"] != 0]
        places = (rows[name].tolist() for name in ("person", "segment", "day"))
        values = zip(*places, repeat(weight), rows.view(f"V{rows.itemsize}").tolist())
        self._db.executemany("INSERT INTO counted VALUES (?, ?, ?, ?, ?)", values)


class _PeopleReader(RowReader):
    """An id that could stand for several people, such as `guest`, is as none."""

    def read(self, entries: Sequence[Entry]) -> ParsedRows:
        batch = super().read(entries)
        if len(rows := batch.rows):
            rows["person"] = [_hashed(name) if (name := id_of(x)) else 0 for x in batch.writers]
            rows["writer"][rows["person"] == 0] = -1
        return batch


def _hashed(name: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(name, digest_size=8).digest(), signed=True)

"""A value, and where it was read."""

from typing import NamedTuple

from kakite.records.record import Record, Rejected


class Entry(NamedTuple):
    origin: str  # a file or a partition
    position: int  # a line or an offset
    value: bytes | Record | Rejected | None  # None is a tombstone; a record came from memory
    stream: str  # what one tracker followed
    key: bytes | None = None
    time: int | None = None  # Unix milliseconds
    compacted: bool | None = False  # its topic; None when that is not known
    clears: bool = False  # whether it removes all rows before it, as truncating a table does

    @property
    def removable(self) -> bool:
        """Whether compaction may remove it."""
        return self.compacted is not False and self.key is not None

    @property
    def place(self) -> str:
        return f"{self.origin}:{self.position}"

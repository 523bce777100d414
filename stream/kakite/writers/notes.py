"""A note of each remembered text, packed in the order of arrival, and found by its writer."""

import struct
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from kakite.arrays import Ints, Keys

_CHUNK = 4096
"""Notes are held in chunks of so many, so that growing and shrinking copy nothing."""
_LINK = struct.Struct("<I")
_LINK_AND_WRITER = struct.Struct("<IQ")
_FEWEST_BUCKETS = 1024


class Note(NamedTuple):
    """docs/reference/formats.md describes the fields. No writer is 0."""

    writer: int
    time: int
    stored: int
    sketch: int
    review: int
    serial: int
    pace: float
    length: int
    declared: bytes
    scores: bytes


def layout(attributes: int, classes: int) -> struct.Struct:
    return struct.Struct(f"<QIIQIIeH{2 * attributes}s{2 * classes}s")


def writer_in(packed: bytes) -> int:
    """Of a note, whatever its layout."""
    return int.from_bytes(packed[:8], "little")


class Notes:
    """A log with holes, from number `first` up to `end`, under a chained hash table.

    A slot has the distance back to the last note of its bucket, or 0, and then the note.
    A hole is all zeros. Numbers begin at 1.
    """

    def __init__(self, layout: struct.Struct, first: int = 1) -> None:
        self.layout, self.first, self.end = layout, first, first
        self.writers = 0
        """How many have a note."""
        self._width = _LINK.size + layout.size
        self._chunks = defaultdict[int, bytearray](partial(bytearray, _CHUNK * self._width))
        self._latest = array("q", [0]) * _FEWEST_BUCKETS

    def packed(self) -> Iterator[bytes]:
        """Each note and each hole in turn."""
        for number in range(self.first, self.end):
            chunk, at = self._place(number)
            yield bytes(chunk[at + _LINK.size : at + self._width])

    def get(self, number: int) -> Note | None:
        if not self.first <= number < self.end:
            return None
        chunk, at = self._place(number)
        note = Note._make(self.layout.unpack_from(chunk, at + _LINK.size))
        return note if note.writer else None

    def of(self, writer: int) -> dict[int, Note]:
        """By number, the newest first."""
        found, number = {}, self._latest[writer % len(self._latest)]
        while number >= self.first:
            chunk, at = self._chunks[number // _CHUNK], number % _CHUNK * self._width
            back, owner = _LINK_AND_WRITER.unpack_from(chunk, at)
            if owner == writer:
                found[number] = Note._make(self.layout.unpack_from(chunk, at + _LINK.size))
            number -= back or number
        return found

    def add(self, writer: int, note: bytes, is_new_writer: bool) -> None:
        number, latest, width = self.end, self._latest, self._width
        bucket, at = writer % len(latest), number % _CHUNK * width
        back = number - latest[bucket] if latest[bucket] >= self.first else 0
        self._chunks[number // _CHUNK][at : at + width] = _LINK.pack(back) + note
        latest[bucket], self.end = number, number + 1
        self.writers += is_new_writer
        if number - self.first >= len(latest):
            self._link()

    def remove(self, number: int) -> bool:
        """Leave a hole, and say whether there was a note."""
        if not self.first <= number < self.end:
            return False
        chunk, at = self._place(number)
        back, writer = _LINK_AND_WRITER.unpack_from(chunk, at)
        if not writer:
            return False
        bucket, others = writer % len(self._latest), 0
        later, each = 0, self._latest[bucket]
        while each >= self.first:
            step, owner = _LINK_AND_WRITER.unpack_from(*self._place(each))
            others += owner == writer and each != number
            later = each if each > number else later
            each -= step or each
        if later:
            _LINK.pack_into(*self._place(later), back and later - number + back)
        else:
            self._latest[bucket] = back and number - back
        chunk[at : at + self._width] = bytes(self._width)
        self.writers -= not others
        return True

    def remove_first(self) -> bool:
        removed = self.remove(self.first)
        self.first += 1
        if self.first % _CHUNK == 0:
            self._chunks.pop(self.first // _CHUNK - 1, None)
        return removed

    def put(self, number: int, note: bytes | None) -> None:
        """In restoring: write a note or a hole at its number, in any order. `index` must follow."""
        chunk, at = self._place(number)
        size = self.layout.size
        chunk[at + _LINK.size : at + self._width] = (
            note if note and len(note) == size else bytes(size)
        )

    def index(self, end: int) -> None:
        """Make what was `put` ready for use."""
        self.end = end
        self._link()
        writers = np.concatenate([np.zeros(1, np.uint64), *(x for _, x, _ in self._columns())])
        writers.sort()
        self.writers = int(np.count_nonzero(writers[1:] != writers[:-1]))

    def _place(self, number: int) -> tuple[bytearray, int]:
        return self._chunks[number // _CHUNK], number % _CHUNK * self._width

    def _columns(self) -> Iterator[tuple[int, Keys, Ints]]:
        """Each chunk's first number, and views of its writers and its links."""
        for key in sorted(self._chunks):
            chunk, strides = self._chunks[key], (self._width,)
            writers = np.ndarray(_CHUNK, "<u8", chunk, _LINK.size, strides)
            yield key * _CHUNK, writers, np.ndarray(_CHUNK, "<u4", chunk, 0, strides)

    def _link(self) -> None:
        """Build the table anew, with more buckets than notes."""
        buckets = max(1 << (self.end - self.first).bit_length(), _FEWEST_BUCKETS)
        self._latest = array("q", [0]) * buckets
        latest = np.frombuffer(self._latest, np.int64)
        for start, writers, links in self._columns():
            places = np.flatnonzero(writers)
            bucket = (writers[places] % buckets).astype(np.int64)
            order = bucket.argsort(kind="stable")
            bucket, numbers = bucket[order], places[order] + start
            follows = np.diff(bucket, prepend=-1) == 0
            before = np.where(follows, np.roll(numbers, 1), latest[bucket])
            links[numbers - start] = np.where(before > 0, numbers - before, 0)
            np.maximum.at(latest, bucket, numbers)

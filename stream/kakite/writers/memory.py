"""One partition's memory of its writers. docs/reference/writers.md gives the rules."""

import hashlib
import struct
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from kakite.model.model import Model
from kakite.writers.notes import Note, Notes, layout
from kakite.writers.recalled import Recalled
from kakite.writers.remarks import UNDATED, Remarks
from kakite.writers.sketch import ALIKE, agreement

DAY_S = 86_400
CAPACITY = 2_000_000
"""The most texts that a partition remembers."""
DEPTH = 16
"""The most of one writer."""
CROWD = 200
"""An id with more texts in the span of the memory is shared, or a machine's."""
BLOCK = 1000
"""The times of so many records in a row tell where the stream has got to."""
GRACE_S = 6 * 3600
"""The clock waits this much longer than record time, so that a lag changes no result."""

_NEVER = 2**32
_SERIALS = 2**32 - 1
_DIGEST = struct.Struct("<QQI")


def life_s(days: float) -> int:
    """For how long after it was made a note is kept, whatever the records' times say."""
    return round(days * DAY_S + min(days * DAY_S, GRACE_S))


class Hasher:
    """BLAKE2b of an id under a secret: its hash, and masks for the rest of its notes."""

    def __init__(self, key: bytes) -> None:
        key = hashlib.blake2b(key).digest()
        self._keyed = hashlib.blake2b(key=key, digest_size=_DIGEST.size)
        self.check = hashlib.blake2b(key=key, digest_size=4, person=b"check").digest()
        """Tells one key from another."""

    def __call__(self, writer: bytes) -> tuple[int, int, int]:
        state = self._keyed.copy()
        state.update(writer)
        hashed, sketch_mask, review_mask = _DIGEST.unpack(state.digest())
        return hashed or 1, sketch_mask, review_mask


@dataclass
class StreamTime:
    """The time of the last dated record, and the span of the block that is being filled."""

    latest: int = 0
    filled: int = 0
    low: int = _NEVER
    high: int = 0


class Memory:
    """What `observe` gives depends on the records before, and not on their batching or the key.

    `changes`, unless it is None, collects each note that is made or removed, by its number.
    """

    def __init__(
        self, model: Model, days: float, key: bytes = b"", clock: Callable[[], float] = time.time
    ) -> None:
        self.model, self.hasher = model, Hasher(key)
        self.notes = Notes(layout(len(model.attributes), model.columns[-1].stop))
        self.time = StreamTime()
        self.changes: dict[int, bytes | None] | None = None
        self._span, self._life, self._clock = round(days * DAY_S), life_s(days), clock
        self._labels = struct.Struct(f"<{len(model.attributes)}h")
        self._no_labels = self._labels.pack(*[-1] * len(model.attributes))

    def observe(self, remarks: Remarks, learn: bool = True) -> Recalled:
        """Give what was known of each record's writer before it, and then take the record in."""
        self.expire()
        notes, now, span = self.notes, int(self._clock()), self._span
        recalled = Recalled.nothing(len(remarks.writer), self.model)
        hasher, pack, no_labels = self.hasher, notes.layout.pack, self._no_labels
        serials = [0] * len(remarks.writer)
        places: list[int] = []
        earlier: list[Note] = []
        rows = zip(
            *(remarks.writer, remarks.time, remarks.review, remarks.sketch.tolist()),
            *(remarks.revised.tolist(), remarks.length.tolist()),
            *(_rows(remarks.declared.astype("<i2")), _rows(remarks.scores)),
            strict=True,
        )
        for row, (name, at, review, sketch, revised, length, declared, scores) in enumerate(rows):
            if not name:
                continue
            writer, sketch_mask, review_mask = hasher(name)
            at = self.time.latest if at == UNDATED else at
            sketch, review = sketch ^ sketch_mask, review and review ^ review_mask
            serial, pace, old = notes.end % _SERIALS + 1, 1.0, None
            own = notes.of(writer)
            if live := own and {key: x for key, x in own.items() if abs(at - x.time) <= span}:
                if length:
                    versions = _versions_of_text(live, review, sketch, revised)
                else:
                    versions = self._versions_of_blank(live, review, declared)
                newest, old = next(iter(live.values())), versions[0] if versions else None
                # About how many texts the id has had within the span: more than may be kept.
                pace = newest.pace * (1 - abs(at - newest.time) / (span or 1)) + (not versions)
                serial, pace = newest.serial, min(pace, 2 * CROWD)
                if pace <= CROWD and self._recall_labels(recalled, row, at, live.values()):
                    for key, note in live.items():
                        if note.length and key not in versions:
                            earlier.append(note)
                            places.append(row)
            serials[row] = serial
            if not learn:
                continue
            # A version that lacks a label would make that be forgotten before its time.
            if self._declares_all(declared, own[old]) if old else length or declared != no_labels:
                new = pack(writer, at, now, sketch, review, serial, pace, length, declared, scores)
                self._add(writer, new, not own)
                if old or len(own) >= DEPTH:
                    self._remove(old or self._least_needed(declared, own))
            self._pass(at)
        recalled.serial[:] = serials
        recalled.add_texts(self.model, places, earlier)
        return recalled

    def forget(self, writer: int) -> int:
        """Remove the notes of a hashed writer, and count them."""
        numbers = list(self.notes.of(writer))
        for number in numbers:
            self._remove(number)
        return len(numbers)

    def expire(self) -> None:
        """By the clock. This is no part of `changes`: whatever stores them has a clock too."""
        notes, oldest = self.notes, self._clock() - self._life
        while notes.first < notes.end:
            if (note := notes.get(notes.first)) and note.stored >= oldest:
                break
            notes.remove_first()

    def _versions_of_blank(self, live: dict[int, Note], review: int, declared: bytes) -> list[int]:
        """As `_versions_of_text`, for a record whose text says nothing."""
        blank = (key for key, x in live.items() if not x.length)
        return _same_review(live, review) + [
            key for key in blank if self._declares_all(declared, live[key])
        ]

    def _recall_labels(self, recalled: Recalled, row: int, at: int, live: Iterable[Note]) -> bool:
        """False if they cannot be one person's. Ages may differ by a class, for a birthday."""
        if not (labelled := [x for x in live if x.declared != self._no_labels]):
            return True
        labelled.sort(key=lambda note: note.time, reverse=True)
        declared, latest = (self._labels.unpack(x.declared) for x in labelled), {}
        for column, labels in enumerate(zip(*declared, strict=True)):
            if given := [label for label in labels if label >= 0]:
                if max(given) - min(given) > bool(self.model.attributes[column].decades):
                    return False
                latest[column] = given[0], at - labelled[labels.index(given[0])].time
        for column, (label, seconds) in latest.items():
            recalled.history.declared[row, column] = label
            recalled.history.days[row, column] = max(seconds, 0) / DAY_S
        return True

    def _least_needed(self, declared: bytes, own: dict[int, Note]) -> int:
        """The oldest note that is not the last to declare an attribute."""
        spare, later = [], self._attributes_in(declared)
        for number, note in own.items():
            its = self._attributes_in(note.declared)
            spare += [number] * (its <= later)
            later |= its
        return min(spare or own)

    def _declares_all(self, declared: bytes, old: Note) -> bool:
        return self._attributes_in(declared) >= self._attributes_in(old.declared)

    def _attributes_in(self, declared: bytes) -> set[int]:
        return {at for at, label in enumerate(self._labels.unpack(declared)) if label >= 0}

    def _add(self, writer: int, note: bytes, is_new_writer: bool) -> None:
        notes = self.notes
        if self.changes is not None:
            self.changes[notes.end] = note
        notes.add(writer, note, is_new_writer)
        if notes.end - notes.first > CAPACITY:
            self._remove(notes.first)
            notes.remove_first()

    def _remove(self, number: int) -> None:
        if self.notes.remove(number) and self.changes is not None:
            self.changes[number] = None

    def _pass(self, at: int) -> None:
        """Follow the stream's time. A stray time can only delay what the other records expire."""
        time = self.time
        time.latest, time.filled = at, time.filled + 1
        if at < time.low:
            time.low = at
        if at > time.high:
            time.high = at
        if time.filled == BLOCK:
            self._expire_outside(time.low - self._span, time.high + self._span)
            self.time = StreamTime(latest=at)

    def _expire_outside(self, earliest: int, latest: int) -> None:
        """Faster than notes can come, and never so many that one transaction cannot hold them."""
        notes, removed = self.notes, 0
        while notes.first < notes.end and removed < 2 * BLOCK:
            if note := notes.get(notes.first):
                if earliest <= note.time <= latest:
                    break
                self._remove(notes.first)
                removed += 1
            notes.remove_first()


def _versions_of_text(live: dict[int, Note], review: int, sketch: int, revised: bool) -> list[int]:
    """The numbers of the notes that a record is a version of, the surest first."""
    agree = {key: agreement(sketch, x.sketch) for key, x in live.items() if x.length}
    if not (review or revised) and max(agree.values(), default=0) < ALIKE:
        return []
    nearest = sorted(agree, key=agree.__getitem__, reverse=True)
    alike = [key for key in nearest if agree[key] >= ALIKE]
    return _same_review(live, review) + alike or (nearest[:1] if not review else [])


def _same_review(live: dict[int, Note], review: int) -> list[int]:
    return [key for key, note in live.items() if review and note.review == review]


def _rows(array: np.ndarray) -> list[bytes]:
    """The bytes of each row of a matrix."""
    rows: list[bytes] = (
        np.ascontiguousarray(array).view(f"V{array.shape[1] * array.itemsize}").ravel().tolist()
    )
    return rows

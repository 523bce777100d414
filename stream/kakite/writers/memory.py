"""One partition's memory of its writers. docs/reference/writers.md gives the rules."""

import hashlib
import struct
import time
from collections.abc import Callable
from dataclasses import dataclass

from kakite.model.model import Model
from kakite.writers.notes import Note, Notes, layout
from kakite.writers.recalled import Recalled
from kakite.writers.remarks import UNDATED, Remark, Remarks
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
        now = int(self._clock())
        recalled = Recalled.nothing(len(remarks.writer), self.model)
        earlier: list[tuple[int, Note]] = []
        for row, remark in enumerate(remarks.each()):
            if not remark.writer:
                continue
            new = self._note(remark, now)
            own = self.notes.of(new.writer)
            versions: list[int] = []
            if own and (live := self._within_span(own, new.time)):
                versions = self._versions(new, remark.revised, live)
                new = self._following(new, live[max(live)], is_version=bool(versions))
                if new.pace <= CROWD and self._recall_labels(recalled, row, new.time, live):
                    earlier += [(row, x) for key, x in live.items() if key not in versions]
            recalled.serial[row] = new.serial
            if learn:
                self._take_in(new, own, versions)
                self._pass(new.time)
        recalled.add_texts(self.model, earlier)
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

    def _note(self, remark: Remark, now: int) -> Note:
        """As it stands if its writer is a stranger."""
        name, at, review, _, sketch, length, declared, scores = remark
        writer, sketch_mask, review_mask = self.hasher(name)
        at = self.time.latest if at == UNDATED else at
        sketch, review = sketch ^ sketch_mask, review ^ review_mask if review else 0
        serial = self.notes.end % _SERIALS + 1
        return Note(writer, at, now, sketch, review, serial, 1.0, length, declared, scores)

    def _within_span(self, own: dict[int, Note], at: int) -> dict[int, Note]:
        return {key: note for key, note in own.items() if abs(at - note.time) <= self._span}

    def _following(self, new: Note, newest: Note, is_version: bool) -> Note:
        """`pace` is about how many texts the id has had within the span: more than may be kept."""
        pace = newest.pace * (1 - abs(new.time - newest.time) / max(self._span, 1))
        pace += 0 if is_version else 1
        return new._replace(serial=newest.serial, pace=min(pace, 2 * CROWD))

    def _versions(self, new: Note, revised: bool, live: dict[int, Note]) -> list[int]:
        """The numbers of the notes that a record is a version of, the surest first."""
        same_review = [key for key, x in live.items() if new.review and x.review == new.review]
        if not new.length:
            blanks = [key for key, x in live.items() if not x.length]
            return same_review + [key for key in blanks if self._declares_all(new, live[key])]
        agree = {key: agreement(new.sketch, x.sketch) for key, x in live.items() if x.length}
        nearest = sorted(agree, key=agree.__getitem__, reverse=True)
        found = same_review + [key for key in nearest if agree[key] >= ALIKE]
        return nearest[:1] if revised and not new.review and not found else found

    def _take_in(self, new: Note, own: dict[int, Note], versions: list[int]) -> None:
        if versions:
            # A version that lacks a label would make that be forgotten before its time.
            if self._declares_all(new, own[versions[0]]):
                self._add(new, is_new_writer=False)
                self._remove(versions[0])
        elif new.length or new.declared != self._no_labels:
            self._add(new, is_new_writer=not own)
            if len(own) >= DEPTH:
                self._remove(self._least_needed(new, own))

    def _recall_labels(self, recalled: Recalled, row: int, at: int, live: dict[int, Note]) -> bool:
        """False if they cannot be one person's. Ages may differ by a class, for a birthday."""
        if not (labelled := [x for x in live.values() if x.declared != self._no_labels]):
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

    def _least_needed(self, new: Note, own: dict[int, Note]) -> int:
        """The oldest note that is not the last to declare an attribute."""
        spare, later = [], self._declared_in(new)
        for number, note in own.items():
            its = self._declared_in(note)
            if its <= later:
                spare.append(number)
            later |= its
        return min(spare or own)

    def _declares_all(self, new: Note, old: Note) -> bool:
        return self._declared_in(new) >= self._declared_in(old)

    def _declared_in(self, note: Note) -> set[int]:
        """The places of the attributes."""
        return {at for at, label in enumerate(self._labels.unpack(note.declared)) if label >= 0}

    def _add(self, note: Note, is_new_writer: bool) -> None:
        notes, packed = self.notes, self.notes.layout.pack(*note)
        if self.changes is not None:
            self.changes[notes.end] = packed
        notes.add(note.writer, packed, is_new_writer)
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

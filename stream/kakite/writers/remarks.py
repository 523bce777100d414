"""Records as the memory takes them in. All of this depends on each record alone."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np

from kakite.arrays import Floats, Ints, Keys, Mask
from kakite.model.model import Model, Scores
from kakite.records.fields import is_blank, lookup
from kakite.records.times import Moment, TimeReader
from kakite.records.unread import Unread
from kakite.writers.ids import id_at
from kakite.writers.settings import MemorySettings
from kakite.writers.sketch import sketch

UNDATED = -1
_LATEST = 2**32 - 1
_LONGEST = 2**16 - 1
_LARGEST_SCORE = float(np.finfo(np.float16).max)


@dataclass(frozen=True)
class Bylines:
    """Row by row: who wrote a record, when, and which review it is."""

    writer: list[bytes]
    """Empty for nobody."""
    time: list[int]
    """In Unix seconds, or UNDATED."""
    review: list[int]
    """A hash of its id, or 0."""
    unread: Counter[tuple[str, Unread]]
    """The times that could not be read, or not surely, by field and cause."""

    @classmethod
    def read(
        cls,
        records: Sequence[Mapping[str, Any]],
        settings: MemorySettings,
        timestamps: Sequence[int] | None,
    ) -> Self:
        writers = [id_at(record, settings.writer_field or "") for record in records]
        unread = Counter[tuple[str, Unread]]()
        if settings.time_field:
            times, unread = _read_times(records, settings.time_field, TimeReader.of(settings))
        elif timestamps:
            times = [min(each // 1000, _LATEST) if each > 0 else UNDATED for each in timestamps]
        else:
            times = [UNDATED] * len(records)
        if path := settings.id_field:
            reviews = [zlib.crc32(id_at(record, path)) for record in records]
        else:
            reviews = [0] * len(records)
        return cls(writers, times, reviews, unread)


class Remark(NamedTuple):
    """A row of `Remarks`, with its labels and scores packed as a note holds them."""

    writer: bytes
    time: int
    review: int
    revised: bool
    sketch: int
    length: int
    declared: bytes
    scores: bytes


@dataclass(frozen=True)
class Remarks:
    """Shapes: n records; k classes. The first three are those of `Bylines`."""

    writer: list[bytes]
    time: list[int]
    review: list[int]
    revised: Mask
    """(n,) Whether its source says that it is an edit."""
    sketch: Keys
    length: Ints
    """(n,) Of its text, or 0 if that has no known term."""
    declared: Ints
    """(n, attributes)"""
    scores: Floats
    """(n, k) Before calibration, so that they outlast a change of it."""

    @classmethod
    def of(
        cls,
        model: Model,
        bylines: Bylines,
        normalised: Sequence[str],
        scores: Scores,
        declared: Ints,
        revised: Sequence[int] = (),
    ) -> Self:
        """`scores` are those of the `normalised` texts. `revised` are places among them."""
        is_revised = np.zeros(len(declared), bool)
        is_revised[list(revised)] = True
        linear = (scores.features @ model.weights).clip(-_LARGEST_SCORE, _LARGEST_SCORE)
        return cls(
            bylines.writer,
            bylines.time,
            bylines.review,
            revised=is_revised,
            sketch=sketch(normalised),
            length=scores.length.clip(max=_LONGEST) * (np.diff(scores.features.indptr) > 0),
            declared=declared,
            scores=linear.astype("<f2"),
        )

    def __getitem__(self, rows: slice) -> "Remarks":
        return Remarks(*(getattr(self, field.name)[rows] for field in fields(self)))

    def each(self) -> Iterator[Remark]:
        numbers = self.revised.tolist(), self.sketch.tolist(), self.length.tolist()
        packed = _bytes_of_rows(self.declared.astype("<i2")), _bytes_of_rows(self.scores)
        rows = zip(self.writer, self.time, self.review, *numbers, *packed, strict=True)
        return map(Remark._make, rows)


def _read_times(
    records: Sequence[Mapping[str, Any]], path: str, reader: TimeReader
) -> tuple[list[int], Counter[tuple[str, Unread]]]:
    times, unread = [], Counter[tuple[str, Unread]]()
    for record in records:
        moment = reader.read(value := lookup(record, path))
        if isinstance(moment, Moment):
            times.append(min(max(int(moment.start.timestamp()), 0), _LATEST))
            if moment.ambiguity:
                unread[path, moment.ambiguity] += 1
        else:
            times.append(UNDATED)
            if not is_blank(value):
                unread[path, moment] += 1
    return times, unread


def _bytes_of_rows(matrix: np.ndarray) -> list[bytes]:
    row = f"V{matrix.shape[1] * matrix.itemsize}"
    rows: list[bytes] = np.ascontiguousarray(matrix).view(row).ravel().tolist()
    return rows

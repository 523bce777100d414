"""Records as the memory takes them in. All of this depends on each record alone."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from kakite.arrays import Floats, Ints, Keys, Mask
from kakite.model.model import Model, Scores
from kakite.records.fields import lookup
from kakite.records.times import Moment, TimeReader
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

    @classmethod
    def read(
        cls,
        records: Sequence[Mapping[str, Any]],
        settings: MemorySettings,
        timestamps: Sequence[int] | None,
    ) -> Self:
        writers = [id_at(record, settings.writer_field or "") for record in records]
        if path := settings.time_field:
            read = TimeReader.of(settings).read
            moments = (read(lookup(record, path)) for record in records)
            times = [
                _seconds(x.start.timestamp()) if type(x) is Moment else UNDATED for x in moments
            ]
        elif timestamps:
            times = [min(each // 1000, _LATEST) if each > 0 else UNDATED for each in timestamps]
        else:
            times = [UNDATED] * len(records)
        if path := settings.id_field:
            return cls(writers, times, [zlib.crc32(id_at(record, path)) for record in records])
        return cls(writers, times, [0] * len(records))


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
            *(bylines.writer, bylines.time, bylines.review, is_revised, sketch(normalised)),
            length=scores.length.clip(max=_LONGEST) * (np.diff(scores.features.indptr) > 0),
            declared=declared,
            scores=linear.astype("<f2"),
        )

    def __getitem__(self, rows: slice) -> "Remarks":
        return Remarks(*(getattr(self, field.name)[rows] for field in fields(self)))


def _seconds(time: float) -> int:
    return min(max(int(time), 0), _LATEST)

"""What the memory gives for some records, and how the notes behind it add up."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from kakite.arrays import Ints
from kakite.mix.evidence import log_ratio
from kakite.mix.history import History
from kakite.model.model import Model
from kakite.writers.notes import Note

_UNIT = 1024
"""Evidence is added up in whole multiples of its inverse, which is exact in any order."""


@dataclass(frozen=True)
class Recalled:
    """`serial`, shape (records,), is one number for a writer while they are remembered, or 0."""

    history: History
    serial: Ints

    @classmethod
    def nothing(cls, records: int, model: Model) -> Self:
        labels = records, len(model.attributes)
        evidence = np.zeros((records, model.columns[-1].stop))
        texts, weight = np.zeros((2, records))
        history = History(texts, weight, evidence, np.full(labels, -1), np.zeros(labels))
        return cls(history, np.zeros(records, np.uint32))

    @classmethod
    def joined(cls, parts: Sequence["Recalled"], model: Model) -> Self:
        parts = parts or [cls.nothing(0, model)]
        columns = ([getattr(x.history, each.name) for x in parts] for each in fields(History))
        serial = np.concatenate([part.serial for part in parts])
        return cls(History(*map(np.concatenate, columns)), serial)

    def add_texts(self, model: Model, earlier: list[tuple[int, Note]]) -> None:
        """Add each note that has a text to its row, calibrated as the model would do it today."""
        rows = [row for row, note in earlier if note.length]
        notes = [note for _, note in earlier if note.length]
        if not notes:
            return
        scores = np.frombuffer(b"".join([note.scores for note in notes]), "<f2")
        linear = scores.astype(np.float32).reshape(len(notes), -1)
        lengths = np.array([note.length for note in notes])
        parts = zip(model.attributes, model.columns, strict=True)
        p = np.hstack([each.calibration.apply(linear[:, own], lengths) for each, own in parts])
        weight = model.reference.weight[model.reference.band(lengths)]
        np.add.at(self.history.texts, rows, 1.0)
        for total, each in (
            (self.history.weight, weight),
            (self.history.evidence, log_ratio(model, p)),
        ):
            np.add.at(total, rows, np.rint(each.astype(float) * _UNIT) / _UNIT)

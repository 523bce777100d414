"""What each record says about the audience, as integers.

Integer sums do not depend on how records were batched, and a block of them is small enough to
save with every transaction.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from kakite.arrays import Floats, Ints, Mask
from kakite.mix.blocks import LARGEST_SPREAD, SHARE_UNIT, SPREAD_UNIT, Columns
from kakite.model.model import Model, Scores
from kakite.text.sparse import row_sizes

EVIDENCE_UNIT = 32
"""What a log-odds of 1 is in a sample."""
DIRECTION_UNIT = 100
"""The length of a direction."""
_LEAST_P = 1e-12


@dataclass(frozen=True)
class Facts:
    """What some records say besides their texts. A hash is 0 where a record has no value."""

    declared: Ints
    """(n, attributes) The declared class, or -1."""
    key: Ints
    """(n,) The `hashed` key."""
    writer: Ints
    """(n,) The `hashed` writer."""
    context: Ints
    """(n, fields) Each field's `hashed_context`."""

    @classmethod
    def none(cls, records: int, attributes: int) -> Self:
        blank = np.zeros(records, np.uint32)
        return cls(np.full((records, attributes), -1), blank, blank, blank[:, None][:, :0])

    def __getitem__(self, rows: slice) -> "Facts":
        return Facts(self.declared[rows], self.key[rows], self.writer[rows], self.context[rows])


def hashed(value: bytes | None) -> int:
    return zlib.crc32(value) if value else 0


def hashed_context(field: str, values: Iterable[bytes]) -> list[int]:
    """The top 8 of the 32 bits stand for the field, so its values can be told from others'."""
    name = zlib.crc32(field.encode(errors="replace"))
    return [name & 0xFF000000 | zlib.crc32(x, name) & 0xFFFFFF if x else 0 for x in values]


@dataclass(frozen=True)
class Evidence:
    """Shapes: n records; k classes, those of all attributes side by side; w axes of wording."""

    facts: Facts
    known: Mask
    """(n,) Whether the text has a known term."""
    counts: Mask
    """(n,) Whether it is evidence of the audience, unless it repeats an earlier record."""
    fingerprint: Ints
    """(n,) A hash of the text."""
    direction: Ints
    """(n, w) Which way its wording leans."""
    log_ratio: Floats
    """(n, k) The evidence of the text: the logarithm of its `p` over the training mix."""
    band: Ints
    """(n,) Its band of length."""
    tallies: Ints
    """(n, width) How each record differs from the training texts of its length."""

    def __getitem__(self, rows: slice) -> "Evidence":
        return Evidence(*(getattr(self, field.name)[rows] for field in fields(self)))

    def sample(self, rows: Ints, context: Floats) -> Ints:
        """(rows, k + 1) Their evidence with what their `context` adds, and then their band."""
        sample = np.empty((len(rows), context.shape[1] + 1), np.int8)
        sample[:, :-1] = np.rint((self.log_ratio[rows] + context) * EVIDENCE_UNIT).clip(-127, 127)
        sample[:, -1] = self.band[rows]
        return sample


def log_ratio(model: Model, p: Floats) -> Floats:
    """`Evidence.log_ratio` from (n, k) probabilities under the training prior."""
    trained = np.concatenate([attribute.prior for attribute in model.attributes])
    ratio: Floats = np.log(np.maximum(p, _LEAST_P) / trained)
    return ratio


def gather(model: Model, scores: Scores, facts: Facts | None = None) -> Evidence:
    """Tally unadjusted scores and declared classes."""
    facts = facts or Facts.none(len(scores.length), len(model.attributes))
    declared, p = facts.declared, np.concatenate(scores.p, axis=1)
    reference, columns = model.reference, Columns(model)
    band = reference.band(scores.length)
    tallies = np.zeros((len(band), columns.width), dtype=np.float32)

    tallies[:, columns.scores] = (p - reference.mean_p.take(band, axis=0)) * SHARE_UNIT
    tallies[:, columns.weight] = reference.weight.clip(0.1, LARGEST_SPREAD)[band] * SPREAD_UNIT

    wording = reference.wording(scores.features) - reference.mean_wording.take(band, axis=0)
    wording = np.rint(wording.clip(-LARGEST_SPREAD, LARGEST_SPREAD) * SPREAD_UNIT)
    tallies[:, columns.wording] = wording
    square = np.einsum("ij,ij->i", wording, wording)
    scatter = square / (max(wording.shape[1], 1) * SPREAD_UNIT)
    tallies[:, columns.scatter] = scatter.clip(max=LARGEST_SPREAD * SPREAD_UNIT)

    if declared.max(initial=-1) >= 0:
        tallies[:, columns.declared] = declared >= 0
        for label, classes in zip(declared.T, columns.classes, strict=True):
            rows = np.flatnonzero(label >= 0)
            chosen = label[rows, None] == np.arange(classes.stop - classes.start)
            residual = chosen - reference.mix[band[rows], classes]
            tallies[:, columns.labels][rows, classes] = residual * SHARE_UNIT

    known = row_sizes(scores.features) > 0
    direction = wording * (DIRECTION_UNIT / np.sqrt(np.maximum(square, 1)))[:, None]
    return Evidence(
        facts=facts,
        known=known,
        counts=known.copy(),
        fingerprint=scores.fingerprint.astype(np.uint32),
        direction=np.rint(direction).astype(np.int8),
        log_ratio=log_ratio(model, p),
        band=band,
        tallies=np.rint(tallies).astype(np.int16),
    )

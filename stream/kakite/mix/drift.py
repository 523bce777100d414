"""How far a stream's wording is from another's, whatever their mixes of writers."""

from dataclasses import dataclass
from math import sqrt
from typing import Self

from kakite.arrays import Floats, Ints
from kakite.mix.blocks import SPREAD_UNIT, Columns
from kakite.records.estimates import Domain

SHIFTED = 0.006
"""The drift above which a stream no longer reads like the training text."""
WANDER_BLOCKS = 60
"""The blocks that a stream's usual wording, and its wander, rest on."""
# Less is mostly chance. More is a wording that has changed for good, which is drift.
_WANDER_SPAN = (0.0004, 0.0016)


@dataclass(frozen=True)
class Wording:
    """The mean position of some texts on the axes of wording. The training text is at 0."""

    position: Floats
    sampling_variance: float
    """Of the mean along one axis. It is what chance explains."""

    @classmethod
    def of(cls, totals: Ints, records: int, columns: Columns) -> Self:
        """From the summed tallies of so many records."""
        mean = totals / (records * SPREAD_UNIT)
        position = mean[columns.wording]
        scatter = float(mean[columns.scatter] - position @ position / max(len(position), 1))
        return cls(position, max(scatter, 0) / max(records - 1, 1))

    def drift_from(self, other: "Wording") -> "Drift":
        offset = self.position - other.position
        axes, chance = max(len(offset), 1), self.sampling_variance + other.sampling_variance
        return Drift(float(offset @ offset) / axes - chance, chance, axes)


@dataclass(frozen=True)
class Drift:
    excess: float
    """The mean squared offset along the axes of wording, less what chance explains."""
    sampling_variance: float
    axes: int

    @property
    def size(self) -> float:
        return max(self.excess, 0.0)

    def standard_error(self, size: float) -> float:
        """The standard error of a measurement like this one, were the truth `size`."""
        return sqrt((2 * self.sampling_variance + 4 * size) * self.sampling_variance / self.axes)

    @property
    def novelty(self) -> float:
        """From 0 for the same wording to 1 for another source's. It is a half at `SHIFTED`."""
        return self.size**4 / (self.size**4 + SHIFTED**4)


@dataclass(frozen=True)
class Wander:
    """How far an audience's blocks stray from its `usual` wording, as seasons and subjects pass.

    One block cannot tell that from chance, so `excess` is a running mean of their drifts.
    """

    usual: Wording
    excess: float = 0.0
    blocks: int = 0

    @property
    def size(self) -> float:
        least, most = _WANDER_SPAN
        return min(max(self.excess, least), most) - least

    def after(self, block: Wording) -> "Wander":
        blocks = min(self.blocks + 1, WANDER_BLOCKS)
        old, new, excess = 1 - 1 / blocks, 1 / blocks, self.excess
        if self.blocks:
            excess += (block.drift_from(self.usual).excess - excess) / self.blocks
        usual = Wording(
            old * self.usual.position + new * block.position,
            old**2 * self.usual.sampling_variance + new**2 * block.sampling_variance,
        )
        return Wander(usual, excess, blocks)


def judge(drift: Drift, current: Domain) -> Domain:
    """Change the verdict only on a measurement that is clearly on one side of the line."""
    margin = 2 * drift.standard_error(SHIFTED)
    if drift.size > SHIFTED + margin:
        return "shifted"
    return "ok" if drift.size < SHIFTED - margin else current

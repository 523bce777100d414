"""What a block of tallies holds: its size, its units and the order of its columns.

Blocks are saved as they are, so all of this is part of the saved prior's format, which
docs/reference/formats.md describes. A change here takes a new format, and a migration.
"""

import numpy as np

from kakite.arrays import Floats
from kakite.model.model import Model, columns_for

BLOCK = 100
"""Records in a block."""
SHARE_UNIT = 256
"""What a probability of 1 is tallied as."""
SPREAD_UNIT = 32
"""What one standard deviation, or a weight of 1, is tallied as."""
LARGEST_TALLY = 256
"""No record adds more than this either way, so a block's sum fits in 16 bits."""
LARGEST_SPREAD = LARGEST_TALLY // SPREAD_UNIT


class Columns:
    """Where each quantity stands in a row of tallies."""

    def __init__(self, model: Model) -> None:
        sizes = [len(attribute.classes) for attribute in model.attributes]
        self.classes = columns_for(sizes)
        """Each attribute's part of `scores` and of `labels`."""
        widths = [sum(sizes), sum(sizes), len(sizes), model.reference.axes.shape[1]]
        self.scores, self.labels, self.declared, self.wording = columns_for(widths)
        self.scatter, self.weight = sum(widths), sum(widths) + 1
        self.width = sum(widths) + 2
        self._sizes, self._starts = sizes, [own.start for own in self.classes]

    def normalised(self, odds: Floats) -> Floats:
        """Odds of all classes, along the last axis, as each attribute's probabilities."""
        totals = np.add.reduceat(odds, self._starts, axis=-1)
        shares: Floats = odds / totals.repeat(self._sizes, axis=-1)
        return shares

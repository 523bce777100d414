"""Which figures stand for enough people to be shown."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kakite.arrays import Floats, Mask
from kakite.audiences.estimate.figures import Shares
from kakite.audiences.estimate.sample import Sample
from kakite.audiences.estimate.selection import Selection


@dataclass(frozen=True)
class Privacy:
    """Each method decides for all groups of a sample: (groups,)."""

    min_size: int

    def allows(self, sample: Sample, records: Floats) -> Mask:
        """Where writers are counted, these `records` stand for no more than the group has."""
        counts, writers = records.round(), sample.sums["writers"]
        if writers.size:
            counts = np.minimum(counts, np.maximum((writers > 0).sum(axis=1), 1))
        return counts >= self.min_size

    def allows_mean(self, valued: Shares, writers: Selection) -> Mask:
        known, _ = valued.sample.size(writers)
        return self.allows(valued.sample, valued.of(writers).value * known)

    def keeps_apart(self, valued: Shares, writers: Selection, shown: Iterable[Selection]) -> Mask:
        """Whether the mean of `writers`, less one that is `shown`, gives nobody's number away.

        It would if they differ by only a few records, most of which declared what they are.
        """
        sample = valued.sample
        declared = 2 * sample.declared[:, :-1] > sample.known[:, :-1]
        apart = np.ones(len(declared), bool)
        for other in shown:
            both = writers & other
            exact = declared[:, list(both.weights)].any(axis=1)
            if exact.any() and (len(both.weights) == 1 or sample.axes.layout.cells):
                own, others, common = (valued.of(each).value for each in (writers, other, both))
                differ = ((own + others - 2 * common) * sample.sums["known"]).round()
                apart &= ~(exact & (differ > 0) & (differ < self.min_size))
        return apart

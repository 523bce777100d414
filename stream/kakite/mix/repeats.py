"""Telling a new voice from one that was just heard: a repeat, a near-copy, or the same writer."""

from collections import OrderedDict
from collections.abc import Iterable

import numpy as np

from kakite.arrays import Ints, Mask
from kakite.mix.evidence import DIRECTION_UNIT, Evidence

REMEMBERED = 200
ALIKE = 0.92
"""The cosine between the wordings of two texts, above which one is a near-copy."""
FEWEST_AXES = 16
"""With fewer, unrelated texts would often pass for near-copies."""

# Each of the next texts beside the remembered ones and those that came before it.
_STEP = 50
_EARLIER = np.triu(np.tri(_STEP, REMEMBERED + _STEP, REMEMBERED - 1, bool))


class RecentHashes:
    """The hashes seen last. A repeat renews its place, so a flood counts only once."""

    def __init__(self, hashes: Iterable[int]) -> None:
        self.hashes = OrderedDict.fromkeys(hashes)

    def repeats(self, hashes: Ints) -> list[int]:
        """Remember the hashes, and give the places of those that are not new. 0 is always new."""
        recent, repeated = self.hashes, []
        for place, each in enumerate(hashes.tolist()):
            if each in recent:
                recent.move_to_end(each)
                repeated.append(place)
            elif each:
                recent[each] = None
                if len(recent) > REMEMBERED:
                    recent.popitem(last=False)
        return repeated


class Repeats:
    """`directions` are the (texts, axes) wordings of the last texts, the oldest first."""

    def __init__(self, texts: Iterable[int], writers: Iterable[int], directions: Ints) -> None:
        self.texts, self.writers = RecentHashes(texts), RecentHashes(writers)
        self.directions = directions

    def admit(self, evidence: Evidence) -> Ints:
        """Remember the records, and give the rows of those that count."""
        rows = evidence.counts.nonzero()[0]
        repeated = self._near_copies(evidence.direction[rows])
        repeated[self.texts.repeats(evidence.fingerprint[rows])] = True
        if evidence.facts.writer.any():
            repeated[self.writers.repeats(evidence.facts.writer[rows])] = True
        return rows[~repeated]

    def _near_copies(self, directions: Ints) -> Mask:
        """The products are of small whole numbers, so they are exact in any order."""
        blank = np.zeros((REMEMBERED - len(self.directions), directions.shape[1]), np.int8)
        every = np.concatenate([blank, self.directions, directions])
        self.directions = every[len(blank) :][-REMEMBERED:].copy()
        near, wide = np.zeros(len(directions), bool), every.astype(np.float32)
        for start in range(0, len(near) * (directions.shape[1] >= FEWEST_AXES), _STEP):
            seen = wide[start : start + REMEMBERED + _STEP]
            alike = seen[REMEMBERED:] @ seen.T > ALIKE * DIRECTION_UNIT**2
            alike &= _EARLIER[: len(alike), : len(seen)]
            near[start : start + _STEP] = alike.any(axis=1)
        return near

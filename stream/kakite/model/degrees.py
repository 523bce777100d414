"""Female and male degrees, and the filter on them.

Kobayashi, Matsumura and Ishizuka, "Extraction of Gender Word Based on Classification Knowledge
of Weblog", section 2.2. Nothing here is particular to gender: any two classes have degrees.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kakite.arrays import Floats, Mask


def degrees(features: csr_array, weights: Floats) -> Floats:
    """Each class's degree, shape (texts, 2), from the two classes' weights, shape (terms, 2).

    A degree is the plain sum of the weights that favour the class, each distinct term once.
    """
    lean = weights[features.indices, 0] - weights[features.indices, 1]
    texts = features.shape[0]
    row = np.arange(texts).repeat(np.diff(features.indptr))
    sums = np.bincount(2 * row + (lean < 0), np.abs(lean), minlength=2 * texts)
    return sums.astype(np.float64).reshape(texts, 2)


def strength(pairs: Floats) -> Floats:
    """The larger degree. The paper's prose drops a text only when both are under c_s."""
    larger: Floats = pairs.max(axis=1)
    return larger


def contrast(pairs: Floats) -> Floats:
    """|log| of the ratio of the degrees: huge when one is zero, and zero when both are."""
    logs = np.log(np.maximum(pairs, np.finfo(np.float64).tiny))
    gap: Floats = np.abs(logs[:, 0] - logs[:, 1])
    return gap


@dataclass(frozen=True)
class DegreeFilter:
    """Drops texts that say too little (the paper's c_s) or say both things alike (its c_g)."""

    min_strength: float
    min_contrast: float

    def keeps(self, pairs: Floats) -> Mask:
        """Which texts pass, given their `degrees`."""
        return (strength(pairs) >= self.min_strength) & (contrast(pairs) >= self.min_contrast)

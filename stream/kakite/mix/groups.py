"""The filter's model of mix and wording, for groups side by side instead of stretches in time.

Along each axis, class and evidence have unit variance and correlation rho. A group's mix differs
from its parent's by a move x, and its wording adds an offset w:

    offset of the mean evidence =        rho * x +              w + noise
    error of plain averaging    = (1 - rho²) * x + PULL * rho * w + noise

The size of the move has a heavy-tailed prior, a mixture of normals whose weights are learnt from
the group's siblings (empirical Bayes). An offset within the noise is therefore left about as plain
averaging has it, and one far beyond is scaled up to its real size. Declared labels measure the
error directly, as in prediction-powered inference.
"""

from dataclasses import dataclass

import numpy as np

from kakite.arrays import Floats, Ints
from kakite.mix.moves import posterior_weights

# The constants were chosen on the tuning writers of benchmarks/corpora.py.
SIZES = np.array([0, 0.06, 0.18, 0.54])[:, None, None]
"""Of the move in each component of the mixture, as parts of a smooth move."""
# At first, each component is so many times as likely as the one before.
MAY_DIFFER = 0.5
LIKELY_ALIKE = 0.25
PSEUDO_GROUPS = 2
"""How many siblings that first guess counts for."""
UNSEEN = 0.1
"""The variance of a move that the texts do not show, as a part of its size squared."""
WORDING = 4.0
"""The variance of the offset, for each unit of drift."""
PULL = 0.5
"""A subject that reads like some writers also draws them, this much more than `p` allows."""
_ROUNDS = 25  # of expectation-maximisation


@dataclass(frozen=True)
class Correction:
    """What to add to plain averaging, for each record that declared nothing: (groups, axes)."""

    mean: Floats
    variance: Floats


@dataclass(frozen=True)
class Contrast:
    """How each group differs from its parent."""

    offset: Floats  # (groups, axes) of the mean evidence
    sampling: Floats  # (groups, 1) the variance that chance gives the mean of any trait
    drift: Floats  # (groups, 1) the variance that wording adds to that
    error: Floats  # (groups, axes) of plain averaging, on records with a label
    precision: Floats  # (groups, axes) of that error
    outside: Floats  # (groups, 1) the part of the parent that is not the group
    family: Ints  # (groups,) in order; groups of one family learn from each other
    foreign: Floats | float = (
        0  # (groups, axes) the variance of a new audience, which nothing shows
    )


def correct(contrast: Contrast, rho: Floats, move: Floats, rarer: float) -> Correction:
    """`move`, (axes,), is the variance of a smooth move; `rarer` is one of the two ratios above.

    Arrays within are (components, groups, axes).
    """
    unexplained, squared = 1 - rho**2, (SIZES * contrast.outside) ** 2
    shift, wording = squared * move, WORDING * contrast.drift
    noise = contrast.sampling + 1e-12

    # The error, given the offset.
    total = rho**2 * shift + wording + noise
    covariance = rho * (unexplained * shift + PULL * wording)
    mean = covariance / total * contrast.offset
    variance = unexplained**2 * shift + (PULL * rho) ** 2 * wording - covariance**2 / total
    variance += UNSEEN * squared + contrast.foreign
    deviance = np.log(total) + contrast.offset**2 / total

    # And given the labels.
    surprise, narrowing = contrast.error - mean, 1 + variance * contrast.precision
    deviance += np.log(narrowing) + contrast.precision * surprise**2 / narrowing
    mean += (1 - 1 / narrowing) * surprise
    variance /= narrowing

    weights = _responsibilities(posterior_weights(-deviance / 2), contrast.family, rarer)
    mixed = (weights * mean).sum(axis=0)
    return Correction(mixed, (weights * (variance + (mean - mixed) ** 2)).sum(axis=0))


def _responsibilities(likelihood: Floats, family: Ints, rarer: float) -> Floats:
    """The probability of each component, for each group and axis. A family's axes share weights."""
    first = rarer ** np.arange(len(likelihood))[:, None, None]
    _, starts, places = np.unique(family, return_index=True, return_inverse=True)
    weights = first = PSEUDO_GROUPS * first / first.sum()
    for _ in range(_ROUNDS):
        posterior = weights * likelihood
        posterior /= posterior.sum(axis=0)
        counts = np.add.reduceat(posterior.sum(axis=2, keepdims=True), starts, axis=1)
        # Its own posterior is left out of its weights, or it would convince itself.
        weights = first + np.maximum(counts[:, places] - posterior, 0)
    return np.asarray(posterior)

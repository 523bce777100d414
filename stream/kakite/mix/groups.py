"""The filter's model of mix and wording, for groups side by side instead of stretches in time.

Along each axis, class and evidence have unit variance and correlation rho. A group's mix differs
from its parent's by a move x, and its wording adds an offset w:

    offset of the mean evidence =        rho * x +        w + noise
    error of plain averaging    = (1 - rho²) * x + pull * w + noise

The move has the shape of the filter's smooth move. Its size has a heavy-tailed prior, a mixture of
normals whose weights are learnt from the group's siblings (empirical Bayes). An offset within the
noise is therefore left about as plain averaging has it, and one far beyond is scaled up to its real
size. Declared labels measure the error directly, as in prediction-powered inference.
"""

from dataclasses import dataclass

import numpy as np

from kakite.arrays import Floats, Ints, Mask
from kakite.mix.filter import NEW_AGES, NEW_AUDIENCE
from kakite.mix.moves import posterior_weights

# The constants were chosen on the tuning writers of benchmarks/corpora.py.
SIZES = np.array([0, 0.1, 0.22, 0.5])[:, None, None]
"""Of the move in each component of the mixture, as parts of a smooth move."""
BESIDES_AGE = 0.25
"""Groups differ most in age. Other attributes move with this part of the variance."""
UNSEEN = 0.1
"""The variance of a move that the texts do not show, as a part of its size squared."""
WORDING = 5.0
"""The variance of the offset, for each unit of drift."""
PULL = 1.3
"""A subject that reads like some writers also draws them, the more so where groups differ most."""
FOREIGN = 0.5
"""The part of the filter's variance for a new source that is left once it has been followed."""
_ROUNDS = 25  # of expectation-maximisation


@dataclass(frozen=True)
class Kind:
    """What is expected of some groups before their siblings are seen."""

    rarer: float
    """Each component is this many times as likely as the one before."""
    draws_only_ages: bool = False
    """Whether wording that reads like one gender, say, comes with no more of it."""


SEGMENTS = Kind(0.6)
STREAM = Kind(0.27)
"""All records, whose prior has already followed them."""
SCORES = Kind(0.18, draws_only_ages=True)
"""Records weighed by a score. Praise reads as if by women, whoever gives it."""


@dataclass(frozen=True)
class Response:
    """How the evidence follows the mix, and how the mix moves: (axes,)."""

    rho: Floats
    smooth: Floats  # the variance of a smooth move
    of_ages: Mask

    @property
    def move(self) -> Floats:
        return self.smooth * np.where(self.of_ages, 1, BESIDES_AGE)

    @property
    def new_audience(self) -> Floats:
        return self.smooth * np.where(self.of_ages, FOREIGN * NEW_AGES, FOREIGN * NEW_AUDIENCE)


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
    novelty: Floats | float = 0  # (groups, 1) how far it is another source than its parent


def correct(contrast: Contrast, response: Response, kind: Kind) -> Correction:
    """Arrays within are (components, groups, axes)."""
    rho, squared = response.rho, SIZES**2 * _apart(contrast)
    unexplained, pull = 1 - rho**2, PULL * rho * np.sqrt(response.move)
    if kind.draws_only_ages:
        pull = np.where(response.of_ages, pull, -rho)
    shift, wording = squared * response.move, WORDING * contrast.drift

    # The error, given the offset.
    total = rho**2 * shift + wording + contrast.sampling + 1e-12
    covariance = rho * unexplained * shift + pull * wording
    mean = covariance / total * contrast.offset
    variance = unexplained**2 * shift + pull**2 * wording - covariance**2 / total
    variance += UNSEEN * squared + contrast.novelty * response.new_audience
    deviance = np.log(total) + contrast.offset**2 / total

    # And given the labels.
    surprise, narrowing = contrast.error - mean, 1 + variance * contrast.precision
    deviance += np.log(narrowing) + contrast.precision * surprise**2 / narrowing
    mean += (1 - 1 / narrowing) * surprise
    variance /= narrowing

    weights = _responsibilities(posterior_weights(-deviance / 2), contrast.family, kind.rarer)
    mixed = (weights * mean).sum(axis=0)
    return Correction(mixed, (weights * (variance + (mean - mixed) ** 2)).sum(axis=0))


def _apart(contrast: Contrast) -> Floats:
    """(groups, 1) The variance of a group's move less its parent's, if each one's own is 1."""
    squares = (1 - contrast.outside[:, 0]) ** 2
    siblings = np.bincount(contrast.family, squares)[contrast.family] - squares
    return np.asarray(contrast.outside**2 + siblings[:, None])


def _responsibilities(likelihood: Floats, family: Ints, rarer: float) -> Floats:
    """The probability of each component, for each group and axis. A family's axes share weights.

    The first guess counts as one more sibling.
    """
    first = rarer ** np.arange(len(likelihood))[:, None, None]
    _, starts, places = np.unique(family, return_index=True, return_inverse=True)
    weights = first = first / first.sum()
    for _ in range(_ROUNDS):
        posterior = weights * likelihood
        posterior /= posterior.sum(axis=0)
        counts = np.add.reduceat(posterior.sum(axis=2, keepdims=True), starts, axis=1)
        # Its own posterior is left out of its weights, or it would convince itself.
        weights = first + np.maximum(counts[:, places] - posterior, 0)
    return np.asarray(posterior)

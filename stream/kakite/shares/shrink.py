"""How much of a group's difference in evidence is a real difference in writers.

Along each axis, with x the real shift of the mix and `left` = 1 - rho²:

    offset of the mean evidence = rho * x  + noise and wording
    error of plain averaging    = left * x + noise and wording

x has a heavy-tailed prior, a mixture of normals whose weights are learned from a group's siblings
(empirical Bayes). An offset within the noise is therefore left as plain averaging has it, and
one far beyond is scaled up to its real size. Declared labels measure the error directly, as in
prediction-powered inference, and are weighed in by their precision.
"""

from dataclasses import dataclass

import numpy as np

from kakite.arrays import Floats, Ints

# Kinds of group. The spread of x is in standard deviations of a class: 0.2 is about 10 points.
# The last kind differs in wording that nothing measured shows, such as a flood of one text.
SHIFT = np.array([0.02, 0.06, 0.2, 0.5, 1.0, 0.15])[:, None, None] ** 2
UNSEEN_WORDING = np.array([0, 0, 0, 0, 0, 1.5])[:, None, None] ** 2
USUAL_WEIGHTS = np.array([0.5, 0.32, 0.13, 0.03, 0.01, 0.01])[:, None, None]
OPEN_WEIGHTS = np.array([1e-9, 1e-9, 0.85, 0.13, 0.01, 0.01])[:, None, None]  # x is not near 0
USUAL_GROUPS = 4  # how many groups' say the usual weights have
ROUNDS = 10

# Real shifts lie mostly along the axis that texts show best, such as young against old.
ELSEWHERE = 0.1  # the part of a shift's variance that the other axes keep regardless

# Variances, as multiples of those for independent records. One person writes several texts.
CLASS_NOISE = 2.0
LABEL_NOISE = 3.0
EVIDENCE_DRIFT = 3.0  # wording moves the evidence more than it moves an arbitrary trait
CARRY_OVER = 0.25  # variance of the true mix that comes with wording, per unit of drift
CALIBRATION = 0.15  # relative error of rho


@dataclass(frozen=True)
class Correction:
    """What to add to plain averaging, for each record that declared nothing: (groups, axes)."""

    mean: Floats
    variance: Floats


@dataclass(frozen=True)
class Contrast:
    """How each group differs from its parent."""

    offset: Floats  # (groups, axes) of the mean evidence
    noise: Floats  # (groups,) variance of that offset from sampling alone
    drift: Floats  # (groups,) and from wording
    room: Floats  # (groups,) the part of the parent that lies outside the group
    error: Floats  # (groups, axes) mean error on checked records, beyond the parent's correction
    checked: Floats  # (groups,)
    family: Ints  # (groups,) in order; groups of one parent learn from each other


def correct(
    contrast: Contrast, rho: Floats, parent: Correction, usual: Floats = USUAL_WEIGHTS
) -> Correction:
    """Each group's correction. Arrays within are (kinds, groups, axes)."""
    left = 1 - rho**2
    noise, drift, room = (x[:, None] for x in (contrast.noise, contrast.drift, contrast.room))
    shift = SHIFT * room**2 * (rho / rho[0]) ** 2

    blur = noise + EVIDENCE_DRIFT * drift + UNSEEN_WORDING * room**2 + 1e-12
    spread = rho**2 * shift + blur
    surprise = np.log(spread) + contrast.offset**2 / spread
    mean = left * rho * shift / spread * contrast.offset
    variance = left**2 * shift * blur / spread + (CALIBRATION * mean) ** 2
    variance += left * CARRY_OVER * drift + ELSEWHERE * (SHIFT * room**2 - shift)
    variance += room * parent.variance

    precision = contrast.checked[:, None] / (LABEL_NOISE * left * np.maximum(room, 0.01))
    gain = 1 + variance * precision
    surprise += np.log(gain) + precision * (contrast.error - mean) ** 2 / gain
    mean += variance * precision / gain * (contrast.error - mean)
    # The parent has used the group's labels too, so they cannot shrink all of its error again.
    variance = variance / gain + (1 - room) * parent.variance

    kinds = _kinds(surprise, contrast.family, usual)
    blended = (kinds * mean).sum(axis=0)
    return Correction(
        parent.mean + blended, (kinds * (variance + (mean - blended) ** 2)).sum(axis=0)
    )


def _kinds(surprise: Floats, family: Ints, usual: Floats) -> Floats:
    """Each group's chance of being of each kind, from -2 log likelihoods."""
    likelihood = np.exp((surprise.min(axis=0) - surprise) / 2)
    _, starts, places = np.unique(family, return_index=True, return_inverse=True)
    weights = usual
    for _ in range(ROUNDS):
        chances = weights * likelihood
        chances /= chances.sum(axis=0)
        # A group's own chances are left out of its weights, or it would convince itself.
        siblings = np.add.reduceat(chances, starts, axis=1)[:, places] - chances
        weights = np.maximum(siblings, 0) + USUAL_GROUPS * usual
    return np.asarray(chances)

"""Corrections, level by level: for the whole, for its parts, and for their parts."""

from dataclasses import dataclass

import numpy as np

from kakite.arrays import Floats, Ints
from kakite.audiences.estimate.sample import Sample, Scores
from kakite.audiences.layout import StructuredArray
from kakite.audiences.tally.sums import ALL
from kakite.mix.declarers import bias
from kakite.mix.filter import DESIGN_EFFECT
from kakite.mix.groups import SCORES, SEGMENTS, STREAM, Contrast, Correction, Kind, correct

UNMEASURED_DRIFT = 0.01
"""Assumed of records that lack their text, and of a shifted whole, which has nothing beside it."""
LEFT_IN_PRIOR = 0.5
"""The prior may have learnt from the same labels, and kept about this part of their bias."""
FARTHEST = 2
"""No mix is more standard deviations from its prior. Evidence that says so is a flood of a text."""


@dataclass(frozen=True)
class Fit:
    """What some groups show, and the correction that follows: (groups, axes) but for `traits`."""

    traits: Floats
    error: Floats
    total: Correction
    own_variance: Floats
    """The part of the total's variance that the parent does not share."""


@dataclass(frozen=True)
class Level:
    """Groups that split those of the level `above`. `parent` is each one's place there.

    `mix` corrects their classes. Weighing records by their standardised number makes one more
    group to correct for each mean field, whose mix is the covariance of number and class.
    """

    sample: Sample
    scores: list[Scores]
    mix: Fit
    covariances: list[Fit]
    parent: Ints
    above: "Level | None"

    @classmethod
    def whole(cls, sums: StructuredArray, groups: Sample, filtered: bool) -> "Level":
        """`sums` is (1, planes), and `groups` are its smallest parts."""
        axes, one = groups.axes, np.zeros(1, int)
        sample, scores = Sample(axes, sums[:, ALL]), Scores.all(axes, sums)
        mix, covariances = _from_prior(sample, _declarers_bias(groups), filtered), []
        for each in scores:
            traits, error = each.covariances(mix.total.mean)
            none = Fit(0 * traits, 0 * error, Correction(0 * error, 0 * error), 0 * error)
            covariances.append(
                _from_parent(each.valued, traits, error, none, np.inf, one, one, SCORES)
            )
        return cls(sample, scores, mix, covariances, one, None)

    def split(self, sums: StructuredArray, parent: Ints, family: Ints) -> "Level":
        """`sums` is (groups, planes). Groups of one `family` learn from each other."""
        axes = self.sample.axes
        sample, scores = Sample(axes, sums[:, ALL]), Scores.all(axes, sums)

        def fit(
            own: Sample, shown: tuple[Floats, Floats], parents: Sample, above: Fit, kind: Kind
        ) -> Fit:
            return _from_parent(own, *shown, above, parents.scored[parent], parent, family, kind)

        mix = fit(sample, (sample.traits, sample.error(sample)), self.sample, self.mix, SEGMENTS)
        covariances = [
            fit(own.valued, own.covariances(mix.total.mean), parents.valued, above, SCORES)
            for own, parents, above in zip(scores, self.scores, self.covariances, strict=True)
        ]
        return Level(sample, scores, mix, covariances, parent, self)


def _from_parent(
    sample: Sample,
    traits: Floats,
    error: Floats,
    above: Fit,
    parents_size: Floats | float,
    parent: Ints,
    family: Ints,
    kind: Kind,
) -> Fit:
    """Labels are compared with the parent's, so whatever sets all declarers apart cancels."""
    axes = sample.axes
    outside = np.maximum(1 - sample.scored / parents_size, 0)
    offset, sampling = traits - above.traits[parent], outside / sample.scored
    drift = UNMEASURED_DRIFT * outside**2
    if axes.probes.size:
        squares = ((offset @ axes.probes) ** 2).mean(axis=1, keepdims=True)
        drift = np.maximum(squares - sampling, 0)
    contrast = Contrast(
        offset=offset[:, : axes.layout.width] @ axes.from_evidence,
        sampling=sampling,
        drift=drift,
        error=error - above.error[parent],
        precision=sample.precision / np.maximum(outside, 1e-6),
        outside=outside,
        family=family,
    )
    own, inherited = correct(contrast, axes.response, kind), above.total
    total = Correction(inherited.mean[parent] + own.mean, inherited.variance[parent] + own.variance)
    return Fit(traits, error, total, own.variance)


def _from_prior(sample: Sample, declarers: Correction, filtered: bool) -> Fit:
    """The whole as one group, whose parent is the prior that its records assumed.

    Records that a filter picked are only a segment of the stream that the prior followed.
    """
    axes, sums, error = sample.axes, sample.sums, sample.error(sample)
    novelty = 1 - sums["domains"][:, :1] / sums["records"][:, None]  # all but `ok`
    moved = (sums["p"] - sums["prior"]) / sample.scored @ axes.from_mix[: axes.layout.width]
    contrast = Contrast(
        offset=np.divide(moved, axes.rho, out=0 * moved, where=abs(moved) < FARTHEST * axes.rho**2),
        sampling=1 / sample.scored,
        drift=novelty * UNMEASURED_DRIFT,
        error=error - declarers.mean,
        precision=sample.precision / (1 + sample.precision * declarers.variance),
        outside=np.ones((1, 1)),
        family=np.zeros(1, int),
        novelty=novelty,
    )
    total = correct(contrast, axes.response, SEGMENTS if filtered else STREAM)
    variance = total.variance + (LEFT_IN_PRIOR * declarers.mean) ** 2
    return Fit(sample.traits, error, Correction(total.mean, variance), variance)


def _declarers_bias(groups: Sample) -> Correction:
    """What those who declare add to the error that labels show: (axes,).

    They are compared with the others of their own group.
    """
    axes, width = groups.axes, groups.axes.layout.width
    part = groups.checked / groups.scored
    expected = axes.by_class(part) * groups.sums["traits"][:, :width]
    beyond = (groups.sums["checked_evidence"] - expected).sum(axis=0) @ axes.from_evidence
    size = np.maximum((groups.checked * (1 - part)).sum(axis=0), 1)[axes.effect]
    mean, variance = bias(beyond / size, DESIGN_EFFECT / size, axes.rho)
    # Whichever gender or age declares more often, the association of the two stays as it is.
    unexplained = (1 - axes.rho**2) * (axes.effect < len(axes.layout.shape))
    return Correction(unexplained * mean, unexplained**2 * variance)

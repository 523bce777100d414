"""What declared labels teach beyond the mix: how far to trust a text, and what its context says.

It is a logistic regression with Gaussian priors at "no change", fitted by Newton steps from
running sums. The mix is left to the filter.
"""

import math
from collections.abc import Sequence
from operator import mul
from typing import Any

import numpy as np
from river import base

from kakite.arrays import Floats, Ints
from kakite.mix.moves import posterior_weights, smooth_move
from kakite.mix.state import CONTEXT_UNIT as UNIT
from kakite.mix.state import LearnerState

VALUES = 300
"""Context values remembered. The one that went longest without a label is forgotten."""
MEMORY = 256
"""At this many labels, a value's sums are halved."""
SLOPE_SD = 0.2
SLOPE_MEMORY = 1000
"""The labels that the slope rests on."""
UNEXPLAINED = 0.87
"""The part of a label's variance that its text leaves."""
# A field's values move the mix by one of these parts of a smooth move; each is as likely.
SCALES = np.array([0.0, 0.1, 0.2, 0.4, 0.8])


class Learner(base.Classifier):
    """One attribute's learner. An example `x` has these keys:

    `logits`: for each class, its log-probability before the context.
    `evidence`: for each class, what the text says of it, less what the average text says.
    `slope`: the slope that `logits` were made with.
    `context`: for each field, its `hashed_context`.
    """

    def __init__(self, state: LearnerState, ordered: bool) -> None:
        self.state, self.ordered = state, ordered

    def predict_proba_one(self, x: dict[Any, Any], **_: Any) -> dict[Any, float]:
        offsets = filter(None, map(self.state.offsets.get, x["context"]))
        odds = [math.exp(sum(parts)) for parts in zip(x["logits"], *offsets, strict=True)]
        total = sum(odds)
        return {index: each / total for index, each in enumerate(odds)}

    def learn_one(self, x: dict[Any, Any], y: Any) -> None:
        p = list(self.predict_proba_one(x).values())
        expected = _dot(p, x["evidence"])
        curvature = _dot(p, [(each - expected) ** 2 for each in x["evidence"]])
        kept = 1 - 1 / SLOPE_MEMORY
        self.state.slope_precision = kept * self.state.slope_precision + curvature
        gradient = x["evidence"][y] - expected
        self.state.slope_information *= kept
        self.state.slope_information += gradient + curvature * x["slope"]

        errors = [(index == y) - each for index, each in enumerate(p)]
        for value in filter(None, x["context"]):
            self._count(value, errors)

    @property
    def slope(self) -> float:
        """The posterior mean, from a prior at 1."""
        prior, state = SLOPE_SD**-2, self.state
        return min(max((prior + state.slope_information) / (prior + state.slope_precision), 0), 2)

    def context(self, values: Ints) -> Floats:
        """What each hashed value adds to the logits, along a further axis of classes."""
        known, nothing = self.state.offsets, [0.0] * len(self.state.mix)
        offsets: Floats = np.array([known.get(value, nothing) for value in values.ravel().tolist()])
        return offsets.reshape(*values.shape, len(nothing))

    def refit(self, mix: Sequence[float]) -> None:
        """Turn the sums into offsets. How much a field matters is learnt from all of its values."""
        self.state.mix = tuple(mix)
        if not self.state.sums:
            return
        table, root = np.array(list(self.state.sums.values())), np.sqrt(mix)
        move = smooth_move(np.array(mix), self.ordered) / root[:, None]
        axes, spread, _ = np.linalg.svd(move, full_matrices=False)
        precision, gradient = UNEXPLAINED * table[:, :1], table[:, 1:] / (UNIT * root) @ axes
        means = np.zeros_like(gradient)
        fields = np.array(list(self.state.sums)) >> 24
        for own in fields == np.unique(fields)[:, None]:
            means[own] = _shrink(precision[own], gradient[own], spread)
        offsets = np.rint((means @ axes.T / root * UNIT).clip(-3 * UNIT, 3 * UNIT)) / UNIT
        self.state.offsets = dict(zip(self.state.sums, offsets.tolist(), strict=True))

    def _count(self, value: int, errors: list[float]) -> None:
        # Adding back what the value's offset explained makes this its gradient at no offset.
        if offset := self.state.offsets.get(value):
            mean = _dot(self.state.mix, offset)
            errors = [
                error + UNEXPLAINED * share * (own - mean)
                for error, share, own in zip(errors, self.state.mix, offset, strict=True)
            ]
        labels, *sums = self.state.sums.pop(value, None) or [0] * (1 + len(errors))
        row = [labels + 1, *(a + round(b * UNIT) for a, b in zip(sums, errors, strict=True))]
        self.state.sums[value] = row if row[0] < MEMORY else [each // 2 for each in row]
        if len(self.state.sums) > VALUES:
            del self.state.sums[next(iter(self.state.sums))]


def _shrink(precision: Floats, gradient: Floats, spread: Floats) -> Floats:
    """The (values, axes) posterior means of one field. What its values share is left to the mix."""
    gradient = gradient - precision * gradient.sum(axis=0) / precision.sum()
    prior = (SCALES[:, None, None] * spread) ** 2
    means = prior / (1 + prior * precision) * gradient
    fit = (means * gradient - np.log1p(prior * precision)).sum(axis=(1, 2)) / 2
    shrunk: Floats = np.tensordot(posterior_weights(fit), means, 1)
    return shrunk


def _dot(left: Sequence[float], right: Sequence[float]) -> float:
    return float(sum(map(mul, left, right)))

"""The mix of writers that best explains a window of records.

The mean score moves in proportion to the mix, by a response measured on held-out training
texts; inverting it corrects for the classifier's errors. Wording moves the mean score too, so
drift counts as noise that no number of records averages away. Declared labels are a second,
direct measurement. Each attribute has either kept its starting mix or moved anywhere (a
spike-and-slab prior), and the estimate is the posterior mean.
"""

from collections.abc import Sequence

import numpy as np

from kakite.arrays import Floats
from kakite.model.model import Model
from kakite.priors.belief import Mix
from kakite.priors.drift import Drift
from kakite.priors.evidence import SHARE_UNIT, SPREAD_UNIT, Columns
from kakite.priors.window import Window

# The variance that wording adds to the mean of a score whose own variance is 1.
BIAS_ALWAYS = 0.001
BIAS_PER_DRIFT = 4.0
BIAS_PER_SQUARED_DRIFT = 100.0
CAUTION = 1.0
ODDS_OF_MOVING = 0.2
CONCENTRATION = 1.0
SMOOTH = 0.0
FLOOR = 0.05
"""No class falls below this fraction of its starting share."""


class Estimator:
    """Shapes: k classes of all attributes side by side; h hypotheses of which ones moved."""

    def __init__(self, model: Model, start: Sequence[Mix]) -> None:
        self._reference, self._columns = model.reference, Columns(model)
        self._start = np.concatenate(start)
        self._trained = np.concatenate([attribute.prior for attribute in model.attributes])
        self._owner = np.repeat(np.arange(len(start)), [len(mix) for mix in start])

        spread = np.zeros((len(self._start), len(self._start)))
        for classes in self._columns.classes:
            spread[classes, classes] = _spread(self._trained[classes])
        # None moved, one did, or all did.
        moved = np.unique(
            np.vstack([[0] * len(start), np.eye(len(start)), [1] * len(start)]), axis=0
        )
        self._spreads = spread * moved[:, None, self._owner]
        self._log_odds = moved.sum(axis=1) * np.log(ODDS_OF_MOVING)

    def estimate(self, window: Window, drift: Drift) -> list[Floats]:
        totals = window.blocks.sum(axis=0)
        precision, pull = self._from_scores(window.frequencies, totals, drift)
        label_precision, label_pull = self._from_labels(totals)
        move = self._posterior_mean(precision + np.diag(label_precision), pull + label_pull)
        shares = np.maximum(self._start + move, FLOOR * self._start)
        return [shares[classes] / shares[classes].sum() for classes in self._columns.classes]

    def _from_scores(
        self, frequencies: Floats, totals: Floats, drift: Drift
    ) -> tuple[Floats, Floats]:
        """The (k, k) precision and (k,) gradient of the log-likelihood, at the starting mix."""
        response = self._reference.response
        size = drift.size + CAUTION * drift.error(0)
        variance = (
            SPREAD_UNIT / totals[self._columns.weight]
            + 1 / self._reference.writers[0]
            + BIAS_ALWAYS
            + size * (BIAS_PER_DRIFT + size * BIAS_PER_SQUARED_DRIFT)
        )
        surprise = frequencies @ self._reference.whiten - response @ (self._start - self._trained)
        return response.T @ response / variance, surprise @ response / variance

    def _from_labels(self, totals: Floats) -> tuple[Floats, Floats]:
        """The same for declared labels, whose precision is diagonal."""
        counts = totals[self._columns.declared][self._owner]
        seen = self._trained + totals[self._columns.labels] / (SHARE_UNIT * np.maximum(counts, 1))
        # Variance taken halfway to what was seen, or one label of a rare class would be a shock.
        precision = counts / ((seen.clip(min=0) + self._start) / 2)
        return precision, precision * (seen - self._start)

    def _posterior_mean(self, precision: Floats, pull: Floats) -> Floats:
        """(k,) The move from the starting mix, averaged over the hypotheses."""
        transposed = self._spreads.swapaxes(1, 2)
        curvature = np.eye(len(pull)) + transposed @ precision @ self._spreads
        slope = transposed @ pull[:, None]
        best = np.linalg.solve(curvature, slope)
        fit = (slope * best).sum(axis=(1, 2)) - np.linalg.slogdet(curvature).logabsdet
        log_posterior = self._log_odds + fit / 2
        posterior = np.exp(log_posterior - log_posterior.max())
        move: Floats = posterior @ (self._spreads @ best)[:, :, 0] / posterior.sum()
        return move


def _spread(trained: Floats) -> Floats:
    """A square root of the covariance of a flat Dirichlet, leaning to the training mix."""
    mean = (trained + 1 / len(trained)) / 2
    root = np.diag(np.sqrt(mean)) - np.outer(mean, np.sqrt(mean))
    if SMOOTH and len(mean) > 2:
        i = np.arange(len(mean))
        S = np.exp(-(((i[:, None] - i) / SMOOTH) ** 2) / 2)
        root = root @ (S / np.sqrt((S**2).sum(1, keepdims=True)))
    spread: Floats = root / np.sqrt(1 + CONCENTRATION * len(mean))
    return spread

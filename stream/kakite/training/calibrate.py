"""From scores for unseen writers to probabilities, and to an attribute that keeps its promises."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from kakite.arrays import Floats, Ints
from kakite.corpus.corpus import Labels
from kakite.model.attribute import Attribute, Calibration
from kakite.records.labels import decades_of
from kakite.training.writers import writer_correlation

# Lengths in characters between which slopes and offsets are interpolated.
KNOTS = (4.0, 15.0, 40.0, 100.0, 300.0)
# Penalties on the steps from knot to knot, and on the values themselves.
_ROUGHNESS_PENALTY = 20.0
_SHRINKAGE = 0.02
_MIXING_C = 0.1
# Scaling a column up by this much all but frees it from the penalty.
_LENGTH_FREEDOM = 10.0
# Thresholds are read from this many texts at each rebalance, which takes about a millisecond.
_HELD_OUT_TEXTS = 6000

TARGET = 0.8
AGE_TARGET = 0.5


def fit_mixing(scores: Floats, lengths: Ints, labels: Labels) -> Floats:
    """How much each class's logit takes of every score, shape (scores, classes).

    This is how neighbouring decades borrow from each other, and age from gender. Length is
    allowed for, as it will be by the calibration, so that no score is used as a measure of length.
    """
    mixing = np.zeros((scores.shape[1], len(labels.classes)))
    scores, values = scores[labels.known], labels.values[labels.known]
    present = np.unique(values)
    if len(present) > 1:
        unit = scores.std(axis=0) + 1e-9
        regression = LogisticRegression(C=_MIXING_C, solver="newton-cg")
        inputs = np.hstack([scores / unit, _LENGTH_FREEDOM * _knot_weights(lengths[labels.known])])
        rows = regression.fit(inputs, values).coef_[:, : len(unit)] / unit
        mixing[:, present] = (np.vstack([-rows, rows]) / 2 if len(present) == 2 else rows).T
    return mixing


def fit_calibration(scores: Floats, lengths: Ints, labels: Labels) -> Calibration:
    """Fit a temperature and offsets at each knot. `scores` has shape (texts, classes)."""
    knots = np.array(KNOTS)
    scores, truth = scores[labels.known], labels.one_hot[labels.known]
    basis = _knot_weights(lengths[labels.known])
    steps = np.diff(np.eye(len(knots)), axis=0)
    penalty = _ROUGHNESS_PENALTY * steps.T @ steps + _SHRINKAGE * np.eye(len(knots))

    def loss(flat: Floats) -> tuple[float, Floats]:
        # A row for each knot: the slope less one, then the offsets.
        table = flat.reshape(len(knots), -1)
        local = basis @ table
        log_p = log_softmax(scores * (1 + local[:, :1]) + local[:, 1:], axis=1)
        error = np.exp(log_p) - truth
        gradient = basis.T @ np.column_stack([(error * scores).sum(axis=1), error])
        penalty_gradient = penalty @ table
        value = (table * penalty_gradient).sum() / 2 - log_p[truth].sum()
        return value, (gradient + penalty_gradient).ravel()

    start = np.tile([0, *np.log((truth.sum(axis=0) + 1) / (len(truth) + 1))], len(knots))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    table = found.x.reshape(len(knots), -1)
    slopes = np.repeat(1 + table[:, :1], len(labels.classes), axis=1)
    return Calibration(knots, slopes, table[:, 1:].copy())


def _knot_weights(lengths: Ints) -> Floats:
    """Shape (texts, knots): how each length is shared between the knots on either side."""
    place, knots = np.log1p(lengths), np.log1p(KNOTS)
    return np.column_stack([np.interp(place, knots, row) for row in np.eye(len(KNOTS))])


def make_attribute(
    labels: Labels, writers: Ints, calibration: Calibration, p: Floats, prior: Floats | None = None
) -> Attribute:
    """`p`, shape (texts, classes), comes from models that did not see each text's writer.

    It is calibrated under `prior`, which is by default the mix of `labels`.
    """
    decades = decades_of(labels.classes)
    each = _HELD_OUT_TEXTS // len(labels.classes)
    rows = np.concatenate([_spread_out(np.flatnonzero(own), p, each) for own in labels.one_hot.T])
    effective_sizes = labels.writers_by_class(writers)
    # Quantiles lose nothing of two classes' one dimension, but of more they are only a sample.
    if len(labels.classes) > 2:
        effective_sizes = tuple(min(count, each) for count in effective_sizes)
    return Attribute(
        name=labels.name,
        classes=labels.classes,
        prior=tuple((labels.mix if prior is None else prior).tolist()),
        target=AGE_TARGET if decades else TARGET,
        decades=decades,
        calibration=calibration,
        held_out_p=p[rows].astype(np.float32),
        held_out_labels=labels.values[rows].astype(np.int16),
        held_out_effective_sizes=effective_sizes,
        writer_correlation=writer_correlation(p, labels, writers),
    )


def _spread_out(rows: Ints, p: Floats, most: int) -> Ints:
    """Rows at even quantiles of `p`, which stand for the rest far better than a random sample."""
    ordered = rows[np.argsort(p[rows] @ np.arange(p.shape[1]), kind="stable")]
    count = min(most, len(rows))
    return ordered[(2 * np.arange(count) + 1) * len(rows) // max(2 * count, 1)]

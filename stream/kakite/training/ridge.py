"""Ridge regression for many targets at once.

scikit-learn solves one target after another. Reading the sparse matrix is most of the cost, so
solving all of them in each pass is several times faster.
"""

import numpy as np
from scipy.sparse import csr_array

from kakite.arrays import Floats, Mask

# A residual this far below the first one changes no ranking.
_TOLERANCE = 0.005
_MOST_PASSES = 60


def solve_ridge(
    features: csr_array, targets: Floats | Mask, importance: Floats, spread: Floats, groups: Mask
) -> Floats:
    """Minimise Σ importance·(targets − b − features·w)² + Σ (w / spread)², by conjugate gradients.

    `targets` and `importance` have shape (texts, k); `spread` and the result w, (terms, k).
    Each of `groups`, shape (texts, groups), has a free intercept b, which is not returned.
    """
    targets, importance, spread = (x.astype(np.float32) for x in (targets, importance, spread))
    # By term, both products read the weights in order, and stay fast when those outgrow the cache.
    by_term = features.tocsc()

    def project(values: Floats) -> Floats:
        centred = values - group_means(values, importance, groups)
        projected: Floats = spread * (by_term.T @ (importance * centred))
        return projected

    residual = project(targets)
    solution, direction = np.zeros_like(residual), residual.copy()
    error = _dot(residual, residual)
    enough = error * _TOLERANCE**2
    for _ in range(_MOST_PASSES):
        if (error <= enough).all():
            break
        image = project(by_term @ (spread * direction)) + direction
        step = _ratio(error, _dot(direction, image))
        solution += step * direction
        residual -= step * image
        previous, error = error, _dot(residual, residual)
        direction = residual + _ratio(error, previous) * direction
    weights: Floats = spread * solution
    return weights


def group_means(values: Floats, importance: Floats, groups: Mask) -> Floats:
    """For each text, the weighted mean of `values` in its group. Shape (texts, k)."""
    means: Floats = groups @ _ratio(groups.T @ (importance * values), groups.T @ importance)
    return means


def _dot(left: Floats, right: Floats) -> Floats:
    sums: Floats = np.einsum("tk,tk->k", left, right)
    return sums


def _ratio(above: Floats, below: Floats) -> Floats:
    """Zero for a target that is already solved exactly, or that a group has no labels for."""
    ratio: Floats = np.divide(above, below, out=np.zeros_like(above), where=below > 0)
    return ratio

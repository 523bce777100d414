"""The ways in which a mix of writers may move, and how rival hypotheses of it are weighed."""

from math import sqrt

import numpy as np

from kakite.arrays import Floats


def smooth_move(mix: Floats, ordered: bool) -> Floats:
    """The usual move: classes grow or shrink in proportion to their size, and neighbours alike.

    The move is this (k, k) factor times a standard normal vector.
    """
    gaps = np.subtract.outer(np.arange(len(mix)), np.arange(len(mix)))
    kernel = np.exp(-(gaps**2) / 3) if ordered else np.eye(len(mix))
    kernel /= np.linalg.norm(kernel, axis=1, keepdims=True)
    scale = np.linalg.norm(mix) * sqrt(1 + len(mix) / 10)
    factor: Floats = (np.diag(mix) - np.outer(mix, mix)) @ kernel / scale
    return factor


def arbitrary_move(classes: int) -> Floats:
    """Any move at all, such as a rare class becoming the largest."""
    return (np.eye(classes) - 1 / classes) / sqrt(classes + 1)


def posterior_weights(log_odds: Floats) -> Floats:
    """The probability of each hypothesis, along the first axis."""
    odds = np.exp(log_odds - log_odds.max(axis=0))
    weights: Floats = odds / odds.sum(axis=0)
    return weights

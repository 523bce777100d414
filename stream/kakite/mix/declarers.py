"""Whether the writers who declare a label are like the others, judged by their texts.

If women declare more often than men, the declarers' texts read more like women's than the rest.
The tracker and the group estimate both take that difference out of the labels.
"""

import numpy as np

from kakite.arrays import Floats
from kakite.mix.moves import posterior_weights

# Declarers are a random sample, or differ by about a third of a class's standard deviation.
BIAS_VARIANCE = np.array([[0.0], [0.35]]) ** 2
LOG_ODDS = np.log([[0.75], [0.25]])


def bias(offset: Floats, noise: Floats | float, rho: Floats) -> tuple[Floats, Floats]:
    """The posterior mean and variance of the declarers' mix less everyone's.

    All arrays are (axes,), along which class and evidence have unit variance and correlation `rho`.
    `offset` is the declarers' mean evidence less everyone's, and `noise` its sampling variance.
    """
    total = rho**2 * BIAS_VARIANCE + noise
    weights = posterior_weights(LOG_ODDS - (np.log(total) + offset**2 / total) / 2)
    means = rho * BIAS_VARIANCE / total * offset
    mean = (weights * means).sum(axis=0)
    return mean, (weights * (BIAS_VARIANCE * noise / total + (means - mean) ** 2)).sum(axis=0)

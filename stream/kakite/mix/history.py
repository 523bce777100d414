"""What a writer's earlier texts and declarations make of the prior of their next record.

History is only a change of prior, so `p` over `prior` is the same with it as without.

Shapes: n records; k classes, those of all attributes side by side.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from kakite.arrays import Floats, Ints
from kakite.mix.rounding import rounded_rows
from kakite.model.attribute import Attribute
from kakite.model.model import Model

TRUST = 0.99
"""The probability that an earlier declaration was true."""
LEAST_SHARE = 0.002
"""History takes no class below this, so that `p` over `prior` can be read from four decimals."""
BELIEVED = 0.85
"""The part of the earlier texts that counts, since the new one repeats some and counts in full.

It was chosen on the tuning writers of benchmarks/corpora.py.
"""
_DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class History:
    """What was known of each record's writer before that record. It is zero, or -1, if nothing."""

    texts: Floats
    """(n,) How many texts with a known term."""
    weight: Floats
    """(n,) The sum of their `Reference.weight`: how many average texts they say as much as."""
    evidence: Floats
    """(n, k) The sum of their `Evidence.log_ratio`."""
    declared: Ints
    """(n, attributes) The class that was declared last."""
    days: Floats
    """(n, attributes) The days since then."""


def overlap(correlation: Floats | float, others: Floats) -> Floats:
    """What to divide a text's evidence by, when it is added to that of its writer's `others`."""
    return 1 + correlation * others


def informed(model: Model, history: History, prior: Floats, slope: Floats, lean: Floats) -> Floats:
    """The (n, k) `prior`, once it takes in the history.

    Under the correction in force a text adds `slope` times its evidence, plus `lean`, to the
    log-odds. Earlier texts are read the same way, which takes the domain's offset out of each.
    """
    said, after = slope * history.evidence + history.texts[:, None] * lean, prior.copy()
    for at, (attribute, own) in enumerate(zip(model.attributes, model.columns, strict=True)):
        rows = np.flatnonzero((history.texts > 0) | (history.declared[:, at] >= 0))
        before, declared = prior[rows, own], history.declared[rows, at]
        pooled = said[rows, own] / overlap(attribute.writer_correlation, history.weight[rows, None])
        mix = softmax(np.log(before) + BELIEVED * pooled, axis=1)
        told = declared >= 0
        now = _by_now(attribute, declared[told], history.days[rows[told], at])
        mix[told] = TRUST * now + (1 - TRUST) * mix[told]
        after[rows, own] = rounded_rows(np.maximum(mix, np.minimum(before, LEAST_SHARE)))
    return after


def cautious(p: Floats, alone: Floats, unsure: Floats) -> Floats:
    """The (n, classes) probabilities that labels and ranges go by, after earlier texts.

    An error in the mix would recur in every text. So as that is `unsure`, (n,) from 0 to 1, `p`
    gives way to that of the text `alone`.
    """
    blend: Floats = softmax(np.log(p) + unsure[:, None] * np.log(alone / p), axis=1)
    return blend


def _by_now(attribute: Attribute, declared: Ints, days: Floats) -> Floats:
    """(n, classes) Where those who `declared` a class are, so many `days` later. Ages move on."""
    if not attribute.decades:
        return np.eye(len(attribute.classes))[declared]
    starts = np.array(attribute.decades, float)
    widths = np.diff(starts, append=starts[-1] + 1)
    youngest = starts[declared] + np.maximum(days, 0) / _DAYS_A_YEAR
    younger = ((starts - youngest[:, None]) / widths[declared, None]).clip(0, 1)
    now: Floats = np.diff(younger, append=1)
    return now

"""QuaPy's estimators of a mix, run over a sliding window of the same probabilities."""

import numpy as np
from quapy.method.aggregative import ACC, EMQ, PACC, DMy, KDEyML
from sklearn.base import BaseEstimator, ClassifierMixin

from kakite.model.attribute import Attribute

PLAIN_EM = "EMQ"
QUANTIFIERS = {"EMQ": EMQ, "ACC": ACC, "PACC": PACC, "DMy": DMy, "KDEyML": KDEyML}
WINDOW = 1000
STEP = 250


class AlreadyScored(ClassifierMixin, BaseEstimator):
    """A classifier whose input is its own probabilities."""

    def fit(self, p, labels):
        self.classes_ = np.arange(p.shape[1])
        return self

    def predict_proba(self, p):
        return p

    def predict(self, p):
        return p.argmax(axis=1)


class Follower:
    """Every STEP records, takes as its prior what a quantifier makes of the last WINDOW."""

    def __init__(self, name: str, attribute: Attribute) -> None:
        p, labels = attribute.held_out_p.astype(float), attribute.held_out_labels
        self._start = np.array(attribute.prior)
        self._quantifier = QUANTIFIERS[name](
            AlreadyScored().fit(p, labels), fit_classifier=False, val_split=None
        ).fit(p, labels)
        # The held-out sample is balanced, but EM must start from the mix that `p` assumes.
        self._quantifier.train_prevalence = self._start

    def priors(self, p: np.ndarray) -> np.ndarray:
        """The (records, classes) prior in force for each record."""
        mixes = [self._start] + [
            self._quantifier.predict(p[max(0, stop - WINDOW) : stop])
            for stop in range(STEP, len(p), STEP)
        ]
        return np.repeat(np.maximum(mixes, 1e-4), STEP, axis=0)[: len(p)]

"""Kobayashi's filter as part of a trained model."""

from dataclasses import replace

import numpy as np

from kakite.arrays import Floats
from kakite.corpus.corpus import Corpus
from kakite.errors import KakiteError
from kakite.model.degrees import degrees
from kakite.papers.kobayashi import FEWEST_KEPT, Sweep
from kakite.training.calibrate import make_attribute
from kakite.training.fit import FOLDS, Fitted


def add_filters(fitted: Fitted, corpus: Corpus, f: float) -> Fitted:
    """Give each attribute of two classes the filter that keeps most held-out texts at `f`."""
    attributes = list(fitted.model.attributes)
    if all(len(attribute.classes) != 2 for attribute in attributes):
        raise KakiteError("--filter-f needs an attribute with two classes, such as gender")
    for index, own in enumerate(fitted.model.columns):
        old, labels, p = attributes[index], corpus.labels[index], fitted.p[index]
        if len(old.classes) != 2:
            continue
        pairs, rows = _held_out_degrees(fitted, corpus, own), labels.known
        # The paper's classes are of equal size, so the prior takes no part in its verdict.
        predicted = (p / old.prior).argmax(axis=1)
        sweep = Sweep.of(pairs[rows], labels.values[rows], predicted[rows])
        if (found := sweep.best(f)) is None:
            most = sweep.f[sweep.kept >= FEWEST_KEPT].max(initial=0)
            raise KakiteError(f"--filter-f: no filter gives {old.name} an F over {most:.3f}")
        # A dropped text gets no label, so the thresholds must not count on it.
        spoken = np.where(found.keeps(pairs)[:, None], p, old.prior)
        new = make_attribute(labels, corpus.writers, old.calibration, spoken)
        attributes[index] = replace(
            new, degree_filter=found, writer_correlation=old.writer_correlation
        )
    return replace(fitted, model=replace(fitted.model, attributes=tuple(attributes)))


def _held_out_degrees(fitted: Fitted, corpus: Corpus, own: slice) -> Floats:
    pairs, fold = np.zeros((len(corpus), 2)), corpus.folds(FOLDS)
    for index, weights in enumerate(fitted.fold_weights):
        pairs[fold == index] = degrees(fitted.features[fold == index], weights[:, own])
    return pairs

"""How alike one writer's texts are, and so how much a further text adds."""

import numpy as np

from kakite.arrays import Floats, Ints
from kakite.corpus.corpus import Labels
from kakite.model.attribute import USUAL_WRITER_CORRELATION

# The usual value counts as much as this many texts by returning writers.
_USUAL_TEXTS = 100
# Whatever the corpus shows, all of a writer's texts share the error of a stream's correction.
_LEAST = 0.1
_LEAST_P = 1e-12


def writer_correlation(p: Floats, labels: Labels, writers: Ints) -> float:
    """The intraclass correlation of texts' evidence, among writers of the same class.

    `p`, shape (texts, classes), comes from models that did not see each text's writer.
    """
    # A text that its writer repeats has the same `p`, and counts once.
    rows = np.unique(np.column_stack([writers, p]), axis=0, return_index=True)[1]
    rows = rows[labels.known[rows]]
    evidence, classes = np.log(np.maximum(p[rows], _LEAST_P)), labels.take(rows).one_hot
    evidence -= evidence.mean(axis=1, keepdims=True)
    errors = evidence - classes @ (classes.T @ evidence / classes.sum(axis=0).clip(1)[:, None])

    _, writer, texts = np.unique(writers[rows], return_inverse=True, return_counts=True)
    sums = np.column_stack([np.bincount(writer, column) for column in errors.T])
    returning = texts[writer] > 1
    own, writer = errors[returning], writer[returning]
    others = (sums[writer] - own) / (texts[writer, None] - 1)
    found = (own * others).sum() / max((own**2).sum(), _LEAST_P)
    trust = len(own) / (len(own) + _USUAL_TEXTS)
    shrunk = trust * found + (1 - trust) * USUAL_WRITER_CORRELATION
    return round(float(np.clip(shrunk, _LEAST, 1)), 3)

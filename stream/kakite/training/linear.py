"""How the shipped models weigh terms and learn their weights.

The constants were chosen on the tuning writers of three surveys; see benchmarks/corpora.py.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from kakite.arrays import Floats
from kakite.corpus.corpus import Corpus, Labels
from kakite.text.sparse import row_sizes, with_values
from kakite.text.vocabulary import Vocabulary
from kakite.training.ridge import group_means, solve_ridge

PENALTY = 5.0
# A text's score is expected to grow as this power of its length.
LENGTH_POWER = 0.15
# A writer's n texts together count as n to this power.
PROLIFIC_POWER = 0.8
# Texts of the overall mix that are added to each term's counts.
SMOOTHING = 3.0
# What every term gets, beside its naive-Bayes ratio, in units of the mean ratio.
BASE_SPREAD = 2.0
# How much of a term's own lean is added to its regression weight. A regression shares out the
# credit among terms that occur together, and in other text they occur apart.
NAIVE_WEIGHT = 0.38


def soft_idf(vocabulary: Vocabulary, counts: csr_array) -> Floats:
    """The root of idf, since style lives in common terms, and less for n-grams that overlap."""
    texts = np.bincount(counts.indices, minlength=counts.shape[1])
    idf = 1 + np.log((1 + counts.shape[0]) / (1 + texts))
    overlap = [len(term) if kind == "char" else 1 for kind, term in vocabulary]
    scale: Floats = np.sqrt(idf / overlap)
    return scale


def naive_bayes_ridge(features: csr_array, corpus: Corpus, _: Vocabulary) -> Floats:
    """Regress each class on the features, and add how far each term leans to it by itself.

    The regression shrinks least the terms that lean. Each source has an offset of its own, so
    a word that is common in a survey with many men is not taken for a men's word.
    """
    texts_by_writer = np.bincount(corpus.writers)[corpus.writers][:, None]
    importance = texts_by_writer ** (PROLIFIC_POWER - 1)
    member = np.hstack([labels.one_hot for labels in corpus.labels])
    known = np.hstack([_known(labels) for labels in corpus.labels])

    votes = known / texts_by_writer
    surprise = member - group_means(member * 1.0, votes, corpus.by_source)
    presence = with_values(features, np.ones_like(features.data))
    excess, users = (presence.T @ each.astype(np.float32) for each in (votes * surprise, votes))
    lean = excess / (users + SMOOTHING)
    mix = ((votes * member).sum(axis=0) + 1) / (votes.sum(axis=0) + 2)

    growth = ((corpus.lengths / corpus.lengths.mean()) ** LENGTH_POWER).astype(np.float32)
    regression = solve_ridge(
        with_values(features, features.data * growth.repeat(row_sizes(features))),
        targets=member,
        importance=known * importance / importance.mean(),
        spread=_spread(lean, mix, users) / np.sqrt(PENALTY),
        groups=corpus.by_source,
    )
    weights: Floats = regression + NAIVE_WEIGHT * lean
    return weights


def _known(labels: Labels) -> Floats:
    return np.outer(labels.known, np.ones(len(labels.classes)))


def _spread(lean: Floats, mix: Floats, users: Floats) -> Floats:
    """Shape (terms, classes): more where the class's odds among a term's users are unusual."""
    # A lean is measured from each source's own mix, so added to the whole mix it can pass 0 or 1.
    share = np.clip(mix + lean, 1e-4, 1 - 1e-4)
    ratio = np.abs(logit(share) - logit(mix)) + 1e-6
    spread = ratio + BASE_SPREAD * ratio.mean(axis=0)
    relative: Floats = spread / np.sqrt(np.average(spread**2, axis=0, weights=users + 1e-6))
    return relative

"""A model and the texts of a new domain in; a whole model for that domain out."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag
from threadpoolctl import threadpool_limits

from kakite.adaptation.baking import bake_attribute, bake_reference
from kakite.adaptation.domain import DomainSample
from kakite.adaptation.methods import Choice, Methods, Trial, enough
from kakite.adaptation.pool import Pool, learn_context
from kakite.adaptation.retraining import Retraining
from kakite.adaptation.settings import MethodName
from kakite.arrays import Floats, Ints
from kakite.corpus.corpus import MIN_WRITERS, Corpus
from kakite.errors import KakiteError
from kakite.mix.evidence import gather
from kakite.mix.followed import follow
from kakite.mix.tracker import Tracker
from kakite.model.model import Model, Scores
from kakite.records.estimates import Mix
from kakite.training.fit import FOLDS, MIN_TEXTS, rounded


@dataclass(frozen=True)
class Served:
    """What `run` makes of one attribute, on these texts without their labels."""

    labelled: float
    range_width: float | None


@dataclass(frozen=True)
class Change:
    """What became of one attribute. With too few labels there are no `trials`.

    `old_p` is the given model's mean `p` on the texts. The new model's is `mix`, and `mix_error`
    the standard error of each share.
    """

    labels: int
    method: MethodName
    trials: dict[MethodName, Trial]
    old_p: Mix
    mix: Mix
    mix_error: tuple[float, ...]
    before: Served
    after: Served


@dataclass(frozen=True)
class Adapted:
    """`texts` counted as evidence. There is a change for each attribute."""

    given: Model
    model: Model
    texts: int
    changes: tuple[Change, ...]


def adapt(
    model: Model,
    corpus: Corpus,
    name: str,
    source: Corpus | None = None,
    only: Collection[MethodName] = (),
    context: Ints | None = None,
) -> Adapted:
    """Give each attribute the stream's correction, unless another method is clearly better.

    Both corpora have the model's attributes, in its order. `context` is as in `Facts`.
    """
    # Threads would make the last bits depend on the number of cores.
    with threadpool_limits(1):
        pool = Pool.of(
            model, corpus, np.zeros((len(corpus), 0), int) if context is None else context
        )
        _check(pool.corpus)
        methods = Methods(model, pool, list(_retrainings(model, source, pool)) if source else [])
        choices = [methods.choose(index, only) for index in range(len(model.attributes))]
        attributes = []
        for old, choice, labels in zip(model.attributes, choices, pool.corpus.labels, strict=True):
            new = bake_attribute(old, choice, labels)
            attributes.append(replace(new, context=learn_context(new, pool, choice.p, labels)))

        # A method whose mean `p` is not the estimated mix is wrong by that much more.
        fit, k = methods.fit(), model.weights.shape[1]
        gaps = (
            np.subtract(new.prior, mix) for new, mix in zip(attributes, fit.priors, strict=True)
        )
        covariance = fit.belief.covariance[:k, :k] + block_diag(*(np.outer(x, x) for x in gaps))
        reference = bake_reference(model.reference, pool.domain, [x.p for x in choices], covariance)
    weights = rounded(np.hstack([choice.head.weights for choice in choices]))
    adapted = Model(name, model.featurizer, weights, tuple(attributes), reference)
    return Adapted(model, adapted, len(pool.corpus), tuple(_changes(model, adapted, pool, choices)))


def _check(corpus: Corpus) -> None:
    need = f"too few rows: adapting needs {MIN_TEXTS} different texts in Japanese"
    if len(corpus) < MIN_TEXTS:
        raise KakiteError(f"{need}, and there are {len(corpus)}")
    if (writers := len(np.unique(corpus.writers))) < MIN_WRITERS:
        raise KakiteError(
            f"{need} by {MIN_WRITERS} {corpus.units} or more, and these are by {writers}"
        )
    for labels in corpus.labels:
        if enough(labels, corpus.writers) and labels.mix.max() == 1:
            single = labels.classes[labels.mix.argmax()]
            raise KakiteError(f"{labels.name} has a single class, {single}; adapting needs two")


def _retrainings(model: Model, corpus: Corpus, pool: Pool) -> Iterator[Retraining]:
    scores = model.score(corpus.texts)
    rows = np.flatnonzero(np.diff(scores.features.indptr))
    source = DomainSample(scores.features, scores.length, corpus.writers).take(rows)
    corpus = corpus.take(rows)
    for labels, own in zip(corpus.labels, model.columns, strict=True):
        # Only an attribute whose methods can be compared is retrained.
        target = next(each for each in pool.corpus.labels if each.name == labels.name)
        if enough(target, pool.corpus.writers) and not enough(labels, corpus.writers):
            raise KakiteError(f"too few rows: the source needs {MIN_TEXTS} labels of {labels.name}")
        terms = np.count_nonzero(model.weights[:, own], axis=1) > 0
        yield Retraining(source, labels, corpus.folds(FOLDS) == 0, terms, pool.domain)


def _changes(old: Model, new: Model, pool: Pool, choices: list[Choice]) -> Iterator[Change]:
    errors: Floats = np.sqrt(new.reference.mix_covariance.diagonal().clip(0))
    served = zip(_served(old, pool.scores), _served(new, pool.scores), strict=True)
    for index, (choice, (before, after)) in enumerate(zip(choices, served, strict=True)):
        yield Change(
            labels=int(pool.corpus.labels[index].known.sum()),
            method=choice.method,
            trials=choice.trials,
            old_p=tuple(pool.scores.p[index].mean(axis=0).tolist()),
            mix=new.attributes[index].prior,
            mix_error=tuple(errors[new.columns[index]].tolist()),
            before=before,
            after=after,
        )


def _served(model: Model, scores: Scores) -> Iterator[Served]:
    evidence = gather(model, replace(scores, p=model.predict(scores.features, scores.length)))
    held = Tracker(model, name=None).observe(evidence)
    followed = follow(model, evidence, held, model.may_label(scores.features))
    for attribute, made in zip(model.attributes, followed.decisions, strict=True):
        width = float((made.last - made.first + 1).mean()) if attribute.decades else None
        yield Served(float((made.verdict >= 0).mean()), width)

"""A labelled corpus through the real pipeline, in its own order, as one partition."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from kakite.arrays import Floats, Ints
from kakite.corpus.corpus import Corpus
from kakite.evaluation.outcomes import Outcomes
from kakite.pipeline.pipeline import Pipeline
from kakite.records.estimates import UNITS, Domain, Estimates, Mix
from kakite.records.labels import UNKNOWN
from kakite.records.unread import UnreadCounts
from kakite.writers.remarks import UNDATED, Bylines
from kakite.writers.settings import MemorySettings

_BATCH = 2000


@dataclass(frozen=True)
class Rehearsed:
    """One attribute. `prior` is the mean over its labelled texts, and `plain` their own `p`.

    `depth` has their `depths`. If writers are remembered, `without` is what the same texts get
    when they are not.
    """

    outcomes: Outcomes
    prior: Mix
    plain: Floats
    depth: Ints
    without: Outcomes | None


@dataclass(frozen=True)
class Rehearsal:
    """`domain` is what most records said, once it was known. `attributes` are those with labels."""

    domain: Domain
    attributes: dict[str, Rehearsed]


def rehearse(pipeline: Pipeline, corpus: Corpus, declaring: float) -> Rehearsal:
    """The stream sees the labels of a random share of the writers, each after its own estimate.

    A text is not judged on what its writer is remembered to have declared.
    """
    model, declared = pipeline.model, _declared(corpus, declaring)
    estimates, evidence, last_domain = _stream(pipeline, corpus, declared)
    forgetful = None
    if pipeline.settings.remember_writers:
        settings = pipeline.settings.model_copy(update={"remember_writers": None})
        forgetful = _stream(Pipeline(settings), corpus, declared)[0]
    shapes = ((len(made.status), len(model.attributes)) for made in estimates)
    foretold = np.vstack([*map(np.broadcast_to, (made.foretold for made in estimates), shapes)])

    attributes, depth = {}, depths(corpus)
    for index, (attribute, labels) in enumerate(zip(model.attributes, corpus.labels, strict=True)):
        if (rows := labels.known & ~foretold[:, index]).any():
            prior = np.vstack([made.prior(index) for made in estimates])[rows].mean(axis=0)
            attributes[attribute.name] = Rehearsed(
                outcomes=_outcomes(corpus, index, estimates).take(rows),
                prior=tuple(prior.tolist()),
                plain=np.exp(evidence[rows, model.columns[index]]) * attribute.prior,
                depth=depth[rows],
                without=_outcomes(corpus, index, forgetful).take(rows) if forgetful else None,
            )
    beliefs = (made.beliefs[each] for made in estimates for each in made.belief.tolist())
    domains = Counter[Domain](each.domain for each in beliefs if each.domain != "unknown")
    return Rehearsal(max(domains, key=domains.__getitem__, default=last_domain), attributes)


def in_time_order(corpus: Corpus, settings: MemorySettings) -> tuple[Corpus, list[str]]:
    """With notes on the times that were not read. A row with none stays after the row before it."""
    bylines = Bylines.read(corpus.records, settings, None)
    times, notes = np.array(bylines.time), UnreadCounts(bylines.unread).news(final=True)
    last_dated = np.maximum.accumulate(np.arange(len(times)) * (times != UNDATED))
    return corpus.take(times[last_dated].argsort(kind="stable")), list(notes)


def _stream(
    pipeline: Pipeline, corpus: Corpus, declared: Ints
) -> tuple[list[Estimates], Floats, Domain]:
    """The estimates of each batch, each text's own evidence, and the domain at the end."""
    stream, text = pipeline.tracker(name=None), pipeline.settings.text_field[0]
    records = [{**each, text: own} for each, own in zip(corpus.records, corpus.texts, strict=True)]
    estimates, evidence = [], []
    for start in range(0, len(corpus), _BATCH):
        inputs = pipeline.read(records[start : start + _BATCH])
        facts = replace(inputs.facts, declared=declared[start : start + _BATCH])
        scored = pipeline.score(replace(inputs, facts=facts))
        estimates.append(pipeline.estimate(scored, [(stream, len(inputs.texts))]))
        evidence.append(scored.evidence.log_ratio)
    return estimates, np.vstack(evidence), stream.domain


def _outcomes(corpus: Corpus, attribute: int, estimates: list[Estimates]) -> Outcomes:
    batches = (made.decisions[attribute] for made in estimates)
    columns = ((each.units, each.verdict, each.first, each.last) for each in batches)
    units, verdict, first, last = map(np.concatenate, zip(*columns, strict=True))
    truth, p = corpus.labels[attribute].values, units / UNITS
    return Outcomes(truth, corpus.writers, corpus.lengths, p, verdict, first, last)


def _declared(corpus: Corpus, share: float) -> Ints:
    declares = np.random.default_rng(0).random(corpus.writers.max() + 1)[corpus.writers] < share
    labels = np.column_stack([each.values for each in corpus.labels])
    return np.where(declares[:, None], labels, UNKNOWN)


def depths(corpus: Corpus) -> Ints:
    """The place of each text among its writer's, from 1."""
    order = corpus.writers.argsort(kind="stable")
    ordered = corpus.writers[order]
    places: Ints = (np.arange(len(order)) - ordered.searchsorted(ordered) + 1)[order.argsort()]
    return places
